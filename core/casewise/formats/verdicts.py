"""Passes, failures and errors, as people mark them in a sheet."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import compress
from typing import Any

from casewise.formats import cells
from casewise.formats.columns import filled
from casewise.formats.run_part import Reading
from casewise.formats.source import Record
from casewise.formats.table import Table
from casewise.i18n import _
from casewise.model.base import key_of, keyword, known
from casewise.model.result import NO_SURE_MERIT
from casewise.wording import clip, listing

NOT_GRADED = {"error", "errored", "timeout", "timed_out", "cancelled", "skipped", "오류", "에러"}
UNTESTED = {"blocked", "untested", "not run", "not tested", "n/t", "미실시", "미수행", "미실행", "미진행"}
# By `key_of`. Those of the call speak of the answer where nothing else does.
OF_THE_ANSWER = re.compile(
    "(final|overall|(re)?test|최종|재검|테스트|평가|채점)?(result|outcome|verdict|결과|판정)(passfail|pf|ox)?"
    "|evaluation|judge?ment|statuspassfail|평가|채점|정오"
)
OF_THE_CALL = re.compile("success|status|상태|성공여부")
_OF_A_QUALITY = re.compile(r"correctness|accuracy|정확성|정확도|\d차(결과|판정)")
OPPOSITES = {"pass": "fail", "passed": "failed", "통과": "실패", "합격": "불합격"}
TICKS = {"x", "v", "●", "√", *cells.TRUE}
TOPS = {"scoremax", "maxscore", "만점"}
_REMARK = re.compile(" [-–(]|:")
_RATING = re.compile(
    r"rating|평점|(judge|eval)(score|rating)|(judge|eval)?(score|rating|correctness|accuracy|quality|점수|평점)([01](to)?\d+점?|outof\d+|\d+점만점)"
)
_A_METRIC = re.compile(
    "match$|correct$|judge$|accura|precision|recall|faithful|relevan|correctness|similarity|grounded|toxic|halluc|coheren|helpful|"
    "^f1|bleu|rouge|^mrr|ndcg|harmful|leak|^bias|정확[도성]|관련성|충실[도성]|환각|독성|편향|유출"
)
_OF_BEING_RIGHT = re.compile("match$|correct(ness)?$|accuracy$|judge$")
_A_SCORE = re.compile(r"(?i)[\W_](score|rating)$|점수$")
PARTLY = {"△", "partial", "partially", "partly", "partially correct"} | {
    f"{part}{gap}{good}"
    for part in ("부분", "일부")
    for gap in ("", " ")
    for good in ("정답", "성공", "통과")
}
VERDICTS = PARTLY | set(
    "pass passed fail failed correct incorrect 통과 성공 실패 합격 불합격 정답 오답 적합 부적합 ○ × ✓ ✔ ✅ ✗ ✖ ❌".split()
)


class NotGraded(str):
    """A word such as ERROR, where a score or a pass or fail belongs."""


def not_graded(value: Any, words: Collection[str] = NOT_GRADED | UNTESTED) -> NotGraded | None:
    broke = isinstance(value, str) and value.partition(":")[0].strip().lower() in words
    return NotGraded(value.strip()) if broke else None


def or_not_graded(convert: cells.Converter) -> cells.Converter:
    return lambda value, habits: not_graded(value) or convert(value, habits)


def as_passed(value: Any, habits: cells.Habits) -> bool | None:
    """Partly right counts as failing, as it does in a person's label. A remark may follow: `No - wrong plan`."""
    word = _REMARK.split(value)[0].strip().lower() if type(value) is str else value
    try:
        return False if type(word) is str and word in PARTLY else cells.as_flag(word or value, habits)
    except ValueError:
        told = _("“{value}” is not pass, fail, partial or error.", value=clip(cells.as_text(value), 40))
        raise ValueError(told) from None


def range_in(heading: str) -> dict[str, float]:
    """As in `Rating (1-5)`, `Score (out of 10)` or `점수(100점 만점)`."""
    stated = re.search(
        r"\((?:(\d+) ?(?:[-–~]|to) ?(\d+)점?|out of (\d+)|(\d+)점(?: ?만점)?)\)", keyword(heading)
    )
    if not stated:
        return {}
    return {"score_min": float(stated[1] or 0), "score_max": float(stated[stated.lastindex or 0])}


def error_among(others: Record, is_graded: bool) -> str | None:
    """Beside a grade, "Error: expected 5" says why it failed, so only the bare word counts."""
    for key, value in others.items():
        word = key.lower() in ("status", "result", "결과") and not_graded(value, NOT_GRADED)
        if word and not (is_graded and ":" in word):
            return str(word)
    return None


def out_of(table: Table, column: str) -> float | None:
    """Where each score is written as `4/5`, leave the 4 in its cell and return the 5."""
    found = []
    for row in table.rows.values():
        if cells.is_blank(row.get(column)) or not_graded(row[column]):
            continue
        if not (parts := re.fullmatch(r" *([\d.,]+) */ *(\d+) *", str(row[column]))):
            return None
        found.append((row, parts))
    if len(tops := {parts[2] for _row, parts in found}) != 1:
        return None
    for row, parts in found:
        row[column] = parts[1]
    return float(tops.pop())


def top_in(table: Table) -> float | None:
    """Where a column gives every row the same highest score."""
    tops = {*numbers_in(table, column) for column in table.columns if key_of(column) in TOPS}
    return tops.pop() if len(tops) == 1 else None


def numbers_in(table: Table, column: str) -> list[float]:
    """None at all, unless every cell that is filled holds a plain number."""
    texts = filled(table, column)
    return list(map(float, texts)) if all(re.fullmatch(r" *\d+(\.\d+)? *", text) for text in texts) else []


def names_a_metric(column: str) -> bool:
    return bool(_A_METRIC.search(key_of(column)))


def is_a_metric(column: str) -> bool:
    return (names_a_metric(column) or bool(_A_SCORE.search(column))) and key_of(column) not in TOPS


def is_a_nested_metric(keys: tuple[str, ...]) -> bool:
    return (
        len(keys) == 2
        and key_of(keys[0]) in ("metrics", "eval", "evals", "evaluation")
        and names_a_metric(keys[1])
    )


def metrics_in(table: Table, mapping: dict[str, str]) -> dict[str, list[float | None]]:
    """The other columns that score each row, such as `faithfulness`, with their values."""
    found = {}
    for column in filter(is_a_metric, table.unread(mapping)):
        given = [row.get(column) for row in table.rows.values()]
        habits = cells.Habits(given)
        with suppress(ValueError):
            found[column] = [None if not_graded(cell) else cells.as_score(cell, habits) for cell in given]
    return {column: values for column, values in found.items() if values.count(None) < len(values)}


def join_ticks(table: Table) -> None:
    """A column of ticks for a pass beside one for a failure becomes one column of verdicts."""
    columns, rows = {key_of(column): column for column in table.columns}, table.rows.values()
    pairs = [(columns[a], columns[b]) for a, b in OPPOSITES.items() if a in columns and b in columns]
    for good, bad in pairs:
        marks = [
            {c: keyword(str(row[c])) for c in (good, bad) if not cells.is_blank(row.get(c))} for row in rows
        ]
        are_ticks = all(len(own) < 2 and TICKS.issuperset(own.values()) for own in marks)
        if are_ticks and not {"o", "x"} <= {own.get(good) for own in marks}:  # those are verdicts already
            for row in compress(rows, marks):
                row[good], row[bad] = cells.is_blank(row.get(bad)), None


def graded_in(table: Table, mapping: dict[str, str], reading: Reading) -> dict[str, str]:
    """Columns for `passed` and `score` whose headings alone do not tell that they are."""
    if reading.grade:
        return {}
    free = {key_of(column): column for column in table.unread(mapping)}
    found = _passed_in(table, free, mapping, reading)

    def is_score(column: str) -> bool:
        """Beside passes the file can do without a rating, so one that would spoil a result is left out."""
        scale, values = range_in(column), numbers_in(table, column)
        fits = scale and values and scale["score_min"] <= min(values) and max(values) <= scale["score_max"]
        return "passed" not in mapping | found or bool(fits)

    if "score" in mapping | reading.map:
        return found
    ratings = (column for key, column in free.items() if _RATING.fullmatch(key) and is_score(column))
    return found | known(score=next(ratings, None))


def lone_metric(table: Table, mapping: dict[str, str]) -> dict[str, str]:
    """As the score of a table with no other grade, if it says whether an answer is right."""
    metrics = [c for c in metrics_in(table, mapping) if names_a_metric(c) and not NO_SURE_MERIT.search(c)]
    fits = len(metrics) == 1 and _OF_BEING_RIGHT.search(key_of(metrics[0]))
    return {"score": metrics[0]} if fits else {}


def _passed_in(
    table: Table, free: dict[str, str], mapping: dict[str, str], reading: Reading
) -> dict[str, str]:
    scored = "score" in mapping
    if "passed" in mapping | reading.map or (scored and reading.pass_at is not None):
        return {}
    in_turn = (OF_THE_ANSWER, OF_THE_CALL) if scored else (OF_THE_ANSWER, _OF_A_QUALITY, OF_THE_CALL)
    for headings in in_turn[:1] if reading.map.get("score") else in_turn:
        found = [
            c for key, c in free.items() if headings.fullmatch(key) and _holds_verdicts(table, c, mapping)
        ]
        if scored:
            found = [column for column in found if _outranks_the_score(table, column, mapping["score"])]
        said = ({keyword(str(row.get(c))) in cells.TRUE for c in found} for row in table.rows.values())
        if found[1:] and any(len(verdicts) > 1 for verdicts in said):
            message = _(
                "Several columns could say what passed: {columns}. Say which with --map passed=COLUMN.",
                columns=listing(found),
            )
            raise table.fault(message)
        if found:
            return {"passed": max(found, key=lambda c: sum(bool(row.get(c)) for row in table.rows.values()))}
    return {}


def _holds_verdicts(table: Table, column: str, mapping: dict[str, str]) -> bool:
    """Most of it is enough, so that one odd word is refused with its line, and never switches the column off."""
    words = Counter[str]()
    for value, count in Counter(str(row.get(column)) for row in table.rows.values()).items():
        words[keyword(_REMARK.split(value)[0])] += count
    may_be_answers = "reference_answer" in mapping and "agent_answer" not in mapping
    usual = set(VERDICTS)
    if key_of(column) == "success":
        usual |= cells.TRUE | cells.FALSE
    elif key_of(column) == "성공여부":
        usual |= {"y", "n"}
    if not may_be_answers:
        usual |= {"o", "x", "p", "f"}
        if "score" not in mapping and "success" not in map(key_of, table.columns):
            usual |= {"true", "false"}
    marks = {word: count for word, count in words.items() if word not in cells.BLANKS | NOT_GRADED | UNTESTED}
    return 2 * sum(count for word, count in marks.items() if word in usual) > sum(marks.values())


def _outranks_the_score(table: Table, column: str, score: str) -> bool:
    """Not where it may tell only how the call went: a status, or a success that comes with a score of 0."""
    if key_of(column) != "success" and OF_THE_CALL.fullmatch(key_of(column)):
        return False
    rows = [(keyword(str(row.get(column))), str(row.get(score))) for row in table.rows.values()]
    is_success = cells.TRUE if key_of(column) == "success" else ()
    if any(word == "성공" or (word in is_success and value in ("0", "0.0")) for word, value in rows):
        message = _(
            "The score decides, not “{column}”. To change that, use --map passed={column}", column=column
        )
        table.notices.append(message)
        return False
    return True
