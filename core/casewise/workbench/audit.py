"""Who did what, and when. An entry holds names and keywords, never a case's text, and is never edited."""

from collections.abc import Sequence

from casewise.store import people
from casewise.store.database import Session
from casewise.store.tables import AuditRow
from casewise.workbench.workspace import Workspace


def record(ws: Workspace, db: Session, action: str, subject: str, detail: str = "") -> None:
    """In the transaction of the action itself."""
    db.add(AuditRow(by=ws.user.name, action=action, subject=subject, detail=detail))


def entries(ws: Workspace, rows: slice, words: str = "") -> tuple[Sequence[AuditRow], int]:
    """A page, the latest first, and how many there are."""
    with ws.reading("lead") as db:
        return people.audit_entries(db, rows, words)
