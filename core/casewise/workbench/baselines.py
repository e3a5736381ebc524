"""Which run a candidate is compared with, where nobody has named one."""

from collections.abc import Mapping

from casewise.analysis.trends import hides_a_loss
from casewise.errors import NotFoundError
from casewise.i18n import _
from casewise.model.decision import Decision
from casewise.store import decisions
from casewise.store.tables import RunRow
from casewise.workbench.runs import OpenRun, case_figures_of, latest_decisions, list_runs, started_at
from casewise.workbench.workspace import Workspace

LAST_KEPT = "@kept"
UNDECIDED_LOOKED_AT = 100


def baseline_named(candidate: OpenRun, reference: str) -> str:
    """`@kept` is the run of the candidate's agent that was kept last, on its dataset if there is one such."""
    if reference != LAST_KEPT:
        return reference
    ws, run = candidate.ws, candidate.run
    kept = {key: decision.at for key, decision in latest_decisions(ws).items() if decision.choice == "keep"}
    rows = [r for r in list_runs(ws) if r.key in kept and r.run.agent == run.agent and r.key != candidate.key]
    if not rows:
        raise NotFoundError(
            _(
                "No run of the agent “{name}” has been kept yet. Name a baseline, and keep a run against it.",
                name=run.agent or _("unnamed"),
            )
        )
    return max(rows, key=lambda row: (row.run.dataset == run.dataset, kept[row.key])).name


def likely_pair(ws: Workspace, baseline: str, candidate: str) -> tuple[str, str]:
    """The runs named, or else the latest added and its likely baseline. There must be two runs."""
    if baseline and candidate:
        return baseline, candidate
    rows = list_runs(ws)
    new = next(row for row in rows if (row.name == candidate if candidate else row.name != baseline))
    return baseline or likely_baseline(ws, new, rows, latest_decisions(ws)).name, new.name


def keep_of(run: OpenRun) -> Decision | None:
    """The last decision on this run, if that kept it."""
    with run.ws.reading() as db:
        last = next(iter(decisions.decisions(db, run.key)), None)
    return last.decision if last and last.decision.choice == "keep" else None


def likely_baseline(
    ws: Workspace, candidate: RunRow, rows: list[RunRow], decided: Mapping[str, Decision]
) -> RunRow:
    """The most alike of the other runs: by its agent and cases, then finished, kept, and the latest before it.

    Until one is kept, a run is passed over if it broke what the candidate fails too.
    """

    def likeness(row: RunRow) -> tuple[object, ...]:
        same_cases = row.summary.case_set == candidate.summary.case_set
        return (
            same_cases or (row.run.dataset is not None and row.run.dataset == candidate.run.dataset),
            row.run.status == "success" and row.summary.usable > 0,
            started_at(row) <= started_at(candidate),
            {"keep": 1, "revert": -1}[decided[row.key].choice] if row.key in decided else 0,
            same_cases,
            (row.run.evaluator, row.run.dataset_version)
            == (candidate.run.evaluator, candidate.run.dataset_version),
        )

    others, agent = [row for row in rows if row.id != candidate.id], candidate.run.agent
    others = [row for row in others if row.run.agent == agent] or others
    others.sort(key=lambda row: (abs(started_at(candidate) - started_at(row)), -row.id))
    nearest = max(others, key=likeness)
    if nearest.key in decided or started_at(nearest) > started_at(candidate):
        return nearest
    most = likeness(nearest)
    alike = [row for row in others if likeness(row) == most][:UNDECIDED_LOOKED_AT]
    cases, sound = case_figures_of(ws, [*alike, candidate]), alike[-1]
    for row in reversed(alike[:-1]):
        sound = sound if hides_a_loss(cases[sound.id], cases[row.id], cases[candidate.id]) else row
    return sound
