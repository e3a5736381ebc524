"""The OpenAI Agents SDK's exported traces and spans."""

from collections.abc import Iterator

from casewise.formats.cells import Habits
from casewise.formats.source import Record, at
from casewise.formats.traces.talk import first, moment, said
from casewise.model.trace import Span, Trace

KINDS = {"function": "tool", "generation": "model", "response": "model", "handoff": "handoff"}


def recognises(record: Record) -> bool:
    return record.get("object") in ("trace", "trace.span")


def read(record: Record, _habits: Habits) -> Iterator[Trace]:
    if record["object"] == "trace":
        yield Trace(id=record["id"], agent=record.get("workflow_name"), hints=[record.get("metadata")])
        return
    data, error = record["span_data"], record.get("error")
    usage = data.get("usage") or {}
    span = Span(
        id=record["id"],
        parent=record.get("parent_id"),
        name=first(data, "model", "to_agent", "name"),
        start=moment(record.get("started_at")),
        end=moment(record.get("ended_at")),
        error=error and " ".join(map(str, filter(None, [error.get("message"), at(error, "data", "error")]))),
        token_input=first(usage, "input_tokens", "prompt_tokens"),
        token_output=first(usage, "output_tokens", "completion_tokens"),
        **said(KINDS.get(data["type"], "other"), data.get("input"), data.get("output")),
    )
    yield Trace(id=record["trace_id"], spans=[span])
