"""Carrying out trials: call the agent, grade the reply, and hand the results over in batches."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from casewise.agents import AnyAgent
from casewise.agents.agent import Agent, Reply
from casewise.errors import CallError
from casewise.formats.written import validate
from casewise.grading.evaluators import Evaluator, grade
from casewise.grading.grader import Grader
from casewise.model.base import now
from casewise.model.case import Case, Dataset
from casewise.model.plan import Limits, Plan
from casewise.model.result import Result
from casewise.model.triage import TARGET_TRIALS
from casewise.model.values import storable
from casewise.store import jobs as stored_jobs
from casewise.store.database import DatabaseError, Session
from casewise.store.tables import JobRow, PlanRow, RunRow
from casewise.workbench.assembling import assemble, take_apart
lazy from casewise.endpoints import in_slots

BATCH_SECONDS, IDLE_SECONDS = 0.2, 1.0
DRAIN_SECONDS = 25  # under the 30 that orchestrators allow before they kill
OUTAGE_SECONDS = 120


class Trial(NamedTuple):
    case: Case
    number: int = 0
    round: int = 0
    follow_up: bool = False


@dataclass(frozen=True)
class Setup:
    agent: Agent
    evaluator: Grader
    dataset: Dataset
    limits: Limits
    targets: Sequence[str] = ()

    @classmethod
    def of(cls, db: Session, row: object) -> Setup | None:
        """Of a stored run that casewise carried out."""
        if not isinstance(row, RunRow) or not (plan := stored_jobs.plan_of(db, row.id)):
            return None
        agent: Agent = validate(AnyAgent, plan.agent, "agent")
        evaluator: Grader = validate(Evaluator, plan.evaluator, "evaluator")
        return cls(agent, evaluator, assemble(db, plan.dataset), plan.limits, plan.targets)

    def planned(self, cases: slice = slice(None)) -> list[Trial]:
        """Every case's first trial, then every second one, so that a run that is cut short has covered the most."""
        usual, targets, chosen = self.limits.trials, set(self.targets), self.dataset.cases[cases]
        numbers = range(max(usual, TARGET_TRIALS))
        return [Trial(case, n) for n in numbers for case in chosen if n < usual or case.id in targets]

    def prepare(self) -> None:
        self.agent.prepare()
        for part in self.evaluator.parts:
            part.prepare()

    async def carry_out(self, trial: Trial) -> Result:
        try:
            reply = await self.agent.call(self.agent.request(trial.case), self.limits.timeout_seconds)
        except CallError as error:
            reply = Reply(error=storable(str(error)))
        result = result_of(trial, self.dataset, reply)
        await grade(result, self.evaluator, trial.case.labels)
        return result


def add_plan(db: Session, row: RunRow, setup: Setup) -> JobRow:
    agent, evaluator = (p.model_dump(mode="json", exclude_none=True) for p in (setup.agent, setup.evaluator))
    dataset, targets = take_apart(db, setup.dataset), list(setup.targets)
    plan = Plan(agent=agent, evaluator=evaluator, dataset=dataset, limits=setup.limits, targets=targets)
    total = len(setup.planned())
    job = JobRow(run_id=row.id, creator=row.owner, total=total, left=max(0, total - row.summary.results))
    db.add_all([PlanRow(run_id=row.id, plan=plan), job])
    return job


def result_of(trial: Trial, dataset: Dataset, reply: Reply) -> Result:
    replied = dict(vars(reply))
    renamed = {f"agent_{name}": replied.pop(name) for name in ("answer", "model", "version")}
    place = {"trial": trial.number, "round": trial.round, "follow_up": trial.follow_up, "created_at": now()}
    return Result.of_case(trial.case, dataset).model_copy(update=replied | renamed | place)


async def run_trials(
    setup: Setup, todo: Iterable[Trial], store: Callable[[list[Result]], bool], draining: threading.Event
) -> None:
    """`store` gets each batch, and an empty one now and then. When it answers no, the calls in flight are dropped.

    Once `draining` is set, no trial is begun, and those in flight get a little while to end.
    """
    waiting, ready, ended = iter(todo), deque[Result](), threading.Event()

    async def work() -> None:
        while not draining.is_set() and (trial := next(waiting, None)):
            ready.append(await setup.carry_out(trial))

    calls = asyncio.create_task(in_slots(setup.limits.concurrency, work))
    # A thread, so that results are stored and the run is seen to be alive even while an agent blocks the loop.
    storing = asyncio.create_task(asyncio.to_thread(_keep_storing, ready, store, ended, draining))
    try:
        await asyncio.wait([calls, storing], return_when=asyncio.FIRST_COMPLETED)
    finally:
        calls.cancel()
        await asyncio.wait([calls])
        ended.set()
        await storing
    if not calls.cancelled():
        calls.result()


def _keep_storing(
    ready: deque[Result],
    store: Callable[[list[Result]], bool],
    ended: threading.Event,
    draining: threading.Event,
) -> None:
    batch: list[Result] = []
    stored_at = calm_at = time.monotonic()
    while True:
        last, moment = ended.wait(BATCH_SECONDS), time.monotonic()
        calm_at = calm_at if draining.is_set() else moment
        last |= moment > calm_at + DRAIN_SECONDS
        batch += [ready.popleft() for _result in range(len(ready))]
        if not (batch or last or moment > stored_at + IDLE_SECONDS):
            continue
        try:
            if not store(batch) or last:
                return
            batch, stored_at = [], time.monotonic()
        except DatabaseError:  # it may be restarting, and these results have been paid for
            if moment > stored_at + OUTAGE_SECONDS or draining.is_set():
                raise
            time.sleep(1)
