import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import httpx
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from casewise.agents.http import Http
from casewise.formats.source import Source
from casewise.workbench import agents, datasets, runs, sharing, traces, triage
from tests.helpers import evaluation, failing, passing, store, stored_bytes, until, write

START = {"dataset": "d", "agent": "agent"}


@pytest.fixture
def slow_agent(endpoint):
    def set_up(ws):
        datasets.import_dataset(ws, Source("d.csv", b"question,answer\nq,a\n"), "d")
        agents.save_agent(
            ws, "agent", Http(url=endpoint(lambda _request: release.wait(60) and {"answer": "a"}).url)
        )
        return release

    release = Event()
    yield set_up
    release.set()


def refusal(reply):
    return reply.status_code, reply.json()["code"]


def test_a_run_is_imported_paged_exported_and_compared(api):
    for name, scores in {"team/기준": "111", "new": "101"}.items():
        table = "id;점수\n" + "".join(f"c{i};{score}\n" for i, score in enumerate(scores))
        made = api.post(
            "/api/runs/import",
            params={"name": name, "map": "case_id=id"},
            content=gzip.compress(table.encode("cp949")),
        )
        assert made.json()["passed"] == scores.count("1")
    first = api.get("/api/runs/team/기준/results", params={"limit": 2}).json()
    rest = api.get("/api/runs/team%2F기준/results", params={"offset": first["next_offset"]}).json()
    assert ([r["case_id"] for r in first["items"] + rest["items"]], rest["next_offset"]) == (
        ["c0", "c1", "c2"],
        None,
    )
    assert len(api.get("/api/runs/new/export").json()["results"]) == 3
    compared = api.get(
        "/api/comparisons", params={"baseline": "team/기준", "candidate": "new", "limit": 1}
    ).json()
    assert (compared["verdict"], [case["case_id"] for case in compared["cases"]], compared["total"]) == (
        "hold",
        ["c1"],
        3,
    )
    assert refusal(api.get("/api/runs/nothing")) == (404, "NOT_FOUND")
    assert refusal(api.get("/api/runs", params={"limit": 0})) == (400, "VALIDATION_ERROR")
    assert refusal(api.post("/api/runs/import", content="id,score\na,1\nb,what")) == (400, "VALIDATION_ERROR")
    assert "없습니다" in api.get("/api/runs/nothing", headers={"Accept-Language": "ko-KR"}).json()["message"]
    described = api.get("/api/openapi.json").json()
    assert {"/v1/traces", "/api/corrections", "/api/runs/{name}/cancel"} <= described["paths"].keys()
    assert "#/$defs" not in json.dumps(described)


def test_the_limit_holds_for_ten_requests_at_once_and_exports_say_why_not(any_ws, api, slow_agent):
    release = slow_agent(any_ws)
    with ThreadPoolExecutor(10) as pool:
        replies = list(
            pool.map(
                lambda n: api.post("/api/runs", json=START, headers={"Idempotency-Key": str(n)}), range(10)
            )
        )
    assert sorted(reply.status_code for reply in replies) == [202] * 2 + [429] * 8
    assert {reply.json()["code"] for reply in replies if reply.is_error} == {"RATE_LIMITED"}
    key = str([reply.status_code for reply in replies].index(202))
    assert (
        api.post("/api/runs", json=START, headers={"Idempotency-Key": key}).json()["name"]
        == replies[int(key)].json()["name"]
    )
    assert refusal(api.get("/api/runs/agent/export")) == (409, "CONFLICT")
    assert api.post("/api/runs/agent/cancel").json()["status"] == "cancelled"
    assert refusal(api.get("/api/runs/agent/export")) == (400, "VALIDATION_ERROR")
    release.set()
    until(lambda: api.get("/api/runs/agent-2").json()["passed"] == 1)
    python = START | {"agent": {"kind": "python", "function": "os:getcwd"}}
    assert refusal(api.post("/api/runs", json=python)) == (403, "FORBIDDEN")


@pytest.mark.parametrize("any_ws", ["sqlite"], indirect=True)
def test_a_page_from_elsewhere_gets_nothing_and_a_big_body_is_refused_unread(server, api):
    for headers in (
        {"Host": "evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
    ):
        for method, path in (("GET", "/api/runs"), ("POST", "/v1/traces"), ("GET", "/")):
            assert refusal(api.request(method, path, headers=headers)) == (403, "FORBIDDEN")
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    assert api.get("/_stcore/stream", headers=upgrade | {"Origin": "http://localhost:1"}).status_code == 403
    with socket.create_connection(("127.0.0.1", server.port), 20) as connection:
        connection.sendall(
            b"POST /api/runs/import HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"
        )
        assert b" 413 " in connection.recv(100)
    assert refusal(api.post("/api/corrections", content=iter([b" " * 2**20] * 5))) == (413, "TOO_LARGE")
    assert "limit" in api.post("/v1/traces", content=gzip.compress(bytes(70 * 2**20), 1)).json()["message"]
    assert refusal(api.post("/v1/traces", content=b"\xff\xff")) == (400, "VALIDATION_ERROR")


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_the_real_sdk_exports_spans_that_reach_triage_masked(ws, team_server, token_of, compression):
    headers = {"Authorization": f"Bearer {token_of('app@example.com', 'reviewer', traces_only=True)}"}
    provider = TracerProvider(resource=Resource({"service.name": "support"}))
    provider.add_span_processor(
        SimpleSpanProcessor(
            OTLPSpanExporter(f"{team_server.url}/v1/traces", headers=headers, compression=compression)
        )
    )
    tracer, asked = (
        provider.get_tracer("test"),
        {"input.value": "Quill here, 010-0000-0000", "output.value": "7 days."},
    )
    call = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "find",
        "gen_ai.tool.call.result": '{"last_name": "Quill"}',
    }
    with tracer.start_as_current_span("agent", attributes=asked) as root:
        tracer.start_span("find", attributes=call).end()
    provider.shutdown()
    correction = {"trace_id": f"{root.get_span_context().trace_id:032x}", "new": "14 days, Quill."}
    for new in (1, 0):
        assert (
            httpx.post(f"{team_server.url}/api/corrections", json=correction, headers=headers).json()[
                "corrections"
            ]
            == new
        )
    subject = triage.open_item(ws, triage.next_items(ws)[0]).subject
    assert (subject.story.agent, subject.question, subject.new) == (
        "support",
        "[NAME_1] here, [PHONE_1]",
        "14 days, [NAME_1].",
    )
    assert b"Quill" not in stored_bytes(ws)


def test_otlp_as_json_and_a_correction_with_no_trace(any_ws, api):
    span = {
        "traceId": "ab" * 16,
        "spanId": "cd" * 8,
        "name": "agent",
        "attributes": [{"key": "input.value", "value": {"stringValue": "Hi"}}],
    }
    body = gzip.compress(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode())
    reply = api.post(
        "/v1/traces", content=body, headers={"Content-Type": "application/json", "Content-Encoding": "gzip"}
    )
    assert (reply.json(), traces.open_trace(any_ws, "ab" * 16)[0].question) == ({}, "Hi")
    api.post("/api/corrections", json={"trace_id": "t", "question": "How long?", "answer": "7", "new": "14"})
    subject = triage.open_item(any_ws, triage.next_items(any_ws)[0]).subject
    assert (subject.question, subject.old, subject.new) == ("How long?", "7", "14")


def test_someone_elses_cancel_is_forbidden(ws, team_server, token_of, slow_agent):
    slow_agent(ws)
    sharing.share(ws, "dataset", "d", True, ["a@example.com"])
    mine, theirs = (
        {"Authorization": f"Bearer {token_of(f'{name}@example.com', 'analyst')}"} for name in "ab"
    )
    assert httpx.post(f"{team_server.url}/api/runs", json=START, headers=mine).status_code == 202
    assert [
        httpx.post(f"{team_server.url}/api/runs/agent/cancel", headers=h).status_code for h in (theirs, mine)
    ] == [403, 200]


def test_ci_gates_its_run_against_the_last_kept_one_on_the_server(
    ws, team_server, token_of, cli, monkeypatch, endpoint
):
    store(ws, "first", passing(40), agent="a")
    monkeypatch.setenv("CASEWISE_TOKEN", token_of("ci@example.com", "analyst"))
    monkeypatch.setenv("CASEWISE_URL", team_server.url)
    monkeypatch.setenv("CASEWISE_DB", "sqlite:///ci.db")
    merged, pull = write("main.json", passing(40), agent="a"), write("pr.json", failing(40), agent="a")
    assert "has been kept yet" in cli("gate", "@kept", merged).err
    assert (
        cli("decide", "first", merged, "keep", "--reason", "merged", "--json").json["by"] == "ci@example.com"
    )
    ran = cli("gate", "@kept", pull, "--junit", "j.xml", "--markdown", "c.md", "--trigger", "pull_request")
    link = f"{team_server.url}/?baseline=main&candidate=pr"
    assert (
        ran.code == 1
        and link in ran.out
        and link in Path("c.md").read_text()
        and "<failure" in Path("j.xml").read_text()
    )
    assert [run["name"] for run in cli("runs", "--json").json] == ["pr", "main", "first"] and not Path(
        "ci.db"
    ).exists()
    assert len(cli("export", "pr").json["results"]) == cli("show", "pr", "--json").json["results"] == 40
    assert "Unset CASEWISE_URL" in cli("delete", "pr").err
    assert (
        cli("run", evaluation(endpoint(lambda _request: {"answer": "ok"}).url, 3), "--name", "live").code == 0
    )
    assert runs.open_run(ws, "live").side.summary.passed == 3
    monkeypatch.setenv("CASEWISE_TOKEN", "cw_wrong")
    assert cli("gate", "@kept", "pr").code == 2
