"""Everything in one database into another, of either kind."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Table, Text, column, func, insert, select, table
from sqlmodel import Session

from casewise.store.tables import Json, Row

TABLES = [one for one in Row.metadata.sorted_tables if one.name != "worker"]
ROWS_AT_ONCE = 2000


def is_empty(db: Session) -> bool:
    """People who have only signed in do not count."""
    return not any(
        db.connection().execute(select(one).limit(1)).first() for one in TABLES if one.name != "person"
    )


def copy_all(source: Session, target: Session) -> dict[str, int]:
    """Returns how many rows each table has."""
    counts, writer = dict.fromkeys((one.name for one in TABLES), 0), target.connection()
    for one in TABLES:
        raw = table(one.name, *(column(c.name, Text if isinstance(c.type, Json) else c.type) for c in one.c))
        writer.execute(one.delete())
        rows = source.connection().execute(select(raw).execution_options(yield_per=ROWS_AT_ONCE))
        for some in rows.mappings().partitions():
            writer.execute(insert(raw), list(map(dict, some)))
            counts[one.name] += len(some)
        if writer.dialect.name == "postgresql" and counts[one.name]:
            _count_on(target, one)
    return counts


def _count_on(db: Session, one: Table) -> None:
    if (key := one.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(f'"{one.name}"', key.name)
        db.connection().execute(select(func.setval(sequence, func.max(key))))


def is_ours(file: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file)) as db:
        return bool(
            db.execute("SELECT version_num, (SELECT count(*) FROM loosening) FROM alembic_version").fetchone()
        )
    return False
