import json
import time
from pathlib import Path

import pytest

from casewise.agents.agent import reply_from
from casewise.errors import CallError
from tests.helpers import evaluation
from tests.loopback import DROP, Reply, completion, in_turn

CASE = {
    "id": "a",
    "question": 'Refund "A" {{config}}',
    "reference_answer": "done",
    "history": [{"role": "user", "content": "hi"}],
    "environment": {
        "as_of": "2027-01-02T09:00:00+09:00",
        "tools": [{"name": "refund", "description": "old"}, {"name": "check"}],
        "tool_replies": [
            {"name": "refund", "reply": "no such order"},
            {"name": "refund", "arguments": {"order": "A"}, "reply": {"ok": True}},
        ],
    },
}


def result_of(cli, agent, case=CASE, **options):
    assert cli("run", evaluation(agent, [case], **options), "--name", "r").code == 0
    return cli("export", "r").json["results"][0]


def test_an_http_agent_is_never_told_the_answer_and_the_run_keeps_what_answered(cli, endpoint):
    server = endpoint(
        in_turn(
            {
                "answer": "done",
                "model": "gpt-4o-mini",
                "version": 7,
                "token_input": 1000,
                "token_output": 100,
                "events": [],
            }
        )
    )
    result = result_of(
        cli,
        {"kind": "http", "url": server.url, "config": {"prompt": "v2"}},
        CASE | {"assertions": {"forbidden_tools": ["x"]}},
    )
    assert server.requests == [
        {"case_id": "a", "config": {"prompt": "v2"}}
        | {k: CASE[k] for k in ("question", "history", "environment")}
    ]
    assert (result["score"], result["estimated_cost"]) == (1, pytest.approx(0.00021))
    assert [cli("show", "r", "--json").json[key] for key in ("model", "agent_version")] == [
        "gpt-4o-mini",
        "7",
    ]


def test_a_template_and_reply_paths_fit_another_shape(cli, endpoint):
    server = endpoint(in_turn({"data": [{"text": "done"}]}))
    shape = {
        "request": {"msg": "Q: {{question}}", "past": "{{history}}", "at": "{{environment.as_of}}"},
        "reply": {"answer": "data[0].text"},
    }
    assert result_of(cli, {"kind": "http", "url": server.url} | shape)["score"] == 1
    assert server.requests == [
        {"msg": f"Q: {CASE['question']}", "past": CASE["history"], "at": CASE["environment"]["as_of"]}
    ]


@pytest.mark.parametrize(
    ("replies", "calls", "error"),
    [
        ([Reply("", 429), DROP, {"answer": "done"}], 3, None),
        ([Reply("slow down", 429)], 3, "429"),
        ([Reply("", 429, {"Retry-After": "9999"})], 1, "429"),
        ([DROP], 3, "cannot be reached"),
        ([Reply("", 404)], 1, "404"),
        (["<html>"], 1, "not JSON"),
        ([{"text": "done"}], 1, 'It is: {"text": "done"}'),
        ([{"answer": "done", "token_input": -1}], 1, "token_input"),
    ],
)
def test_trouble_is_retried_within_bounds_and_is_then_an_error(cli, endpoint, replies, calls, error):
    server = endpoint(in_turn(*replies))
    result = result_of(cli, {"kind": "http", "url": server.url, "retries": 2})
    assert (len(server.requests), result.get("score")) == (calls, None if error else 1)
    assert (error or "") in result.get("error", "")


def stream(*deltas):
    chunks = [{"model": "m-9", "choices": [{"delta": delta}]} for delta in deltas]
    chunks += [
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": completion("")["usage"]},
    ]
    return (
        ": ping\n\n"
        + "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n" for chunk in chunks)
        + "data: [DONE]\n\n"
    )


def part(index, arguments, name=None):
    return {
        "tool_calls": [
            {"index": index, "id": name and f"id{index}", "function": {"name": name, "arguments": arguments}}
        ]
    }


def test_an_openai_agent_loops_through_canned_replies(cli, endpoint):
    calls = stream(part(0, '{"ord', "refund"), part(1, "{}", "check"), part(0, 'er": "A"}'))
    server = endpoint(in_turn(calls, calls[:60], stream({"content": "do"}, {"content": "ne\u2028"})))
    config = {"prompt": "Be brief.", "temperature": 0, "tools": {"refund": "new"}}
    result = result_of(
        cli,
        {
            "kind": "openai",
            "url": server.url,
            "model": "m",
            "config": config,
            "prices": {"input": 1, "cached_input": 0.1, "per": 1000},
        },
    )
    assert (result["score"], result["token_input"], result["estimated_cost"]) == (1, 2000, 0.38)
    assert 0 < result["time_to_first_token_ms"] <= result["latency_seconds"] * 1000
    returned = [
        (e["name"], e.get("output"), "no canned reply" in e.get("error", ""))
        for e in result["events"]
        if e["type"] == "tool_returned"
    ]
    assert returned == [("refund", {"ok": True}, False), ("check", None, True)]
    last = server.requests[-1]
    assert (last["temperature"], last["tools"][0]["function"]["description"]) == (0, "new")
    assert [message["role"] for message in last["messages"]] == [
        "system",
        "user",
        "user",
        "assistant",
        "tool",
        "tool",
    ]
    assert "2027-01-02T09:00:00+09:00" in last["messages"][0]["content"]
    assert result["environment"]["tools"][0]["description"] == "old"


def test_running_out_of_steps_is_a_failure(cli, endpoint):
    server = endpoint(in_turn(stream(part(0, "{}", "check"))))
    assert (
        result_of(cli, {"kind": "openai", "url": server.url, "model": "m", "max_steps": 3})["score"],
        len(server.requests),
    ) == (0, 3)


def test_a_server_that_does_not_stream(cli, endpoint):
    assert (
        result_of(cli, {"kind": "openai", "url": endpoint(in_turn(completion("done"))).url, "model": "m"})[
            "score"
        ]
        == 1
    )


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("plain", None),
        ("waits", None),
        ("crashes", "ZeroDivisionError"),
        ("exits", "SystemExit"),
        ("cancels", "CancelledError"),
        ("hangs", "within 0.3 s"),
    ],
)
def test_python_agents(cli, name, error):
    Path("some_agents.py").write_text(
        "import asyncio, sys, time\n"
        "async def cancels(request): raise asyncio.CancelledError\n"
        "def plain(request): print('noise'); return 'done'\n"
        "async def waits(request): return {'answer': 'done', 'trace_id': 'a\\0\\ud800'}\n"
        "def crashes(request): return 1 / 0\n"
        "def exits(request): sys.exit(1)\n"
        "def hangs(request): time.sleep(60)\n"
    )
    start = time.monotonic()
    ran = cli(
        "run",
        evaluation({"kind": "python", "function": f"some_agents:{name}"}, [CASE], timeout_seconds=0.3),
        "--json",
    )
    assert (ran.json["passed"], ran.json["errors"], (error or "") in ran.err) == (
        not error,
        bool(error),
        True,
    )
    assert time.monotonic() - start < 30


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ({"kind": "python", "function": "nowhere:f"}, "cannot be loaded"),
        ({"kind": "htp"}, "Did you mean “http”"),
        ({"kind": "http", "url": "http://127.0.0.1:9", "api_key_env": "UNSET_KEY"}, "UNSET_KEY"),
        (
            {"kind": "http", "url": "http://127.0.0.1:9", "request": {"q": "{{reference_answer}}"}},
            "not known",
        ),
    ],
)
def test_what_would_fail_every_case_is_refused_before_a_run_is_made(cli, agent, message):
    assert message in cli("run", evaluation(agent, [CASE])).err
    assert cli("runs", "--json").json == []


def test_a_reply_with_no_answer_suggests_where_it_is():
    with pytest.raises(CallError, match=r"such as data\.choices\[0\]\.text\."):
        reply_from({"id": "x-1", "data": {"choices": [{"text": "It takes 7 days."}]}})


def test_tool_calls_are_taken_from_a_path_and_an_echo_is_not_offered_as_the_answer(cli, endpoint):
    reply = {"result": {"text": "done", "steps": [{"tool": "refund", "args": {"q": "Refund my last order"}}]}}
    agent = {"kind": "http", "url": endpoint(lambda _request: reply).url}
    result = result_of(cli, agent | {"reply": {"answer": "result.text", "tool_calls": "result.steps"}})
    assert [(event["name"], event["input"]) for event in result["events"]] == [
        ("refund", {"q": "Refund my last order"})
    ]
    with pytest.raises(CallError, match=r"such as result\.text"):
        reply_from(reply)


def test_calls_with_no_names_are_no_trajectory():
    shapes = ({"tool": {"name": "x"}}, {"tool_name": "x", "parameters": {"n": 1}}, {"did": "x"})
    events = [reply_from({"answer": "ok", "tool_calls": [call]}).events for call in shapes]
    assert [own and (own[0].name, own[0].input) for own in events] == [("x", None), ("x", {"n": 1}), None]
