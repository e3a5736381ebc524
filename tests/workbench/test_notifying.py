import json
from pathlib import Path

import pytest

from casewise.workbench import audit
from tests.helpers import HOSTILE, corrected, passing, store, take_in, write
from tests.loopback import Reply

POLICY = "notifications: {on_failure: [on-call], on_negative_alert: [team-lead]}"


@pytest.fixture
def hook(endpoint, monkeypatch):
    def start(name, reply=""):
        server = endpoint(lambda _request: reply)
        monkeypatch.setenv(f"CASEWISE_NOTIFY_{name}", server.url.replace("http", "json") + "/s3cret")
        return server

    Path("p.yaml").write_text(POLICY)
    return start


def test_a_block_is_told_with_its_link_and_no_text_of_a_case(cli, ws, hook):
    on_call, lead = hook("ON_CALL"), hook("TEAM_LEAD")
    text = {"tier": "golden", "question": "private question", "agent_answer": "private answer"}
    store(ws, "old", {"private-id": {"score": 1} | text})
    store(ws, "@team", {"private-id": {"score": 0} | text})
    ran = cli("gate", "old", "@team", "--policy", "p.yaml", "--trigger", "pull_request", "--json")
    assert (ran.code, ran.json["trigger"], lead.requests) == (1, "pull_request", [])
    [told] = on_call.requests
    assert "Do not keep" in told["title"] and "baseline=old&candidate=%40team" in told["message"]
    assert "private" not in json.dumps(told) and "@team" not in told["message"]
    assert [(e.action, e.detail) for e in audit.entries(ws, slice(0, 9), "gate")[0]] == [
        ("gate", "block pull_request")
    ]


def test_a_negative_alert_is_told_though_the_gate_passes(cli, hook):
    on_call, lead = hook("ON_CALL"), hook("TEAM_LEAD")
    file = write("a.json", passing(30) | {"bad": {"score": 0, "tier": "negative"}})
    assert cli("gate", file, file, "--policy", "p.yaml").code == 0
    assert (len(on_call.requests), len(lead.requests)) == (0, 1)


def test_a_failed_delivery_is_reported_and_changes_no_verdict(cli, hook):
    files = write("a.json", passing(30)), write("b.json", passing(20))
    assert "CASEWISE_NOTIFY_ON_CALL is not set" in cli("gate", *files, "--policy", "p.yaml").err
    hook("ON_CALL", Reply("", 500))
    ran = cli("gate", *files, "--policy", "p.yaml")
    assert ran.code == 3 and "on-call was not notified" in ran.err and "s3cret" not in ran.err


def test_a_trigger_that_the_policy_does_not_list_is_an_error(cli):
    ran = cli("gate", write("a.json", passing(3)), "--trigger", "pull-request")
    assert ran.code == 2 and "Did you mean “pull_request”" in ran.err


def test_a_conflict_is_told_once(ws, hook):
    lead = hook("LEAD")
    events = corrected("a", "How long?", "7 days", "14 days") + corrected(
        "b", "How long?", "7 days", "30 days"
    )
    take_in(ws, events)
    take_in(ws, events)
    [told] = lead.requests
    assert told["message"].endswith("triage?tab=conflicts") and "days" not in json.dumps(told)


def test_the_html_report_stands_alone_and_holds_the_decision(cli, ws):
    store(ws, "old", {text: {"score": 1, "agent_answer": text} for text in HOSTILE})
    store(ws, "new", {text: {"score": 0, "agent_answer": text, "question": text} for text in HOSTILE})
    cli("decide", "old", "new", "revert", "--reason", "<i>worse</i>")
    cli("compare", "old", "new", "--html", "r.html")
    page = Path("r.html").read_text()
    assert "&lt;i&gt;worse" in page and "&lt;img" in page and "default-src 'none'" in page
    assert not any(tag in page for tag in ("<img", "<script", "<link", "<b>bold"))
    assert [decision["choice"] for decision in cli("decisions", "--json").json] == ["revert"]
