"""Run some of a run's missing trials, and store them. Doing it twice does no harm."""

import threading
import time
from dataclasses import dataclass, field
from datetime import timedelta

from casewise.analysis.outcome import outcome_of
from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.model.base import now
from casewise.model.case import SAFETY
from casewise.model.result import Result
from casewise.model.run import Run, Status
from casewise.store import runs as stored
from casewise.store.database import Database, DatabaseError, Session
from casewise.store.tables import JobRow, RunRow
from casewise.workbench import jobs
from casewise.workbench.trials import Setup, Trial, run_trials

HOPELESS_ERRORS = 25  # in a row, from the start


@dataclass
class Shard:
    """The cases from `start` up to `stop`, under one claim of the run."""

    database: Database
    run_id: int
    attempt: int
    start: int = 0
    stop: int | None = None
    abandoned: threading.Event = field(default_factory=threading.Event)  # store what is ready, and stop
    _recount_at: float = field(default=0, init=False)
    _errors: int | None = field(default=0, init=False)  # None once any result was usable

    async def run(self, draining: threading.Event) -> None:
        try:
            with self.database.writing() as db:
                if not (job := self._held(db)) or not (setup := Setup.of(db, db.get(RunRow, self.run_id))):
                    return
                todo = self._begin(db, job, setup)
            setup.prepare()
            await run_trials(setup, todo, self._store, draining)
        except DatabaseError:
            raise
        except Exception as error:
            self.end("error", str(error) if isinstance(error, CasewiseError) else repr(error))
            if not isinstance(error, CasewiseError):
                raise

    def end(self, status: Status, error: str | None = None) -> None:
        with self.database.writing() as db:
            if job := self._held(db):
                jobs.set_status(db, job, status, error)

    def _held(self, db: Session) -> JobRow | None:
        job = db.get(JobRow, self.run_id)
        return job if job and job.active and job.attempt == self.attempt else None

    def _begin(self, db: Session, job: JobRow, setup: Setup) -> list[Trial]:
        limits, cases = setup.limits, setup.dataset.cases[self.start : self.stop]
        jobs.set_status(db, job, "running")
        job.seen_at = now()
        if limits.time_limit_seconds and not job.deadline:
            job.deadline = now() + timedelta(seconds=limits.time_limit_seconds)
        done, redo = stored.places(db, self.run_id, [case.id for case in cases]), set(map(tuple, job.redo))
        trials = {(t.case.id, t.number): t for t in setup.planned(slice(self.start, self.stop))}
        return [t for key, t in trials.items() if key in redo or not (job.errors_only or key in done)]

    def _store(self, batch: list[Result]) -> bool:
        with self.database.writing() as db:
            if not (job := self._held(db)):
                return False
            row, job.seen_at = db.get_one(RunRow, self.run_id), now()
            if fresh := self._make_room(db, job, batch):
                outcomes = [outcome_of(result, row.run.evaluator) for result in fresh]
                stored.add_results(db, row.id, fresh, outcomes)
                row.run, job.left = with_reported(row.run, fresh), job.left - len(fresh)
                usable = self._errors is None or not all(result.error for result in fresh)
                self._errors = None if usable else (self._errors or 0) + len(fresh)
            if fresh and (self._errors or 0) >= max(HOPELESS_ERRORS, job.total - job.left):
                last = "…" if fresh[-1].holdout else fresh[-1].error
                jobs.set_status(db, job, "error", _("Every trial so far has an error: {error}", error=last))
            elif not job.left:
                jobs.set_status(db, job, "drained" if job.errors_only else "success")
            elif job.deadline and now() > job.deadline:
                jobs.set_status(db, job, "timeout", _("The run passed its time limit."))
            # For at most a twentieth of the time.
            elif fresh and (start := time.monotonic()) > self._recount_at:
                jobs.recount(db, row)
                self._recount_at = start + max(1, 20 * (time.monotonic() - start))
            return job.active and not self.abandoned.is_set()

    def _make_room(self, db: Session, job: JobRow, batch: list[Result]) -> list[Result]:
        """The results that are not stored yet. An error that is run again gives up its place, and stays on record."""
        taken = stored.places(db, self.run_id, list({result.case_id for result in batch}))
        redo = set(map(tuple, job.redo))
        fresh = [r for r in batch if (r.case_id, r.trial) not in taken or (r.case_id, r.trial) in redo]
        for result in (result for result in fresh if (result.case_id, result.trial) in taken):
            earlier = stored.remove_result(db, self.run_id, taken[result.case_id, result.trial])
            errors = [*(earlier.earlier_errors or []), earlier.error or ""]
            result.earlier_errors = errors + (result.earlier_errors or [])
            unsafe = [
                v.model_copy(update={"event": None}) for v in earlier.violations or [] if v.kind in SAFETY
            ]
            result.violations = [*(result.violations or []), *unsafe] or None
        if redo:
            job.redo = sorted(map(list, redo - {(result.case_id, result.trial) for result in fresh}))
        return fresh


def with_reported(run: Run, results: list[Result]) -> Run:
    """A run keeps the models and versions that really answered."""

    def joined(known: str | None, values: set[str | None]) -> str | None:
        return ", ".join(sorted(filter(None, {*(known or "").split(", "), *values}))[:10]) or None

    model = joined(run.reported_model, {result.agent_model for result in results})
    version = joined(run.agent_version, {result.agent_version for result in results})
    return run.model_copy(
        update={"model": model or run.model, "reported_model": model, "agent_version": version}
    )
