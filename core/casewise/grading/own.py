"""A team's own Python function as a grader."""

from typing import Literal

from pydantic import Field, ValidationError

from casewise import functions
from casewise.errors import CallError, ForbiddenError
from casewise.grading.grader import Grader, Mark
from casewise.i18n import N_, _
from casewise.model.base import Folder, Written, faults_of
from casewise.model.case import CaseLabel
from casewise.model.result import Result


class _Returned(Written):
    score: float
    passed: bool | None = None
    reasoning: str | None = None
    scores: dict[str, float | None] | None = None


class Python(Grader):
    """The function takes the result as a dict, and returns a flag, a score, or a dict like `_Returned`."""

    title = N_("Python function")
    type: Literal["python"] = "python"
    function: str = Field(pattern=functions.NAME_PATTERN)
    folder: Folder = None
    score_min: float = 0
    score_max: float = 1
    timeout_seconds: float = Field(60, gt=0)

    @property
    def range(self) -> tuple[float, float]:
        return self.score_min, self.score_max

    def prepare(self) -> None:
        functions.load(self.function, self.folder)

    def check_remote(self) -> None:
        raise ForbiddenError(_("Python code can be named only in a file, on the command line."))

    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        given = result.model_dump(mode="json") | {"agent_answer": self.answer(result)}
        value = await functions.call(functions.load(self.function, self.folder), given, self.timeout_seconds)
        if isinstance(value, bool):
            value = self.range[value]
        try:
            return Mark(
                **vars(_Returned.model_validate(value if isinstance(value, dict) else {"score": value}))
            )
        except ValidationError as error:
            raise CallError(f"{self.function}: {' '.join(faults_of(error))}") from error
