"""Who did what, and when. An entry holds names and keywords, never a case's text, and is never edited."""

from collections.abc import Sequence

from casewise.i18n import N_
from casewise.store import people
from casewise.store.database import Session
from casewise.store.tables import AuditRow
from casewise.workbench.workspace import Workspace

ACTIONS = {
    "accepted": N_("Accepted"),
    "approved": N_("Approved"),
    "decided": N_("Decided"),
    "deleted": N_("Deleted"),
    "flagged": N_("Asked for a ruling"),
    "gate": N_("Ran a gate"),
    "labelled": N_("Labelled"),
    "made private": N_("Made private"),
    "made token": N_("Made a token"),
    "redacted": N_("Masked a value"),
    "restored": N_("Restored a backup"),
    "revoked token": N_("Revoked a token"),
    "ruled": N_("Ruled"),
    "saved": N_("Saved a version"),
    "set roles": N_("Set roles"),
    "shared": N_("Shared"),
    "triaged": N_("Triaged"),
    "undid": N_("Undid a label"),
}


def record(ws: Workspace, db: Session, action: str, subject: str, detail: str = "") -> None:
    """In the transaction of the action itself."""
    db.add(AuditRow(by=ws.user.name, action=action, subject=subject, detail=detail))


def entries(ws: Workspace, rows: slice, words: str = "") -> tuple[Sequence[AuditRow], int]:
    """A page, the latest first, and how many there are."""
    with ws.reading("lead") as db:
        return people.audit_entries(db, rows, words)
