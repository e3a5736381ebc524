"""LangSmith's experiment CSV: its own columns, then one for each feedback key."""

from casewise.formats.cells import as_error
from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.formats.tools.scores import Score, Scored, number_of, parsed, rows_of, scored, whole, worded
from casewise.model.base import grouped, keyword
from casewise.model.result import Result

OWN = "id inputs reference_outputs session_name repetition outputs run status error latency tokens total_cost".split()


def recognises(source: Source) -> bool:
    return {"id", "inputs", "session_name"} <= source.headings


def read(source: Source, reading: Reading) -> list[RunPart]:
    runs = grouped((row["session_name"], row) for row in rows_of(source, *OWN))
    return [
        scored({"name": name, "model": _model(rows[0])}, list(map(_result, rows)), reading)
        for name, rows in runs.items()
    ]


def _model(row: Record) -> str | None:
    stated = at(parsed(row.get("run")), "extra", "metadata") or {}
    return worded(stated.get("model") or stated.get("ls_model_name"))


def _result(row: Record) -> Scored:
    status = keyword(row.get("status")) or "success"
    feedback = {key: value for key, value in row.items() if key not in OWN}
    result = Result(
        case_id=row["id"],
        trial=(whole(row.get("repetition")) or 1) - 1,
        question=worded(parsed(row["inputs"])),
        reference_answer=worded(parsed(row.get("reference_outputs")) or None),
        agent_answer=worded(parsed(row.get("outputs"))),
        error=as_error(row.get("error")) or (status if status != "success" else None),
        latency_seconds=number_of(row.get("latency")),
        token_total=whole(row.get("tokens")),
        estimated_cost=number_of(row.get("total_cost")),
        trace_id=at(parsed(row.get("run")), "id"),
        metadata={key: value for key, value in feedback.items() if value and number_of(value) is None}
        or None,
    )
    return result, {key: Score.of(value) for key, value in feedback.items()}
