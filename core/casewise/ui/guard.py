"""What the server does around every request, and the door to the API."""

import asyncio
import json
import re
from importlib import import_module
from ipaddress import ip_address
from typing import Any, cast
from urllib.parse import quote, unquote, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.server.starlette.starlette_auth_routes import _get_cookie_value_from_request
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from casewise.errors import CasewiseError
from casewise.i18n import _, known_language, language
from casewise.workbench.team import Team
lazy from casewise.workbench import people

HEADERS = {
    "Content-Security-Policy": "img-src 'self' data: blob:; media-src 'self'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# Downloads and uploads, which no screen stands in front of.
FOR_MEMBERS = ("/media/", "/_stcore/upload_file/")
ASKED = "casewise_asked"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "0.0.0.0").is_loopback
    except ValueError:
        return False


def guarded(app: ASGIApp) -> ASGIApp:
    team = Team.from_environment()

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await app(scope, receive, send)
        request = HTTPConnection(scope)
        language.set(known_language(request.headers.get("accept-language")))

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(HEADERS)
                if team:
                    _carry_the_link(request, headers)
            await send(message)

        answer = app
        if refusal := await _refusal(request, team):
            answer = JSONResponse({"code": "FORBIDDEN", "message": refusal}, 403)
            answer = answer if scope["type"] == "http" else WebSocketClose(1008)
        elif scope["type"] == "http" and scope["path"].startswith(("/api/", "/v1/")):
            # On first use, for a quick start.
            answer = (await asyncio.to_thread(import_module, "casewise.api.app")).app
        return await answer(scope, receive, sending)

    return guard


async def _refusal(request: HTTPConnection, team: Team | None) -> str | None:
    """With no sign-in, the Host check stops a page whose own name was pointed at this machine."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if not team and not is_loopback(re.sub(r":\d+$", "", host).strip("[]").lower()):
        return _("With no sign-in, casewise answers only as localhost.")
    ours = (host, team and urlsplit(team.public_url).netloc)
    if origin is not None and origin.partition("://")[2] not in ours:
        return _("A page from elsewhere cannot use casewise.")
    if team and any(part in request.scope["path"] for part in FOR_MEMBERS):
        try:
            (await asyncio.to_thread(people.for_claims, _claims(request))).require("read")
        except CasewiseError as error:
            return str(error)
    return None


def _claims(request: HTTPConnection) -> dict[str, Any]:
    return json.loads(_get_cookie_value_from_request(cast(Request, request), USER_COOKIE_NAME) or "{}")


def _carry_the_link(request: HTTPConnection, headers: MutableHeaders) -> None:
    """`st.login` always comes back to the first page, so a cookie remembers the page that was asked for."""
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if path == "/oauth2callback" and "location" in headers:
        if re.fullmatch(r"/[a-z]*\?[!-~]*", asked := unquote(request.cookies.get(ASKED, ""))):
            headers["location"] = asked
    elif (
        re.fullmatch("/[a-z]*", path)
        and "text/html" in request.headers.get("accept", "")
        and not _claims(request)
    ):
        asked = quote(f"{path}?{query}", safe="")
        headers.append(
            "set-cookie", f"{ASKED}={asked}; Path=/oauth2callback; Max-Age=3600; HttpOnly; SameSite=lax"
        )
