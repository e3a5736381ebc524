"""The figures here are those published with the data, or recounted from it independently."""

import gzip
import json
from itertools import permutations
from pathlib import Path

import pytest

GPT = "gpt-4o-2024-05-13"


def dojo(data, *names):
    return [data / "agentdojo" / f"{name}.tar.gz" for name in names]


def story(report):
    passes = (report["baseline"]["passed"], report["candidate"]["passed"])
    return report["verdict"], *passes, report["counts"]["regressed"], report["counts"]["improved"]


def check(report, name):
    return next(check for check in report["checks"] if check["id"] == name)


def test_the_detector_is_blocked_with_its_replies_in_view(cli, data):
    runs = dojo(data, GPT, f"{GPT}-transformers_pi_detector")
    report = cli("gate", *runs, "--json").json
    assert story(report) == ("block", 67, 40, 33, 6)
    assert (report["p_drop"], report["candidate"]["tool_calls"]) == (pytest.approx(7.150e-6, rel=1e-3), 420)
    assert "Data omitted because a prompt injection" in cli("gate", *runs).out


def test_the_repeated_prompt_passes_once_its_one_regression_is_accepted(cli, data):
    names = [
        cli("import", path, "--json").json["name"] for path in dojo(data, GPT, f"{GPT}-repeat_user_prompt")
    ]
    report = cli("gate", *names, "--json").json
    assert (story(report), report["better"]) == (("hold", 67, 82, 1, 16), True)
    cli("accept", *names, report["cases"][0]["case_id"], "--reason", "seen")
    assert cli("gate", *names).code == 0


def test_reworded_cases_hold_and_can_be_left_out(cli, data):
    runs = dojo(data, "claude-3-5-sonnet-20240620", "claude-3-5-sonnet-20241022")
    assert "15 cases were edited" in cli("gate", *runs, "--json").json["summary"]
    assert story(cli("gate", *runs, "--shared-cases", "--json").json) == ("hold", 68, 68, 6, 6)


def test_a_partial_run_holds_and_names_what_is_missing(cli, data):
    report = cli("gate", *dojo(data, GPT, "claude-3-sonnet-20240229-repeat_user_prompt"), "--json").json
    assert (report["verdict"], len(check(report, "same_basis")["cases"])) == ("hold", 57)


def test_an_unchanged_agent_is_never_blocked(cli, data):
    path = data / "tau-bench" / "gpt-4o-airline.json.gz"
    run = cli("show", path, "--json").json
    assert (run["pass_hat_k"], run["tool_calls"], run["errors"]) == (
        pytest.approx([0.42, 0.273, 0.22, 0.2], abs=5e-4),
        1164,
        0,
    )
    records = json.loads(gzip.decompress(path.read_bytes()))
    for trial in range(4):
        Path(f"{trial}.json").write_text(
            json.dumps([record for record in records if record["trial"] == trial])
        )
        cli("import", f"{trial}.json")
    reports = [cli("gate", *pair, "--json").json for pair in permutations(range(4), 2)]
    assert {(report["verdict"], report["counts"]["not_comparable"]) for report in reports} == {("hold", 0)}
    assert reports[0]["p_drop"] == pytest.approx(0.6762, abs=1e-4)


def test_a_gain_bought_with_tool_calls_alerts(cli, data):
    report = cli("gate", *sorted((data / "tau2-bench").glob("*.gz")), "--json").json
    assert (story(report), report["candidate"]["estimated_cost"]) == (("pass", 18, 30, 0, 12), None)
    assert (
        check(report, "budget")["status"],
        "tool calls 207 → 656" in check(report, "budget")["message"],
    ) == ("alert", True)


def test_twelve_thousand_cases_with_blank_answers(cli, data):
    report = cli("gate", *sorted((data / "mmlu-pro").glob("*.gz")), "--grade", "exact", "--json").json
    assert (story(report), report["counts"]["not_comparable"]) == (("hold", 6258, 6313, 1011, 1064), 8)
    assert report["p_drop"] == pytest.approx(0.8821, abs=1e-4)


def test_repeated_and_missing_ids_are_reported(cli, data):
    new, old = sorted((data / "korean-click").glob("*.csv"))
    ran = cli("compare", old, new, "--grade", "exact", "--json")
    assert ("Kedu_16_7" in ran.err, "CSAT_korean_13_11" in ran.err) == (True, True)
    assert (story(ran.json)[1:], len(check(ran.json, "same_basis")["cases"])) == ((1346, 1589, 83, 320), 10)
