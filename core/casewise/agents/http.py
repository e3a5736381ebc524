"""An agent behind a URL."""

import re
import time
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from casewise.agents.agent import Agent, Reply, Request, reply_from
from casewise.errors import CallError
from casewise.formats.cells import as_text
from casewise.formats.source import parse_json
from casewise.i18n import N_, _
from casewise.model.endpoint import Endpoint, Usage, cost_of
from casewise.model.paths import JsonPath, at_path
from casewise.wording import clip, suggestion

if TYPE_CHECKING:
    from httpx import Response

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
        description=N_("Such as: data.text"),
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
        known = REQUEST_KEYS if is_template else [*Reply.model_fields, "messages"]
        for name in (name for name in names or () if name not in known):
            raise ValueError(_("“{value}” is not known. {hint}", value=name, hint=suggestion(name, known)))
        return value

    @property
    def address(self) -> str:
        url = urlsplit(self.url)
        host = "localhost" if url.hostname in ("127.0.0.1", "::1") else url.hostname
        return (
            f"{host}:{url.port or {'http': 80, 'https': 443}[url.scheme]}{url.path.rstrip('/')}?{url.query}"
        )

    async def call(self, request: Request, timeout: float) -> Reply:
        from casewise.endpoints import post, text_of

        async def read(response: "Response", sent: float) -> Reply:
            text = await text_of(response)
            took = time.perf_counter() - sent
            try:
                body = parse_json(text)
            except ValueError:
                raise CallError(_("The reply is not JSON: {text}", text=clip(text, 200))) from None
            reply = reply_from(self._picked(body))
            reply.latency_seconds = took
            if (
                reply.estimated_cost is None
                and reply.token_input is not None
                and reply.token_output is not None
            ):
                usage = Usage(reply.token_input, reply.token_output)
                reply.estimated_cost = cost_of(usage, reply.model or self.model, self.prices)
            return reply

        return await post(
            self, self.url, _filled(self.template, request) if self.template else request, read, timeout
        )

    def _picked(self, body: Any) -> Any:
        picked = {
            name: value
            for name, path in (self.paths or {}).items()
            if (value := at_path(path, body)) is not None
        }
        return (body if isinstance(body, dict) else {}) | picked if picked else body


def _filled(template: Any, request: Request) -> Any:
    """Placeholders are filled in the parsed template, and only once, so a question can never add to the request."""
    if isinstance(template, dict):
        return {key: _filled(value, request) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, request) for value in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return at_path(whole[1], request)
    return _PLACEHOLDER.sub(lambda match: as_text(at_path(match[1], request) or ""), template)
