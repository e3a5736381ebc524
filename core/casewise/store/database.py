"""Opening the database, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlmodel import Session
lazy from alembic import command
lazy from alembic.config import Config

from casewise.errors import CasewiseError, ConflictError
from casewise.i18n import _
from casewise.store.tables import Row

__all__ = ["Database", "Session", "database_at"]

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("0*.py"))
BUSY_SECONDS = 600
WRITE_LOCK = 0x63617365


class Database:
    """Nothing is created until the first transaction, so work on files alone leaves nothing behind."""

    def __init__(self, url: str) -> None:
        if "://" not in url and url.endswith((".db", ".sqlite", ".sqlite3")):
            url = f"sqlite:///{url}"
        try:
            self.url: URL = make_url(url.replace("postgres://", "postgresql://", 1))
            self.is_sqlite = self.url.get_backend_name() == "sqlite"
            options: dict[str, Any] = (
                {"connect_args": {"timeout": BUSY_SECONDS}} if self.is_sqlite else {"pool_pre_ping": True}
            )
            if self.is_sqlite and self.url.database in (None, "", ":memory:"):
                raise ArgumentError
            self.engine = create_engine(self.url, pool_size=10, max_overflow=40, **options)
        except (ArgumentError, ValueError) as error:
            message = _(
                "CASEWISE_DB is not a database URL. Write sqlite:///FILE or postgresql://USER@HOST/NAME."
            )
            raise CasewiseError(message) from error
        except ImportError as error:
            raise CasewiseError(
                _("This database needs a driver. Install casewise with its “team” extra.")
            ) from error
        self._ready, self._joined = False, threading.local()
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)

    @property
    def file(self) -> Path:
        return Path(self.url.database or "")

    @property
    def exists(self) -> bool:
        return not self.is_sqlite or self.file.exists()

    def reading(self) -> AbstractContextManager[Session]:
        """One consistent view of the data."""
        return self._session("BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """All of it is stored, or none. Writers take turns, so what one has read stays true until it commits."""
        with self._session(self._lock) as db:
            yield db
            if not hasattr(self._joined, "db"):
                db.commit()

    @contextmanager
    def as_one(self) -> Iterator[Session]:
        """A transaction that all others in this thread join, so that several steps are stored whole or not at all."""
        with self.writing() as db:
            self._joined.db = db
            try:
                yield db
            finally:
                del self._joined.db

    def empty_log(self) -> None:
        """SQLite's log holds rows as they were before they were changed."""
        if self.is_sqlite and not hasattr(self._joined, "db"):
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @property
    def _lock(self) -> str:
        return "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"

    @contextmanager
    def _session(self, opening: str) -> Iterator[Session]:
        if hasattr(self._joined, "db"):
            yield self._joined.db
            return
        try:
            if not self._ready:
                self._migrate()
            with Session(self.engine, expire_on_commit=False) as db:
                db.connection().exec_driver_sql(opening)
                yield db
        except IntegrityError as error:
            raise ConflictError(_("That clashes with what is stored; nothing was changed.")) from error
        except DBAPIError as error:
            raise self._failed(error.orig) from error

    def _failed(self, cause: object) -> DatabaseError:
        line = str(cause).partition("\n")[0]
        return DatabaseError(_("The database {url} failed: {cause}", url=self.url, cause=line))

    def _migrate(self) -> None:
        if self.is_sqlite:
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise self._failed(error) from error
        with self.engine.connect() as connection:
            if self._revision(connection) != REVISIONS[-1]:
                self._upgrade(connection)
        self._ready = True

    def _revision(self, connection: Connection) -> str | None:
        known = inspect(connection).has_table("alembic_version")
        found = connection.scalar(text("SELECT version_num FROM alembic_version")) if known else None
        if found and found not in REVISIONS:
            raise CasewiseError(
                _("A newer casewise wrote the database {url}. Upgrade casewise to open it.", url=self.url)
            )
        return found

    def _upgrade(self, connection: Connection) -> None:
        if self.is_sqlite:
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")  # a rebuilt table must not cascade
        connection.exec_driver_sql(self._lock)
        revision = self._revision(connection)  # another process may have got there first
        # The same as migrating from nothing, without the time that Alembic takes to load.
        if revision is None:
            Row.metadata.create_all(connection)
            connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
            connection.execute(text("INSERT INTO alembic_version VALUES (:head)"), {"head": REVISIONS[-1]})
        elif revision != REVISIONS[-1]:
            if self.is_sqlite:
                snapshot(self.file, Path(f"{self.file}.{revision}.bak"))
            migrate(connection)
        connection.commit()
        connection.invalidate()


def migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def snapshot(file: Path, copy: Path) -> None:
    """Of a SQLite file, which may be in use."""
    with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(copy)) as target:
        live.backup(target)


class DatabaseError(CasewiseError):
    """The database is out of reach, full or damaged."""


@contextmanager
def scratch_database(inside: Path | None = None) -> Iterator[Database]:
    with TemporaryDirectory(dir=inside) as folder:
        database = Database(f"sqlite:///{folder}/casewise.db")
        try:
            yield database
        finally:
            database.engine.dispose()


@cache
def database_at(url: str) -> Database:
    return Database(url)


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # transactions are opened by name, as BEGIN or BEGIN IMMEDIATE
    connection.create_function("lower", 1, lambda value: value and value.lower(), deterministic=True)
    pragmas = (
        "journal_mode=WAL foreign_keys=ON secure_delete=ON cache_size=-16000 journal_size_limit=67108864"
    )
    for pragma in pragmas.split():
        connection.execute(f"PRAGMA {pragma}")
