"""A simulated run, stored as if it had been carried out some days ago."""

import random
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from casewise.agents.agent import Agent, Reply, reply_from
from casewise.grading.evaluators import grade_all
from casewise.grading.grader import Grader
from casewise.model.base import now
from casewise.model.case import Dataset
from casewise.model.decision import Choice
from casewise.model.plan import Limits
from casewise.store import decisions
from casewise.store.database import Session
from casewise.store.tables import RunRow
from casewise.workbench import deciding, running
from casewise.workbench.comparing import compare
from casewise.workbench.importing import store_run
from casewise.workbench.library import Version
from casewise.workbench.reading import ReadRun
from casewise.workbench.runs import open_run, started_at
from casewise.workbench.shards import with_reported
from casewise.workbench.trials import Setup, add_plan, result_of
from casewise.workbench.workspace import Workspace

CUT_SHORT_AT = 21


def tell(
    ws: Workspace,
    db: Session,
    agent: Agent,
    function: Callable[..., Any],
    seed: str,
    grader: Version[Grader],
    dataset: Version[Dataset],
    days_ago: float,
    targets: Sequence[str] = (),
    trials: int = 1,
    **facts: Any,
) -> RunRow:
    """Seeded, so that the example always tells the same story. Run live, its unstable cases flip."""
    run = running.new_run(agent, grader, dataset).model_copy(
        update=facts | {"created_at": now() - timedelta(days=days_ago)}
    )
    setup = Setup(agent, grader.value, dataset.value, Limits(trials=trials), targets)
    planned = setup.planned()
    rngs = {case.id: random.Random(f"{seed} {case.id}") for case in dataset.value.cases}
    replies = [reply_from(function(agent.request(trial.case), rngs[trial.case.id])) for trial in planned]
    if run.status == "timeout":
        replies[CUT_SHORT_AT:] = [Reply(error="There was no answer within 60 s.")] * 2
    results = [result_of(trial, dataset.value, reply) for trial, reply in zip(planned, replies, strict=False)]
    grade_all(results, grader.value)
    row = store_run(ws, db, ReadRun(with_reported(run, results), results)).row
    add_plan(db, row, setup)
    return row


def decide(
    ws: Workspace,
    db: Session,
    baseline: RunRow,
    candidate: RunRow,
    choice: Choice,
    reason: str,
    accepted: str = "",
) -> None:
    """An hour after the run."""
    compared = compare(ws, open_run(ws, baseline.name), open_run(ws, candidate.name))
    if accepted:
        holds = [check.id for check in compared.comparison.checks.values() if check.acceptable]
        deciding.accept(ws, compared, accepted, checks=holds)
        compared = compared.again()
    deciding.decide(ws, compared, choice, reason, [item.id for item in compared.comparison.items])
    row = decisions.decisions(db, candidate.key)[0]
    row.decision = row.decision.model_copy(update={"at": started_at(candidate) + timedelta(hours=1)})
