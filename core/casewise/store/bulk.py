"""Many rows in or out, without the cost of building an object or a mapping for each."""

from collections.abc import Iterator, Sequence
from itertools import batched
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Executable, func, or_
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, SQLModel, col

IN_LIST_SIZE = 5000  # both databases limit it


def insert_rows(
    db: Session, table: type[SQLModel], columns: Sequence[str], rows: Sequence[tuple[Any, ...]]
) -> None:
    if not rows:
        return
    # A column of nothing but None is slow to send, and NULL anyway.
    used = [i for i in range(len(columns)) if any(row[i] is not None for row in rows)]
    if 1 < len(used) < len(columns):
        columns, rows = [columns[i] for i in used], list(map(itemgetter(*used), rows))
    connection = db.connection()
    quote = connection.dialect.identifier_preparer.quote
    into = f"{quote(str(table.__tablename__))} ({', '.join(map(quote, columns))})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {into} VALUES ({', '.join('?' * len(columns))})", list(rows))
        return
    statement, failure = f"COPY {into} FROM STDIN", connection.dialect.loaded_dbapi.Error
    try:
        with connection.connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except failure as error:
        raise DBAPIError.instance(statement, None, error, failure) from error


def fetch_rows(db: Session, query: Executable) -> Iterator[tuple[Any, ...]]:
    """As the driver gives them: a flag may be 0 or 1, and no column type converts its value."""
    with db.connection().execute(query) as result:
        while rows := result.cursor.fetchmany(20_000):
            yield from rows


def among(db: Session, query: Any, column: Any, values: Sequence[Any]) -> Iterator[Any]:
    """The rows of the query whose column has one of these values."""
    for some in batched(values, IN_LIST_SIZE, strict=False):
        yield from db.exec(query.where(col(column).in_(some)))


def holds(db: Session, words: str, *columns: Any) -> ColumnElement[bool]:
    """Whether any of the columns has these words in it, in any letter case.

    SQLite's own LIKE is quick, but ignores the case of ASCII letters alone.
    """
    caseless = all(char.isascii() or char.lower() == char.upper() for char in words)
    quick, wanted = caseless and db.connection().dialect.name == "sqlite", words.lower().replace("\0", "")
    return or_(*((c if quick else func.lower(c)).contains(wanted, autoescape=True) for c in columns))
