"""Starting the server."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Event, Thread
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.middleware import Middleware
lazy from streamlit.web.cli import main as streamlit

from casewise.errors import CasewiseError
from casewise.i18n import _, language, process_language
from casewise.memory import settle
from casewise.ui.guard import guarded, is_loopback
from casewise.workbench.team import Team
lazy from casewise.workbench.worker import keep_working
lazy from casewise.workbench.workspace import local_workspace

_PACKAGE = Path(__file__).parents[1]
ROOT = next(folder for folder in (_PACKAGE / "_app", _PACKAGE.parents[1]) if (folder / "app.py").exists())
MIDDLEWARE = [Middleware(guarded)]


def main() -> None:
    import_module("casewise.ui.shell").main()


def secrets() -> dict[str, Any] | None:
    """What `st.login` needs."""
    if not (team := Team.from_environment()):
        return None
    auth = {
        "redirect_uri": f"{team.public_url}/oauth2callback",
        "cookie_secret": team.cookie_secret,
        "client_id": team.oidc_client_id,
        "client_secret": team.oidc_client_secret,
        "server_metadata_url": f"{team.oidc_issuer}/.well-known/openid-configuration",
    }
    return {"auth": auth}


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    """The screens load and the worker starts in the background, so the port opens at once. On shutdown it drains."""
    check_settings(st.get_option("server.address"))
    os.environ.setdefault("CASEWISE_PUBLIC_URL", f"http://localhost:{st.get_option('server.port')}")
    draining = Event()
    background = Thread(target=_work, args=[draining], daemon=True)
    background.start()
    yield
    draining.set()
    await asyncio.to_thread(background.join)


def _work(draining: Event) -> None:
    import_module("casewise.ui.shell").warm_up()
    settle()
    language.set(process_language())
    try:
        keep_working(local_workspace().database, draining)
    except CasewiseError as error:  # the screens say so too
        print(error, file=sys.stderr)


def check_settings(host: str | None) -> None:
    team = Team.from_environment()
    if not team and not is_loopback(host):
        raise CasewiseError(
            _("With no sign-in, casewise listens on loopback only, not on {host}.", host=host)
        )
    if team and not find_spec("authlib"):
        raise CasewiseError(_("Install casewise with its “team” extra."))


def serve(host: str, port: int | None) -> None:
    check_settings(host)
    options = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    # Without its address, Streamlit would ask a service on the internet for this machine's address.
    if team := Team.from_environment():
        options += [f"--browser.serverAddress={urlsplit(team.public_url).hostname}", "--server.headless=true"]
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *options]
    streamlit(standalone_mode=False)
