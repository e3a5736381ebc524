"""A run's life in the database: who holds it, whether they are alive, and how it ends.

A worker claims a run by raising its `attempt`. Each write checks that number and the status in the same transaction,
so neither a worker that was given up for dead nor a reply that comes after a cancel can add anything.
"""

import os
import socket
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from casewise.analysis.counting import summarize
from casewise.analysis.outcome import outcome_of
from casewise.analysis.outcomes import Outcomes
from casewise.analysis.trends import case_figures
from casewise.i18n import _, n_
from casewise.model.base import now
from casewise.model.result import Result
from casewise.model.run import ACTIVE, Status
from casewise.store import jobs
from casewise.store import runs as stored
from casewise.store.database import Database, Session
from casewise.store.tables import JobRow, RunRow

SILENCE = timedelta(seconds=20)


def this_process() -> str:
    return f"{socket.gethostname()} {os.getpid()}"


def is_gone(holder: str | None, seen_at: datetime | None) -> bool:
    """Silent for too long, or a process of this machine that has ended."""
    host, _space, pid = (holder or "").rpartition(" ")
    if host == socket.gethostname() and os.name == "posix":
        try:
            os.kill(int(pid), 0)
        except ProcessLookupError:
            return True
        except PermissionError:
            pass
    return seen_at is not None and seen_at < now() - SILENCE


def live_workers(db: Session) -> list[str]:
    return [name for name in jobs.workers_since(db, now() - SILENCE) if not is_gone(name, None)]


def recount(db: Session, row: RunRow) -> None:
    outcomes = Outcomes.of(*stored.known_outcomes(db, row.id))
    row.summary = summarize(outcomes, row.run.evaluator)
    stored.keep_case_figures(db, row.id, case_figures(outcomes, row.run.evaluator).tobytes())


def add_trials(db: Session, row: RunRow, results: list[Result]) -> None:
    """After those that each case has."""
    stored.number_after(db, row.id, results)
    stored.add_results(db, row.id, results, [outcome_of(result, row.run.evaluator) for result in results])
    recount(db, row)


def set_status(db: Session, job: JobRow, status: Status, error: str | None = None) -> None:
    row = db.get_one(RunRow, job.run_id)
    job.active = status in ACTIVE
    change: dict[str, Any] = {"status": status, "error": error, "completed_at": None, "completed_cases": None}
    if not job.active:
        recount(db, row)
        change |= {"completed_at": now(), "completed_cases": row.summary.cases}
    row.run = row.run.model_copy(update=change)


def claim(job: JobRow, holder: str | None) -> int:
    """Take the run: for one process, or with no holder for the queue."""
    job.attempt, job.holder, job.seen_at = job.attempt + 1, holder, now()
    return job.attempt


def is_unheld(job: JobRow) -> bool:
    return job.seen_at is None or is_gone(job.holder, job.seen_at)


def end_stalled(database: Database) -> None:
    """A run whose worker died is taken over by another. Where there is none, it ends here, and can be resumed."""

    def stalled(db: Session) -> list[JobRow]:
        found = [job for job in jobs.active_jobs(db) if is_gone(job.holder, job.seen_at)]
        return [] if found and live_workers(db) else found

    with database.reading() as db:
        if not (found := stalled(db)):
            return
    # It may only have been waiting behind a long import.
    if not all(is_gone(job.holder, None) for job in found):
        with database.writing():
            pass
        time.sleep(1)
    with database.writing() as db:
        for job in stalled(db):
            set_status(db, job, "error", _("Stalled: its worker stopped, and no other is alive. Resume it."))


@dataclass(frozen=True)
class Progress:
    status: Status
    done: int
    total: int
    creator: str
    waiting_for: str | None
    unserved: bool


def progress_of(db: Session, row: RunRow) -> Progress | None:
    """None for a run that was imported."""
    if not (job := db.get(JobRow, row.id)):
        return None
    why, unserved = None, job.active and job.seen_at is None and not live_workers(db)
    if row.run.status == "pending" and not job.holder:
        ahead = sum(other.run_id < job.run_id for other in jobs.active_jobs(db))
        if not live_workers(db):
            why = _("No worker is alive. Start one with: casewise worker")
        elif ahead:
            why = n_("It is queued behind {n} run.", "It is queued behind {n} runs.", ahead)
        else:
            why = _("It is about to start.")
    return Progress(row.run.status, job.total - job.left, job.total, job.creator, why, unserved)
