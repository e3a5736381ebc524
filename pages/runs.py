"""Runs: bring results in or start a run, and look at one."""

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.runs import listing
from casewise.ui.runs.importing import importer
from casewise.ui.runs.starting import starter
from casewise.ui.widgets import tabs, workspace

ws = workspace()
if name := link.get("run"):
    listing.one_run(ws, name)
else:
    if ws.user.may("analyse"):
        tab = tabs({"import": _("Import results"), "start": _("Run an agent")})
        (importer if tab == "import" else starter)(ws)
    listing.all_runs(ws)
