"""A backup is a SQLite database of casewise's, with the masking key in a file beside it."""

from pathlib import Path

from casewise.errors import ConflictError, FileError, NotFoundError, writing_to
from casewise.i18n import _
from casewise.store import copying
from casewise.store.database import scratch_database, snapshot
from casewise.workbench import audit, keys
from casewise.workbench.workspace import Workspace


def back_up(ws: Workspace, file: Path) -> dict[str, int]:
    """One consistent view, while others go on working. The file appears only once it is whole."""
    if not ws.database.exists:
        raise NotFoundError(_("There is no database at {url}.", url=ws.database.url))
    if file.exists():
        raise ConflictError(_("Nothing was written, since these exist: {names}.", names=file))
    with writing_to(file), ws.reading("lead") as source, scratch_database(file.parent) as copy:
        with copy.writing() as target:
            counts = copying.copy_all(source, target)
        copy.engine.dispose()
        keys.copy_key(keys.file_of(ws.database), keys.file_beside(file))
        copy.file.chmod(0o600)
        copy.file.rename(file)
    return counts


def restore(ws: Workspace, file: Path) -> dict[str, int]:
    """Into an empty database, whole or not at all. A copy of the file is migrated, never the file."""
    ws.require("lead")
    if not file.is_file() or not copying.is_ours(file):
        raise FileError(str(file), [_("This is not a backup or a database of casewise.")])
    with scratch_database() as copy:
        snapshot(file, copy.file)
        with copy.reading() as source, ws.writing("lead") as target:
            if not copying.is_empty(target):
                raise ConflictError(
                    _("The database {url} is not empty. Restore into a new one.", url=ws.database.url)
                )
            counts = copying.copy_all(source, target)
            audit.record(ws, target, "restored", file.name)
            keys.copy_key(keys.file_beside(file), keys.file_of(ws.database))
    return counts
