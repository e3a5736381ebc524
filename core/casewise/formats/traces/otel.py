"""OpenTelemetry spans, as OTLP or as an SDK's dump, with GenAI or OpenInference attributes."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from casewise.formats.cells import Habits, as_names
from casewise.formats.source import Record, at
from casewise.formats.traces.talk import first, moment, said
from casewise.model.trace import Span, Trace

OPERATIONS = dict.fromkeys(["chat", "generate_content", "text_completion"], "model") | {
    "execute_tool": "tool"
}
KINDS = {"LLM": "model", "TOOL": "tool", "RETRIEVER": "retriever"}
INPUTS = "gen_ai.tool.call.arguments gen_ai.input.messages input.value gen_ai.prompt gcp.vertex.agent.tool_call_args"
OUTPUTS = "gen_ai.tool.call.result gen_ai.output.messages output.value gen_ai.completion gcp.vertex.agent.tool_response"
PERSONAL = ("user", "enduser", "customer", "metadata")
_FLAT_MESSAGE = re.compile(
    r"(?:gen_ai\.(prompt|completion)|llm\.(input|output)_messages)\.(\d+)\.(?:message\.)?(role|content)(?:s\.\d+\.message_content\.text)?"
)


def is_otlp(record: Record) -> bool:
    return bool({"resourceSpans", "resource_spans", "batches"} & record.keys())


def read_otlp(record: Record, _habits: Habits) -> Iterator[Trace]:
    for batch in first(record, "resourceSpans", "resource_spans", "batches") or []:
        resource = attributes_of(batch.get("resource") or {})
        for scope in first(batch, "scopeSpans", "scope_spans", "instrumentationLibrarySpans") or []:
            yield from (_trace(span, resource) for span in scope.get("spans") or [])


def is_span(record: Record) -> bool:
    return "attributes" in record and bool({"span_id", "spanId", "context"} & record.keys())


def read_span(record: Record, _habits: Habits) -> Iterator[Trace]:
    yield _trace(record, attributes_of(record.get("resource") or {}))


def hex_id(text: Any) -> str | None:
    """The specification asks for hex; real files also hold base64, and SDKs write 0x before it."""
    text = str(text or "").removeprefix("0x")
    if re.fullmatch(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==", text):
        return base64.b64decode(text).hex()
    return (text.lower() if re.fullmatch(r"[0-9a-fA-F]+", text) else text) or None


def attributes_of(holder: Record) -> Record:
    given = holder.get("attributes") or {}
    return given if isinstance(given, dict) else {a["key"]: _value(a.get("value") or {}) for a in given}


def _value(typed: Record) -> Any:
    kind, value = next(iter(typed.items()), ("", None))
    if kind.startswith("array"):
        return [_value(item) for item in at(value, "values") or []]
    if kind.startswith("kvlist"):
        return attributes_of({"attributes": at(value, "values")})
    return int(value or 0) if kind.startswith("int") else value


def error_of(span: Record) -> str | None:
    status = span.get("status") or {}
    if first(status, "code", "status_code") not in (2, "2", "ERROR", "STATUS_CODE_ERROR"):
        return None
    thrown = (attributes_of(event).get("exception.message") for event in span.get("events") or [])
    return first(status, "message", "description") or next(filter(None, thrown), "error")


def _flat_messages(attributes: Record, sides: tuple[str, str]) -> list[Record] | None:
    messages, role = dict[int, Record](), "user" if "input" in sides else "assistant"
    for key, value in attributes.items():
        if (match := _FLAT_MESSAGE.fullmatch(key)) and (match[1] or match[2]) in sides:
            messages.setdefault(int(match[3]), {"role": role})[match[4]] = value
    return [messages[number] for number in sorted(messages)] or None


def _trace(span: Record, resource: Record) -> Trace:
    a, ids = attributes_of(span), span | (span.get("context") or {})
    model = first(a, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
    operation, stated = a.get("gen_ai.operation.name"), a.get("openinference.span.kind")
    guessed = "model" if model and not operation else OPERATIONS.get(operation or "", "other")
    kind = KINDS.get(str(stated).upper(), "other") if stated else guessed
    given = _flat_messages(a, ("prompt", "input")) or first(a, *INPUTS.split())
    returned = _flat_messages(a, ("completion", "output")) or first(a, *OUTPUTS.split())
    names = {"model": model, "tool": first(a, "gen_ai.tool.name", "tool.name")}
    own = Span(
        id=hex_id(first(ids, "spanId", "span_id")),
        parent=hex_id(first(span, "parentSpanId", "parent_span_id", "parent_id")),
        name=names.get(kind) or span.get("name"),
        start=moment(first(span, "startTimeUnixNano", "start_time_unix_nano", "start_time")),
        end=moment(first(span, "endTimeUnixNano", "end_time_unix_nano", "end_time")),
        error=error_of(span),
        token_input=first(
            a, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"
        ),
        token_output=first(
            a, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"
        ),
        cost=a.get("llm.cost.total"),
        **said(kind, given, returned),
    )
    service = str(resource.get("service.name") or "unknown_service")
    return Trace(
        id=hex_id(first(ids, "traceId", "trace_id")),
        agent=a.get("gen_ai.agent.name") if service.startswith("unknown_service") else service,
        tags=list(as_names(a.get("tag.tags") or [])),
        versions={"service": version} if (version := resource.get("service.version")) else {},
        spans=[own],
        hints=[{key: value for key, value in a.items() if key.startswith(PERSONAL)}],
    )
