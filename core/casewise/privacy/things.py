"""Masking a trace and a dataset. Ids, and the names of workflows, tools and states, are kept."""

import re
from typing import Any

from casewise.model.case import Case
from casewise.model.event import Event
from casewise.model.trace import Span, Trace
from casewise.privacy.keys import is_person, kind_of
from casewise.privacy.masker import Masker
from casewise.privacy.names import is_full_name

_SIDES = ("input", "output")
SPAN_TEXT = (*_SIDES, "history", "error")
EVENT_TEXT = (*_SIDES, "error", "comment", "source", "role")


def mask_trace(trace: Trace, masker: Masker) -> None:
    """In place. Masking it again changes only what has been learned since."""
    parts: list[Span | Event] = [*trace.outline, *trace.spans, *trace.events]
    masked, trace.tags, trace.history, trace.versions = masker.mask(
        [[_text_of(part) for part in parts], trace.tags, trace.history, trace.versions], trace.hints
    )
    for part, texts in zip(parts, masked, strict=True):
        if isinstance(part, Event) and part.type == "user_corrected" and part.field:
            texts |= {name: next(iter(texts[name].values()), None) for name in _SIDES if name in texts}
        if _about_a_person(part):
            texts |= {name: texts[name]["person"] for name in _SIDES if name in texts}
        for name, value in texts.items():
            setattr(part, "by" if name == "full_name" else name, value)
    trace.hints = []


def _about_a_person(part: Span | Event) -> bool:
    """A call of a tool such as `search_contact`, whose plain `name` is then a person's."""
    is_tool = part.kind == "tool" if isinstance(part, Span) else part.type.startswith("tool_")
    return is_tool and is_person(part.name or "", ())


def _text_of(part: Span | Event) -> dict[str, Any]:
    names = SPAN_TEXT if isinstance(part, Span) else EVENT_TEXT
    texts = {name: value for name in names if (value := getattr(part, name)) is not None}
    if _about_a_person(part):
        texts |= {name: {"person": texts[name]} for name in _SIDES if name in texts}
    if isinstance(part, Span):  # a web framework names its spans after the URL
        if part.kind == "other" and re.search("[/@?]", part.name or ""):
            texts["name"] = part.name
        return texts
    if part.type == "user_corrected" and part.field:  # the field's name tells what its values are
        texts |= {name: {part.field: texts[name]} for name in _SIDES if name in texts}
    if part.by:  # a role stays; a person does not
        texts["full_name" if is_full_name(part.by) else "by"] = part.by
    return (part.model_extra or {}) | texts


def mask_case(case: Case, masker: Masker) -> Case:
    """Its values alone: the names of formats in its assertions, and its tools' schemas, are no data."""
    stated = case.stated
    environment, assertions = stated.get("environment", {}), stated.get("assertions", {})
    calls = [
        *stated.get("expected_tools", []),
        *assertions.get("expected_calls", []),
        *environment.get("tool_replies", []),
    ]
    places = [(stated, key) for key in ("question", "reference_answer", "history", "labels", "metadata")]
    places += [(environment, key) for key in environment if key not in ("tools", "tool_replies", "as_of")]
    places += [(call, key) for call in calls for key in ("arguments", "reply")] + [(assertions, "cites")]
    places = [(holder, key) for holder, key in places if key in holder]
    masked = masker.mask([{key: holder[key]} for holder, key in places])
    for (holder, key), value in zip(places, masked, strict=True):
        [holder[key]] = value.values()
    stated["question"] = stated["question"] or "…"
    return Case.model_validate(stated) if masker.found.total() else case


def without_secrets(settings: Any) -> Any:
    """A run's settings, as another tool recorded them. All but keys and passwords stay as they are."""
    if isinstance(settings, list):
        return list(map(without_secrets, settings))
    if not isinstance(settings, dict):
        return settings
    return {
        key: "[SECRET]" if isinstance(value, str) and kind_of(key) == "secret" else without_secrets(value)
        for key, value in settings.items()
    }
