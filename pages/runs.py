"""Runs: bring results in, and look at one run."""

from casewise.ui import link
from casewise.ui.runs import listing
from casewise.ui.runs.importing import importer
from casewise.ui.widgets import workspace

ws = workspace()
if name := link.get("run"):
    listing.one_run(ws, name)
else:
    if ws.user.may("analyse"):
        importer(ws)
    listing.all_runs(ws)
