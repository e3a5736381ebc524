from pathlib import Path

import pytest

from casewise.errors import CasewiseError, ConflictError
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.reports.markdown import markdown_report
from casewise.workbench import baselines, deciding, example, runs
from casewise.workbench.comparing import CaseFilter
from casewise.workbench.importing import import_files, import_into
from tests.helpers import failing, passing, status, store, stored_pair, write

OK = passing(100)


@pytest.fixture
def held(any_ws):
    store(any_ws, "old", OK)
    store(any_ws, "new", OK | failing(2))
    return stored_pair(any_ws)


def test_accepting_every_flip_lifts_the_hold_for_that_evidence_only(any_ws, held):
    deciding.accept(any_ws, held, "known", ["ok0"])
    assert held.again().comparison.checks["explained"].cases == ["ok1"]
    deciding.accept(any_ws, held, "known", ["ok1"])
    assert (held.again().comparison.verdict, status(held.again().comparison, "explained")) == (
        "pass",
        "alert",
    )
    import_into(any_ws, "new", Path(write("again.json", {"ok1": 0})))
    assert stored_pair(any_ws).comparison.checks["explained"].cases == ["ok1"]


def test_accepting_a_hold(any_ws, held):
    deciding.accept(any_ws, held, "meant", checks=["explained"])
    assert held.again().comparison.verdict == "pass"
    assert stored_pair(any_ws, "new", "old").comparison.checks["explained"].accepted is None
    import_into(any_ws, "new", Path(write("again.json", {"ok1": 0})))
    assert stored_pair(any_ws).comparison.verdict == "hold"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x", ["ok0"]), "block cannot"),
        (("x", [], ["regression"]), "Only a hold"),
        (("x", [], ["golden"]), "not a check"),
        (("x", ["ok50"]), "did not regress"),
        ((" ", [], ["explained"]), "reason"),
    ],
)
def test_what_cannot_be_accepted(ws, arguments, message):
    store(ws, "old", OK)
    store(ws, "new", OK | failing(20))
    with pytest.raises(CasewiseError, match=message):
        deciding.accept(ws, stored_pair(ws), *arguments)


def test_a_decision_needs_its_ticks_marks_an_override_and_goes_stale(any_ws, held):
    with pytest.raises(CasewiseError, match="on: Figures agree"):
        deciding.decide(any_ws, held, "keep", "ship")
    for _click in range(2):
        deciding.decide(any_ws, held, "keep", "ship", [item.id for item in held.comparison.items])
    [decision] = held.again().decisions
    assert (decision.by, decision.override, held.is_stale(decision)) == ("mina", True, False)
    import_into(any_ws, "old", Path(write("again.json", {"ok1": 1})))
    assert stored_pair(any_ws).is_stale(decision)


def test_a_decision_holds_no_case_text_and_outlives_its_runs(ws):
    for name in ("old", "new"):
        store(ws, name, {"a": {"score": name == "old", "question": "secret words", "agent_answer": name * 9}})
    decision = deciding.decide(ws, stored_pair(ws), "revert", "worse")
    runs.delete_run(ws, "new")
    assert "secret" not in decision.model_dump_json()
    assert list(runs.latest_decisions(ws).values()) == [decision]


def test_a_noted_cause_shows_and_changes_no_check(any_ws, held):
    deciding.note_cause(any_ws, held, "ok0", "the index was down")
    assert [remark.reason for remark in held.again().detail("ok0").remarks] == ["the index was down"]
    assert held.again().comparison.checks == held.comparison.checks


def test_a_kept_candidate_is_the_next_baseline(ws):
    for name in ("old", "new", "tried", "next"):
        store(ws, name, OK, model=name)
    assert baselines.likely_pair(ws, "", "") == ("tried", "next")
    compared = stored_pair(ws)
    deciding.decide(ws, compared, "keep", "fine", [item.id for item in compared.comparison.items])
    assert baselines.likely_pair(ws, "", "") == ("new", "next")


def test_the_example_can_be_confirmed_and_resumed_offline(ws, cli):
    example.add_example(ws)
    ran = cli("confirm", "baseline", "prompt-fix", "--json")
    assert (ran.code, ran.json["notes"]) == (1, [])
    assert "ulsan-revenue" in ran.json["summary"]
    assert cli("resume", "timed-out", "--json").json["usable"] == 40


def test_the_example_tells_its_story_and_goes_away_alone(ws):
    store(ws, "mine", OK)
    example.add_example(ws)
    upgrade, fix = (
        stored_pair(ws, *baselines.likely_pair(ws, "", "")),
        stored_pair(ws, "model-upgrade", "prompt-fix"),
    )
    assert (upgrade.comparison.verdict, fix.comparison.verdict, fix.comparison.pass_rates) == (
        "block",
        "pass",
        (0.85, 0.95),
    )
    assert upgrade.comparison.insights[0].startswith("check_permission, refresh_data are no longer called")
    held = [
        stored_pair(ws, "prompt-fix", name).comparison.reasons[0].id
        for name in ("timed-out", "stricter-evaluator")
    ]
    assert held == ["complete", "same_basis"]
    example.remove_example(ws)
    assert runs.run_names(ws) == ["mine"]


def test_a_sentence_names_a_case_with_no_id_by_its_question_unless_it_is_a_holdout(cli):
    for name, score in (("old", 1), ("new", 0)):
        Path(f"{name}.csv").write_text(
            f"question,score,holdout\nWhere is my parcel?,{score},no\nSecret?,{score},yes\n"
        )
    found = cli("compare", "old.csv", "new.csv", "--json").json
    assert "“Where is my parcel?”" in found["summary"] and "Secret" not in found["summary"]
    assert [
        case[:2] for check in found["checks"] if check["id"] == "explained" for case in check["cases"]
    ] == ["q-", "q-"]


def test_a_comparison_with_nothing_scored_cannot_be_accepted_into_a_pass(cli):
    files = write("a.json", passing(20)), write("b.json", {name: {"error": "down"} for name in passing(20)})
    refused = cli("accept", *files, "--check", "errors", "--reason", "r")
    assert (refused.code, "No case is scored" in refused.err, cli("gate", *files).code) == (2, True, 3)


def test_cases_with_no_id_are_listed_as_in_their_sheet_and_a_comment_hides_a_holdout(any_ws):
    for name, last in (("old", 1), ("new", 0)):
        text = "question,score,holdout\n" + "".join(f"q{i},1,\n" for i in range(9)) + f"hush,{last},yes\n"
        import_files(any_ws, [Source(f"{name}.csv", text.encode())], Reading())
    compared = stored_pair(any_ws)
    listed = compared.comparison.cases(compared.find(CaseFilter()))
    assert [compared.questions(listed)[case.case_id] for case in listed] == [
        "hush",
        *(f"q{i}" for i in range(9)),
    ]
    assert "hush" not in markdown_report(compared)


def test_the_same_results_are_not_taken_for_more_trials(ws):
    timed = {f"c{i}": {"score": 1, "latency_seconds": i / 7} for i in range(5)}
    store(ws, "timed", timed)
    with pytest.raises(ConflictError, match="these very results"):
        import_into(ws, "timed", Path(write("again.json", timed)))
    store(ws, "bare", passing(5))
    assert "must be from a new run" in import_into(ws, "bare", Path(write("a.json", passing(5)))).notices[-1]
    assert (
        import_into(ws, "bare", Path(write("b.json", {"x": 0}))).notices[-1] == "1 case is new to the run: x."
    )


@pytest.mark.parametrize(
    ("tried", "baseline"), [({"ok0": 0}, "first"), ({"ok0": 0, "bad": 1}, "again"), ({"bad": 1}, "again")]
)
def test_a_run_that_only_made_things_worse_is_no_baseline(ws, tried, baseline):
    for name, change in {"first": {}, "tried": tried, "again": tried, "latest": tried}.items():
        store(ws, name, OK | {"bad": 0} | change, model=name)
    assert baselines.likely_pair(ws, "", "") == (baseline, "latest")


@pytest.mark.parametrize("first", [OK, dict.fromkeys(OK) | {"ok0": 1, "ok1": 1}])
def test_a_stray_failure_or_an_outage_keeps_no_old_run_as_the_baseline(ws, first):
    lost = {"ok0": 0} if first is OK else {"ok1": 0}
    for name, cases in {"first": first, "second": OK | lost, "latest": OK | {"ok1": 0}}.items():
        store(ws, name, cases, model=name)
    assert baselines.likely_pair(ws, "", "") == ("second", "latest")


def test_a_case_with_no_id_is_accepted_by_its_question(cli):
    for name, score in (("old", 1), ("new", 0)):
        rows = "".join(f"Question {i}?,1\n" for i in range(60))
        Path(f"{name}.csv").write_text(f"question,score\nAny fee?,{score}\n{rows}")
        cli("import", f"{name}.csv")
    assert "import FILE --into new" in cli("compare", "old", "new").err
    assert "“Any fee?”" in cli("accept", "old", "new", "13", "--reason", "Meant").err
    assert cli("accept", "old", "new", "Any fee?", "--reason", "Meant", "--json").json["verdict"] == "pass"
