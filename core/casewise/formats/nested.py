"""The values inside a JSON row's objects, as columns that go by their paths: `judge.score`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import islice
from typing import Any

from casewise.formats.source import Record
from casewise.formats.table import Table
from casewise.model.base import key_of

ROWS_SAMPLED, DEEPEST, MOST_PATHS = 200, 3, 100
_CASE, _GRADE = "(testcase|case|example)", "(eval|evaluation|judge|grading|grade)"
USUAL = {  # by `key_of`
    "case_id": f"{_CASE}id",
    "question": f"{_CASE}(input|question|prompt|query)",
    "reference_answer": f"{_CASE}(expected|reference)(output|answer)?",
    "tags": f"{_CASE}(tags|category)",
    "agent_answer": "response(text|content)",
    "score": f"{_GRADE}(score|rating)",
    "passed": f"{_GRADE}(verdict|pass|passed|correct|iscorrect)",
    "judge_reasoning": f"{_GRADE}(rationale|reason|reasoning)",
    "latency_seconds": "responselatencyms",
    "token_input": "(response)?usage(prompt|input)tokens",
    "token_output": "(response)?usage(completion|output)tokens",
}
Paths = dict[str, tuple[str, ...]]


def paths_in(table: Table) -> Paths:
    if not table.typed or "casewise" in table.envelope:
        return {}
    rows = islice(table.rows.values(), ROWS_SAMPLED)
    found = {".".join(keys): keys for row in rows for keys in _keys(row, DEEPEST)}
    known = set(table.columns)
    return dict(islice(((path, keys) for path, keys in found.items() if path not in known), MOST_PATHS))


def _keys(row: Record, depth: int) -> Iterator[tuple[str, ...]]:
    for key, value in row.items():
        inner = _keys(value, depth - 1) if isinstance(value, dict) and depth > 1 else [()]
        yield from ((key, *rest) for rest in inner)


def usual_paths(paths: Paths, mapping: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    """For the fields that no column holds, or only the object around the path. A row's own grade stands alone."""
    settled = {*chosen, *(("score", "passed") if mapping.keys() & {"score", "passed"} else ())}
    found = {}
    for name, pattern in USUAL.items():
        fitting = [path for path in paths if name not in settled and re.fullmatch(pattern, key_of(path))]
        if len(fitting) == 1 and mapping.get(name) in (None, paths[fitting[0]][0]):
            found[name] = fitting[0]
    return found


def follow(table: Table, paths: Paths, columns: Iterable[str]) -> None:
    """Make columns of these paths."""
    for column in columns:
        if column not in paths or column in table.columns:
            continue
        table.columns.append(column)
        for row in table.rows.values():
            row[column] = reduce(_inside, paths[column], row)


def _inside(value: Any, key: str) -> Any:
    """Where only some rows wrap their text, the others' stands for it."""
    if isinstance(value, dict):
        return value.get(key)
    return value if key in ("text", "content") else None
