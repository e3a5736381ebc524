"""People's labels of results."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import delete
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from casewise.store.bulk import fetch_rows
from casewise.store.tables import LabelRow, OutcomeRow

_NAMES = ("run_id", "case_id", "trial", "question_hash", "response_hash", "passed", "broken")


def all_labels(db: Session) -> list[LabelRow]:
    """The oldest first."""
    return list(db.exec(select(LabelRow).order_by(col(LabelRow.id))))


def graded(db: Session, run_ids: Collection[int], only_labelled: bool = False) -> Iterator[tuple[Any, ...]]:
    """The usable results of these runs, as `_NAMES`."""
    query = select_columns(*(getattr(OutcomeRow, name) for name in _NAMES))
    query = query.where(col(OutcomeRow.run_id).in_(run_ids), col(OutcomeRow.passed).is_not(None))
    if only_labelled:
        query = query.where(col(OutcomeRow.case_id).in_(select(LabelRow.case_id)))
    return fetch_rows(db, query.order_by(col(OutcomeRow.run_id), col(OutcomeRow.position)))


def delete_labels(db: Session, by: str, subject: str | None = None) -> None:
    query = delete(LabelRow).where(col(LabelRow.by) == by)
    db.exec(query if subject is None else query.where(col(LabelRow.subject) == subject))
