"""The values inside a JSON row's objects, as columns: lifted out of the usual wrappers, and otherwise by their paths."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from casewise.formats.table import Row, Table, key_of, table_of

ROWS_SAMPLED, DEEPEST, MOST_PATHS = 200, 3, 100
_WRAPPER = re.compile(r"(test)?case|sample|example|evaluation|judge|grading|result|response|usage")
_TEXTS = ("text", "content")


def opened(table: Table, chosen: Collection[str]) -> Table:
    """Paths such as `by.me.mark` are offered as columns, and hold nothing until they are followed."""
    if not table.typed or "casewise" in table.envelope:
        return table
    for _depth in range(DEEPEST - 1):
        _lift(table, {column.partition(".")[0] for column in chosen if "." in column})
    found = dict.fromkeys(path for row in _sample(table) for path in _paths(row, DEEPEST))
    known = set(table.columns)
    table.columns += [path for path in found if path not in known][:MOST_PATHS]
    return table


def _sample(table: Table) -> Iterator[Row]:
    return islice(table.rows.values(), ROWS_SAMPLED)


def _lift(table: Table, but: Collection[str]) -> None:
    """Only a key that nothing else in the row has. A response is a wrapper only around its text, which stands for it."""
    wrappers = [
        column for column in table.columns if _WRAPPER.fullmatch(key_of(column)) and column not in but
    ]
    rows = [
        (row, name) for row in table.rows.values() for name in wrappers if isinstance(row.get(name), dict)
    ]
    inside = {(name, key) for row, name in rows for key in row[name]}
    counts = Counter(map(key_of, [*table.columns, *(key for _name, key in inside)]))
    free = {(name, key) for name, key in inside if counts[key_of(key)] == 1}
    for row, name in rows:
        held, is_response = row[name], key_of(name) == "response"
        text = next((key for key in _TEXTS if isinstance(held.get(key), str)), None) if is_response else None
        if is_response and not text:
            continue
        stays = {
            text,
            *["id"] * (not key_of(name).endswith(("case", "ample"))),
        }  # another thing's id is no case's
        row |= {key: held.pop(key) for key in list(held) if (name, key) in free and key not in stays}
        if text:
            row |= {name: held.pop(text)} | {f"{name}.{key}": value for key, value in held.items()}
        elif not held:
            del row[name]
    if rows:
        table.columns = table_of(table.file, table.rows).columns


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
