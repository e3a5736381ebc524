"""A value inside a JSON row's objects, as a column of its own: `judge.score`."""

from collections.abc import Iterable, Iterator
from itertools import islice

from casewise.formats.table import Row, Table

ROWS_SAMPLED, DEEPEST, MOST_PATHS = 200, 3, 100


def with_paths(table: Table) -> Table:
    """They are offered as columns, and hold nothing until they are followed."""
    if table.typed and "casewise" not in table.envelope:
        found = (path for row in islice(table.rows.values(), ROWS_SAMPLED) for path in _paths(row, DEEPEST))
        known = set(table.columns)
        table.columns += [path for path in dict.fromkeys(found) if path not in known][:MOST_PATHS]
    return table


def _paths(row: Row, depth: int) -> Iterator[str]:
    for key, value in row.items():
        nested = isinstance(value, dict) and depth > 1
        yield from (f"{key}.{path}" for path in _paths(value, depth - 1)) if nested else [key]


def follow_paths(table: Table, columns: Iterable[str]) -> None:
    for column in (column for column in columns if table.typed and "." in column):
        for row in table.rows.values():
            value: object = row
            for key in column.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            row.setdefault(column, value)
