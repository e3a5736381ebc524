"""lm-evaluation-harness: a file of samples for each task, and beside them one of results that names the model."""

import re
from pathlib import PurePosixPath

from casewise.formats.run_part import Reading, RunPart
from casewise.formats.source import Record, Source, at
from casewise.formats.tools.scores import Score, Scored, number_of, rows_of, scored, worded
from casewise.model.base import grouped
from casewise.model.result import Result

_NAME = re.compile(r"(?:samples_(.+)|results)_(\d{4}-\d\d-\d\dT[\d.-]+)")
NO_SCORES = ("doc_id", "target")


def _is_results(source: Source) -> bool:
    return source.has("results", "configs", "n-shot")


def recognises(source: Source) -> bool:
    return {"doc_id", "doc", "filtered_resps"} <= source.headings or _is_results(source)


def read(source: Source, reading: Reading) -> list[RunPart]:
    """A file that was renamed no longer says its task."""
    named = _NAME.fullmatch(source.stem)
    task, time = named.groups() if named else (None, None)
    if _is_results(source):
        part = RunPart({"model": source.document.get("model_name")}, [])
    else:
        documents = grouped((row["doc_id"], row) for row in rows_of(source))
        marked = [_result(task, rows) for rows in documents.values()]
        usual = min(marked[0][1], key=lambda name: "perplexity" in name, default=None)
        part = scored({}, marked, reading, usual)
        # Each task has a metric of its own.
        part.run["evaluator"] = {"name": reading.map.get("score", "lm-eval")}
    folder = PurePosixPath(source.name).parent.name
    return [part.on_its_own(f"{folder}-{time}" if time and folder else source.stem)]


def _result(task: str | None, rows: list[Record]) -> Scored:
    """A document comes once for each filter. Those are several scores, not trials."""
    first, marks = rows[0], {}
    for row in rows:
        numeric = (key for key in row if type(row[key]) in (int, float) and key not in NO_SCORES)
        for metric in row.get("metrics") or numeric:
            marks[f"{metric},{row.get('filter')}" if rows[1:] else metric] = Score(number_of(row.get(metric)))
    document = first["doc"]
    asked = next(
        (document[key] for key in ("question", "query", "problem", "prompt") if document.get(key)), document
    )
    result = Result(
        case_id=f"{task}/{first['doc_id']}" if task else str(first["doc_id"]),
        question=worded(asked),
        reference_answer=worded(first.get("target")),
        environment={"doc_hash": first["doc_hash"]} if first.get("doc_hash") else None,
        agent_answer=_answer(first),
        tags=[task] if task else (),
        metadata={"filtered_resps": first["filtered_resps"]},
    )
    return result, marks


def _answer(row: Record) -> str | None:
    """The text written; or, where choices were scored by their likelihood, the likeliest."""
    replies = [reply[0] for reply in row.get("resps") or []]
    if not replies or isinstance(replies[0], str):
        return next(iter(replies), None)
    likelihoods = [float(reply[0] if isinstance(reply, list) else reply) for reply in replies]
    best, arguments = likelihoods.index(max(likelihoods)), row.get("arguments")
    choice = at(arguments, f"gen_args_{best}", "arg_1") if isinstance(arguments, dict) else None
    return worded(choice or best)
