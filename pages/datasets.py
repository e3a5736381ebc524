"""Datasets: the cases, their versions, and how each has fared."""

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.datasets import browsing, editing
from casewise.ui.datasets.changes import changes
from casewise.ui.settings.people import sharing_form
from casewise.ui.widgets import empty, tabs, view, workspace
from casewise.workbench import datasets, library

ws = workspace()
names = library.names(ws, datasets.KIND)
if not names:
    empty(_("No datasets yet"), _("A dataset holds the cases that an agent is run on."))
    if ws.user.may("analyse"):
        browsing.importer(ws)
    st.stop()

name = link.get("dataset") or names[0]
latest = datasets.open_dataset(ws, name)
dataset = datasets.open_dataset(ws, f"{name}@{link.number('version')}") if link.number("version") else latest
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    clears = [*browsing.CHOSEN, "version", "tag"]
    st.selectbox(
        _("Dataset"),
        names,
        label_visibility="collapsed",
        width=320,
        **link.bound("dataset", latest.name, clears),
    )
    view("dataset_line.html", dataset=dataset, latest=latest)
    sharing_form(ws, datasets.KIND, latest.name)
    with st.popover(_("Export")):
        browsing.exporter(ws, dataset)

if (edit := link.get("edit")) and ws.user.may("analyse"):
    editing.case_form(ws, dataset, None if edit == "new" else datasets.case_of(dataset, link.get("case")))
    st.stop()

titles = {
    "cases": _("Cases"),
    "assertions": _("Shared assertions"),
    "changes": _("Proposals and promotions"),
    "versions": _("Versions"),
}
tab = tabs(titles | ({"import": _("New or import")} if ws.user.may("analyse") else {}))
if tab == "cases":
    browsing.cases(ws, dataset, editable=ws.user.may("analyse") and dataset.number == latest.number)
elif tab == "changes":
    changes(ws, latest)
elif tab == "assertions":
    editing.shared_assertions(ws, dataset)
elif tab == "import":
    browsing.importer(ws)
else:
    browsing.versions(ws, dataset)
