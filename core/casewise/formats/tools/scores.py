"""What other tools' results share: free-form inputs, and several scores of which one decides."""

import json
import math
import re
from ast import literal_eval
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from casewise.errors import CasewiseError
from casewise.formats import cells
from casewise.formats.run_part import Reading, RunPart, told_which_decides
from casewise.formats.source import Record, Source, snake_case
from casewise.formats.table import read_tables
from casewise.formats.verdicts import not_graded
from casewise.i18n import _
from casewise.model.base import fingerprint, grouped, key_of
from casewise.model.event import Event
from casewise.model.result import NO_SURE_MERIT, Result
from casewise.model.values import parse_json
from casewise.wording import unknown

_LIKELY = re.compile(r"^(exact|correct|acc(uracy)?\b|pass|match)", re.IGNORECASE)


class Score(NamedTuple):
    score: float | None
    reason: str | None = None
    error: str | None = None
    passed: bool | None = None
    is_a_label: bool = False  # that says neither pass nor fail

    @classmethod
    def of(cls, value: Any, reason: str | None = None, error: str | None = None) -> Score:
        number = number_of(value)
        return cls(
            number,
            reason,
            error,
            is_a_label=number is None and not (cells.is_blank(value) or not_graded(value)),
        )


Scored = tuple[Result, dict[str, Score]]


def number_of(value: Any) -> float | None:
    """None for a label that says neither pass nor fail."""
    with suppress(ValueError):
        number = None if isinstance(value, dict | list) else cells.as_score(value, cells.Habits())
        return number if number is not None and math.isfinite(number) else None
    return None


def whole(value: Any) -> int | None:
    return None if (number := number_of(value)) is None else round(number)


def seconds_of(milliseconds: Any) -> float | None:
    return None if (number := number_of(milliseconds)) is None else number / 1000


def total(values: Iterable[Any]) -> Any:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def worded(value: Any) -> str | None:
    """A mapping of one key is its value. Others are JSON, in an order that is the same in every run."""
    while isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    is_text = value is None or isinstance(value, str)
    return value if is_text else json.dumps(value, ensure_ascii=False, sort_keys=True)


def id_of(inputs: Any) -> str:
    return f"q-{fingerprint([inputs]):012x}"


def tool_events(name: Any, given: Any, output: Any, error: Any = None) -> list[Event]:
    call = Event(type="tool_requested", name=name, input=given)
    return [call, Event(type="tool_returned", name=name, output=output, error=error)]


def parsed(cell: Any) -> Any:
    """A table's cell that holds JSON, or a list or mapping as Python prints it."""
    if not isinstance(cell, str):
        return cell
    with suppress(ValueError):
        return parse_json(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return literal_eval(cell) if cell[:1] in ("{", "[") else cell or None
    return cell


def rows_of(source: Source, *headings: str) -> list[Record]:
    """These headings are found in any letter case. Others, which may name scores, stay as they are."""
    if source.is_json:
        return source.records
    rows = []
    for table in read_tables(source, set(map(key_of, headings))):
        names = {
            column: snake_case(column) if snake_case(column) in headings else column
            for column in table.columns
        }
        rows += [{names[column]: cell for column, cell in row.items()} for row in table.rows.values()]
    if not rows:
        raise source.fault(_("There are no results in this file."))
    return rows


def scored(
    run: dict[str, Any],
    marked: Sequence[Scored],
    reading: Reading,
    usual: str | None = None,
    own_verdict: bool = False,
) -> RunPart:
    """Every score is kept. The one chosen decides; else the tool's own verdict, its usual score, or the likeliest."""
    results, low, high = [result for result, _marks in marked], reading.score_min or 0, reading.score_max or 1
    every = [*marks.items() for _result, marks in marked]
    unbounded = {name for name, mark in every if not low <= (mark.score or low) <= high}
    names = sorted(
        {name for name, mark in every if mark.score is not None or mark.error},
        key=lambda n: (
            n != usual,
            not _LIKELY.search(n),
            bool(NO_SURE_MERIT.search(n)),
            n in unbounded,
            n,
        ),
    )
    chosen = reading.map.get("score") or (None if own_verdict else next(iter(names), None))
    if chosen and chosen not in names:
        raise CasewiseError(unknown(chosen, names, "score"))
    values = grouped((name, mark.score) for name, mark in every if mark.score is not None)
    # Among labels such as `wrong_answer`, an `ok` is no score: its mean would always be 1.
    labels = {name for name, mark in every if mark.is_a_label}
    labels = {name for name in labels if len(set(values.get(name, ()))) == 1}
    names = [name for name in names if name == chosen or name not in labels]
    for result, marks in marked:
        result.scores = {name: marks[name].score for name in names if name in marks} or None
        if chosen and (not result.error or result.grading_failed):
            mark = marks.get(chosen, Score(None))
            result.score, result.passed = mark.score, cells.as_flag(mark.passed)
            result.judge_reasoning, result.error = worded(mark.reason or None), cells.as_error(mark.error)
            result.grading_failed = bool(result.error) or None
    part = RunPart(run, results, names, {"score": chosen} if chosen else {})
    if chosen:
        run["evaluator"] = {"model": run.get("evaluator", {}).get("model"), "name": chosen}
        run.pop("totals", None)
    if chosen and names[1:] and "score" not in reading.map:
        part.notices.append(told_which_decides(names, chosen))
    return part
