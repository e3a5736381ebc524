"""Starting a run, and watching it."""

import uuid

import streamlit as st

from casewise.formats.written import validate
from casewise.i18n import _
from casewise.model.plan import Evaluation, Limits
from casewise.model.run import ACTIVE, Run
from casewise.ui import link
from casewise.ui.datasets.browsing import importer
from casewise.ui.forms import model_fields, parsed
from casewise.ui.settings.agents import agent_form
from casewise.ui.widgets import attempt, card, done, live, note, pick, view
from casewise.workbench import agents, datasets, grading, library, proposals, running, runs, sharing
from casewise.workbench.runs import OpenRun
from casewise.workbench.workspace import Workspace


def starter(ws: Workspace) -> None:
    names = {kind: {name: name for name in library.names(ws, kind)} for kind in (agents.KIND, datasets.KIND)}
    if not names[agents.KIND]:
        note(_("Step 1 of 3. Tell casewise how to call your agent: a URL, or a prompt and a model."))
        agent_form(ws, None)
    elif not names[datasets.KIND]:
        note(_("Step 2 of 3. Add the cases to run it on."))
        importer(ws, then="runs")
    else:
        _start_form(ws, names)


def _start_form(ws: Workspace, names: dict[str, dict[str, str]]) -> None:
    earlier = [row for row in runs.list_runs(ws) if row.run.dataset_version]
    own = [row.run.agent for row in earlier if row.owner == ws.user.name]
    if not own:
        note(
            _(
                "Step 3 of 3. Choose how answers are graded, and start. For free wording, first add a judge in Settings."
            )
        )
    key = st.session_state.setdefault("start key", uuid.uuid4().hex)  # a double click starts one run
    with card("start"):
        proposed = list(proposals.all_proposals(ws))
        grid = st.grid(5 if proposed else 4)

        def one_of(label: str, titles: dict[str, str], *likely: str | None) -> str:
            """Until a person chooses, the first of these that there is."""
            usual = next(name for name in (*likely, *titles) if name in titles)
            return (
                pick(label, titles, grid, index=None, placeholder=titles[usual], key=f"{key} {label}")
                or usual
            )

        on_these = [row.run.agent for row in earlier if row.run.dataset == link.get("dataset")]
        agent = one_of(
            _("Agent"), names[agents.KIND], link.get("agent"), *map(agents.stored_as(ws).get, on_these + own)
        )
        called = agents.open_agent(ws, agent).value.name
        earlier.sort(key=lambda row: row.run.agent != called)
        dataset = one_of(
            _("Dataset"), names[datasets.KIND], link.get("dataset"), *(row.run.dataset for row in earlier)
        )
        used = (row.run.evaluator for row in earlier if row.run.dataset == dataset)
        likely = [*(one.name or one.type for one in used), *library.names(ws, grading.KIND), "contains"]
        chosen = {
            "agent": agent,
            "dataset": dataset,
            "evaluator": one_of(_("Evaluator"), grading.evaluator_titles(ws), *likely),
        }
        if proposed:
            at = proposed.index(link.get("proposal")) if link.get("proposal") in proposed else None
            chosen["proposal"] = grid.selectbox(_("Proposal"), proposed, at, placeholder="–") or ""
        chosen["name"] = grid.text_input(_("Name"), placeholder=_("Made for you if empty"))
        last = next(
            (row for row in earlier if row.run.agent == called and row.summary.usable > row.summary.errors),
            None,
        )
        usual = running.limits_after(ws, last)
        limits = model_fields(Limits, usual, f"{key} {usual}", 4)
        sharing.check_may_run(ws, dataset)
        if st.button(_("Start the run"), f"start {key}", type="primary"):
            row = running.start(ws, validate(Evaluation, parsed(chosen | limits), _("The run")), key)
            del st.session_state["start key"]
            link.go("runs", {"run": row.name})
            done()


@live
def watch(ws: Workspace, shown: Run) -> None:
    name = shown.name
    row, progress = running.progress(ws, name)
    if not progress or progress.status != shown.status:
        st.rerun()
    view("progress.html", progress=progress, summary=row.summary)
    if progress.creator == ws.user.name and st.button(_("Cancel the run")):
        running.cancel(ws, name)
        done(_("The run was cancelled. Its results so far are kept."))


def resume_buttons(ws: Workspace, run: OpenRun) -> bool:
    """Returns whether there is anything to run again."""
    progress = running.progress(ws, run.run.name)[1]
    partial, erring = run.run.status != "success", run.side.summary.errors > 0
    if not progress or progress.status in ACTIVE or not (partial or erring):
        return False
    with st.container(horizontal=True, width="content"), attempt():
        whole = partial and st.button(_("Resume"), type="primary")
        if (erring and st.button(_("Run the errors again"))) or whole:
            running.resume(ws, run.run.name, errors_only=not whole)
            done()
    return True
