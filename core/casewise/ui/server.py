"""Starting the server, and what it does around every request."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from threading import Event, Thread

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casewise.errors import CasewiseError
from casewise.i18n import _

_PACKAGE = Path(__file__).parents[1]
ROOT = next(folder for folder in (_PACKAGE / "_app", _PACKAGE.parents[1]) if (folder / "app.py").exists())
HEADERS = {
    "Content-Security-Policy": "img-src 'self' data: blob:; media-src 'self'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app(scope, receive, sending)

    return guarded


MIDDLEWARE = [Middleware(with_headers)]


def main() -> None:
    import_module("casewise.ui.shell").main()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """The screens load and the worker starts in the background, so the port opens at once. On shutdown it drains."""
    check_address(st.get_option("server.address"))
    draining = Event()
    background = Thread(target=_work, args=[draining], daemon=True)
    background.start()
    yield
    draining.set()
    await asyncio.to_thread(background.join)


def _work(draining: Event) -> None:
    import_module("casewise.ui.shell").warm_up()
    from casewise.workbench.worker import Worker
    from casewise.workbench.workspace import local_workspace

    asyncio.run(Worker(local_workspace().database, draining).work())


def check_address(host: str | None) -> None:
    try:
        loopback = host == "localhost" or ip_address(host or "0.0.0.0").is_loopback
    except ValueError:
        loopback = False
    if not loopback:
        raise CasewiseError(
            _("With no sign-in, casewise listens on loopback only, not on {host}.", host=host)
        )


def serve(host: str, port: int | None) -> None:
    from streamlit.web.cli import main as streamlit

    check_address(host)
    options = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *options]
    streamlit(standalone_mode=False)
