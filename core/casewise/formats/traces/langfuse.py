"""A Langfuse trace, as its screen or its API gives it."""

from collections.abc import Iterator

from casewise.formats.cells import Habits
from casewise.formats.source import Record
from casewise.formats.traces.talk import answered, asked, first, moment, said
from casewise.model.base import key_of
from casewise.model.event import Event
from casewise.model.trace import Span, Trace

KINDS = {"GENERATION": "model", "TOOL": "tool", "RETRIEVER": "retriever"}


def recognises(record: Record) -> bool:
    return isinstance(record.get("observations"), list)


def _keyed(record: Record) -> Record:
    """Python dumps mix snake_case with camelCase."""
    return {key_of(key): value for key, value in record.items()}


def read(record: Record, _habits: Habits) -> Iterator[Trace]:
    trace = _keyed(record.get("trace") or record)
    spans = [_span(_keyed(item)) for item in record["observations"] if isinstance(item, dict)]
    spans = spans or [Span(id=trace["id"], name=trace.get("name"), start=moment(trace.get("timestamp")))]
    root = next((span for span in spans if not span.parent and span.kind == "other"), None)
    if root:  # the trace's own input and output are the ones that the user saw
        root.input = asked(trace.get("input")).get("input") or root.input
        root.output = answered(trace.get("output")) or root.output
    scores = (_keyed(score) for score in trace.get("scores") or [] if isinstance(score, dict))
    yield Trace(
        id=trace["id"],
        agent=trace.get("name"),
        tags=trace.get("tags") or [],
        versions={key: trace[key] for key in ("release", "version") if trace.get(key)},
        spans=spans,
        events=list(filter(None, map(_correction, scores))),
        hints=[trace.get("metadata"), {"user_id": trace.get("userid")}],
    )


def _span(item: Record) -> Span:
    kind = KINDS.get(str(item.get("type")).upper(), "other")
    usage = (first(item, "usagedetails", "usage") or {}).items()
    tokens = {
        f"token_{side}": sum(n for key, n in usage if key.startswith(side) and isinstance(n, int)) or None
        for side in ("input", "output")
    }
    name = str(item.get("name") or "").removeprefix("running tool: ")
    return Span(
        id=item["id"],
        parent=item.get("parentobservationid"),
        name=item.get("model") if kind == "model" else name,
        start=moment(item.get("starttime")),
        end=moment(item.get("endtime")),
        error=(item.get("statusmessage") or "error") if item.get("level") == "ERROR" else None,
        **tokens,
        cost=first(item, "totalcost", "calculatedtotalcost") or None,
        **said(kind, item.get("input"), item.get("output")),
    )


def _correction(score: Record) -> Event | None:
    """A corrected output, or a person's thumbs-down. An evaluator's score is neither."""
    corrected = score.get("datatype") == "CORRECTION"
    by_a_person = score.get("source") != "EVAL" and score.get("datatype") != "CATEGORICAL"
    if not corrected and not (by_a_person and score.get("value") in (0, -1)):
        return None
    return Event(
        type="user_corrected",
        time=moment(score.get("timestamp")),
        span_id=score.get("observationid"),
        output=first(score, "longstringvalue", "stringvalue", "value") if corrected else None,
        comment=score.get("comment"),
        source=f"Langfuse {score.get('name')}",
    )
