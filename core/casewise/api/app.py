"""The routes, put together, and the shape of an error."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from casewise import errors
from casewise.api import comparisons, runs, traces
from casewise.store.database import DatabaseError

CODES: Mapping[type[Exception], tuple[int, str]] = {
    errors.NotSignedInError: (401, "UNAUTHORIZED"),
    errors.ForbiddenError: (403, "FORBIDDEN"),
    errors.NotFoundError: (404, "NOT_FOUND"),
    errors.ConflictError: (409, "CONFLICT"),
    errors.TooLargeError: (413, "TOO_LARGE"),
    errors.LimitError: (429, "RATE_LIMITED"),
    DatabaseError: (503, "UNAVAILABLE"),
}


class Error(BaseModel):
    code: str
    message: str


async def refusal(_request: Request, error: Any) -> JSONResponse:
    status, code = next(
        (found for kind, found in CODES.items() if isinstance(error, kind)), (400, "VALIDATION_ERROR")
    )
    message = str(error)
    if isinstance(error, RequestValidationError):
        message = " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    elif isinstance(error, HTTPException):
        status = error.status_code
        code = "NOT_FOUND" if error.status_code == 404 else code
        message = error.detail
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"code": code, "message": message}, status, headers)


app = FastAPI(
    title="casewise",
    version=version("casewise"),
    openapi_url="/api/openapi.json",
    docs_url=None,  # those pages load their scripts from elsewhere
    redoc_url=None,
    responses={"4XX": {"model": Error, "description": "Refused."}},
    exception_handlers=dict.fromkeys([errors.CasewiseError, RequestValidationError, HTTPException], refusal),
)
for module in (runs, comparisons, traces):
    app.include_router(module.router)
