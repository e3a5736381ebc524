"""Files to traces. A format says which records are its own and reads one; it is one line in FORMATS."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from casewise.errors import FAULTS_SHOWN, FileError
from casewise.formats import runs
from casewise.formats.cells import Habits
from casewise.formats.run_part import Reading
from casewise.formats.source import MALFORMED, Record, Source, malformed, unpack
from casewise.formats.traces import agents_sdk, corrections, events, langfuse, langsmith, mlflow, otel
from casewise.i18n import _, zone
from casewise.model.base import digest
from casewise.model.event import Event
from casewise.model.result import Result
from casewise.model.trace import Trace

FORMATS: dict[str, tuple[Callable[[Record], bool], Callable[[Record, Habits], Iterable[Trace]]]] = {
    "OTLP": (otel.is_otlp, otel.read_otlp),
    "OpenAI Agents SDK": (agents_sdk.recognises, agents_sdk.read),
    "Langfuse": (langfuse.recognises, langfuse.read),
    "MLflow": (mlflow.recognises, mlflow.read),
    "LangSmith": (langsmith.recognises, langsmith.read),
    "OpenTelemetry": (otel.is_span, otel.read_span),
    "event": (events.is_event, events.read_event),
    "chat": (events.is_chat, events.read_chat),
}
LISTS = ("data", "runs", "items", "spans", "traces", "events")


def read_traces(
    sources: list[Source], columns: dict[str, str] | None = None
) -> tuple[list[list[Trace]], list[str]]:
    """For each file, pieces of traces, which share an id where they belong together; and notices."""
    files, notices = [], []
    for source in unpack(sources):
        pieces, told = _read(source, columns or {})
        files.append(pieces)
        notices += told
    if not any(files):
        raise FileError(sources[0].name if sources else "", [_("There are no traces or corrections here.")])
    return files, list(dict.fromkeys(notices))


def _read(source: Source, columns: dict[str, str]) -> tuple[list[Trace], list[str]]:
    if not source.is_spreadsheet and runs.format_of(source) != "table":
        found = runs.read_runs(source.name, [source], Reading())
        named = ((file, file.run.agent or file.run.name or source.stem) for file in found)
        return [trace_of(result, agent) for file, agent in named for result in file.results], []
    place, records = _records(source)
    for name, (owns, _read) in FORMATS.items():
        if any(map(owns, islice(records.values(), 5))):
            return read_records(source, name, records, place)
    return corrections.read(source, columns)


def read_records(
    source: Source, name: str, records: dict[int, Record], place: Callable[[int], str]
) -> tuple[list[Trace], list[str]]:
    pieces, faults, habits = list[Trace](), list[str](), Habits(zone=zone.get())
    for number, record in (langsmith.merged(records) if name == "LangSmith" else records).items():
        try:
            pieces += FORMATS[name][1](record, habits)
        except MALFORMED as error:
            told = [str(error)] if type(error) is ValueError else malformed(error, name)
            faults += [f"{place(number)}: {fault}" for fault in told]
        if len(faults) > 50 * FAULTS_SHOWN:
            break
    if faults:
        raise FileError(source.name, faults)
    return pieces, habits.notices


def _records(source: Source) -> tuple[Callable[[int], str], dict[int, Record]]:
    """The records of JSON Lines, of a list, or of the list in an envelope; and how to name one's place."""

    lined = [(line, record) for line, document in source.documents.items() for record in _inside(document)]

    def place(number: int) -> str:
        many = len(source.documents) > 1
        return _("line {number}", number=lined[number][0]) if many else _("item {number}", number=number + 1)

    return place, dict(enumerate(record for _line, record in lined))


def _inside(value: Any) -> Iterator[Record]:
    match value:
        case [{"role": _, "content": _}, *_rest]:
            yield {"messages": value}
        case list():
            yield from (*_inside(item) for item in value)
        case dict():
            is_record = any(owns(value) for owns, _read in FORMATS.values())
            lists = [value[key] for key in LISTS if isinstance(value.get(key), list) and not is_record]
            yield from _inside(lists[0]) if lists else [value]
        case _:
            yield {}


def trace_of(result: Result, agent: str | None) -> Trace:
    """A result's trajectory is a trace like any other."""
    steps = [event.model_copy(deep=True) for event in result.events or [] if event.type != "run_finished"]
    if not steps or steps[0].type != "run_started":
        steps.insert(0, Event(type="run_started", input=result.question))
    steps[0].time = steps[0].time or result.created_at
    return Trace(
        id=result.trace_id or digest(result.model_dump_json()),
        agent=agent,
        tags=list(result.tags),
        history=result.history if isinstance(result.history, list) else [],
        events=[*steps, Event(type="run_finished", output=result.agent_answer, error=result.error)],
        hints=[
            result.question,
            result.assertions and [call.arguments for call in result.assertions.expected_calls],
        ],
    )
