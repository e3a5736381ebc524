"""The words in a span's input or output, whichever framework shaped it."""

from datetime import UTC, datetime, timedelta
from typing import Any

from casewise.formats.cells import Habits, as_text, as_time
from casewise.model.values import parse_json

ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
ROLES |= {role: role for role in ("user", "assistant", "system", "tool")}
HOLDERS = "messages message choices generations kwargs contents content output input".split()
QUESTION_KEYS = ("question", "input", "query", "prompt", "message", "text")
ANSWER_KEYS = ("answer", "output", "result", "response", "text", "content")


def decoded(value: Any) -> Any:
    """Some tools put JSON inside text inside JSON."""
    while isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            value = parse_json(value)
        except ValueError:
            break
    return value


def moment(value: Any, habits: Habits | None = None) -> datetime | None:
    """A time as text, or as nanoseconds since 1970, which never pass through a float."""
    if str(value).isdecimal() and len(str(value)) > 15:
        return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(value) // 1000)
    return as_time(value, habits or Habits()) if value and value != "0" else None


def first(values: dict[str, Any], *keys: str) -> Any:
    return next((values[key] for key in keys if values.get(key) not in (None, "")), None)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        wordy = content.get("type") in (None, "text", "input_text", "output_text")
        return _text(first(content, "text", "content", "parts")) if wordy else ""
    return content if isinstance(content, str) else ""


def messages_in(value: Any) -> list[dict[str, str]]:
    """Every chat message, in order, as a role and its text."""
    if isinstance(value, list):
        return [*messages_in(item) for item in value]
    if not isinstance(value, dict):
        return []
    role = value.get("role") or value.get("type")
    if isinstance(role, str) and role.lower() in ROLES:
        return [{"role": ROLES[role.lower()], "content": _text(first(value, "content", "parts"))}]
    return next((found for key in HOLDERS if (found := messages_in(value.get(key)))), [])


def asked(value: Any) -> dict[str, Any]:
    """A span's `input` and `history`: the user's last words, and the talk before them."""
    value = decoded(value)
    if not (messages := messages_in(value)):
        return {"input": _plain(value, QUESTION_KEYS)}
    talk = [
        message for message in messages if message["content"] and message["role"] in ("user", "assistant")
    ]
    last = max((i for i, message in enumerate(talk) if message["role"] == "user"), default=None)
    return {} if last is None else {"input": talk[last]["content"], "history": talk[:last] or None}


def answered(value: Any) -> str | None:
    value = decoded(value)
    if not (messages := messages_in(value)):
        return _plain(value, ANSWER_KEYS)
    return next((m["content"] for m in reversed(messages) if m["role"] == "assistant" and m["content"]), None)


def _plain(value: Any, keys: tuple[str, ...]) -> str | None:
    if isinstance(value, dict) and value.keys() == {"args", "kwargs"}:
        value = value["kwargs"] or value["args"]
    if isinstance(value, dict):
        value = first(value, *keys) or (next(iter(value.values())) if len(value) == 1 else value)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return None if value in (None, "", [], {}) else as_text(value)


def said(kind: str, given: Any, returned: Any) -> dict[str, Any]:
    """A span's input and output: as they are for a tool, and as words for anything else."""
    if kind in ("tool", "retriever"):
        reply = decoded(returned)
        is_message = isinstance(reply, dict) and reply.get("type") == "tool" and "content" in reply
        return {"kind": kind, "input": decoded(given), "output": reply["content"] if is_message else reply}
    is_call = (
        kind == "model" and isinstance(decoded(returned), dict | list) and not messages_in(decoded(returned))
    )
    return {"kind": kind, **asked(given), "output": None if is_call else answered(returned)}
