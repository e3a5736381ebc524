"""Setting up an evaluator, and trying it before it is saved."""

import streamlit as st

from casewise.grading.evaluators import GRADERS, graded_by
from casewise.i18n import _
from casewise.ui.forms import parsed
from casewise.ui.settings.listed import Editor, listed
from casewise.ui.widgets import card, view
from casewise.workbench import grading, runs
from casewise.workbench.workspace import Workspace


def evaluators(ws: Workspace) -> None:
    left, right = st.columns([1, 3])
    with left:
        chosen = listed(ws, grading.KIND, _("New evaluator"))
    with right, card("evaluator"):
        editor = Editor(grading.open_evaluator(ws, chosen) if chosen else None, "type", GRADERS)
        entered, locked = editor.fields(), not ws.user.may("lead")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            run = st.selectbox(_("Try it on a few results of"), runs.run_names(ws), placeholder="–")
            tried = st.button(_("Try"), disabled=not run or locked)
            reason = st.text_input(_("Why this change?"), key=f"{editor.key} reason") if chosen else ""
            save = st.button(_("Save"), type="primary", disabled=locked)
        if tried or save:
            evaluator = grading.evaluator_from(ws, parsed(entered), editor.name or _("The evaluator"))
            if save:
                editor.save(ws, grading.save_evaluator, evaluator, reason)
            with st.spinner(_("Grading")):
                sample = runs.open_run(ws, run or "")
                results = grading.try_evaluator(ws, evaluator, sample)
            view("tried.html", results=results, scales=[sample.run.evaluator, graded_by(evaluator)])
