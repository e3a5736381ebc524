"""An MLflow trace, with what people said of it."""

from collections.abc import Iterator

from casewise.formats.cells import Habits
from casewise.formats.source import Record, at
from casewise.formats.traces.otel import error_of, hex_id
from casewise.formats.traces.talk import answered, decoded, first, moment, said
from casewise.model.event import Event
from casewise.model.trace import Span, Trace

KINDS = {"CHAT_MODEL": "model", "LLM": "model", "TOOL": "tool", "RETRIEVER": "retriever"}


def recognises(record: Record) -> bool:
    return isinstance(record.get("info"), dict) and isinstance(record.get("data"), dict)


def read(record: Record, _habits: Habits) -> Iterator[Trace]:
    info = record["info"]
    tags = info.get("tags") or {}
    yield Trace(
        id=first(info, "trace_id", "request_id"),
        agent=first(tags, "agent", "mlflow.traceName"),
        spans=[_span(span) for span in record["data"].get("spans") or []],
        events=[event for assessment in info.get("assessments") or [] if (event := _correction(assessment))],
        hints=[tags],
    )


def _span(span: Record) -> Span:
    a = {key.removeprefix("mlflow."): decoded(value) for key, value in (span.get("attributes") or {}).items()}
    kind, usage = KINDS.get(a.get("spanType") or "", "other"), a.get("chat.tokenUsage") or {}
    return Span(
        id=hex_id(span.get("span_id") or span["context"]["span_id"]),
        parent=hex_id(first(span, "parent_span_id", "parent_id")),
        name=(a.get("llm.model") if kind == "model" else None) or span.get("name"),
        start=moment(first(span, "start_time_unix_nano", "start_time")),
        end=moment(first(span, "end_time_unix_nano", "end_time")),
        error=error_of(span),
        token_input=usage.get("input_tokens"),
        token_output=usage.get("output_tokens"),
        cost=at(a, "llm.cost", "total_cost"),
        **said(kind, a.get("spanInputs"), a.get("spanOutputs")),
    )


def _correction(assessment: Record) -> Event | None:
    """A person's expected answer, or their no."""
    expected = at(assessment, "expectation", "value")
    refused = at(assessment, "feedback", "value") in (False, "no")
    if at(assessment, "source", "source_type") != "HUMAN" or assessment.get("valid") is False:
        return None
    if expected is None and not refused:
        return None
    return Event(
        type="user_corrected",
        time=moment(assessment.get("create_time")),
        output=answered(expected),
        comment=assessment.get("rationale"),
        source=f"MLflow {assessment.get('assessment_name')}",
    )
