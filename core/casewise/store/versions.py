"""Things whose every edit makes a new version."""

from sqlalchemy import delete
from sqlmodel import Session, col, select

from casewise.store.tables import VersionRow


def version_of(db: Session, kind: str, name: str, number: int | None = None) -> VersionRow | None:
    """The latest, unless a number is given."""
    query = select(VersionRow).where(VersionRow.kind == kind, VersionRow.name == name)
    if number is not None:
        query = query.where(VersionRow.number == number)
    return db.exec(query.order_by(col(VersionRow.number).desc()).limit(1)).first()


def add_version(db: Session, kind: str, name: str, body: str, by: str, reason: str) -> VersionRow:
    """The next version, or the latest where nothing differs from it."""
    latest = version_of(db, kind, name)
    if latest and latest.body == body:
        return latest
    row = VersionRow(
        kind=kind, name=name, number=latest.number + 1 if latest else 1, by=by, reason=reason, body=body
    )
    db.add(row)
    return row


def delete_versions(db: Session, kind: str, name: str) -> None:
    db.exec(delete(VersionRow).where(col(VersionRow.kind) == kind, col(VersionRow.name) == name))
