"""Calling an HTTP endpoint, an agent's or a judge's: credentials, bounded retries, and errors in plain words."""

import asyncio
import ssl
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx
import stamina

from casewise.errors import CallError
from casewise.i18n import _
from casewise.model.base import in_utc, now
from casewise.model.endpoint import Endpoint
from casewise.model.values import storable
from casewise.wording import clip

# It is also told when, by perf_counter, the request was sent.
type Reader[T] = Callable[[httpx.Response, float], Awaitable[T]]
LONGEST_WAIT_SECONDS = 120
MAX_REPLY_BYTES = 64 * 1024**2
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504, 529}
_slot_client: ContextVar[list[httpx.AsyncClient]] = ContextVar("slot_client")
stamina.instrumentation.set_on_retry_hooks(())


class PassingError(CallError):
    """Another try may well succeed; after `wait` seconds, if the server said so."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class RateLimitError(PassingError):
    pass


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def in_slot[T](work: Awaitable[T]) -> T:
    """With a client of its own for the calls that it makes: one client shared by many tasks is ten times slower."""
    clients: list[httpx.AsyncClient] = []
    _slot_client.set(clients)
    try:
        return await work
    finally:
        for client in clients:
            await client.aclose()


async def in_slots(count: int, work: Callable[[], Awaitable[None]]) -> None:
    """Run `work` so many times at once. It shares out the items itself, such as by one iterator."""
    tasks = [asyncio.create_task(in_slot(work())) for _slot in range(count)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def run_sync[T](work: Coroutine[Any, Any, T]) -> T:
    """Wait for a coroutine, also where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(copy_context().run, asyncio.run, work).result()
    return asyncio.run(work)


async def post[T](
    endpoint: Endpoint, url: str, body: Any, read: Reader[T], timeout: float, failed: list[str] | None = None
) -> T:
    """What `read` makes of the reply. It may raise PassingError to have the request sent again.

    Each failure but a rate limit is added to `failed`.
    """
    key = endpoint.api_key()
    headers = {endpoint.api_key_header: key} if key and endpoint.api_key_header else {}
    if key and not headers:
        headers = {"Authorization": f"Bearer {key}"}
    clients = _slot_client.get()
    if not clients:
        clients.append(httpx.AsyncClient(verify=_tls(), timeout=None))
    retries = stamina.retry_context(
        _worth_retrying, endpoint.retries + 1, None, wait_initial=0.25, wait_jitter=0.25
    )
    async for attempt in retries:
        with attempt:
            try:
                return await _attempt(clients[0], url, headers, body, read, timeout)
            except CallError as error:
                error.args = (str(error).replace(key, "***") if key else str(error),)
                if failed is not None and not isinstance(error, RateLimitError):
                    failed.append(storable(str(error)))
                raise
    raise AssertionError("stamina raises the last error")


async def _attempt[T](
    client: httpx.AsyncClient, url: str, headers: dict[str, str], body: Any, read: Reader[T], timeout: float
) -> T:
    sent = time.perf_counter()
    try:
        async with asyncio.timeout(timeout), client.stream("POST", url, json=body, headers=headers) as reply:
            if reply.is_success:
                return await read(reply, sent)
            message = _(
                "The endpoint answered {status}: {text}",
                status=reply.status_code,
                text=clip(await body_of(reply), 1000),
            )
    except TimeoutError:
        raise CallError(_("There was no answer within {seconds:g} s.", seconds=timeout)) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise PassingError(
            _("{host} cannot be reached: {cause}", host=url.split("/")[2], cause=str(error) or repr(error))
        ) from error
    if reply.status_code in PASSING_STATUSES:
        kind = RateLimitError if reply.status_code == 429 else PassingError
        raise kind(message, _retry_after(reply.headers.get("retry-after")))
    hints = {
        401: _("Check the variable that holds the key (api_key_env), and its header (api_key_header)."),
        422: _(
            "If an agent expects another shape, describe it under request, such as: message: '{{{{question}}}}'"
        ),
    }
    raise CallError(f"{message} {hints.get(reply.status_code, '')}".rstrip())


async def body_of(reply: httpx.Response) -> str:
    data = bytearray()
    async for chunk in reply.aiter_bytes():
        data += chunk
        check_size(len(data))
    return data.decode(reply.encoding or "utf-8", "replace")


def check_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise CallError(_("This holds more than the limit of {limit:,} MiB.", limit=MAX_REPLY_BYTES >> 20))


def _worth_retrying(error: BaseException) -> bool | float:
    if not isinstance(error, PassingError):
        return False
    return error.wait is None or (error.wait <= LONGEST_WAIT_SECONDS and max(error.wait, 0.001))


def _retry_after(header: str | None) -> float | None:
    if not header:
        return None
    try:
        if header[-1].isdigit():
            return float(header)
        return (in_utc(parsedate_to_datetime(header)) - now()).total_seconds()
    except ValueError:
        return None
