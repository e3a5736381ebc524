"""Who may see a dataset or an agent, and so its runs; and who may run it."""

import json
from collections.abc import Callable, Sequence

from casewise.errors import ForbiddenError, NotFoundError
from casewise.i18n import _
from casewise.model.base import plain
from casewise.store import runs as stored
from casewise.store import versions
from casewise.store.database import Session
from casewise.store.tables import EntryRow, RunRow
from casewise.wording import unknown
from casewise.workbench import audit
from casewise.workbench.workspace import Workspace


def may_manage(ws: Workspace, entry: EntryRow) -> bool:
    return entry.owner == ws.user.name or ws.user.may("lead")


def may_see(ws: Workspace, entry: EntryRow) -> bool:
    return entry.shared or ws.user.name in entry.runners or may_manage(ws, entry)


def hidden_from(ws: Workspace, db: Session, kind: str) -> set[str]:
    return {entry.name for entry in versions.entries(db, kind) if not may_see(ws, entry)}


def share(ws: Workspace, kind: str, name: str, shared: bool, runners: Sequence[str] = ()) -> None:
    """`runners` see it though it is private, and may run it."""
    with ws.writing("read") as db:
        entry = versions.entry(db, kind, name)
        if not entry or not may_see(ws, entry):
            raise NotFoundError(_("Nothing is stored under the name “{name}”.", name=name))
        if not may_manage(ws, entry):
            raise ForbiddenError(
                _("Only its owner, {owner}, or a lead can change who has it.", owner=entry.owner)
            )
        entry.shared, entry.runners = shared, sorted(set(runners))
        audit.record(
            ws, db, "shared" if shared else "made private", f"{kind} {name}", ", ".join(entry.runners)
        )


def check_may_run(ws: Workspace, dataset: str | None) -> None:
    """Seeing a dataset is not the right to run it."""
    with ws.reading() as db:
        entry = versions.entry(db, "dataset", dataset or "")
    if entry and not may_manage(ws, entry) and ws.user.name not in entry.runners:
        raise ForbiddenError(
            _("Ask {owner} or a lead for the right to run “{name}”.", owner=entry.owner, name=entry.name)
        )


def sees_run(ws: Workspace, db: Session) -> Callable[[RunRow], bool]:
    """A run holds its cases and its agent's settings, so it is as private as they are, but to whoever made it."""
    datasets, agents = (hidden_from(ws, db, kind) for kind in ("dataset", "agent"))
    latest = filter(None, [versions.version_of(db, "agent", name) for name in agents])
    agents |= {json.loads(row.body)["name"] for row in latest}
    return lambda row: (
        row.owner == ws.user.name or (row.run.dataset not in datasets and row.run.agent not in agents)
    )


def visible_runs(ws: Workspace, db: Session) -> list[RunRow]:
    """The latest added first."""
    return list(filter(sees_run(ws, db), stored.all_runs(db)))


def find_run(ws: Workspace, db: Session, name: str) -> RunRow:
    row = stored.run_named(db, plain(name))
    if row and sees_run(ws, db)(row):
        return row
    raise NotFoundError(unknown(name, [row.name for row in visible_runs(ws, db)], "run").strip())
