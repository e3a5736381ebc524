"""Things whose every edit makes a new version, who owns them, and the cases of datasets."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete
from sqlmodel import Session, col, select

from casewise.store.bulk import batches, insert_rows
from casewise.store.tables import CaseRow, EntryRow, LooseningRow, VersionRow


def version_of(db: Session, kind: str, name: str, number: int | None = None) -> VersionRow | None:
    """The latest, unless a number is given."""
    query = select(VersionRow).where(VersionRow.kind == kind, VersionRow.name == name)
    if number is not None:
        query = query.where(VersionRow.number == number)
    return db.exec(query.order_by(col(VersionRow.number).desc()).limit(1)).first()


def history(db: Session, kind: str, name: str) -> list[Any]:
    """Each version's number, by, at and reason, the latest first."""
    query = select(VersionRow.number, VersionRow.by, VersionRow.at, VersionRow.reason)
    return list(
        db.exec(
            query.where(VersionRow.kind == kind, VersionRow.name == name).order_by(
                col(VersionRow.number).desc()
            )
        )
    )


def entries(db: Session, kind: str) -> list[EntryRow]:
    return list(db.exec(select(EntryRow).where(EntryRow.kind == kind).order_by(EntryRow.name)))


def entry(db: Session, kind: str, name: str) -> EntryRow | None:
    return db.get(EntryRow, (kind, name))


def delete_owned(db: Session, owner: str) -> None:
    for row in db.exec(select(EntryRow).where(EntryRow.owner == owner)).all():
        for table in (VersionRow, LooseningRow, EntryRow):
            db.exec(delete(table).where(col(table.kind) == row.kind, col(table.name) == row.name))


def loosenings(db: Session) -> list[LooseningRow]:
    return list(db.exec(select(LooseningRow).order_by(col(LooseningRow.id))))


def add_cases(db: Session, bodies: dict[str, str]) -> None:
    """Cases are kept once, by their hash, so that a version costs only what changed in it."""
    known = {
        key
        for keys in batches(list(bodies))
        for key in db.exec(select(CaseRow.key).where(col(CaseRow.key).in_(keys)))
    }
    insert_rows(
        db, CaseRow, ("key", "body"), [(key, body) for key, body in bodies.items() if key not in known]
    )


def cases_by_key(db: Session, keys: Sequence[str]) -> dict[str, str]:
    query = select(CaseRow.key, CaseRow.body)
    return {
        key: body for some in batches(keys) for key, body in db.exec(query.where(col(CaseRow.key).in_(some)))
    }
