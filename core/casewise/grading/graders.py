"""Graders that need nothing but the answer and the reference."""

from typing import Literal

from casewise.i18n import _
from casewise.model.base import Written, plain
from casewise.model.result import Result


class Grader(Written):
    type: str

    def matches(self, answer: str, reference: str) -> bool:
        raise NotImplementedError

    def grade(self, result: Result) -> None:
        """Score the result in place. An empty answer is graded like any other."""
        result.score = result.passed = None
        if result.reference_answer is None:
            result.error = result.error or _("There is no reference answer to grade against.")
        elif not result.error:
            result.score = float(
                self.matches(plain(result.agent_answer or ""), plain(result.reference_answer))
            )


class Exact(Grader):
    type: Literal["exact"] = "exact"

    def matches(self, answer: str, reference: str) -> bool:
        return answer == reference


class Contains(Grader):
    type: Literal["contains"] = "contains"
    also: tuple[str, ...] = ()

    def matches(self, answer: str, reference: str) -> bool:
        return all(phrase in answer for phrase in (reference, *self.also))


GRADERS: dict[str, type[Exact | Contains]] = {"exact": Exact, "contains": Contains}
