"""One trial of one case."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from casewise.model.base import Model, Time, grouped, key_of, plain
from casewise.model.case import Assertions, Case, Dataset, Suite, Tier, Violation
from casewise.model.event import Event

Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Measure = Annotated[float, Field(ge=0, allow_inf_nan=False)]

# In the name of a score, these leave it open whether more is better.
NO_SURE_MERIT = re.compile(
    "(?i)toxic|halluc|bias|(?<!p)harm(?!less)|leak|risk|violat|refus|error|fail|wrong|incorrect|inaccura|mismatch|loss|distance|"
    "perplex|latency|cost|token|length|jailbreak|(?<![a-z])[cw]er(?![a-z])|환각|독성|편향|유출|실패|오류|위험"
)
_A_FAULT = re.compile(
    "(metrics|scores|evals?)?(is|has|word|pii|개인정보)?"
    "(hallucinat(ions?|ed)|toxic(ity)?|bias(ed)?|harmful(ness)?|leak(ed|age)?|failed|failure|errors?|incorrect|wrong|환각|독성|편향|유출|실패)"
    "(score|rate|detected|flag|여부|점수|[률율])?"
)
MARKS = {"tier", "suite", "tags", "holdout", "control", "variant_of"}
OF_THE_CASE = {"question", "reference_answer", "history", "environment", *MARKS}


def counts_faults(name: str) -> bool:
    """Whether a score of this name is better when lower, as `hallucination` is and `no_hallucination` is not."""
    return bool(_A_FAULT.fullmatch(key_of(name)))


class Result(Model):
    """Anything unknown is None. For `events`, an empty list is a record that nothing was called."""

    case_id: str = ""
    trial: Count = 0
    round: Count = 0
    follow_up: bool = False
    question: str | None = None
    reference_answer: str | None = None
    history: Any = None
    environment: Any = None
    assertions: Assertions | None = None
    agent_answer: str | None = None
    agent_model: str | None = None
    agent_version: str | None = None
    score: float | None = None
    passed: bool | None = None
    scores: dict[str, float | None] | None = None
    judge_reasoning: str | None = None
    judge_tokens: Count | None = None
    judge_cost: Measure | None = None
    violations: list[Violation] | None = None
    error: str | None = None
    grading_failed: bool | None = None  # the error is the evaluator's, so grading again may mend it
    earlier_errors: list[str] | None = None  # of this trial, before it was run again
    declined: bool | None = None
    metrics_status: str | None = None
    latency_seconds: Measure | None = None
    time_to_first_token_ms: Measure | None = None
    token_input: Count | None = None
    token_output: Count | None = None
    token_total: Count | None = None  # needed only where the two are not given apart
    tool_call_count: Count | None = None  # needed only where the calls are not recorded
    estimated_cost: Measure | None = None
    trace_id: str | None = None
    tier: Tier | None = None
    suite: Suite | None = None
    tags: tuple[str, ...] = ()
    holdout: bool | None = None
    control: bool | str | None = None
    variant_of: str | None = None
    created_at: Time | None = None
    events: list[Event] | None = None
    metadata: dict[str, Any] | None = None

    @classmethod
    def of_case(cls, case: Case, dataset: Dataset) -> Result:
        """A result keeps its case as it was run, so that no later edit can change what it means."""
        stated = {name: value for name, value in case.stated.items() if name in OF_THE_CASE}
        return cls(case_id=case.id, assertions=dataset.assertions_for(case), **stated | {"suite": case.suite})

    @property
    def tokens(self) -> int | None:
        if self.token_input is None and self.token_output is None:
            return self.token_total
        return (self.token_input or 0) + (self.token_output or 0)

    @property
    def other_columns(self) -> dict[str, Any]:
        """Its metadata, but for what is among its named scores."""
        return {k: v for k, v in (self.metadata or {}).items() if (self.scores or {}).get(k) is None}

    def answers(self, case: Case) -> bool:
        return not self.question or plain(self.question) == plain(case.question)

    def without_text(self) -> Result:
        """What someone who may not read a holdout case sees of its result."""
        texts = "question reference_answer history environment assertions agent_answer judge_reasoning events metadata"
        texts += " earlier_errors"
        hidden = {"violations": self.violations and [Violation(kind="hidden")], "error": self.error and "…"}
        return self.model_copy(update=dict.fromkeys(texts.split()) | hidden)


def with_cases(results: Iterable[Result], dataset: Dataset) -> Iterator[tuple[Result, Case | None]]:
    """A result's case is found by its id, or else by a question that no other case asks."""
    by_id, by_question = (
        {c.id: c for c in dataset.cases},
        grouped((plain(c.question), c) for c in dataset.cases),
    )
    for result in results:
        alike = by_question.get(plain(result.question or ""), [])
        yield result, by_id.get(result.case_id) or (alike[0] if len(alike) == 1 else None)


class Outcome(NamedTuple):
    """The little of a result that counting and comparing need. Lists and mappings are JSON text."""

    case_id: str
    trial: int
    round: int
    follow_up: bool
    score: float | None
    passed: bool | None  # None: the result is not usable
    declined: bool | None
    retried: bool | None  # it had an error before this result
    question_hash: int | None
    reference_hash: int | None
    context_hash: int | None  # the history and the environment
    assertions_hash: int | None
    response_hash: int | None  # the answer and the trajectory together
    tier: str | None
    suite: str | None
    tags: str | None
    holdout: bool | None
    scores: str | None
    broken: str | None  # the key of each violation
    tools: str | None  # the name of each call, in order
    path: str | None  # for each call, a hash of its tool and arguments, then one of its reply
    latency_seconds: float | None
    time_to_first_token_ms: float | None
    token_input: int | None
    token_output: int | None
    tokens: int | None
    calls: int | None
    estimated_cost: float | None
    judge_cost: float | None
