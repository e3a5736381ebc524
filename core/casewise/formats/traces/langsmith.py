"""LangSmith's runs, from its API, its command or a client's capture; and its feedback records."""

from collections.abc import Iterator
from typing import Any

from casewise.formats.cells import Habits
from casewise.formats.source import Record, at
from casewise.formats.tools.scores import parsed
from casewise.formats.traces.talk import answered, first, moment, said
from casewise.model.event import Event
from casewise.model.trace import Span, Trace
from casewise.model.values import at_path

KINDS = {"llm": "model", "tool": "tool", "retriever": "retriever"}
THUMBS = ("thumb", "user", "feedback", "rating", "helpful")


def recognises(record: Record) -> bool:
    return "run_type" in record or "dotted_order" in record or {"key", "run_id"} <= record.keys()


def merged(records: dict[int, Record]) -> dict[int, Record]:
    """A client's capture has a line where each run starts and another where it ends."""
    firsts: dict[Any, Record] = {}
    for record in records.values():
        if "operation" in record and "id" in record:
            firsts.setdefault(record["id"], record).update({k: v for k, v in record.items() if v is not None})
    return {n: r for n, r in records.items() if "operation" not in r or firsts.get(r.get("id"), r) is r}


def read(record: Record, habits: Habits) -> Iterator[Trace]:
    if "key" in record and "run_type" not in record:
        yield Trace(id=first(record, "trace_id", "run_id"), events=list(_feedback(record)))
        return
    run_id, kind = first(record, "id", "run_id"), KINDS.get(str(record.get("run_type")).lower(), "other")
    parent = record.get("parent_run_id") or next(reversed(record.get("parent_run_ids") or []), None)
    metadata = record.get("custom_metadata") or at(record, "extra", "metadata") or {}
    captured = at_path(
        "outputs.generations[0][0].message.kwargs.usage_metadata || outputs.usage_metadata", record
    )
    usage = (captured or {}) | (record.get("token_usage") or {}) | {k: v for k, v in record.items() if v}
    given, returned = record.get("inputs"), record.get("outputs")
    if kind == "tool":
        given, returned = _arguments(given), (returned or {}).get("output", returned)
    span = Span(
        id=run_id,
        parent=parent,
        name=(metadata.get("ls_model_name") if kind == "model" else None) or record.get("name"),
        start=moment(record.get("start_time")),
        end=moment(record.get("end_time")),
        error=record.get("error") or None,
        token_input=first(usage, "prompt_tokens", "input_tokens"),
        token_output=first(usage, "completion_tokens", "output_tokens"),
        cost=record.get("total_cost") or at(record, "costs", "total_cost"),
        **said(kind, given, returned),
    )
    trace_id = record.get("trace_id") or run_id
    root = {
        "agent": record.get("name"),
        "tags": record.get("tags") or [],
        "events": list(_thumbs_down(record)),
    }
    yield Trace(id=trace_id, spans=[span], hints=[metadata], **({} if parent else root))
    for child in record.get("child_runs") or []:
        yield from read({"trace_id": trace_id, "parent_run_id": run_id} | child, habits)


def _arguments(given: Any) -> Any:
    """LangChain logs a tool's arguments as the repr of a dict."""
    if isinstance(given, dict) and given.keys() == {"input"} and isinstance(given["input"], str):
        return found if isinstance(found := parsed(given["input"][:100_000]), dict) else given
    return given


def _thumbs_down(run: Record) -> Iterator[Event]:
    """Categorical feedback has a count of 0 and a mean of 0, which is no score."""
    for key, stats in (run.get("feedback_stats") or {}).items():
        if stats.get("n") and stats.get("avg") in (0, -1) and any(word in key.lower() for word in THUMBS):
            yield Event(
                type="user_corrected",
                source=f"LangSmith {key}",
                comment=next(filter(None, stats.get("comments") or []), None),
            )


def _feedback(record: Record) -> Iterator[Event]:
    by_model = at(record, "feedback_source", "type") == "model"
    if record.get("correction") or (record.get("score") in (0, -1) and not by_model):
        values = {"output": answered(record.get("correction")), "comment": record.get("comment")}
        yield Event(
            type="user_corrected",
            time=moment(record.get("created_at")),
            source=f"LangSmith {record['key']}",
            **values,
        )
