"""JSON values of any shape: reading them, changing the text in them, and picking from them by JMESPath."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator
from pydantic_core import from_json
lazy import jmespath

from casewise.errors import CallError

_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w|\\u0000", re.IGNORECASE)


def parse_json(text: str) -> Any:
    """JSON, with what no database can store (NUL, half a surrogate pair) replaced. Raises ValueError."""
    if "\\u" in text and _UNSTORABLE.search(text):
        text = _ESCAPE.sub(lambda match: match[1] or "\ufffd", text)
    return from_json(text, cache_strings="keys")


def json_or_text(value: Any) -> Any:
    """What a text holds if it is a JSON object or list; any other value as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(ValueError):
            return parse_json(value)
    return value


def with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """The same shape, with each text among its values changed."""
    if isinstance(value, dict):
        return {key: with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def storable(value: Any) -> Any:
    """The value with what no database can store (NUL, half a surrogate pair) replaced in its text."""
    if isinstance(value, str):
        return re.sub("[\0\ud800-\udfff]", "\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return [storable(item) for item in value] if isinstance(value, list | tuple) else value


def _is_a_path(path: str) -> str:
    jmespath.compile(path)  # its errors are ValueErrors
    return path


JsonPath = Annotated[str, AfterValidator(_is_a_path)]


def at_path(path: str, value: Any) -> Any:
    try:
        return jmespath.search(path, value)
    except ValueError as error:
        raise CallError(f"{path}: {error}") from error
