"""The results table of `mlflow.genai.evaluate`, as CSV or JSON. A case is its request: trace ids change every run."""

from typing import Any

from casewise.formats.cells import Habits, as_error
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.formats.tools.scores import (
    Score,
    Scored,
    id_of,
    parsed,
    rows_of,
    scored,
    seconds_of,
    worded,
)
from casewise.model.result import Result
from casewise.model.trace import Story
from casewise.model.values import json_or_text
lazy from casewise.formats.traces import mlflow


def recognises(source: Source) -> bool:
    has_scores = any(key.endswith("/value") for key in source.headings)
    return has_scores and {"trace_id", "request"} <= source.headings


def read(source: Source, reading: Reading) -> list[RunPart]:
    rows = rows_of(source, *"trace_id trace request response state execution_duration assessments".split())
    return [scored({}, list(map(_result, rows)), reading).on_its_own(source.stem)]


def _result(row: Record) -> Scored:
    trace, request = json_or_text(row.get("trace")), parsed(row["request"])
    listed = trace["info"].get("assessments") if isinstance(trace, dict) else parsed(row.get("assessments"))
    assessments = {
        a.get("assessment_name"): a
        for a in (listed if isinstance(listed, list) else [])
        if isinstance(a, dict)
    }
    references, marks = dict[str, Any](), {}
    for name in sorted({key.rpartition("/")[0] for key in row if key.endswith(("/value", "/error_message"))}):
        value, stated = row.get(f"{name}/value"), assessments.get(name, {})
        if "expectation" in stated or (not stated and name.startswith("expected")):
            references |= {} if value in (None, "") else {name: _structure(value)}
        else:
            crash = at(stated, "feedback", "error", "error_message")
            reason = row.get(f"{name}/rationale") or stated.get("rationale")
            marks[name] = Score.of(value, reason, as_error(row.get(f"{name}/error_message")) or crash)
    result = Result(
        case_id=id_of(request),
        question=worded(request),
        reference_answer=worded(references or None),
        agent_answer=worded(_structure(row.get("response"))),
        latency_seconds=seconds_of(row.get("execution_duration")),
        trace_id=row["trace_id"],
        **{"error": "ERROR" if "ERROR" in str(row.get("state")) else None} | _traced(trace),
    )
    return result, marks


def _structure(cell: Any) -> Any:
    return parsed(cell) if isinstance(cell, str) and cell[:1] in ("{", "[") else cell


def _traced(trace: Any) -> Record:
    if not isinstance(trace, dict) or not at(trace, "data", "spans"):
        return {}
    story = Story(next(iter(mlflow.read(trace, Habits()))))
    return {
        "events": [event for event in story.events if event.type != "user_corrected"],
        "token_input": story.total("token_input"),
        "token_output": story.total("token_output"),
        "estimated_cost": story.total("cost"),
    } | ({"error": story.error} if story.error else {})
