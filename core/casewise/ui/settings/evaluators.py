"""Setting up an evaluator, and trying it before it is saved."""

import streamlit as st

from casewise.grading.evaluators import GRADERS, graded_by
from casewise.i18n import _
from casewise.ui import link
from casewise.ui.forms import model_fields, parsed
from casewise.ui.settings.listed import kind_and_name, listed
from casewise.ui.widgets import attempt, done, view
from casewise.workbench import grading, runs
from casewise.workbench.workspace import Workspace


def evaluators(ws: Workspace) -> None:
    left, right = st.columns([1, 3])
    with left:
        chosen = listed(ws, grading.KIND, _("New evaluator"))
    stored = grading.open_evaluator(ws, chosen) if chosen else None
    values = (
        stored.value.model_dump(mode="json", exclude_defaults=True) | {"type": stored.value.type}
        if stored
        else {}
    )
    key = f"evaluator {stored and stored.label}"
    with right, st.container(border=True, key="card evaluator"):
        name, kind = kind_and_name(
            chosen, values.get("type"), {k: _(v.title) for k, v in GRADERS.items()}, key
        )
        same = values if kind == values.get("type") else {}
        entered = model_fields(GRADERS[kind], same, f"{key} {kind}", 3, skip=("type", "name")) | {
            "type": kind
        }
        with st.container(horizontal=True, vertical_alignment="bottom"):
            run = st.selectbox(_("Try it on a few results of"), runs.run_names(ws), placeholder="–")
            tried = st.button(_("Try"), disabled=not run or not ws.user.may("lead"))
            reason = st.text_input(_("Why this change?"), key=f"{key} reason")
            save = st.button(_("Save"), type="primary", disabled=not ws.user.may("lead"))
        if tried or save:
            with attempt():
                evaluator = grading.evaluator_from(ws, parsed(entered), name or _("The evaluator"))
                if save:
                    number = grading.save_evaluator(
                        ws, name, evaluator, reason, stored.number if stored else 0
                    )
                    link.update({"name": name})
                    done(_("Saved as {name}, version {number}.", name=name, number=number))
                with st.spinner(_("Grading")):
                    sample = runs.open_run(ws, run or "")
                    results = grading.try_evaluator(ws, evaluator, sample)
                view("tried.html", results=results, scales=[sample.run.evaluator, graded_by(evaluator)])
