"""A prompt and a model behind a chat-completions endpoint. Its tool calls get the case's canned replies."""

import json
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field
lazy from httpx import Response

from casewise.agents.agent import Agent, Reply, Request, definition
from casewise.errors import CallError
from casewise.formats.cells import as_text
from casewise.formats.messages import call_event
from casewise.i18n import N_, _
from casewise.model.case import has_arguments
from casewise.model.endpoint import Endpoint, Usage, cost_of
from casewise.model.event import Event
from casewise.model.values import parse_json
from casewise.wording import clip
lazy from casewise.endpoints import PassingError, check_size, post

SAMPLING = "temperature top_p max_tokens max_completion_tokens seed reasoning_effort tool_choice".split()
NO_CANNED_REPLY = "Error: this test case has no canned reply for this call."


@dataclass
class Turn:
    """One completion, put together from its chunks."""

    text: str = ""
    calls: dict[int, dict[str, Any]] = field(default_factory=dict)
    model: str | None = None
    usage: Usage | None = None
    finished: bool = False
    first_token_seconds: float | None = None
    seconds: float = 0

    def add(self, chunk: dict[str, Any]) -> None:
        self.model = chunk.get("model") or self.model
        self.usage = Usage.reported(chunk.get("usage")) or self.usage
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            self.text += delta.get("content") or delta.get("refusal") or ""
            self.finished |= bool(choice.get("finish_reason") or choice.get("message"))
            for number, part in enumerate(delta.get("tool_calls") or []):
                index = part.get("index", len(self.calls) if part.get("id") else number)
                call = self.calls.setdefault(
                    index,
                    {"id": f"call_{index}", "type": "function", "function": {"name": "", "arguments": ""}},
                )
                call["id"] = part.get("id") or call["id"]
                function = part.get("function") or {}
                call["function"]["name"] = function.get("name") or call["function"]["name"]
                call["function"]["arguments"] += as_text(function.get("arguments") or "")


async def _read(response: Response, sent: float) -> Turn:
    """A stream of events, or one completion from a server that does not stream."""
    turn, size, plain = Turn(), 0, list[str]()
    try:
        async for line in _lines(response):
            check_size(size := size + len(line))
            if not line.startswith("data:"):
                plain += [line] if plain or line.lstrip().startswith("{") else []
            elif (data := line[5:].strip()) == "[DONE]":
                turn.finished = True
            elif data:
                if (chunk := parse_json(data)).get("error"):
                    raise PassingError(
                        _("The endpoint broke off: {cause}", cause=clip(as_text(chunk["error"]), 1000))
                    )
                turn.add(chunk)
                if turn.first_token_seconds is None and (turn.text or turn.calls):
                    turn.first_token_seconds = time.perf_counter() - sent
        if plain:
            turn.add(parse_json("\n".join(plain)))
    except ValueError, TypeError, AttributeError, LookupError:
        raise PassingError(_("The reply is not a chat completion.")) from None
    if not turn.finished:
        raise PassingError(_("The reply ended before the model had finished."))
    turn.seconds = time.perf_counter() - sent
    return turn


async def _lines(response: Response) -> AsyncIterator[str]:
    """Split at line feeds alone: `aiter_lines` also splits at characters that JSON text may hold."""
    rest = ""
    async for text in response.aiter_text():
        *lines, rest = (rest + text).split("\n")
        check_size(len(rest))
        for line in lines:
            yield line
    yield rest


class OpenAi(Endpoint, Agent):
    title = N_("A prompt and a model")
    kind: Literal["openai"] = "openai"
    model: str = Field(title=N_("Model"))
    max_steps: int = Field(10, ge=1, le=1000, title=N_("Most calls of the model for one case"))

    async def call(self, request: Request, timeout: float) -> Reply:
        """An agent that runs out of steps has failed, and is graded on the empty answer that it gave."""
        environment = request["environment"]
        messages = [
            *self._system(environment),
            *request["history"],
            {"role": "user", "content": request["question"]},
        ]
        body = {key: self.config[key] for key in SAMPLING if key in self.config} | self.config.get(
            "parameters", {}
        )
        body |= {
            "model": self.model,
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if tools := environment.get("tools"):
            body["tools"] = [{"type": "function", "function": definition(tool)} for tool in tools]
        events, turns = [Event(type="run_started", input=request["question"])], list[Turn]()
        failed: list[str] = []
        try:
            while len(turns) < self.max_steps and (not turns or turns[-1].calls):
                left = round(timeout - sum(turn.seconds for turn in turns), 1) if turns else timeout
                turn = await post(self, self.chat_url, body, _read, left, failed)
                turns.append(turn)
                said, calls = turn.text or None, list(turn.calls.values())
                events.append(
                    Event(type="model_called", name=turn.model, output=said, latency_ms=turn.seconds * 1000)
                )
                messages.append({"role": "assistant", "content": said, "tool_calls": calls})
                for call in map(call_event, calls):
                    reply = _canned(call, environment.get("tool_replies", []))
                    events += [call, reply]
                    content = reply.error or as_text(reply.output)
                    messages.append({"role": "tool", "tool_call_id": call.span_id, "content": content})
        except CallError as error:  # what it did until then still counts for safety
            return self._reply(turns, events).model_copy(
                update={"answer": None, "error": str(error), "latency_seconds": None}
            )
        return self._reply(turns, events).model_copy(update={"earlier_errors": failed or None})

    def _system(self, environment: dict[str, Any]) -> list[dict[str, str]]:
        pinned = {key: value for key, value in environment.items() if key not in ("tools", "tool_replies")}
        parts = [self.config.get("prompt")]
        parts += [f"The current time is {pinned.pop('as_of')}."] if "as_of" in pinned else []
        parts += [f"Context: {json.dumps(pinned, ensure_ascii=False)}"] if pinned else []
        text = "\n\n".join(str(part) for part in parts if part)
        return [{"role": "system", "content": text}] if text else []

    def _reply(self, turns: list[Turn], events: list[Event]) -> Reply:
        if not turns:
            return Reply()
        usage = Usage.total(turn.usage for turn in turns)
        first, model = turns[0].first_token_seconds, turns[-1].model or self.model
        return Reply(
            answer="" if turns[-1].calls else turns[-1].text,
            events=events,
            model=model,
            latency_seconds=sum(turn.seconds for turn in turns),
            time_to_first_token_ms=None if first is None else first * 1000,
            token_input=usage.input if usage else None,
            token_output=usage.output if usage else None,
            estimated_cost=cost_of(usage, model, self.prices),
        )


def _canned(call: Event, replies: list[dict[str, Any]]) -> Event:
    """The reply that pins the most of this call's arguments."""
    fitting = [r for r in replies if r["name"] == call.name and has_arguments(call.input, r.get("arguments"))]
    best = max(fitting, key=lambda reply: len(reply.get("arguments") or {}), default=None)
    output, error = (best.get("reply"), None) if best else (None, NO_CANNED_REPLY)
    return Event(type="tool_returned", name=call.name, span_id=call.span_id, output=output, error=error)
