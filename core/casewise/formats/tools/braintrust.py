"""Braintrust: the rows that its screen downloads, or its API's spans. A case is its input."""

from typing import Any

from casewise.formats.cells import as_error
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.formats.tools.scores import (
    Score,
    Scored,
    id_of,
    number_of,
    parsed,
    rows_of,
    scored,
    tool_events,
    total,
    whole,
    worded,
)
from casewise.model.base import grouped, known
from casewise.model.result import Result

USAGE = ("prompt_tokens", "completion_tokens", "estimated_cost")


def _spans(source: Source) -> list[Record]:
    spans = source.document["events"] if source.has("events") else source.document
    first = next(iter(spans), None) if isinstance(spans, list) else None
    return spans if isinstance(first, dict) and {"root_span_id", "span_attributes"} <= first.keys() else []


def recognises(source: Source) -> bool:
    is_download = {"input", "scores", "metrics"} <= source.headings
    is_table = bool(source.headings & {"case_id", "score", "passed", "tier"})
    return (is_download and not is_table) or bool(_spans(source))


def read(source: Source, reading: Reading) -> list[RunPart]:
    latest = {span["span_id"]: span for span in reversed(_spans(source))}  # which comes first
    traces = grouped((span["root_span_id"], span) for span in latest.values())
    rows = [*_joined(spans) for spans in traces.values()]
    rows = rows or rows_of(source, *"input output expected error scores metrics tags".split())
    if not source.is_json:
        rows = [{key: parsed(cell) for key, cell in row.items()} for row in rows]
    return [scored({}, list(map(_result, rows)), reading).on_its_own(source.stem)]


def _joined(spans: list[Record]) -> list[Record]:
    """The root as a row, with the scores, usage and calls of the spans under it. A scorer's calls are not the agent's."""
    by_id = {span["span_id"]: span for span in spans}

    def kinds(span: Record | None) -> list[Any]:
        found: list[Any] = []
        while span and len(found) < 100:
            found.append(at(span, "span_attributes", "type"))
            span = by_id.get(next(iter(span.get("span_parents") or []), ""))
        return found

    own = sorted((s for s in spans if "score" not in kinds(s)), key=lambda s: at(s, "metrics", "start") or 0)
    usage = {key: total(at(s, "metrics", key) for s in own if kinds(s)[0] == "llm") for key in USAGE}
    events = []
    for span in own:
        if kinds(span)[0] == "tool":
            events += tool_events(span["span_attributes"].get("name"), span.get("input"), span.get("output"))
    scores = {name: score for span in spans for name, score in known(**span.get("scores") or {}).items()}
    roots = (span for span in spans if not span.get("span_parents"))
    return [
        root | {"scores": scores, "events": events, "metrics": usage | (root.get("metrics") or {})}
        for root in roots
    ]


def _result(row: Record) -> Scored:
    metrics = row.get("metrics") or {}
    timed = metrics.keys() >= {"start", "end"} and metrics["end"]
    first_token = number_of(metrics.get("time_to_first_token"))
    result = Result(
        case_id=id_of(row["input"]),
        question=worded(row["input"]),
        reference_answer=worded(row.get("expected")),
        agent_answer=worded(row.get("output")),
        error=as_error(row.get("error")),
        latency_seconds=metrics.get("duration") or (metrics["end"] - metrics["start"] if timed else None),
        time_to_first_token_ms=None if first_token is None else first_token * 1000,
        token_input=whole(metrics.get("prompt_tokens")),
        token_output=whole(metrics.get("completion_tokens")),
        estimated_cost=metrics.get("estimated_cost"),
        tool_call_count=whole(metrics.get("tool_calls")),
        events=row.get("events"),
        tags=row.get("tags") or (),
        metadata=row.get("metadata") or None,
    )
    return result, {name: Score(number_of(score)) for name, score in (row.get("scores") or {}).items()}
