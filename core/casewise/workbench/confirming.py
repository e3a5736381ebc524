"""Settling a hold, by running again only what is undecided."""

import asyncio
import threading
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field

from casewise.analysis.confirming import Batch, likely_calls, most_calls, next_batch
from casewise.errors import CasewiseError, ConflictError, ForbiddenError
from casewise.i18n import _
from casewise.model.base import now
from casewise.model.result import Result
from casewise.model.triage import TARGET_TRIALS
from casewise.store import jobs as stored_jobs
from casewise.store import runs as stored
from casewise.store.tables import ConfirmationRow, RunRow
from casewise.wording import listing
from casewise.workbench import jobs, running
from casewise.workbench.comparing import Compared
from casewise.workbench.runs import OpenRun
from casewise.workbench.sharing import check_may_run
from casewise.workbench.trials import Setup, Trial, run_trials
from casewise.workbench.workspace import Workspace
lazy from casewise.endpoints import run_sync


@dataclass(frozen=True)
class Offer:
    """What confirming would take. With no agent to call, `cases` are for the team to run and import."""

    cases: list[str]
    callable: bool
    baseline_is_live: bool
    likely_calls: int
    likely_cost: float | None
    most_calls: int
    caution: str


def _is_live(compared: Compared, old: Setup | None, new: Setup | None) -> bool:
    """Calling "the baseline" where the new code now answers would make a broken case look like noise."""
    if not old or not new:
        return False
    before, after = (run.run.agent_version for run in compared.runs)
    return not old.agent.address or old.agent.address != new.agent.address or before not in (None, after)


def offer(ws: Workspace, compared: Compared) -> Offer | None:
    """None where more trials would settle nothing."""
    if not compared.more_trials_may_help:
        return None
    e = compared.comparison.evidence
    old = new = None
    if ws.database.exists:
        with ws.reading() as db:
            old = Setup.of(db, compared.baseline and compared.baseline.source)
            new = Setup.of(db, compared.candidate.source)
    live, summary = _is_live(compared, old, new), e.candidate.summary
    if not (step := next_batch(e, live, most_calls(e))):
        return None
    calls = max(step.calls, likely_calls(e, live))
    cost = None if summary.estimated_cost is None else summary.estimated_cost + (summary.judge_cost or 0)
    each = None if cost is None else cost / (summary.usable + summary.errors)
    cases = sorted({*step.baseline, *step.candidate})
    run = e.candidate.run
    caution = _("Further trials count only if the agent still runs the code of {run}.", run=run.name)
    unchecked = bool(new and new.agent.address and not run.agent_version)
    return Offer(
        cases, new is not None, live, calls, each and each * calls, most_calls(e), caution * unchecked
    )


def latest(ws: Workspace, compared: Compared) -> ConfirmationRow | None:
    old, new = (run.source for run in compared.runs)
    if not isinstance(old, RunRow) or not isinstance(new, RunRow):
        return None
    with ws.reading() as db:
        row = stored_jobs.latest_confirmation(db, old.id, new.id)
    if row and row.active and jobs.is_gone(row.holder, row.seen_at):
        row.active, row.outcome = False, _("It was cut short. Its trials are stored.")
    return row


def stop(ws: Workspace, confirmation_id: int) -> None:
    with ws.writing("analyse") as db:
        row = db.get_one(ConfirmationRow, confirmation_id)
        if row.by != ws.user.name:
            raise ForbiddenError(_("Only {who}, who started this run, can cancel it.", who=row.by))
        row.active, row.outcome = False, _("It was cut short. Its trials are stored.")


def confirm(
    ws: Workspace,
    compared: Compared,
    max_calls: int | None = None,
    tell: Callable[[int, int], None] = lambda _n, _of: None,
) -> tuple[Compared, int, list[str]]:
    """The comparison afterwards, the calls made, and what to tell the person."""
    ws.require("analyse")
    compared, calls = _errors_again(ws, compared, max_calls)
    offered = offer(ws, compared)
    if not offered:
        erring = [
            run.run.name
            for run in compared.runs
            if run.side.summary.errors and isinstance(run.source, RunRow)
        ]
        if erring and compared.comparison.checks["errors"].status == "hold":
            told = [
                _("Errors remain. To run them again: casewise resume {name}", name=name) for name in erring
            ]
            return compared, calls, told
        is_stuck = not calls and compared.comparison.verdict == "hold"
        return compared, calls, [_("More trials would settle nothing here.")] if is_stuck else []
    if not offered.callable:
        message = _(
            "casewise cannot call this agent. Run these cases again, and add the results with import --into: {ids}.",
            ids=listing(offered.cases, 50),
        )
        return compared, calls, [compared.worded(message)]
    work = _begin(ws, compared, offered, None if max_calls is None else max_calls - calls)
    run_sync(work.run(tell))
    return work.compared, calls + work.calls, [*filter(None, [offered.caution]), *work.notes]


def _errors_again(ws: Workspace, compared: Compared, max_calls: int | None) -> tuple[Compared, int]:
    """Where the candidate's errors hold the verdict, each is run once more. Returns the calls made too."""
    run, errors = compared.candidate, compared.comparison.checks["errors"]
    calls = run.side.summary.errors
    held = compared.comparison.verdict == errors.status == "hold" and not errors.provisional
    affordable = max_calls is None or calls <= max_calls
    if not (held and calls and affordable and isinstance(run.source, RunRow) and run.run.status == "success"):
        return compared, 0
    if not running.progress(ws, run.run.name)[1]:  # it was imported
        return compared, 0
    running.follow(ws, running.resume(ws, run.run.name, errors_only=True).name)
    return compared.again(), calls


def confirm_in_background(ws: Workspace, compared: Compared) -> None:
    """It goes on in the server, whatever becomes of the browser's tab. `latest` follows it."""
    if (offered := offer(ws, compared)) and offered.callable:
        work = _begin(ws, compared, offered, None)
        threading.Thread(target=copy_context().run, args=[asyncio.run, work.run()], daemon=True).start()


def _begin(ws: Workspace, compared: Compared, offered: Offer, max_calls: int | None) -> _Confirming:
    old, new = (run.source.id if isinstance(run.source, RunRow) else 0 for run in compared.runs)
    with ws.writing("analyse") as db:
        check_may_run(ws, compared.candidate.run.stored_dataset)
        other = stored_jobs.latest_confirmation(db, old, new)
        if other and other.active and not jobs.is_gone(other.holder, other.seen_at):
            raise ConflictError(_("{who} is confirming this already.", who=other.by))
        by, holder, calls = ws.user.name, jobs.this_process(), offered.likely_calls
        row = ConfirmationRow(baseline_id=old, candidate_id=new, by=by, holder=holder, likely_calls=calls)
        db.add(row)
        live = compared.baseline if offered.baseline_is_live else None
        setups = [Setup.of(db, live and live.source), Setup.of(db, compared.candidate.source)]
    return _Confirming(ws, compared, row, setups, offered.most_calls if max_calls is None else max_calls)


@dataclass
class _Confirming:
    ws: Workspace
    compared: Compared
    row: ConfirmationRow
    setups: list[Setup | None]  # of the baseline, while it is live, and of the candidate
    budget: int
    calls: int = 0
    going: bool = True
    notes: list[str] = field(default_factory=list)

    async def run(self, tell: Callable[[int, int], None] = lambda _n, _of: None) -> None:
        try:
            while self.going and (step := self._next(self.budget - self.calls)):
                for side, cases in ((1, step.candidate), (0, step.baseline)):
                    await self._side(side, cases, step, tell)
                self.compared = self.compared.again()
            if self.going and self._next(10**9):
                self.notes.append(_("The budget of {calls:,} calls allows no more.", calls=self.budget))
            if not self.setups[0] and self.compared.more_trials_may_help:
                message = _(
                    "The baseline could not be called as it was, so only the candidate was run. A case that keeps "
                    "failing stays on hold: fix it, or accept it."
                )
                self.notes.append(message)
                if self.compared.comparison.pairs.old.all_trials.max() < TARGET_TRIALS:
                    self.notes.append(_("Baselines recorded at 5 trials settle far more."))
        except CasewiseError as error:
            self.notes.append(str(error))
        finally:
            with self.ws.database.writing() as db:
                if (row := db.get(ConfirmationRow, self.row.id)) and row.active:
                    row.active, row.outcome = False, " ".join(self.notes)

    def _next(self, calls_left: int) -> Batch | None:
        return next_batch(self.compared.comparison.evidence, self.setups[0] is not None, calls_left)

    async def _side(self, side: int, ids: list[str], step: Batch, tell: Callable[[int, int], None]) -> None:
        setup, run, wanted = self.setups[side], self.compared.runs[side], set(ids)
        if not setup or not ids or not self.going:
            return
        try:
            setup.prepare()
        except CasewiseError as error:
            if side:
                raise
            self.setups[0] = None
            self.notes.append(str(error))
            return
        todo = [
            Trial(c, 0, step.round or 0, step.round is None) for c in setup.dataset.cases if c.id in wanted
        ]
        answered = 0

        def store(batch: list[Result]) -> bool:
            nonlocal answered
            self.calls += len(batch)
            answered += sum(not result.error for result in batch)
            tell(self.calls, max(self.calls, self.row.likely_calls))
            return self._store(side, run, batch)

        await run_trials(setup, todo, store, threading.Event())
        if not answered and self.setups[side] and self.going:
            self._give_up(side, _("{run} gave only errors when it was called again.", run=run.run.name))

    def _give_up(self, side: int, why: str) -> None:
        self.setups[side], self.going = None, self.going and not side
        self.notes.append(why)

    def _store(self, side: int, run: OpenRun, batch: list[Result]) -> bool:
        """An error says nothing of the change, so it is kept only as a follow-up, which counts in no rate."""
        recorded = (run.run.agent_version or "").split(", ")
        if run.run.agent_version and any(r.agent_version not in recorded for r in batch if not r.error):
            self._give_up(side, _("{run} no longer reports the version that it recorded.", run=run.run.name))
            return False
        with self.ws.database.writing() as db:
            row, target = db.get(ConfirmationRow, self.row.id), stored.run_named(db, run.run.name)
            if not row or not row.active or not target or target.key != run.key:
                self.going = False
                return False
            row.calls, row.seen_at = self.calls, now()
            for result in batch:
                result.follow_up |= bool(result.error)
            if batch:
                jobs.add_trials(db, target, batch)
        return True
