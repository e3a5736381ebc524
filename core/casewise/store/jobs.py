"""The state of runs that casewise carries out itself, and of the workers that do."""

from datetime import datetime

from sqlalchemy import delete
from sqlmodel import Session, col, select

from casewise.model.plan import Plan
from casewise.store.tables import ConfirmationRow, JobRow, PlanRow, WorkerRow


def active_jobs(db: Session) -> list[JobRow]:
    """The oldest first."""
    return list(db.exec(select(JobRow).where(col(JobRow.active)).order_by(col(JobRow.run_id))))


def job_with_key(db: Session, creator: str, key: str) -> JobRow | None:
    return db.exec(select(JobRow).where(JobRow.idempotency_key == f"{creator} {key}")).first()


def plan_of(db: Session, run_id: int) -> Plan | None:
    row = db.get(PlanRow, run_id)
    return row.plan if row else None


def workers_since(db: Session, time: datetime) -> list[str]:
    return list(db.exec(select(WorkerRow.name).where(WorkerRow.seen_at >= time)))


def remove_worker(db: Session, name: str, and_those_before: datetime) -> None:
    db.exec(
        delete(WorkerRow).where((col(WorkerRow.name) == name) | (col(WorkerRow.seen_at) < and_those_before))
    )


def latest_confirmation(db: Session, baseline_id: int, candidate_id: int) -> ConfirmationRow | None:
    query = select(ConfirmationRow).where(
        ConfirmationRow.baseline_id == baseline_id, ConfirmationRow.candidate_id == candidate_id
    )
    return db.exec(query.order_by(col(ConfirmationRow.id).desc())).first()
