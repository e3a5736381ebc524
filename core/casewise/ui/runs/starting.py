"""Starting a run, and watching it."""

import uuid

import streamlit as st

from casewise.formats.written import validate
from casewise.i18n import _
from casewise.model.plan import Evaluation, Limits
from casewise.model.run import ACTIVE, Run
from casewise.ui import link
from casewise.ui.forms import model_fields, parsed
from casewise.ui.widgets import attempt, done, live, view
from casewise.workbench import agents, datasets, grading, library, proposals, running, runs
from casewise.workbench.runs import OpenRun
from casewise.workbench.workspace import Workspace


def starter(ws: Workspace) -> None:
    names = {
        kind: [entry.name for entry in library.entries(ws, kind)] for kind in (agents.KIND, datasets.KIND)
    }
    if not names[agents.KIND]:
        advice = _("Tell casewise how to call your agent: a URL, or a prompt and a model.")
        view(
            "empty.html",
            "no agent",
            title=_("No agent is set up"),
            advice=advice,
            action=_("Go to Settings"),
            screen="settings",
        )
        return
    if not names[datasets.KIND]:
        advice = _("A dataset holds the cases that an agent is run on.")
        view(
            "empty.html",
            "no dataset",
            title=_("No datasets yet"),
            advice=advice,
            action=_("Go to Datasets"),
            screen="datasets",
        )
        return
    key = st.session_state.setdefault("start key", uuid.uuid4().hex)  # a double click starts one run
    with st.form(f"start {key}"):
        grid, proposed = st.grid(5), list(proposals.all_proposals(ws))
        last = next(
            (row.run for row in runs.list_runs(ws) if row.run.dataset_version and row.owner == ws.user.name),
            Run(),
        )
        asked = {"dataset": link.get("dataset") or last.dataset, "proposal": link.get("proposal")}

        def pick(label: str, options: list[str], likely: str | None) -> str:
            return grid.selectbox(label, options, options.index(likely) if likely in options else 0)

        chosen = {
            "agent": pick(_("Agent"), names[agents.KIND], last.agent),
            "dataset": pick(_("Dataset"), names[datasets.KIND], asked["dataset"]),
            "evaluator": pick(
                _("Evaluator"), grading.evaluator_names(ws), last.evaluator.name or last.evaluator.type
            ),
            "proposal": grid.selectbox(
                _("Proposal"),
                proposed,
                proposed.index(asked["proposal"]) if asked["proposal"] in proposed else None,
                placeholder="–",
            ),
            "name": grid.text_input(_("Name"), placeholder=_("Made for you if empty")),
        }
        limits = model_fields(Limits, {}, key, 4)
        if st.form_submit_button(_("Start the run"), type="primary"):
            with attempt():
                row = running.start(ws, validate(Evaluation, parsed(chosen | limits), _("The run")), key)
                del st.session_state["start key"]
                link.go("runs", {"run": row.name})
                done()


@live
def watch(ws: Workspace, name: str) -> None:
    row, progress = running.progress(ws, name)
    if not progress or progress.status not in ACTIVE:
        st.rerun()
    view("progress.html", progress=progress, summary=row.summary)
    if progress.creator == ws.user.name and st.button(_("Cancel the run")):
        running.cancel(ws, name)
        done(_("The run was cancelled. Its results so far are kept."))


def resume_buttons(ws: Workspace, run: OpenRun) -> None:
    progress = running.progress(ws, run.run.name)[1]
    if not progress or progress.status in ACTIVE:
        return
    partial = run.run.status != "success"
    whole = partial and st.button(_("Resume"), type="primary")
    errors = run.side.summary.errors > 0 and st.button(_("Run the errors again"))
    if whole or errors:
        with attempt():
            running.resume(ws, run.run.name, errors_only=errors)
            done()
