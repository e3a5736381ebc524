"""People's labels of results."""

from collections.abc import Collection, Iterator

from sqlalchemy import delete
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from casewise.model.label import Graded
from casewise.store.bulk import fetch_rows
from casewise.store.tables import LabelRow, OutcomeRow


def all_labels(db: Session) -> list[LabelRow]:
    """The oldest first."""
    return list(db.exec(select(LabelRow).order_by(col(LabelRow.id))))


def graded(db: Session, run_ids: Collection[int], only_labelled: bool = False) -> Iterator[Graded]:
    """The usable results of these runs."""
    query = select_columns(*(getattr(OutcomeRow, name) for name in Graded._fields))
    query = query.where(col(OutcomeRow.run_id).in_(run_ids), col(OutcomeRow.passed).is_not(None))
    if only_labelled:
        query = query.where(col(OutcomeRow.case_id).in_(select(LabelRow.case_id)))
    return map(Graded._make, fetch_rows(db, query.order_by(col(OutcomeRow.run_id), col(OutcomeRow.position))))


def delete_labels(db: Session, by: str, subject: str | None = None) -> None:
    query = delete(LabelRow).where(col(LabelRow.by) == by)
    db.exec(query if subject is None else query.where(col(LabelRow.subject) == subject))
