"""The one shape of a grader: typed settings, and a method that says how good a result is and why."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from unicodedata import normalize

from pydantic import Field
from pydantic_core import from_json

from casewise.errors import CallError
from casewise.i18n import N_, _
from casewise.model.base import Runnable, plain
from casewise.model.case import CaseLabel
from casewise.model.endpoint import Usage
from casewise.model.result import Result
from casewise.model.values import JsonPath, at_path

_MINUS = r"(?<![\w%)”])(?<!\w\*\*)[-−]"
_STARTS_A_NUMBER = rf"(?<!\d)(?<![\d\s]\.)(?<!^\.)(?<!{_MINUS})(?<!{_MINUS}\$)(?!(?<=\d,)\d{{3}}(?!\d))"
_ENDS_A_NUMBER = r"(?!\d|,\d{3}(?!\d)|(?!(?<=\d{4})\.\d\d?\.\d)\.0*[1-9])"
_STARTS = {
    r"\d": _STARTS_A_NUMBER,
    "[$€£]": f"(?<!{_MINUS})",
    "[A-Za-z]": r"(?<![A-Za-z])(?<!\b[Nn]on-)|(?<=\\[nrt])",  # JSON spells a line's end with a letter
    # 환불 and 지불 deny nothing, but the 불 after 교환 or 해지 does.
    "가능|필요|일치|충분|합격|포함": "(?<![불미])(?<!(?<![가-힣])[비무부])"
    "|(?<=(?<![교반전])환불)|(?<=(?<![가-힣])[지후선완착이]불)|(?<=일시불)",
    "[가-힣]": "(?<!(?<![가-힣])[불미비무부])",
}
_ENDS = {
    r"\d$": _ENDS_A_NUMBER,
    "(?i)^([a-z]{1,2}|yes|not)$": "(?![A-Za-z])",
}  # other words may take an ending


@dataclass
class Mark:
    """`passed` is set only where the grader knows better than the pass mark."""

    score: float
    reasoning: str | None = None
    passed: bool | None = None
    scores: dict[str, float | None] | None = None
    usage: Usage | None = None
    cost: float | None = None


class NoReferenceError(CallError):
    """Then a case's assertions decide alone, if it has any."""


class UnreadableError(CallError):
    """A judge's reply gave no score. It is kept as it came, and so is what it cost."""

    def __init__(self, message: str, raw: str, spent: Mark) -> None:
        super().__init__(message)
        self.raw, self.spent = raw, spent


class Grader(Runnable):
    type: str
    name: str | None = None
    field: JsonPath | None = Field(None, title=N_("Field of a structured answer"))
    weight: float = Field(1, gt=0)
    pass_at: float | None = Field(None, title=N_("Pass mark"))

    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        """Raises CallError where the result cannot be graded, which makes it unusable and never a failure."""
        raise NotImplementedError

    @property
    def range(self) -> tuple[float, float]:
        return 0, 1

    @property
    def pass_mark(self) -> float:
        return self.range[1] if self.pass_at is None else self.pass_at

    @property
    def parts(self) -> list[Grader]:
        return [self]

    def passes(self, mark: Mark) -> bool:
        return mark.score >= self.pass_mark - 1e-9 if mark.passed is None else mark.passed

    def answer(self, result: Result) -> str:
        """The answer, or its field. An answer that lacks the field has an empty one."""
        return self._part(result.agent_answer or "") or ""

    def reference(self, result: Result) -> str:
        """The reference answer; its field, if it is structured too."""
        if result.reference_answer is None:
            raise NoReferenceError(_("There is no reference answer to grade against."))
        part = self._part(result.reference_answer)
        return result.reference_answer if part is None else part

    def _part(self, text: str) -> str | None:
        if not self.field:
            return text
        try:
            value = at_path(self.field, from_json(unfenced(text)))
        except ValueError, CallError:
            return None
        return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def mentions(text: str, words: str, ignore_case: bool) -> bool:
    """Whether the text holds these words, and not just as part of another number, or of a word that may say otherwise."""
    text, words = (
        part.casefold() if ignore_case else part for part in (normalize("NFC", text), plain(words))
    )
    if words not in plain(text):
        return False
    start = next((edge for first, edge in _STARTS.items() if re.match(first, words)), "")
    end = next((edge for last, edge in _ENDS.items() if re.search(last, words)), "")
    readings = [text]
    if re.search(r"\n[ \t]*-", text) and not re.fullmatch(r"[\d.,%]+", words):  # a list's dashes are bullets
        readings.append(re.sub(r"(?m)^[ \t]*-", "", text))
    starts, ends = re.compile(start).match, re.compile(end).match  # of few patterns, so each is compiled once
    return any(
        starts(reading, at) and ends(reading, at + len(words))
        for reading in map(plain, readings)
        for at in _places(words, reading)
    )


def _places(words: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(words, at + 1)) >= 0:
        yield at


def unfenced(text: str) -> str:
    """What is in its one Markdown code fence, which models put around JSON and SQL; or else all of it."""
    _before, *fenced = re.split(r"(?m)^[ \t]*```[^\n`]*\n|```\s*$", text.strip(), maxsplit=3)
    return fenced[0] if len(fenced) == 2 else text.strip()
