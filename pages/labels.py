"""Labels: re-check the judge blind, and see how far it can be trusted."""

from casewise.i18n import _
from casewise.ui import labelling
from casewise.ui.widgets import tabs, view, workspace
from casewise.workbench.labelling import reports

ws = workspace()
titles = {"queue": _("Re-check"), "agreement": _("Agreement"), "import": _("Import labels")}
tab = tabs(titles if ws.user.may("review") else {"agreement": titles["agreement"]})
if tab == "queue":
    labelling.queue(ws)
elif tab == "agreement":
    view("agreement.html", reports=reports(ws))
else:
    labelling.importer(ws)
