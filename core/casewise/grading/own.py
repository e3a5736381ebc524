"""A team's own Python function as a grader."""

from typing import Literal

from pydantic import Field, ValidationError

from casewise.errors import CallError
from casewise.functions import Function
from casewise.grading.grader import Grader, Mark
from casewise.model.base import Written, faults_of
from casewise.model.case import CaseLabel
from casewise.model.result import Result


class _Returned(Written):
    score: float
    passed: bool | None = None
    reasoning: str | None = None
    scores: dict[str, float | None] | None = None


class Python(Function, Grader):
    """The function takes the result as a dict, and returns a flag, a score, or a dict like `_Returned`."""

    type: Literal["python"] = "python"
    score_min: float = 0
    score_max: float = 1
    timeout_seconds: float = Field(60, gt=0)

    @property
    def range(self) -> tuple[float, float]:
        return self.score_min, self.score_max

    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        given = result.model_dump(mode="json") | {"agent_answer": self.answer(result)}
        value = await self.value_for(given, self.timeout_seconds)
        if isinstance(value, bool):
            value = self.range[value]
        try:
            returned = _Returned.model_validate(value if isinstance(value, dict) else {"score": value})
        except ValidationError as error:
            raise CallError(f"{self.function}: {' '.join(faults_of(error))}") from error
        return Mark(**vars(returned))
