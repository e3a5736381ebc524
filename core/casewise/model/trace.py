"""One production request: what happened in it, and what users said of it afterwards."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from casewise.model.base import Model, Time
from casewise.model.event import Event


class Span(Model):
    """A tracing tool's span, reduced to what a timeline needs. Outside tools, its input and output are the words said."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    parent: str | None = None
    kind: Literal["model", "tool", "retriever", "handoff", "other"] = "other"
    name: str | None = None
    start: Time | None = None
    end: Time | None = None
    input: Any = None
    output: Any = None
    history: list[dict[str, str]] | None = None
    error: str | None = None
    token_input: int | None = None
    token_output: int | None = None
    cost: float | None = None


class Trace(Model):
    """Spans are kept as they came, since more may come. `timeline` makes events of them. A correction is an event."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1, max_length=300)
    agent: str | None = None
    tags: list[str] = Field(default_factory=list)
    versions: dict[str, str] = Field(default_factory=dict)  # of the model, prompt, schema, data or policy
    history: list[dict[str, Any]] = Field(default_factory=list)
    events: list[Event] = Field(default_factory=list)
    spans: list[Span] = Field(default_factory=list)
    outline: list[Event] = Field(default_factory=list)  # its question and answer, as a correction tells them
    hints: list[Any] = Field(default_factory=list, exclude=True)  # never stored: masking learns names from it

    @classmethod
    def stored(cls, body: str) -> Trace:
        """Its values may be nested past the limit of pydantic's own parser."""
        return cls.model_validate(json.loads(body))

    @property
    def timeline(self) -> list[Event]:
        events = [
            *_events_of(self.spans),
            *(event for event in self.events if event.type != "user_corrected"),
        ]
        if all(event.time for event in events):
            events.sort(key=lambda event: _seconds(event.time))
        return [*events, *self.corrections]

    @property
    def is_recorded(self) -> bool:
        return bool(self.spans) or len(self.events) > len(self.corrections)

    @property
    def corrections(self) -> list[Event]:
        return [event for event in self.events if event.type == "user_corrected"]


class Story:
    """What a timeline comes to."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.events = trace, trace.timeline
        own = [event for event in self.events if event.type != "user_corrected"]
        start = next((event for event in own if event.type == "run_started"), None)
        end = next((event for event in reversed(own) if event.type == "run_finished"), None)
        self.models = [event for event in own if event.type == "model_called"]
        self.question = start.input if start else None
        self.answer = end.output if end else next((e.output for e in reversed(self.models) if e.output), None)
        if trace.outline:
            self.question = self.question or trace.outline[0].input
            self.answer = self.answer or trace.outline[1].output
        # A tool's error may have been got over.
        self.error = end.error if end else own[-1].error if own else None
        self.time = next((event.time for event in self.events if event.time), None)
        self.agent = trace.agent or (start.name if start else None)
        self.history = trace.history or next(
            (span.history for span in _in_order(trace.spans) if span.history), []
        )
        self.latency_ms = end.latency_ms if end else None
        if self.latency_ms is None and start and end and start.time and end.time:
            self.latency_ms = (end.time - start.time).total_seconds() * 1000
        self.versions = {e.name or e.type: e.version for e in own if e.version} | trace.versions
        if models := list(dict.fromkeys(event.name for event in self.models if event.name)):
            self.versions.setdefault("model", ", ".join(models))

    def total(self, name: str) -> Any:
        """Of tokens or cost: over the model's calls, or else as any other event states it. None if unknown."""
        for events in (self.models, self.events):
            if known := [value for event in events if (value := getattr(event, name)) is not None]:
                return round(sum(known), 12)
        return None


def _in_order(spans: Sequence[Span]) -> list[Span]:
    """By start, and the longer first, so that a parent stands before its children."""
    return sorted(spans, key=lambda span: (_seconds(span.start), -_seconds(span.end)))


def _model_calls(spans: Sequence[Span]) -> set[str]:
    """Nested spans repeat one call and its usage: the innermost that has the usage stands for it."""
    by_id = {span.id: span for span in spans}
    calls = {span.id for span in spans if span.kind == "model"}
    for inner in (by_id[span_id] for span_id in sorted(calls, key=lambda i: by_id[i].token_input is None)):
        outer, seen = by_id.get(inner.parent or ""), {inner.id}
        while outer and outer.id not in seen and outer.kind != "tool" and len(seen) < 100:
            if outer.id in calls:
                calls.discard(
                    inner.id if inner.token_input is None and outer.token_input is not None else outer.id
                )
            seen.add(outer.id)
            outer = by_id.get(outer.parent or "")
    return calls


def _events_of(spans: Sequence[Span]) -> list[Event]:
    if not spans:
        return []
    spans, calls, ids = _in_order(spans), _model_calls(spans), {span.id for span in spans}
    tops = (span for span in spans if span.parent not in ids)
    root = max(tops, key=lambda span: (not span.parent, _took_ms(span) or 0), default=spans[0])
    talk = [span for span in spans if span.kind in ("model", "other")]
    last = sorted(talk, key=lambda span: _seconds(span.end), reverse=True)
    question = next((span.input for span in talk if span.input), None)
    events = [Event(type="run_started", time=spans[0].start, name=root.name, input=question)]
    for span in spans:
        common = {"span_id": span.id, "name": span.name, "time": span.start}
        outcome = {"output": span.output, "error": span.error, "latency_ms": _took_ms(span)}
        if span.id in calls:
            usage = {"token_input": span.token_input, "token_output": span.token_output, "cost": span.cost}
            events.append(Event(type="model_called", **common, **outcome, **usage))
        elif span.kind == "handoff":
            events.append(Event(type="state_changed", **common))
        elif span.kind in ("tool", "retriever"):
            events += [Event(type="tool_requested", input=span.input, **common)] * (span.kind == "tool")
            events.append(Event(type="tool_returned", **common | {"time": span.end or span.start}, **outcome))
    end = max((time for span in spans for time in (span.start, span.end) if time), default=None)
    answer = next((span.output for span in [root] * (root in talk) + last if span.output), None)
    events.append(
        Event(type="run_finished", time=end, output=answer, error=root.error, latency_ms=_took_ms(root))
    )
    return events


def _seconds(time: datetime | None) -> float:
    return time.timestamp() if time else 0


def _took_ms(span: Span) -> float | None:
    return (span.end - span.start).total_seconds() * 1000 if span.start and span.end else None
