"""A chat, in OpenAI's style or a near one, as events."""

from collections.abc import Iterable
from typing import Any

from casewise.formats.cells import as_error, as_text
from casewise.formats.source import Record
from casewise.i18n import _
from casewise.model.event import Event
from casewise.model.values import json_or_text


def content_of(content: Any) -> str:
    """A message's words, whether it holds text or a list of parts."""
    if not isinstance(content, list):
        return "" if content is None else as_text(content)
    parts = (part.get("text") or part.get("content") if isinstance(part, dict) else part for part in content)
    return "\n".join(part for part in parts if isinstance(part, str))


def said_by(role: str, messages: Iterable[Record]) -> list[str]:
    return [text for m in messages if m.get("role") == role and (text := content_of(m.get("content")))]


def final_answer(messages: Iterable[Record]) -> str:
    return next(reversed(said_by("assistant", messages)), "")


def call_event(call: Any) -> Event:
    """A tool call given as a bare name, or as an object in any of the usual shapes."""
    if not isinstance(call, dict):
        return Event(type="tool_requested", name=as_text(call))
    inner = call | next((call[key] for key in ("function", "tool") if isinstance(call.get(key), dict)), {})
    arguments = next(
        (inner[key] for key in ("arguments", "args", "kwargs", "input", "parameters") if key in inner), None
    )
    name = inner.get("name") or inner.get("function") or inner.get("tool") or inner.get("tool_name")
    return Event(type="tool_requested", name=name, span_id=call.get("id"), input=json_or_text(arguments))


def events_of(messages: Any) -> list[Event]:
    """The user's first turn starts the run; each later one is the input of the model call that follows it."""
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise ValueError(_("Messages must be a list of objects with a role and content."))
    events: list[Event] = []
    names: dict[str | None, str | None] = {}
    heard: list[str] = []
    for message in messages:
        role, text = message.get("role"), content_of(message.get("content"))
        if role == "user" and text and not events:
            events.append(Event(type="run_started", input=text))
        elif role == "user" and text:
            heard.append(text)
        elif role == "assistant":
            events.append(Event(type="model_called", input="\n".join(heard) or None, output=text or None))
            heard = []
            calls = message.get("tool_calls") or message.get("function_call") or []
            for call in map(call_event, calls if isinstance(calls, list) else [calls]):
                names[call.span_id] = call.name
                events.append(call)
        elif role in ("tool", "function"):
            call_id = message.get("tool_call_id") or message.get("id")
            span_id = None if call_id is None else as_text(call_id)
            error = text if message.get("error") is True else as_error(message.get("error"))
            name = message.get("name") or names.get(span_id)
            events.append(Event(type="tool_returned", name=name, span_id=span_id, output=text, error=error))
    return events
