"""An evaluator is a grader, or several together. Here it is applied to results, with their assertions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, SerializeAsAny

from casewise.errors import CallError
from casewise.grading import matching
from casewise.grading.assertions import lacks_arguments, violations_of
from casewise.grading.grader import Grader, Mark, NoReferenceError, UnreadableError
from casewise.grading.judge import Judge
from casewise.grading.own import Python
from casewise.grading.sql import Sql
from casewise.i18n import N_, _
from casewise.model.base import by_key
from casewise.model.case import SAFETY, CaseLabel
from casewise.model.endpoint import Usage
from casewise.model.result import Result
from casewise.model.run import GradedBy
lazy from casewise.endpoints import in_slots, run_sync

# These say how a grader is run, not how it grades, so changing them makes no other evaluator.
OPERATIONAL = (
    "name url api_key_env api_key_header retries prices concurrency timeout_seconds folder sample".split()
)


def _in_range(grader: Grader) -> Grader:
    graded_by(grader)  # which checks the pass mark against the range
    return grader


Evaluator = Annotated[SerializeAsAny[Grader], by_key("type", lambda: GRADERS), AfterValidator(_in_range)]


class Combined(Grader):
    """The weighted mean of its graders. It passes when each does, unless it has a pass mark of its own."""

    title = N_("Several graders together")
    type: Literal["all"] = "all"
    graders: list[Evaluator] = Field(min_length=1, title=N_("Graders"))

    @property
    def parts(self) -> list[Grader]:
        return [*grader.parts for grader in self.graders]

    async def grade(self, result: Result, labels: tuple[CaseLabel, ...] = ()) -> Mark:
        total, marks, reasons, passed = 0.0, list[Mark](), list[str](), True
        scores: dict[str, float | None] = {}
        for number, grader in enumerate(self.graders, 1):
            mark, (low, high) = await grader.grade(result, labels), grader.range
            if not low <= mark.score <= high:
                raise CallError(_("Its score, {score:g}, is out of range.", score=mark.score))
            name = grader.name or grader.field or grader.type
            name = f"{name} {number}" if name in scores else name
            total += grader.weight * (mark.score - low) / (high - low)
            passed &= grader.passes(mark)
            scores |= {name: mark.score, **(mark.scores or {})}
            if mark.reasoning:
                reasons.append(f"{name}: {mark.reasoning}")
            if mark.usage:
                marks.append(mark)
        costs = [mark.cost for mark in marks if mark.cost is not None]
        return Mark(
            score=round(total / sum(grader.weight for grader in self.graders), 9),
            reasoning="\n".join(reasons) or None,
            passed=passed if self.pass_at is None else None,
            scores=scores,
            usage=Usage.total(mark.usage for mark in marks),
            cost=sum(costs) if len(costs) == len(marks) else None,
        )


GRADERS: dict[str, type[Grader]] = {
    "exact": matching.Exact,
    "contains": matching.Contains,
    "regex": matching.Regex,
    "number": matching.Number,
    "json": matching.JsonEqual,
    "json_schema": matching.JsonSchema,
    "similarity": matching.Similarity,
    "sql": Sql,
    "python": Python,
    "assertions": matching.AssertionsOnly,
    "judge": Judge,
    "all": Combined,
}
WITHOUT_SETTINGS = ("exact", "contains", "number", "json", "similarity", "assertions")


def judges_of(evaluator: Grader) -> list[Judge]:
    return [part for part in evaluator.parts if isinstance(part, Judge)]


def graded_by(evaluator: Grader, name: str | None = None, version: int | None = None) -> GradedBy:
    """What a run records of the evaluator."""
    judges, (low, high) = judges_of(evaluator), evaluator.range
    return GradedBy(
        name=name or evaluator.name,
        type=evaluator.type,
        version=None if version is None else str(version),
        model=", ".join(judge.model for judge in judges) or None,
        score_min=low,
        score_max=high,
        pass_at=evaluator.pass_mark,
        sample=judges[0].sample if judges else None,
        settings=_settings(evaluator.model_dump(mode="json", exclude_none=True)),
    )


def _settings(stated: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in stated.items() if key not in OPERATIONAL}
    if "database" in kept:  # the same fixture stands at another path on each machine
        kept["database"] = kept["database"].replace("\\", "/").rpartition("/")[2]
    if "graders" in kept:
        kept["graders"] = list(map(_settings, kept["graders"]))
    return kept


async def grade(result: Result, evaluator: Grader | None, labels: tuple[CaseLabel, ...] = ()) -> None:
    """Apply the result's assertions, then the evaluator, in place. With none, the recorded score stays.

    Assertions are checked on results with errors too: a forbidden call counts even if the run then crashed.
    """
    if evaluator:
        if result.grading_failed:
            result.error, result.grading_failed = None, None
        result.score = result.passed = result.scores = result.judge_reasoning = None
        result.judge_tokens = result.judge_cost = None
    try:
        found = (
            violations_of(result.assertions, result.events, result.agent_answer) if result.assertions else []
        )
        result.violations = found or None
        if found is None:
            raise CallError(_("No trajectory was recorded, so the case's assertions cannot be checked."))
        if lacks_arguments(result):
            result.violations = [v for v in found if v.kind in SAFETY] or None
            raise CallError(
                _("The calls' arguments were not recorded, so the case's assertions cannot be checked.")
            )
        if evaluator and not result.error:
            mark = await _mark(result, evaluator, labels)
            result.score, result.passed = mark.score, mark.passed
            result.scores, result.judge_reasoning = mark.scores, mark.reasoning
            _charge(result, mark)
    except CallError as error:
        if not result.error:
            result.error, result.grading_failed = str(error), True
        if isinstance(error, UnreadableError):
            result.judge_reasoning = error.raw or None
            _charge(result, error.spent)


async def _mark(result: Result, evaluator: Grader, labels: tuple[CaseLabel, ...]) -> Mark:
    try:
        return await evaluator.grade(result, labels)
    except NoReferenceError:
        if not result.assertions:
            raise
        low, high = evaluator.range
        return Mark(low if result.violations else high, _("With no reference answer, the assertions decide."))


def _charge(result: Result, mark: Mark) -> None:
    if mark.usage:
        result.judge_tokens, result.judge_cost = mark.usage.input + mark.usage.output, mark.cost


def grade_all(
    results: Sequence[Result],
    evaluator: Grader | None,
    labels: Mapping[str, tuple[CaseLabel, ...]] | None = None,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
) -> None:
    for part in evaluator.parts if evaluator else ():
        part.prepare()
    waiting, done = iter(results), 0

    async def work() -> None:
        nonlocal done
        for result in waiting:
            await grade(result, evaluator, (labels or {}).get(result.case_id, ()))
            done += 1
            progress(done, len(results))

    judges = judges_of(evaluator) if evaluator else []
    run_sync(in_slots(max((judge.concurrency for judge in judges), default=1), work))
