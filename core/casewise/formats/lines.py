"""Expected calls and argument formats as plain lines, for people who do not write YAML."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from casewise.errors import CasewiseError
from casewise.i18n import _
from casewise.model.case import ExpectedCall, is_schema


def calls_to_lines(calls: Sequence[ExpectedCall]) -> str:
    """`refund order="A", amount=30`"""
    lines = []
    for call in calls:
        arguments = ", ".join(f"{key}={_json(value)}" for key, value in (call.arguments or {}).items())
        lines.append(f"{_quoted(call.name)} {arguments}".strip())
    return "\n".join(lines)


def calls_from_lines(text: str) -> list[dict[str, Any]]:
    calls = []
    for line in filter(str.strip, text.splitlines()):
        name, rest = _tool_and_rest(line)
        arguments = {}
        while rest.strip():
            if not (key := re.match(r"[\s,]*([^\s=,]+)\s*=\s*", rest)):
                raise CasewiseError(_("Write “{line}” as: tool name=value, name=value", line=line))
            arguments[key[1]], rest = _value(rest[key.end() :])
        calls.append({"name": name, "arguments": arguments or None})
    return calls


def formats_to_lines(by_tool: dict[str, dict[str, Any]]) -> str:
    """`refund amount=number`, or a tool with its JSON Schema."""
    lines = []
    for tool, rules in by_tool.items():
        pairs = (f"{name}={rule if isinstance(rule, str) else _json(rule)}" for name, rule in rules.items())
        lines.append(f"{_quoted(tool)} {_json(rules) if is_schema(rules) else ', '.join(pairs)}")
    return "\n".join(lines)


def formats_from_lines(text: str) -> dict[str, dict[str, Any]]:
    by_tool: dict[str, dict[str, Any]] = {}
    for line in filter(str.strip, text.splitlines()):
        tool, rest = _tool_and_rest(line)
        schema = _value(rest.strip())[0]
        rules = schema if isinstance(schema, dict) else calls_from_lines(line)[0]["arguments"]
        by_tool[tool] = by_tool.get(tool, {}) | (rules or {})
    return by_tool


def _quoted(tool: str) -> str:
    return _json(tool) if re.search(r'[\s"]', tool) else tool


def _tool_and_rest(line: str) -> tuple[str, str]:
    line = line.strip()
    if line.startswith('"'):
        with suppress(ValueError):
            tool, end = json.JSONDecoder().raw_decode(line)
            return tool, line[end:]
    tool, _space, rest = line.partition(" ")
    return tool, rest


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _value(text: str) -> tuple[Any, str]:
    """JSON, or else bare text up to the next comma; and what follows it."""
    try:
        value, end = json.JSONDecoder().raw_decode(text)
        if text[end:].lstrip()[:1] in ("", ","):
            return value, text[end:].lstrip(" ,")
    except ValueError:
        pass
    bare, _comma, rest = text.partition(",")
    return bare.strip(), rest
