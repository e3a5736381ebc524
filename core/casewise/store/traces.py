"""Traces, the items to triage in them, and their drafts."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import delete, func, insert, or_, true
from sqlmodel import Session, col, select

from casewise.model.base import grouped
from casewise.store.bulk import among, holds
from casewise.store.tables import DraftRow, ItemRow, TraceRow, TriageRow


def traces_by_id(db: Session, ids: Sequence[str]) -> dict[str, TraceRow]:
    return {row.id: row for row in among(db, select(TraceRow), TraceRow.id, ids)}


def stored_ids(db: Session, ids: Sequence[str]) -> set[str]:
    return set(among(db, select(TraceRow.id), TraceRow.id, ids))


def add_traces(db: Session, traces: Sequence[dict[str, Any]], items: Sequence[dict[str, Any]]) -> None:
    db.flush()
    for table, rows in ((TraceRow, traces), (ItemRow, items)):
        if rows:
            db.connection().execute(insert(table), list(rows))


def find_traces(db: Session, words: str, failed: bool, hidden: bool, rows: slice) -> tuple[list[Any], int]:
    """The id, agent, time, failure, question and triage of a page of traces, the latest first; and how many there are."""
    wanted = [
        or_(holds(db, words, TraceRow.body), col(TraceRow.id) == words) if words else true(),
        col(TraceRow.failed) if failed else true(),
        true() if hidden else ~col(TraceRow.hidden),
    ]
    triage = select(func.max(func.coalesce(ItemRow.kind, ItemRow.state))).where(
        ItemRow.trace_id == TraceRow.id
    )
    query = select(TraceRow.id, TraceRow.agent, TraceRow.time, TraceRow.failed).add_columns(
        col(TraceRow.question), triage.scalar_subquery()
    )
    page = query.where(*wanted).order_by(col(TraceRow.time).desc()).slice(rows.start, rows.stop)
    total = db.exec(select(func.count()).select_from(TraceRow).where(*wanted)).one()
    return list(db.connection().execute(page)), total


def delete_traces(db: Session, ids: Sequence[str] = (), before: datetime | None = None) -> int:
    wanted = col(TraceRow.time) < before if before else col(TraceRow.id).in_(ids)
    return db.exec(delete(TraceRow).where(wanted)).rowcount


def items_of(db: Session, trace_ids: Sequence[str]) -> list[ItemRow]:
    return list(among(db, select(ItemRow).order_by(col(ItemRow.id)), ItemRow.trace_id, trace_ids))


def items_in(db: Session, state: str, most: int = 500) -> list[ItemRow]:
    query = select(ItemRow).where(ItemRow.state == state)
    return list(db.exec(query.order_by(col(ItemRow.id)).limit(most)))


def open_alike(db: Session, item: ItemRow, most: int = 200) -> dict[int, str]:
    """The other open items of its group, each with its question."""
    query = select(ItemRow.id, TraceRow.question).join(TraceRow).order_by(col(ItemRow.id)).limit(most)
    alike = (ItemRow.state == "open", ItemRow.likeness == item.likeness, ItemRow.id != item.id)
    return dict(db.exec(query.where(*alike)).all())


def open_groups(db: Session, most: int) -> list[int]:
    """The first item of each group of open items, the largest group first."""
    first, size = func.min(ItemRow.id), func.count()
    query = select(first).where(ItemRow.state == "open").group_by(ItemRow.likeness)
    return list(db.exec(query.order_by(size.desc(), first).limit(most)))


def count_items(db: Session, agent: str | None = None) -> dict[str, int]:
    query = select(ItemRow.state, func.count()).where(ItemRow.agent == agent if agent else true())
    return dict(db.exec(query.group_by(ItemRow.state)).all())


def rivals(db: Session, asked: Sequence[str] | None = None) -> list[list[ItemRow]]:
    """Corrections of one question, where there are several: of these questions, or of all."""
    query = select(ItemRow).where(col(ItemRow.asked).is_not(None)).order_by(col(ItemRow.id))
    items = db.exec(query) if asked is None else among(db, query, ItemRow.asked, asked)
    return [group for group in grouped((item.asked, item) for item in items).values() if group[1:]]


def other_questions(db: Session, item: ItemRow, kinds: Sequence[str], most: int = 1000) -> dict[int, str]:
    """The agent's latest corrections that are of these kinds or not classed yet, each with its question."""
    query = select(ItemRow.id, TraceRow.question).join(TraceRow).order_by(col(ItemRow.id).desc()).limit(most)
    query = query.where(ItemRow.agent == item.agent, ItemRow.asked != item.asked, ~col(TraceRow.hidden))
    query = query.where(ItemRow.state != "disputed")
    return dict(db.exec(query.where(col(ItemRow.kind).is_(None) | col(ItemRow.kind).in_(kinds))).all())


def cases_alike(db: Session, item: ItemRow) -> list[str]:
    """The approved cases that came of the other items of its group."""
    query = select(DraftRow.case_id).join(ItemRow).where(col(DraftRow.dataset).is_not(None))
    alike = (ItemRow.likeness == item.likeness, ItemRow.id != item.id)
    return list(db.exec(query.where(*alike).order_by(col(DraftRow.id))))


def known_failures(
    db: Session, agent: str, kinds: Sequence[str], most: int = 200
) -> dict[str, tuple[str, str]]:
    """The agent's latest groups that became cases, each with its first case and question."""
    query = (
        select(ItemRow.likeness, DraftRow.case_id, TraceRow.question)
        .join_from(DraftRow, ItemRow)
        .join(TraceRow)
    )
    query = query.where(ItemRow.agent == agent, col(ItemRow.kind).in_(kinds), ~col(TraceRow.hidden))
    query = query.where(col(DraftRow.dataset).is_not(None)).order_by(col(DraftRow.id).desc()).limit(most)
    return {group: (case_id, question) for group, case_id, question in db.exec(query)}


def triages_of(db: Session, item_id: int) -> list[TriageRow]:
    return list(db.exec(select(TriageRow).where(TriageRow.item_id == item_id).order_by(col(TriageRow.id))))


def drafts_of(db: Session, item_id: int) -> list[DraftRow]:
    return list(db.exec(select(DraftRow).where(DraftRow.item_id == item_id).order_by(col(DraftRow.id))))


def items_with_drafts(db: Session, agent: str | None = None) -> dict[int, str]:
    """That await approval, and are neither in conflict nor under a security review; each with its question."""
    query = select(DraftRow.item_id, TraceRow.question).join_from(DraftRow, ItemRow).join(TraceRow)
    query = query.where(col(DraftRow.dataset).is_(None), ItemRow.state == "done", ItemRow.kind != "mistaken")
    query = query.where(agent is None or ItemRow.agent == agent)
    return dict(db.exec(query.order_by(col(DraftRow.item_id))).all())


def approved(db: Session, case_id: str, dataset: str | None) -> list[DraftRow]:
    """The drafts that became this case: in this dataset, or with None in any."""
    into = col(DraftRow.dataset).is_not(None) if dataset is None else DraftRow.dataset == dataset
    query = select(DraftRow).where(DraftRow.case_id == case_id, into)
    return list(db.exec(query.order_by(col(DraftRow.id))))
