"""People, their tokens, and the audit log."""

from collections.abc import Sequence

from sqlalchemy import delete, func, true
from sqlmodel import Session, col, select

from casewise.store.bulk import holds
from casewise.store.tables import AuditRow, PersonRow, TokenRow


def audit_entries(db: Session, rows: slice, words: str) -> tuple[Sequence[AuditRow], int]:
    columns = (AuditRow.by, AuditRow.action, AuditRow.subject, AuditRow.detail)
    wanted = holds(db, words, *columns) if words else true()
    page = select(AuditRow).where(wanted).order_by(col(AuditRow.id).desc()).slice(rows.start, rows.stop)
    return db.exec(page).all(), db.exec(select(func.count()).select_from(AuditRow).where(wanted)).one()


def names(db: Session) -> Sequence[str]:
    return db.exec(select(PersonRow.name).order_by(PersonRow.name)).all()


def tokens(db: Session) -> Sequence[TokenRow]:
    return db.exec(select(TokenRow).order_by(col(TokenRow.id))).all()


def token_with(db: Session, hashed: str) -> TokenRow | None:
    return db.exec(select(TokenRow).where(TokenRow.hash == hashed)).first()


def delete_token(db: Session, token_id: int) -> None:
    db.exec(delete(TokenRow).where(col(TokenRow.id) == token_id))
