"""What every agent is asked, and what it may reply."""

from collections.abc import Iterator
from typing import Any

from pydantic import ConfigDict, Field, ValidationError
from pydantic_core import to_jsonable_python

from casewise.errors import CallError
from casewise.formats.cells import as_error, as_text
from casewise.formats.messages import call_event, events_of, final_answer
from casewise.i18n import N_, _
from casewise.model.base import Model, Runnable, canonical, faults_of
from casewise.model.case import Case
from casewise.model.event import Event
from casewise.model.result import Count, Measure
from casewise.model.values import storable
from casewise.wording import clip

Request = dict[str, Any]
_ECHOES = ("args", "arguments", "input", "query", "question")


class Reply(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    answer: str | None = None
    error: str | None = None
    earlier_errors: list[str] | None = None
    events: list[Event] | None = None
    model: str | None = None
    version: str | None = None
    latency_seconds: Measure | None = None
    time_to_first_token_ms: Measure | None = None
    token_input: Count | None = None
    token_output: Count | None = None
    estimated_cost: Measure | None = None
    trace_id: str | None = None


def reply_from(value: Any) -> Reply:
    """An object with an `answer`, which may be structured, or with `messages`; or bare text."""
    fields = {"answer": value} if isinstance(value, str) else value
    if not isinstance(fields, dict) or not fields.keys() & {"answer", "messages", "error"}:
        told = _(
            "The reply has no “answer”. Set “Where its reply holds the answer” (in a file, the key “reply”), "
            "such as {path}. It is: {text}",
            path=max(_texts_in(value), default=(0, "data.text"))[1],
            text=clip(storable(canonical(value)), 300),
        )
        raise CallError(told)
    try:
        fields = to_jsonable_python(storable(fields), fallback=str, inf_nan_mode="null")
        if (messages := fields.get("messages")) is not None:
            fields = {"events": events_of(messages), "answer": final_answer(messages)} | fields
        elif isinstance(calls := fields.get("tool_calls"), list):
            events = list(map(call_event, calls))
            fields = {"events": events if all(event.name for event in events) else None} | fields
        answer, error = fields.get("answer"), as_error(fields.get("error"))
        answer = as_text(answer) if answer is not None else None if error else ""
        return Reply(**fields | {"answer": answer, "error": error})
    except (ValueError, RecursionError) as error:
        faults = " ".join(faults_of(error)) if isinstance(error, ValidationError) else error
        raise CallError(_("The reply cannot be read: {cause}", cause=faults)) from error


def _texts_in(value: Any, path: str = "") -> Iterator[tuple[int, str]]:
    """The number of words in each, and its path."""
    if isinstance(value, str):
        yield len(value.split()), clip(storable(path.lstrip(".")))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in _ECHOES:
                yield from _texts_in(item, f"{path}.{key}" if isinstance(value, dict) else f"{path}[{key}]")


class Agent(Runnable):
    kind: str
    name: str | None = None
    model: str | None = Field(None, title=N_("Model"))
    config: dict[str, Any] = {}

    async def call(self, request: Request, timeout: float) -> Reply:
        """Raises CallError where there is no reply, which makes the result an error and never a failure."""
        raise NotImplementedError

    @property
    def address(self) -> str | None:
        """Where the code behind it lives, which may since have been replaced. None if its settings are all of it."""
        return None

    def request(self, case: Case) -> Request:
        """Never the reference answer or the assertions."""
        environment = case.environment.stated if case.environment else {}
        if overrides := self.config.get("tools"):
            environment["tools"] = _overridden(environment.get("tools", []), overrides)
        return {
            "case_id": case.id,
            "question": case.question,
            "history": case.history,
            "environment": environment,
            "config": self.config,
        }


def definition(tool: Any) -> dict[str, Any]:
    """A tool's name, description and parameters, with or without OpenAI's wrapper."""
    return tool.get("function", tool) if isinstance(tool, dict) else {"name": tool}


def _overridden(tools: list[Any], overrides: Any) -> list[Any]:
    """The case's tools as the agent's settings describe them. A case that pins none gets the agent's own."""
    if isinstance(overrides, dict):
        overrides = [
            {"name": name} | (v if isinstance(v, dict) else {"description": v})
            for name, v in overrides.items()
        ]
    listed = overrides if isinstance(overrides, list) else [overrides]
    by_name = {tool.get("name"): tool for tool in map(definition, listed)}
    merged = []
    for tool in tools:
        own = definition(tool) | by_name.get(definition(tool).get("name"), {})
        merged.append({**tool, "function": own} if "function" in tool else own)
    return merged or list(by_name.values())
