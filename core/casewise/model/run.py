"""One agent over one dataset under one evaluator, and its figures."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, FiniteFloat, model_validator

from casewise.i18n import _
from casewise.model.base import Model, Time, canonical
from casewise.model.result import Count
from casewise.wording import term

Status = Literal["pending", "running", "success", "error", "cancelled", "timeout", "drained"]
ACTIVE: tuple[Status, ...] = ("pending", "running")


class GradedBy(Model):
    """What a run records of its evaluator."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    name: str | None = None
    type: str | None = None
    version: str | None = None
    model: str | None = None
    score_min: FiniteFloat = 0
    score_max: FiniteFloat = 1
    pass_at: FiniteFloat | None = None
    turned_over: bool | None = None  # its file's lowest score was the best
    sample: float | None = None  # the share of a judge's results that reviewers re-check
    settings: dict[str, Any] | None = None  # all that bears on the grade, where casewise did the grading

    @property
    def is_judge(self) -> bool:
        return self.type == "judge" or bool(self.model)

    @property
    def is_rule(self) -> bool:
        """One of casewise's own graders that asks no model."""
        return bool(self.settings) and not self.is_judge

    @property
    def identity(self) -> str | None:
        """The same for runs that were graded alike. None where the run says nothing of its evaluator."""
        if self.settings:
            return canonical(self.settings)
        stated = [self.name, self.type, self.version, self.model]
        return canonical([*stated, self.score_min, self.score_max, self.pass_mark]) if any(stated) else None

    @property
    def pass_mark(self) -> float:
        return self.score_max if self.pass_at is None else self.pass_at

    def turned(self, score: float | None) -> float | None:
        return None if score is None else round(self.score_min + self.score_max - score, 12)

    @property
    def label(self) -> str:
        name = self.name or self.type or _("unnamed")
        return f"{name}@{self.version}" if self.version else name

    @property
    def scale(self) -> str:
        values = {"low": self.score_min, "high": self.score_max, "mark": self.pass_mark}
        if self.pass_at is None and self.score_max != 1 and not self.type:
            return _("scores {low:g} to {high:g}, pass at {mark:g} or as the file says", **values)
        return _("scores {low:g} to {high:g}, pass at {mark:g}", **values)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if not self.score_min < self.score_max or not self.score_min <= self.pass_mark <= self.score_max:
            raise ValueError(
                _("The range must rise and hold the pass mark; it is {scale}.", scale=self.scale)
            )
        return self


class Run(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = ""
    agent: str | None = None
    model: str | None = None
    reported_model: str | None = None  # by the agent, in its replies
    agent_version: str | None = None
    config: dict[str, Any] = {}
    dataset: str | None = None
    dataset_version: int | None = None
    proposal: str | None = None
    graded_from: str | None = None
    evaluator: GradedBy = Field(default_factory=GradedBy)
    status: Status = "success"
    status_assumed: bool = False
    error: str | None = None
    total_cases: Count | None = None
    completed_cases: Count | None = None
    totals: dict[str, FiniteFloat] = {}  # as stated, under a summary's names
    created_at: Time | None = None
    completed_at: Time | None = None
    simulated: bool = False
    metadata: dict[str, Any] = {}

    @property
    def stored_dataset(self) -> str | None:
        """A file may give any name for its dataset, so only one with a version is known to be ours."""
        return self.dataset if self.dataset_version else None

    @property
    def dataset_label(self) -> str | None:
        return f"{self.dataset}@{self.dataset_version}" if self.dataset_version else self.dataset

    @property
    def ending_unknown(self) -> bool:
        return self.status_assumed and self.total_cases is None

    @property
    def status_text(self) -> str:
        return _("Not stated") if self.ending_unknown else term(self.status)

    def cases_done(self, with_results: int) -> int:
        return with_results if self.completed_cases is None else min(self.completed_cases, with_results)


class Timing(Model):
    """How many results were timed. The first token's time falls back to the latency, for `from_latency` results."""

    latencies: int
    first_tokens: int
    from_latency: int
    first_token_ms: float | None


class Summary(Model):
    """A run's figures. `results` is `usable` + `errors` + `follow_ups`; the last count in nothing else."""

    cases: int
    results: int
    usable: int
    passed: int
    errors: int
    follow_ups: int
    pass_rate: float | None
    mean_score: float | None
    pass_hat_k: list[float]
    pass_at_k: list[float]
    unstable_cases: int
    declined: int
    tool_calls: int | None
    tokens: int | None
    token_input: int | None
    token_output: int | None
    estimated_cost: float | None
    latency_seconds: float | None
    time_to_first_token_ms: float | None
    timing: Timing
    judge_cost: float | None = None
    broken: dict[str, int] = {}  # the commonest violations, and in how many cases
    case_set: str  # the same for runs over the same ids
    evidence: str  # changes when any result does

    @property
    def cost_a_result(self) -> float | None:
        return self.estimated_cost and self.estimated_cost / (self.usable + self.errors)
