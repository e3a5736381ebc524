"""casewise's own trace file, of events; and chats in OpenAI's style."""

from collections.abc import Iterator

from casewise.formats.cells import Habits, as_id, as_names, as_text
from casewise.formats.messages import content_of, events_of, final_answer
from casewise.formats.source import Record
from casewise.formats.traces.talk import first, moment
from casewise.i18n import _
from casewise.model.base import digest, key_of, keyword
from casewise.model.event import Event
from casewise.model.trace import Trace

_SPELLINGS = {
    key_of(name): name for name in (*Event.model_fields, "trace_id", "run_id", "agent", "tags", "versions")
}
_SPELLINGS |= {"timestamp": "time", "estimatedcost": "cost", "old": "input", "new": "output"}


def _spelled(record: Record) -> Record:
    return {
        key if key in Event.model_fields else _SPELLINGS.get(key_of(key), key): value
        for key, value in record.items()
    }


def is_event(record: Record) -> bool:
    record = _spelled(record)
    return "type" in record and bool({"trace_id", "run_id"} & record.keys())


def read_event(record: Record, habits: Habits) -> Iterator[Trace]:
    record = _spelled(record)
    ids = [record.pop(key, None) for key in ("trace_id", "run_id")]
    if ids == [None, None]:
        raise ValueError(_("An event needs a trace_id."))
    trace = _about(as_id(ids[0] if ids[0] is not None else ids[1]) or "", record)
    trace.events = [
        Event(**record | {"type": keyword(record.get("type")), "time": moment(record.get("time"), habits)})
    ]
    yield trace


def _about(trace_id: str, record: Record) -> Trace:
    agent, tags, versions = (record.pop(key, None) for key in ("agent", "tags", "versions"))
    return Trace(id=trace_id, agent=agent, tags=list(as_names(tags)) if tags else [], versions=versions or {})


def is_chat(record: Record) -> bool:
    return isinstance(record.get("messages"), list)


def read_chat(record: Record, habits: Habits) -> Iterator[Trace]:
    messages, named = record["messages"], first(record, "trace_id", "run_id", "id")
    trace = _about(digest(as_text(messages)) if named is None else as_id(named) or "", dict(record))
    events = events_of(messages)
    # Talk before the last question is its history. Where tools were called in it, the whole chat is the request.
    asked = max((i for i, m in enumerate(messages[:-1]) if m.get("role") == "user"), default=0)
    earlier = [m for m in messages[:asked] if m.get("role") != "system"]
    if earlier and not any(event.type == "tool_requested" for event in events_of(earlier)):
        trace.history = [{"role": m.get("role"), "content": content_of(m.get("content"))} for m in earlier]
        events = events_of(messages[asked:])
    trace.events = [
        *events,
        Event(type="run_finished", output=final_answer(messages), error=record.get("error")),
    ]
    trace.events[0].time = moment(first(record, "time", "timestamp", "created_at"), habits)
    trace.versions |= {"model": record["model"]} if isinstance(record.get("model"), str) else {}
    trace.hints = [{key: value for key, value in record.items() if key != "messages"}]
    yield trace
