import json
import random
from zoneinfo import ZoneInfo

import pytest

from casewise.errors import CasewiseError
from casewise.formats.source import Source
from casewise.i18n import zone
from casewise.workbench import traces, triage
from tests.helpers import SHARED, take_in

SAMPLES = {  # spans, model calls, tool calls, tokens in and out, milliseconds, cost, failed
    "otel-genai/tempo-otlp.json": (86, 2, 1, 4648, 129, 4661.3, None, False),
    "otel-genai/pydantic-ai-spans.json": (4, 2, 1, 1251, 78, 4518.9, None, False),
    "openinference/rag-otlp.json": (18, 1, 0, 629, 19, 50588.8, None, False),
    "openinference/agents-spans.json": (19, 5, 4, 1228, 194, 6369.3, None, False),
    "langfuse-trace/agent-usage.json": (4, 2, 1, 293, 106, 4364, 0.00028525, False),
    "langfuse-trace/three-tools.json": (12, 4, 3, 1315, 209, 7424, 0.00032265, False),
    "langsmith-runs/cli-error.jsonl": (3, 0, 1, None, None, 0.642, None, True),
    "langsmith-runs/sql-agent.jsonl": (15, 4, 3, 3327, 302, 5680, None, False),
    "mlflow/trace.json": (21, 7, 5, 3310, 315, 15682, 0.001828, False),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_gives_its_right_values_and_adds_nothing_twice(cli, data, name):
    [trace_id] = cli("traces", "import", SHARED / "formats" / name, "--json").json["ids"]
    shown = cli("traces", "show", trace_id, "--json").json
    keys = (
        "spans",
        "model_calls",
        "tool_calls",
        "token_input",
        "token_output",
        "latency_ms",
        "estimated_cost",
    )
    *figures, failed = SAMPLES[name]
    assert [shown[key] for key in keys] == [figure and pytest.approx(figure, rel=5e-5) for figure in figures]
    assert bool(shown["error"]) == failed
    assert shown["question"]
    again = cli("traces", "import", SHARED / "formats" / name, "--json").json
    assert (again["traces"], again["events"], again["corrections"]) == (0, 0, 0)
    assert cli("traces", "show", trace_id).code == 0


def span(number, parent, start, end, error=False, **attributes):
    return {
        "traceId": "ab" * 16,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": f"span {number}",
        "startTimeUnixNano": f"1798761600{start:03d}000000",
        "endTimeUnixNano": f"1798761600{end:03d}000000",
        "status": {"code": 2, "message": "boom"} if error else {},
        "attributes": [
            {"key": f"gen_ai.{k.replace('__', '.')}", "value": {"stringValue": v}}
            for k, v in attributes.items()
        ],
    }


SPANS = [
    span(1, 0, 0, 90, operation__name="invoke_agent"),
    span(
        2,
        1,
        10,
        20,
        operation__name="chat",
        input__messages='[{"role": "user", "parts": [{"type": "text", "content": "Refund Quill"}]}]',
    ),
    span(
        3,
        1,
        30,
        40,
        True,
        operation__name="execute_tool",
        tool__name="find",
        tool__call__arguments='{"last_name": "Quill"}',
    ),
    span(
        4,
        1,
        50,
        80,
        operation__name="chat",
        output__messages='[{"role": "assistant", "parts": [{"type": "text", "content": "Done for Quill"}]}]',
    ),
]


@pytest.mark.parametrize("seed", range(4))
def test_spans_in_any_order_in_several_batches_or_twice_are_one_trace(any_ws, seed):
    for one in random.Random(seed).sample(SPANS * 2, 8):
        take_in(any_ws, [{"resourceSpans": [{"scopeSpans": [{"spans": [one]}]}]}])
    story, items = traces.open_trace(any_ws, "ab" * 16)
    assert [event.type for event in story.events] == [
        "run_started",
        "model_called",
        "tool_requested",
        "tool_returned",
        "model_called",
        "run_finished",
    ]
    assert (story.question, story.answer, story.error, items) == (
        "Refund [NAME_1]",
        "Done for [NAME_1]",
        None,
        [],
    )


def test_the_agents_sdk(ws):
    def sdk(number, parent, end="2027-01-02T00:00:02+00:00", **data):
        return {
            "object": "trace.span",
            "id": f"span_{number}",
            "trace_id": "trace_1",
            "parent_id": parent,
            "started_at": f"2027-01-02T00:00:00.{number}+00:00",
            "ended_at": end,
            "span_data": data,
        }

    usage = {"input_tokens": 5, "output_tokens": 2}
    records = [
        sdk(3, "span_1", type="function", name="refund", input='{"n": 1}', output="ok"),
        sdk(3, "span_1", None, type="function", name="refund"),
        sdk(2, "span_1", type="response", usage=usage),
        sdk(4, "span_1", type="handoff", from_agent="a", to_agent="billing"),
        sdk(1, None, type="custom", name="turn", data={"usage": usage}),
        {"object": "trace", "id": "trace_1", "workflow_name": "support"},
    ]
    take_in(ws, [{"data": records}])
    story = traces.open_trace(ws, "trace_1")[0]
    assert (story.agent, story.total("token_input")) == ("support", 5)
    assert [(e.name, e.input) for e in story.events if e.type in ("tool_requested", "state_changed")] == [
        ("refund", {"n": 1}),
        ("billing", None),
    ]


def assessment(source, **more):
    return {"assessment_name": "x", "source": {"source_type": source}} | more


@pytest.mark.parametrize(
    "records",
    [
        [
            {
                "id": "t",
                "observations": [],
                "scores": [
                    {"dataType": "CORRECTION", "longStringValue": "14 days"},
                    {"source": "EVAL", "value": 0},
                ],
            }
        ],
        [
            {"id": "t", "run_type": "chain"},
            {"key": "k", "run_id": "t", "correction": {"output": "14 days"}},
            {"key": "k", "run_id": "t", "score": 1},
        ],
        [
            {
                "info": {
                    "trace_id": "t",
                    "assessments": [
                        assessment("HUMAN", expectation={"value": "14 days"}),
                        assessment("LLM_JUDGE", feedback={"value": False}),
                    ],
                },
                "data": {"spans": [{"span_id": "01"}]},
            }
        ],
        [
            {"Trace ID": "t", "Type": "RUN_STARTED", "input": "q"},
            {"run_id": "t", "type": "user_corrected", "output": "14 days"},
        ],
    ],
)
def test_peoples_feedback_becomes_a_correction_and_a_judges_does_not(ws, records):
    assert take_in(ws, records).corrections == 1
    assert triage.open_item(ws, triage.next_items(ws)[0]).subject.new == "14 days"


def test_a_chat_and_a_table_of_corrections(ws):
    chat = [{"role": "user", "content": "I am Ada Quill."}, {"role": "assistant", "content": "7 days"}]
    take_in(ws, [{"id": "007", "messages": chat}])
    table = Source(
        "c.csv", "Trace ID;Old value;수정 후;Date\n007;7 days;Quill gets 14 days;13.01.2027\n".encode("cp949")
    )
    assert "UTC" in traces.import_traces(ws, [table]).notices[0]
    assert triage.open_item(ws, triage.next_items(ws)[0]).subject.new == "[NAME_2] gets 14 days"
    with pytest.raises(CasewiseError, match="not stored: “8”"):
        traces.import_traces(ws, [Source("c.csv", b"trace_id,new\n8,x\n")])


def test_a_chats_question_is_its_last_one(ws):
    turns = zip(["user", "assistant"] * 2, ["Hi", "Hello", "Refund window?", "7 days"], strict=True)
    take_in(ws, [{"id": "c", "messages": [{"role": role, "content": text} for role, text in turns]}])
    story, _items = traces.open_trace(ws, "c")
    assert (story.question, story.answer, len(story.history)) == ("Refund window?", "7 days", 2)


def test_the_same_call_twice_is_two_events_and_the_same_file_twice_adds_none(ws):
    records = [{"trace_id": "t", "type": "tool_requested", "name": "retry"}] * 2
    assert [take_in(ws, records).events, take_in(ws, records).events] == [2, 0]


@pytest.mark.parametrize(
    "line", ['{"trace_id": "t", "type": "nap"}', '{"type": "run_started"}', '{"trace_id": "t",', "[1]"]
)
def test_a_broken_line_is_reported_by_number_and_nothing_is_stored(ws, line):
    good = json.dumps({"trace_id": "t", "type": "run_started"})
    with pytest.raises(CasewiseError, match="line 3"):
        traces.import_traces(ws, [Source("t.jsonl", "\n".join([good, good, line, good]).encode())])
    assert traces.find_traces(ws, "", False, slice(0, 9)) == ([], 0)


@pytest.mark.parametrize(("reader", "hours"), [("Asia/Seoul", [0, 6, 15]), ("UTC", [9, 15, 15])])
def test_a_time_with_no_zone_is_in_the_readers(ws, reader, hours):
    event = b'{"trace_id": "t", "type": "run_started", "input": "q", "time": "2027-01-02 09:00"}'
    sheet = "trace_id,new,time\nt,a,2027. 1. 2. 오후 3:00\nt,b,2027-01-02T15:00Z\n".encode()
    with zone.set(ZoneInfo(reader)):
        intake = traces.import_traces(ws, [Source("a.jsonl", event), Source("b.csv", sheet)])
    assert [event.time.hour for event in traces.open_trace(ws, "t")[0].events] == hours
    assert intake.notices == [f"Times with no zone were taken as {'UTC' if reader == 'UTC' else 'KST'}."]
