"""One trial of one case."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from casewise.model.base import Model, Time
from casewise.model.event import Event

Tier = Literal["golden", "negative", "edge"]
Suite = Literal["regression", "capability"]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Measure = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Result(Model):
    """Anything unknown is None. For `events`, an empty list is a record that nothing was called."""

    case_id: str = ""
    trial: Count = 0
    round: Count = 0
    follow_up: bool = False
    question: str | None = None
    reference_answer: str | None = None
    agent_answer: str | None = None
    score: float | None = None
    passed: bool | None = None
    scores: dict[str, float | None] | None = None
    judge_reasoning: str | None = None
    error: str | None = None
    declined: bool | None = None
    metrics_status: str | None = None
    latency_seconds: Measure | None = None
    time_to_first_token_ms: Measure | None = None
    token_input: Count | None = None
    token_output: Count | None = None
    estimated_cost: Measure | None = None
    trace_id: str | None = None
    tier: Tier | None = None
    suite: Suite | None = None
    tags: tuple[str, ...] = ()
    created_at: Time | None = None
    events: list[Event] | None = None
    metadata: dict[str, Any] | None = None


class Outcome(NamedTuple):
    """The little of a result that counting and comparing need. Lists and mappings are JSON text."""

    case_id: str
    trial: int
    round: int
    follow_up: bool
    score: float | None
    passed: bool | None  # None: the result is not usable
    declined: bool | None
    question_hash: int | None
    reference_hash: int | None
    response_hash: int | None  # the answer and the trajectory together
    tier: str | None
    suite: str | None
    tags: str | None
    scores: str | None
    tools: str | None  # the name of each call, in order
    path: str | None  # for each call, a hash of its tool and arguments, then one of its reply
    latency_seconds: float | None
    time_to_first_token_ms: float | None
    token_input: int | None
    token_output: int | None
    estimated_cost: float | None
