"""What an agent did, step by step. A result's trajectory and a production trace are both lists of these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ConfigDict

from casewise.model.base import Model, Time

EventType = Literal[
    "run_started",
    "model_called",
    "tool_requested",
    "tool_returned",
    "state_changed",
    "approval",
    "user_corrected",
    "run_finished",
]


class Event(Model):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    type: EventType
    time: Time | None = None
    span_id: str | None = None
    name: str | None = None
    version: str | None = None
    input: Any = None
    input_hash: str | None = None
    output: Any = None
    error: str | None = None
    latency_ms: float | None = None
    token_input: int | None = None
    token_output: int | None = None
    by: str | None = None
    granted: bool | None = None
    cost: float | None = None
    field: str | None = None  # of a correction: what was corrected, from `input` to `output`
    comment: str | None = None
    source: str | None = None
    role: str | None = None


@dataclass(slots=True)
class Step:
    """An event, with its reply where it is a tool call. `at` is its place among the events."""

    at: int
    event: Event
    reply: Event | None = None

    @property
    def is_call(self) -> bool:
        return self.event.type == "tool_requested"

    @property
    def name(self) -> str:
        return self.event.name or ""

    @property
    def output(self) -> Any:
        return (self.reply or self.event).output

    @property
    def error(self) -> str | None:
        return (self.reply or self.event).error


def steps_of(events: Sequence[Event]) -> list[Step]:
    """The events, each tool reply joined to its call.

    Call ids repeat in real logs, and some calls are never answered. So a reply goes to the first
    open call with its tool and id, or else of its tool. A call with no id stays open only until
    the model speaks again.
    """
    steps: list[Step] = []
    waiting: list[Step] = []
    for at, event in enumerate(events):
        call = _answered_by(event, waiting) if event.type == "tool_returned" else None
        if call is not None:
            waiting.pop(call).reply = event
            continue
        if event.type == "model_called":
            waiting = [step for step in waiting if step.event.span_id]
        steps.append(Step(at, event))
        if event.type == "tool_requested":
            waiting.append(steps[-1])
    return steps


def _answered_by(reply: Event, waiting: list[Step]) -> int | None:
    named = [i for i, step in enumerate(waiting) if reply.name in (None, step.event.name)]
    same_id = [i for i in named if reply.span_id and waiting[i].event.span_id == reply.span_id]
    return next(iter(same_id or named), None)


def calls_of(events: Sequence[Event]) -> list[Step]:
    return [step for step in steps_of(events) if step.is_call]
