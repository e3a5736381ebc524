"""Remarks and decisions. They name runs by key, so they outlive them."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete
from sqlmodel import Session, col, select

from casewise.model.decision import Decision, Remark
from casewise.store.tables import DecisionRow, RemarkRow


def remarks_on(db: Session, baseline_key: str, candidate_key: str) -> list[Remark]:
    """The oldest first."""
    query = select(col(RemarkRow.remark)).where(
        RemarkRow.baseline_key == baseline_key, RemarkRow.candidate_key == candidate_key
    )
    return list(db.exec(query.order_by(col(RemarkRow.id))))


def on(db: Session, baseline_key: str, candidate_key: str) -> list[Decision]:
    """The latest first."""
    return [row.decision for row in decisions(db, candidate_key) if row.baseline_key == baseline_key]


def decisions(db: Session, candidate_key: str | None = None) -> list[DecisionRow]:
    """The latest first."""
    query = select(DecisionRow).order_by(col(DecisionRow.id).desc())
    if candidate_key is not None:
        query = query.where(DecisionRow.candidate_key == candidate_key)
    return list(db.exec(query))


def latest(db: Session) -> dict[str, Decision]:
    """The last word on each candidate, by its key."""
    return {row.candidate_key: row.decision for row in reversed(decisions(db))}


def forget(db: Session, keys: Collection[str]) -> None:
    """Remove all that was said of comparisons between these runs. Only the example is removed so."""
    for table in (RemarkRow, DecisionRow):
        db.exec(delete(table).where(col(table.baseline_key).in_(keys), col(table.candidate_key).in_(keys)))


def first_keeps(latest_first: Sequence[DecisionRow]) -> dict[str, DecisionRow]:
    """For each run that stands kept, by its key: the keep since which it has. Keeping it again changes nothing."""
    found: dict[str, DecisionRow] = {}
    for row in reversed(latest_first):
        if row.decision.choice == "keep":
            found.setdefault(row.candidate_key, row)
        else:
            found.pop(row.candidate_key, None)
    return found
