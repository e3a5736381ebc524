"""The list of runs, and one run's page."""

from functools import partial
from typing import Any

import streamlit as st

from casewise.analysis.counting import builder_counts
from casewise.formats.run_export import KINDS
from casewise.i18n import _
from casewise.model.run import ACTIVE
from casewise.ui import link
from casewise.ui.compare.cases import cases
from casewise.ui.runs.grading import grade_again
from casewise.ui.runs.importing import add_trials
from casewise.ui.runs.starting import resume_buttons, watch
from casewise.ui.widgets import Page, attempt, done, download, downloads, empty, note, text, view
from casewise.workbench import agents, ci, example, running, runs
from casewise.workbench.comparing import compare
from casewise.workbench.workspace import Workspace


def all_runs(ws: Workspace) -> None:
    rows = runs.list_runs(ws)
    with st.container(horizontal=True, vertical_alignment="center"):
        words = link.search(_("Search runs, agents and models"), ["page"]) if rows else ""
        example_button(ws, any(row.owner == example.AUTHOR for row in rows))
    if not rows:
        advice = _("Drop the results of an evaluation above, or add the example.")
        empty(_("No runs yet"), advice if ws.user.may("analyse") else "")
        return
    rows = runs.matching(rows, words)
    page = Page(len(rows))
    view("runs.html", rows=rows[page.rows], page=page, decisions=runs.latest_decisions(ws))


def example_button(ws: Workspace, present: bool) -> None:
    if not ws.user.may("lead"):
        return
    if present and st.button(_("Remove the example")):
        example.remove_example(ws)
        done(_("The example was removed."))
    if not present and st.button(_("Add the simulated example")):
        example.add_example(ws)
        done(_("The example was added."))


def one_run(ws: Workspace, name: str) -> None:
    run = runs.open_run(ws, name)
    may, agent = ws.user.may("analyse"), run.run.agent
    again = may and agents.stored_as(ws).get(agent)
    is_first = again and not any(r.run.agent == agent and r.name != run.run.name for r in runs.list_runs(ws))
    builder = builder_counts(run.side.outcomes, run.run.evaluator)
    watched = run.run.status in ACTIVE and running.progress(ws, name)[1]
    shown: dict[str, Any] = {"again": again, "is_first": is_first, "builder": builder, "watched": watched}
    view("run.html", run=run.run, summary=run.side.summary, **shown)
    if watched:
        watch(ws, run.run)
        return
    alone = compare(ws, None, run)
    check = alone.comparison.checks["pass_rate"]
    if not run.side.summary.passed and check.status in ("alert", "hold"):
        note(f"{check.message} {check.next_step}", "hold")
    with st.container(horizontal=True, key=f"actions {run.key}"):
        if may:
            resume_buttons(ws, run)
        with st.popover(_("Export")):
            _export(run)
        if may:
            if plan := ci.plan_for_ci(run):
                with st.popover(_("Use in CI")):
                    view("ci.html", trials=plan.limits.trials)
                    archive = partial(ci.archive_for_ci, run, plan)
                    download(_("Download"), "casewise.zip", archive, type="primary")
            with st.popover(_("Grade again")):
                grade_again(ws, run)
            with st.popover(_("Add trials")):
                add_trials(ws, name)
            with st.popover(_("Delete"), disabled=not runs.may_delete(ws, run.source)):
                text(_("Its results are deleted for good. Decisions about it stay on record."))
                if st.button(_("Delete this run"), type="primary", key=f"delete {run.key}"):
                    with attempt():
                        runs.delete_run(ws, name)
                        link.go("runs", {})
                        done(_("The run was deleted."))
    cases(alone)


def _export(run: runs.OpenRun) -> None:
    with attempt():
        runs.check_exportable(run)
        text(_("JSON keeps everything. A table keeps each result, with its calls by name."))
        downloads(run.run.name, KINDS, partial(runs.export_run, run))
