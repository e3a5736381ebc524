"""Datasets, evaluators, agents and policies: named, owned, and versioned so that no edit changes the past."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from casewise.errors import CasewiseError, ConflictError, NotFoundError
from casewise.i18n import _
from casewise.model.base import plain
from casewise.store import versions
from casewise.store.database import Session
from casewise.store.tables import EntryRow, LooseningRow, VersionRow
from casewise.wording import listing, unknown
from casewise.workbench import audit
from casewise.workbench.naming import checked_name
from casewise.workbench.sharing import may_see
from casewise.workbench.workspace import Workspace


@dataclass(frozen=True)
class Version[T]:
    """One version of a stored thing. A thing read from a file has no number."""

    name: str
    number: int | None
    value: T

    @property
    def label(self) -> str:
        return f"{self.name}@{self.number}" if self.number else self.name


def entries(ws: Workspace, kind: str) -> list[EntryRow]:
    with ws.reading() as db:
        return [entry for entry in versions.entries(db, kind) if may_see(ws, entry)]


def names(ws: Workspace, kind: str) -> list[str]:
    return [entry.name for entry in entries(ws, kind)]


def find(ws: Workspace, db: Session, kind: str, reference: str) -> VersionRow:
    """By `NAME`, for the latest version, or `NAME@NUMBER`."""
    name, at, number = plain(reference).rpartition("@")
    if not (at and number.isdecimal() and len(number) < 10):
        name, number = plain(reference), ""
    seen = [entry.name for entry in versions.entries(db, kind) if may_see(ws, entry)]
    if name in seen and (row := versions.version_of(db, kind, name, int(number) if number else None)):
        return row
    raise NotFoundError(unknown(reference, seen, kind))


def history(ws: Workspace, kind: str, name: str) -> list[Any]:
    with ws.reading() as db:
        return versions.history(db, kind, name) if name in names(ws, kind) else []


def save(
    ws: Workspace,
    db: Session,
    kind: str,
    name: str,
    body: str,
    reason: str = "",
    loosened: Sequence[str] = (),
    based_on: int | None = None,
) -> int:
    """Returns the number of the next version, or of the latest where nothing differs from it.

    `based_on` is the version that the person was looking at, or 0 if they meant to make a new thing.
    """
    name = name and checked_name(name)
    if "@" in name:
        raise CasewiseError(_("A name cannot hold @, which marks a version."))
    entry, latest = versions.entry(db, kind, name), versions.version_of(db, kind, name)
    if entry and (based_on == 0 or not may_see(ws, entry)):
        raise ConflictError(_("The name “{name}” is taken.", name=name))
    if latest and latest.body == body:
        return latest.number
    if latest and based_on not in (None, latest.number):
        raise ConflictError(
            _("{who} changed this meanwhile. Look at the new version, and try again.", who=latest.by)
        )
    if loosened and not reason.strip():
        raise CasewiseError(
            _("This makes the gate easier to pass ({what}). Give a reason.", what=listing(loosened))
        )
    number = latest.number + 1 if latest else 1
    row = VersionRow(kind=kind, name=name, number=number, by=ws.user.name, reason=reason.strip(), body=body)
    db.add(row)
    audit.record(ws, db, "saved", f"{kind} {name}@{row.number}", listing(loosened))
    if not entry:
        db.add(EntryRow(kind=kind, name=name, owner=ws.user.name))
    if loosened:
        db.add(LooseningRow(kind=kind, name=name, what=listing(loosened, 10), by=row.by, reason=row.reason))
    return number
