"""Traces and corrections from applications. All is masked before it is stored."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Response

from casewise.api.requests import FILE, SPAN_BYTES, Acting, File, body_within, described, json_body
from casewise.formats.source import Source
from casewise.formats.traces.corrections import Posted
from casewise.formats.traces.otlp import read_request
from casewise.reports.as_json import intake_json
from casewise.workbench import traces

router = APIRouter(tags=["traces"])
PROTOBUF = "application/x-protobuf"


@router.post("/v1/traces", openapi_extra={"requestBody": {"content": {PROTOBUF: {}, "application/json": {}}}})
def otlp(
    ws: Acting,
    data: Annotated[bytes, body_within(SPAN_BYTES)],
    content_type: Annotated[str, Header()] = PROTOBUF,
    x_casewise_all_traffic: Annotated[
        bool, Header(description="Every request is sent, not a sample.")
    ] = False,
) -> Response:
    """OTLP over HTTP, as protobuf or JSON, gzipped or not."""
    ws.require("send_traces")
    is_json = "json" in content_type.lower()
    traces.add_pieces(ws, read_request(data, is_json, SPAN_BYTES), x_casewise_all_traffic)
    return Response("{}", media_type="application/json") if is_json else Response(media_type=PROTOBUF)


@router.post("/api/traces/import", openapi_extra=FILE)
def import_traces(
    ws: Acting, data: File, filename: str = "traces", all_traffic: bool = False, agent: str | None = None
) -> dict[str, Any]:
    """The body is the file, in any form that `casewise traces import` reads."""
    return intake_json(traces.import_traces(ws, [Source(filename, data)], all_traffic, agent))


@router.post("/api/corrections", status_code=201, openapi_extra=described(Posted))
def correct(ws: Acting, correction: Annotated[Posted, json_body(Posted)]) -> dict[str, Any]:
    """It may come before its trace does. An application that sends no traces gives the question and the answer."""
    return intake_json(traces.add_pieces(ws, [correction.as_trace()]))
