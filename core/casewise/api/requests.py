"""What the routes share: who is asking, paging, and reading a body within its limit."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from casewise.errors import TooLargeError
from casewise.formats.source import Source, sent_json
from casewise.formats.written import validate
from casewise.i18n import _
from casewise.workbench import people
from casewise.workbench.workspace import Workspace

FILE_BYTES, SPAN_BYTES, JSON_BYTES = 1024**3, 64 * 1024**2, 4 * 1024**2
_bearer = HTTPBearer(auto_error=False, description="Needed where sign-in is on.")


def _acting(credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Workspace:
    return people.for_token(credentials.credentials if credentials else None)


Acting = Annotated[Workspace, Depends(_acting)]


def body_within(most: int) -> Any:
    """Nothing is read for someone with no valid token, and reading stops at the limit."""

    async def read(request: Request, _ws: Acting) -> bytes:
        data, stated = bytearray(), request.headers.get("content-length", "")
        chunks = request.stream()
        while len(data) <= most and not (stated.isdecimal() and int(stated) > most):
            if (chunk := await anext(chunks, None)) is None:
                return bytes(data)
            data += chunk
        raise TooLargeError(_("This holds more than the limit of {limit:,} MiB.", limit=most >> 20))

    return Depends(read)


File = Annotated[bytes, body_within(FILE_BYTES)]
FILE = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}


def json_body(model: type[BaseModel]) -> Any:
    """Read as a file of the same kind would be, with the same messages."""

    def parse(data: Annotated[bytes, body_within(JSON_BYTES)]) -> Any:
        return validate(model, sent_json(Source("body", data)), "body")

    return Depends(parse)


def described(model: type[BaseModel]) -> dict[str, Any]:
    content = {"application/json": {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


class _Paging:
    def __init__(
        self,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    ) -> None:
        self.rows = slice(offset, offset + limit)

    def place_in(self, total: int) -> dict[str, Any]:
        return {"total": total, "next_offset": self.rows.stop if self.rows.stop < total else None}


Paging = Annotated[_Paging, Depends()]
