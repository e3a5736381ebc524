"""What the dashboard reads of traces and their triage: counts, times and kinds, and no text."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import func, select, true
from sqlmodel import Session, col

from casewise.store.bulk import among
from casewise.store.tables import DraftRow, ItemRow, TraceRow, TriageRow

FAILURES = ("failure", "stale")
MAY_BE_FAILURES = (None, *FAILURES)  # or not triaged yet


def count_by_agent(db: Session) -> Sequence[Any]:
    """The agent, the state, and the number of items."""
    by = (col(ItemRow.agent), col(ItemRow.state))
    return db.connection().execute(select(*by, func.count()).group_by(*by)).all()


def last_trace_times(db: Session) -> dict[tuple[str, str], datetime]:
    """By agent and tags."""
    by = (col(TraceRow.agent), col(TraceRow.tags))
    rows = db.connection().execute(select(*by, func.max(TraceRow.time)).group_by(*by))
    return {(agent, tags): time for agent, tags, time in rows}


def item_facts(db: Session, likeness: str | None = None) -> Sequence[Any]:
    of_item = ("trace_id", "agent", "likeness", "state", "kind", "added_at")
    query = select(*(getattr(ItemRow, name) for name in of_item))
    query = query.add_columns(*map(col, (TraceRow.time, TraceRow.tags, TraceRow.all_traffic)))
    wanted = col(ItemRow.likeness) == likeness if likeness else true()
    return db.connection().execute(query.join_from(ItemRow, TraceRow).where(wanted)).all()


def pinned(db: Session) -> Sequence[Any]:
    """Each approved case that came of a failure, the oldest first."""
    columns = (DraftRow.case_id, DraftRow.dataset, DraftRow.case, TraceRow.tags)
    query = select(*map(col, (*columns, ItemRow.agent, ItemRow.likeness, ItemRow.root_cause)))
    query = query.join_from(DraftRow, ItemRow).join(TraceRow)
    query = query.where(col(DraftRow.dataset).is_not(None), col(ItemRow.kind).in_(FAILURES))
    return db.connection().execute(query.order_by(col(DraftRow.id))).all()


def traffic(db: Session, agent: str, tags: str, since: datetime | None, until: datetime | None) -> int:
    """How many such traces came in imports of all the traffic."""
    time = col(TraceRow.time)
    wanted = (col(TraceRow.agent) == agent, col(TraceRow.tags) == tags, col(TraceRow.all_traffic) == true())
    dates = (time >= since if since else true(), time < until if until else true())
    return db.scalar(select(func.count()).select_from(TraceRow).where(*wanted, *dates)) or 0


def review_seconds(db: Session, likenesses: Sequence[str]) -> dict[str, float]:
    seconds = dict.fromkeys(likenesses, 0.0)
    query = select(col(ItemRow.likeness), col(TriageRow.triage)).join_from(TriageRow, ItemRow)
    for likeness, triage in among(db, query, ItemRow.likeness, likenesses):
        seconds[likeness] += triage.seconds
    return seconds
