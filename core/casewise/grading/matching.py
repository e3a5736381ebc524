"""Graders that need nothing but the answer and the reference."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import AfterValidator, Field
from pydantic_core import from_json
lazy from rapidfuzz.distance import Indel

from casewise.errors import CallError
from casewise.grading.grader import Grader, Mark, mentions, unfenced
from casewise.grading.patterns import Pattern, checked_schema, schema_fault, search
from casewise.i18n import N_, _
from casewise.model.base import canonical, plain
from casewise.model.case import CaseLabel, Names
from casewise.model.numbers import last_number
from casewise.model.result import Result
from casewise.wording import clip, listing

MONEY = ("${}", "€{}", "£{}", "{}€", "{} €", "{} USD", "{} EUR", "{} dollars", "{} euros")
SIMILAR_CHARACTERS = 100_000  # the cost grows with the square


class Matcher(Grader):
    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        fault = self.fault(self.answer(result), result)
        return Mark(0 if fault else 1, fault)

    def fault(self, answer: str, result: Result) -> str | None:
        """Why the answer is wrong, or None."""
        raise NotImplementedError


class TextMatcher(Matcher):
    ignore_case: bool = Field(False, title=N_("Ignore letter case"))

    def folded(self, text: str) -> str:
        return plain(text).casefold() if self.ignore_case else plain(text)


class Exact(TextMatcher):
    title = N_("Exact match")
    type: Literal["exact"] = "exact"

    def fault(self, answer: str, result: Result) -> str | None:
        given, wanted = self.folded(answer), self.folded(self.reference(result))
        if given == wanted:
            return None
        within = _(
            "It holds the reference, and more. To pass that, grade again with “Contains the reference” (contains)."
        )
        return within if mentions(answer, wanted, self.ignore_case) else _("It differs from the reference.")


class Contains(TextMatcher):
    title = N_("Contains the reference")
    type: Literal["contains"] = "contains"
    text: Names = Field((), title=N_("Text to look for, in place of the reference"))

    def fault(self, answer: str, result: Result) -> str | None:
        wanted = self.text or [self.reference(result)]
        lacking = [
            text
            for text in wanted
            if not any(mentions(answer, one, self.ignore_case) for one in _as_shown(text))
        ]
        return _("It lacks: {text}", text=listing(lacking)) if lacking else None


def _as_shown(text: str) -> Iterator[str]:
    """A spreadsheet gives 24.5 for the $24.50 that it shows, 1299 for 1,299 and 0.15 for 15%."""
    yield text
    if re.fullmatch(r"(0|[1-9]\d{0,14})(\.\d{1,6})?", text.strip()):
        number = Decimal(text)
        yield f"{number:,}"
        if 0 < number < 1:
            yield f"{(number * 100).normalize():f}%"
        if number == round(number, 2):
            yield from (money.format(f"{number:,.2f}") for money in MONEY)


class Regex(TextMatcher):
    title = N_("Regular expression")
    type: Literal["regex"] = "regex"
    pattern: Pattern = Field(title=N_("Pattern"))

    def fault(self, answer: str, result: Result) -> str | None:
        found = search(self.pattern, normalize("NFC", answer), self.ignore_case)
        return None if found else _("It does not match the pattern.")


class Number(Matcher):
    """The answer's last number against the reference's."""

    title = N_("Number within a tolerance")
    type: Literal["number"] = "number"
    tolerance: float = Field(0, ge=0, title=N_("Tolerance"))
    relative_tolerance: float = Field(0, ge=0, title=N_("Tolerance, as a share of the reference"))

    def fault(self, answer: str, result: Result) -> str | None:
        wanted, found = last_number(self.reference(result)), last_number(answer)
        if wanted is None:
            raise CallError(_("The reference answer holds no number."))
        if found is None:
            return _("It holds no number.")
        room = max(Fraction(str(self.tolerance)), Fraction(str(self.relative_tolerance)) * abs(wanted))
        rounding = 0 if found == int(found) and wanted == int(wanted) else abs(wanted) / 10**12
        if abs(found - wanted) <= room + rounding:
            return None
        given, reference = (Decimal(n.numerator) / n.denominator for n in (found, wanted))
        return _("It gives {found:,.15g}, not {wanted:,.15g}.", found=given, wanted=reference)


_NOT_JSON = sentinel("_NOT_JSON")


def _json(text: str) -> Any:
    """NaN is no JSON, nor is what is nested past 200 levels."""
    try:
        return from_json(unfenced(text), allow_inf_nan=False)
    except ValueError:
        return _NOT_JSON


class JsonEqual(Matcher):
    title = N_("Equal JSON")
    type: Literal["json"] = "json"

    def fault(self, answer: str, result: Result) -> str | None:
        wanted, found = _json(self.reference(result)), _json(answer)
        if wanted is _NOT_JSON:
            raise CallError(_("The reference answer is not JSON."))
        if found is _NOT_JSON:
            return _("It is not JSON.")
        return None if canonical([found]) == canonical([wanted]) else _("It differs from the reference.")


class JsonSchema(Matcher):
    title = N_("JSON Schema")
    type: Literal["json_schema"] = "json_schema"
    shape: Annotated[dict[str, Any], AfterValidator(checked_schema)] = Field(
        alias="schema", title=N_("Schema")
    )

    def fault(self, answer: str, result: Result) -> str | None:
        if (found := _json(answer)) is _NOT_JSON:
            return _("It is not JSON.")
        return clip(schema_fault(self.shape, found), 300) or None


class Similarity(TextMatcher):
    title = N_("Text similarity")
    type: Literal["similarity"] = "similarity"
    pass_at: float | None = Field(0.8, title=N_("Pass mark"))

    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        texts = [self.folded(text) for text in (self.answer(result), self.reference(result))]
        if min(map(len, texts)) > SIMILAR_CHARACTERS:
            raise CallError(_("Both texts pass the limit of {limit:,} characters.", limit=SIMILAR_CHARACTERS))
        return Mark(round(Indel.normalized_similarity(*texts), 6))


class AssertionsOnly(Matcher):
    title = N_("Assertions alone")
    type: Literal["assertions"] = "assertions"

    def fault(self, answer: str, result: Result) -> str | None:
        if not result.assertions:
            raise CallError(_("The case has no assertions."))
        return _("An assertion is broken.") if result.violations else None
