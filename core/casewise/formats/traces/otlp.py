"""The body of an OTLP request."""

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest as Request

from casewise.errors import FileError
from casewise.formats.source import Source, malformed, sent_json, unpack
from casewise.formats.traces import read_records
from casewise.model.trace import Trace
from casewise.model.values import storable


def read_request(data: bytes, is_json: bool, most_bytes: int) -> list[Trace]:
    """An empty batch is no error."""
    source = Source("OTLP", data)
    if data.startswith(b"\x1f\x8b"):
        source = next(iter(unpack([source], most_bytes)), source)
    try:
        sent = sent_json(source) if is_json else storable(MessageToDict(Request.FromString(source.data)))
    except DecodeError as error:
        raise FileError("OTLP", malformed(error, "OTLP")) from error
    return read_records(source, "OTLP", {0: sent}, lambda _number: "resourceSpans")[0]
