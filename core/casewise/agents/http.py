"""An agent behind a URL."""

import re
import time
from functools import partial
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator
lazy from httpx import Response

from casewise.agents.agent import Agent, Reply, Request, reply_from
from casewise.errors import CallError
from casewise.formats.cells import as_text
from casewise.i18n import N_, _
from casewise.model.endpoint import Endpoint, Usage, cost_of
from casewise.model.values import JsonPath, at_path, parse_json, with_texts
from casewise.wording import clip, unknown
lazy from casewise.endpoints import body_of, post

_PLACEHOLDER = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
REQUEST_KEYS = ("case_id", "question", "history", "environment", "config")


class Http(Endpoint, Agent):
    title = N_("Behind a URL")
    kind: Literal["http"] = "http"
    template: dict[str, Any] | None = Field(
        None,
        alias="request",
        title=N_("Request, if the agent expects another shape"),
        description=N_("Such as: message: '{{{{question}}}}'"),
    )
    paths: dict[str, JsonPath] | None = Field(
        None,
        alias="reply",
        title=N_("Where its reply holds the answer"),
        description=N_(
            "Such as: data.text\nOr, with its tool calls: {{answer: data.text, tool_calls: data.steps}}"
        ),
    )

    @field_validator("paths", mode="before")
    @classmethod
    def _a_path_alone_is_the_answers(cls, value: Any) -> Any:
        return {"answer": value} if isinstance(value, str) else value

    @field_validator("template", "paths")
    @classmethod
    def _known_names(cls, value: Any, info: Any) -> Any:
        is_template = info.field_name == "template"
        names = (
            [path.partition(".")[0] for path in _PLACEHOLDER.findall(str(value))] if is_template else value
        )
        known = REQUEST_KEYS if is_template else [*Reply.model_fields, "messages", "tool_calls"]
        for name in (name for name in names or () if name not in known):
            raise ValueError(unknown(name, known))
        return value

    @property
    def address(self) -> str:
        url = urlsplit(self.url)
        host = "localhost" if url.hostname in ("127.0.0.1", "::1") else url.hostname
        return (
            f"{host}:{url.port or {'http': 80, 'https': 443}[url.scheme]}{url.path.rstrip('/')}?{url.query}"
        )

    async def call(self, request: Request, timeout: float) -> Reply:
        async def read(response: Response, sent: float) -> Reply:
            text = await body_of(response)
            took = time.perf_counter() - sent
            try:
                body = parse_json(text)
            except ValueError:
                raise CallError(_("The reply is not JSON: {text}", text=clip(text, 200))) from None
            reply = reply_from(self._picked(body))
            reply.latency_seconds = took
            given, written = reply.token_input, reply.token_output
            if reply.estimated_cost is None and given is not None and written is not None:
                reply.estimated_cost = cost_of(Usage(given, written), reply.model or self.model, self.prices)
            return reply

        asked = with_texts(self.template, partial(_filled, request=request)) or request
        failed: list[str] = []
        answered = await post(self, self.url, asked, read, timeout, failed)
        return answered.model_copy(update={"earlier_errors": failed or None})

    def _picked(self, body: Any) -> Any:
        picked = {
            name: value
            for name, path in (self.paths or {}).items()
            if (value := at_path(path, body)) is not None
        }
        fields = (body if isinstance(body, dict) else {}) | picked
        if (path := (self.paths or {}).get("answer")) and not fields.keys() & {"answer", "messages", "error"}:
            raise CallError(
                _("The reply has nothing at {path}. It is: {text}", path=path, text=clip(as_text(body), 300))
            )
        return fields if picked else body


def _filled(text: str, request: Request) -> Any:
    """Placeholders are filled in the parsed template, and only once, so a question can never add to the request."""
    if whole := _PLACEHOLDER.fullmatch(text):
        return at_path(whole[1], request)
    return _PLACEHOLDER.sub(lambda match: as_text(at_path(match[1], request) or ""), text)
