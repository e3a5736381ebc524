"""Compare: should this change be kept?"""

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.compare import verdict
from casewise.ui.compare.cases import cases
from casewise.ui.compare.checklist import checklist
from casewise.ui.widgets import empty, note, view, workspace
from casewise.workbench import baselines, proposals, runs, triage
from casewise.workbench.comparing import compare
lazy from casewise.ui.compare.charts import charts
lazy from casewise.ui.runs.importing import importer

ws = workspace()
names = runs.run_names(ws)
if len(names) < 2:
    advice = _(
        "Drop the results from before and after the change. Or go to Runs, to run your agent or add the example."
    )
    if ws.user.may("review") and (count := triage.counts(ws)["open"]):
        title = f"{_('Corrections to triage')}: {count:,}"
        view("empty.html", "waiting", title=title, advice="", action=_("Triage"), screen="triage")
    empty(_("Compare needs two runs"), advice if ws.user.may("analyse") else "", _("Go to Runs"), "runs")
    if ws.user.may("analyse"):
        importer(ws)
    st.stop()

asked = [link.get("baseline"), link.get("candidate")]
if gone := [name for name in asked if name and name not in names]:
    advice = _("This link names a run that is not stored: {name}.", name=gone[0])
    empty(_("Run not found"), advice, _("Choose other runs"), "compare")
    st.stop()

baseline, candidate = baselines.likely_pair(ws, *asked)
link.update({"baseline": baseline, "candidate": candidate})
old, new = runs.open_run(ws, baseline), runs.open_run(ws, candidate)
proposal = proposals.all_proposals(ws).get(link.get("proposal"))
compared = compare(ws, old, new, shared_cases=bool(link.get("shared")), proposal=proposal)

verdict.pickers(names, compared)
if baseline == candidate:
    note(_("This is one run on both sides. Choose another baseline."))
    st.stop()

tab = verdict.answer(compared)
with st.container(key=f"tab {tab}"):
    if tab == "cases":
        cases(compared)
    elif tab == "charts":
        charts(compared.comparison)
    elif tab == "checklist":
        checklist(compared)
    else:
        view("changes.html", comparison=compared.comparison, part=tab, clear=verdict.CLEAR)
