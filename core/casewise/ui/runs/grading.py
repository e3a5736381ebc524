"""Grading a stored run again."""

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.widgets import attempt, done, pick, progress
from casewise.workbench import datasets, grading, library
from casewise.workbench.runs import OpenRun
from casewise.workbench.workspace import Workspace


def grade_again(ws: Workspace, run: OpenRun) -> None:
    with st.form(f"grade {run.key}", border=False, width=420):
        evaluator = pick(
            _("Evaluator"),
            grading.evaluator_titles(ws),
            index=None,
            placeholder=_("Keep the recorded scores"),
        )
        names = library.names(ws, datasets.KIND)
        dataset = st.selectbox(
            _("References and assertions from"), names, None, placeholder=_("The run itself")
        )
        name = st.text_input(_("Name of the new run"), f"{run.run.name}-graded")
        if st.form_submit_button(_("Grade"), type="primary"):
            with attempt():
                grader = grading.open_evaluator(ws, evaluator) if evaluator else None
                cases = datasets.dataset_to_use(ws, dataset) if dataset else None
                graded = grading.grade_again(ws, run, name, grader, cases, progress(_("Grading")))
                link.go("runs", {"run": graded.row.name})
                done(_("Stored: {names}.", names=graded.row.name), *graded.notices)
