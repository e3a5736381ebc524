"""The masking key. It is kept outside the database, so that a copy of that cannot test guesses of masked values."""

import os
import secrets
from hashlib import blake2b
from pathlib import Path

from platformdirs import user_data_path

from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.model.base import digest
from casewise.store import versions
from casewise.store.database import Database, Session
from casewise.workbench import library
from casewise.workbench.workspace import Workspace

KIND, VARIABLE = "masking_key", "CASEWISE_MASKING_KEY"


def file_beside(database_file: Path) -> Path:
    return database_file.with_name(f"{database_file.name}.key")


def file_of(database: Database) -> Path:
    url = database.url
    name = f"masking-{digest(f'{url.host} {url.port} {url.database}')[:8]}.key"
    return file_beside(database.file) if database.is_sqlite else user_data_path("casewise") / name


def copy_key(source: Path, target: Path) -> None:
    if source.exists():
        _write(target, source.read_text())


def _write(file: Path, key: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o600)
    file.write_text(key)


def masking_key(ws: Workspace, db: Session, adopt: bool = False) -> bytes:
    """In a writing transaction. With another key than before, redacted values would get through, so that is refused."""
    file, known = file_of(ws.database), versions.version_of(db, KIND, "")
    text = os.environ.get(VARIABLE) or (file.read_text() if file.exists() else "")
    if not text and (adopt or not known):
        _write(file, text := secrets.token_hex(32))
    key = blake2b(text.strip().encode()).digest()
    check = f'"{digest(key)}"'
    if known and known.body != check and not adopt:
        raise CasewiseError(
            _(
                "This database was masked with another key. Put it in {name}. "
                "If it is lost, run: casewise traces new-key",
                name=VARIABLE,
            )
        )
    library.save(ws, db, KIND, "", check)
    return key


def adopt_key(ws: Workspace) -> None:
    """Values that were redacted under the old key are no longer recognised in new traces."""
    with ws.writing("lead") as db:
        masking_key(ws, db, adopt=True)
