"""Things whose every edit makes a new version, who owns them, and the cases of datasets."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from casewise.store.bulk import among, insert_rows
from casewise.store.tables import CaseRow, EntryRow, LooseningRow, VersionRow


def version_of(db: Session, kind: str, name: str, number: int | None = None) -> VersionRow | None:
    """The latest, unless a number is given."""
    query = select(VersionRow).where(VersionRow.kind == kind, VersionRow.name == name)
    if number is not None:
        query = query.where(VersionRow.number == number)
    return db.exec(query.order_by(col(VersionRow.number).desc()).limit(1)).first()


def last_edit(db: Session) -> int | None:
    return db.scalar(select(func.max(VersionRow.id)))


def history(db: Session, kind: str, name: str) -> list[Any]:
    """Each version's number, by, at and reason, the latest first."""
    query = select(VersionRow.number, VersionRow.by, VersionRow.at, VersionRow.reason)
    query = query.where(VersionRow.kind == kind, VersionRow.name == name)
    return list(db.exec(query.order_by(col(VersionRow.number).desc())))


def entries(db: Session, kind: str) -> list[EntryRow]:
    return list(db.exec(select(EntryRow).where(EntryRow.kind == kind).order_by(EntryRow.name)))


def latest_bodies(db: Session, kind: str) -> dict[str, str]:
    """By name."""
    return {e.name: row.body for e in entries(db, kind) if (row := version_of(db, kind, e.name))}


def entry(db: Session, kind: str, name: str) -> EntryRow | None:
    return db.get(EntryRow, (kind, name))


def delete_owned(db: Session, owner: str, but: Collection[tuple[str, str]]) -> None:
    """All but those of these kinds and names."""
    for row in db.exec(select(EntryRow).where(EntryRow.owner == owner)).all():
        if (row.kind, row.name) in but:
            continue
        for table in (VersionRow, LooseningRow, EntryRow):
            db.exec(delete(table).where(col(table.kind) == row.kind, col(table.name) == row.name))


def written_by_others(db: Session, kind: str, user: str) -> set[str]:
    return set(db.exec(select(VersionRow.name).where(VersionRow.kind == kind, VersionRow.by != user)))


def loosenings(db: Session) -> list[LooseningRow]:
    return list(db.exec(select(LooseningRow).order_by(col(LooseningRow.id))))


def add_cases(db: Session, bodies: dict[str, str]) -> None:
    """Cases are kept once, by their hash, so that a version costs only what changed in it."""
    known = set(among(db, select(CaseRow.key), CaseRow.key, list(bodies)))
    insert_rows(db, CaseRow, ("key", "body"), [case for case in bodies.items() if case[0] not in known])


def cases_by_key(db: Session, keys: Sequence[str]) -> dict[str, str]:
    return dict(among(db, select(CaseRow.key, CaseRow.body), CaseRow.key, keys))
