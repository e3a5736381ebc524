"""Labels: re-check the judge blind, and see how far it can be trusted."""

import streamlit as st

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
    with st.container(border=True, key="card import"):
        labelling.importer(ws)
