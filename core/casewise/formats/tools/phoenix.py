"""Phoenix's experiment, as JSON or CSV."""

import re

from casewise.formats.cells import as_error
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source
from casewise.formats.tools.scores import Score, Scored, rows_of, scored, seconds_of, whole, worded
from casewise.model.result import Result
from casewise.model.values import json_or_text

HEADINGS = ("example_id", "repetition_number", "reference_output")
OTHERS = "input output error latency_ms start_time trace_id prompt_token_count completion_token_count".split()


def recognises(source: Source) -> bool:
    return set(HEADINGS) <= source.headings


def read(source: Source, reading: Reading) -> list[RunPart]:
    rows = rows_of(source, *HEADINGS, *OTHERS)
    return [scored({}, list(map(_result, rows)), reading).on_its_own(source.stem)]


def _result(row: Record) -> Scored:
    annotations = {annotation["name"]: annotation for annotation in row.get("annotations") or []}
    for key, value in row.items():
        if match := re.fullmatch(r"annotation_(.+)_(label|score|explanation|error)", key):
            annotations.setdefault(match[1], {})[match[2]] = None if value == "" else value
    result = Result(
        case_id=row["example_id"],
        trial=(whole(row["repetition_number"]) or 1) - 1,
        question=worded(json_or_text(row.get("input"))),
        reference_answer=worded(json_or_text(row["reference_output"]) or None),
        agent_answer=worded(json_or_text(row.get("output"))),
        error=as_error(row.get("error")),
        latency_seconds=seconds_of(row.get("latency_ms")),
        token_input=whole(row.get("prompt_token_count")),
        token_output=whole(row.get("completion_token_count")),
        trace_id=row.get("trace_id") or None,
        created_at=row.get("start_time") or None,
    )
    marks = {}
    for name, annotation in annotations.items():
        score = annotation.get("label") if annotation.get("score") is None else annotation["score"]
        marks[name] = Score.of(score, annotation.get("explanation"), annotation.get("error"))
    return result, marks
