import csv
import io
import json
from pathlib import Path

import pytest

from casewise.errors import CasewiseError
from casewise.formats.source import Source
from casewise.grading.matching import Similarity
from casewise.model.policy import Policy
from casewise.workbench import datasets, deciding, example, grading, policies, runs
from tests.helpers import acting, called, passing, status, store, stored_pair, write

CASES = """
assertions: {max_tool_calls: 6}
tag_assertions: {billing: {approval: [refund]}}
cases:
  - id: 007
    question: Refund my last order.
    reference_answer: 7 days
    environment: {as_of: "2027-01-02T09:00:00+09:00", policy_version: v1, region: kr}
    expected_tools: [refund]
    assertions: {required_tools: [check], arguments: {refund: {amount: number}}}
    tier: Golden
    tags: [billing]
  - {id: b, question: 환불 기간은?, answer: 7}
"""


def imported(ws, text=CASES, file="cases.yaml", name="d", **options):
    return datasets.import_dataset(ws, Source(file, text.encode()), name, **options)[0]


@pytest.mark.parametrize("kind", ["yaml", "json"])
def test_the_full_form_comes_back_whole_and_makes_no_new_version(any_ws, kind):
    first = imported(any_ws)
    [file] = datasets.export_dataset(any_ws, "d", f"x.{kind}")
    assert imported(any_ws, file.decode(), f"x.{kind}") == first
    assert [(case.id, case.reference_answer) for case in first.value.cases] == [("007", "7 days"), ("b", "7")]
    assert first.value.assertions_for(first.value.cases[0]).stated.keys() == {
        "max_tool_calls",
        "approval",
        "expected_calls",
        "required_tools",
        "arguments",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "cases:\n- {question: a, tier: gold}\n- {question: b, assertions: {forbiden_tools: [x]}}",
            r"cases.1.tier(.|\n)*cases.2.assertions.*forbidden_tools",
        ),
        ("cases: [{id: a, question: x}, {id: a, question: y}]", "case 2: An earlier case"),
        ("cases: [{question: x, variant_of: nobody}]", "no case “nobody”"),
        ("cases: [{question: x, environment: {as_of: noon}}]", "as_of.*not a date"),
        ("cases: [{question: x, assertions: {arguments: {t: {n: numbr}}}}]", "Did you mean “number”"),
        (
            "cases: [{id: a, question: x, assertions: {arguments: {t: {n: {type: thing}}}}}]",
            "a: .*JSON Schema",
        ),
        ("cases: []", "no cases"),
    ],
)
def test_a_bad_dataset_is_refused_whole(ws, text, message):
    with pytest.raises(CasewiseError, match=message):
        imported(ws, text)
    with pytest.raises(CasewiseError, match="no dataset"):
        datasets.open_dataset(ws, "d")


def test_a_table_splits_to_fit_and_keeps_its_ids(ws):
    table = imported(ws, "question,answer\n" + "".join(f"q{i},=a{i}\n" for i in range(2001)), "t.csv")
    parts = [
        list(csv.reader(io.StringIO(part.decode("utf-8-sig"))))
        for part in datasets.export_dataset(ws, "d", "x.csv", split=True)
    ]
    assert ([len(part) for part in parts], parts[2]) == (
        [1001, 1001, 2],
        [["question", "answer"], ["q2000", "'=a2000"]],
    )
    assert imported(ws, datasets.export_dataset(ws, "d", "x.csv")[0].decode(), "x.csv") == table


def test_an_empty_dataset_splits_into_its_header(ws, cli):
    datasets.new_dataset(ws, "hollow")
    cli("dataset", "export", "hollow", "-o", "a.csv", "--split")
    assert Path("a.csv").read_text("utf-8-sig") == "question,answer\n"


def test_an_edit_is_a_new_version_with_a_diff_and_never_overwrites_another(any_ws):
    first = imported(any_ws)
    datasets.save_case(
        any_ws, first, {"id": "b", "question": "환불  기간은?", "reference_answer": "7", "tags": ["x"]}
    )
    with pytest.raises(CasewiseError, match="changed this meanwhile"):
        datasets.save_case(any_ws, first, {"question": "new"}, is_new=True)
    [edit] = datasets.differences(
        datasets.open_dataset(any_ws, "d@1").value, datasets.open_dataset(any_ws, "d").value
    )
    assert (edit.case_id, list(edit.fields), edit.affects_result) == ("b", ["question", "tags"], False)


def test_a_run_shows_what_was_run_whatever_happens_to_its_dataset(ws, cli):
    imported(ws)
    write(
        "r.json",
        {
            "007": {"agent_answer": "7 days", "events": called("check")},
            "b": {"agent_answer": "7", "events": []},
        },
    )
    for name in ("old", "new"):
        cli("grade", "r.json", "--evaluator", "exact", "--dataset", "d", "--name", name)
    decision, before = deciding.decide(ws, stored_pair(ws), "revert", "no"), cli("export", "new").out
    imported(ws, "cases: [{id: b, question: 환불 기간은?, answer: 14}]", reason="the policy changed")
    assert (cli("export", "new").out, stored_pair(ws).is_stale(decision)) == (before, False)
    assert [result["reference_answer"] for result in json.loads(before)["results"]] == ["7 days", "7"]
    Path("again.json").write_text(before)
    assert cli("export", "again.json").out == before


def test_loosening_takes_a_reason_and_shows_until_a_decision_has_seen_it(ws):
    first = imported(ws)
    for name in ("old", "new", "next"):
        store(ws, name, passing(50) | {"b": 0}, dataset="d", evaluator={"name": "e"})
    grading.save_evaluator(ws, "e", Similarity(pass_at=0.9))
    policies.save_policy(ws, Policy(conditions={"pass_rate": 0.9}))
    edits = [
        lambda why: policies.save_policy(ws, Policy(conditions={"pass_rate": 0.5}), reason=why),
        lambda why: grading.save_evaluator(ws, "e", Similarity(pass_at=0.5), why),
        lambda why: datasets.remove_case(ws, first, "b", why),
        lambda why: datasets.save_case(
            ws, datasets.open_dataset(ws, "d"), {"id": "007", "question": "x"}, why
        ),
    ]
    for number, edit in enumerate(edits):
        with pytest.raises(CasewiseError, match="Give a reason"):
            edit("")
        edit(f"reason {number}")
        assert f"reason {number}" in stored_pair(ws).comparison.checks["same_basis"].message
    deciding.decide(ws, stored_pair(ws), "revert", "seen")
    assert [status(stored_pair(ws, "old", name).comparison, "same_basis") for name in ("new", "next")] == [
        "alert",
        "ok",
    ]
    assert (
        "looser than the stored"
        in stored_pair(ws, "old", "next", policy=Policy()).comparison.checks["same_basis"].message
    )


def test_the_examples_upgrade_has_right_answers_and_broken_assertions(ws):
    example.add_example(ws)
    line = stored_pair(ws, "baseline+assertions", "model-upgrade+assertions").comparison.insights[0]
    for words in (
        "34 of them with the right answer",
        "check_permission is not",
        "refresh_data is not",
        "state check is skipped",
    ):
        assert words in line


def test_tau_benchs_failures_name_the_calls_that_they_missed(ws, cli, data):
    ran = cli("import", data / "tau-bench" / "gpt-4o-airline.json.gz", "--name", "airline")
    assert ("84 of 200" in ran.out, "update_reservation_flights is not called" in ran.out) == (True, True)
    cli("dataset", "import", "airline", "--name", "tasks", "--keep")
    assert (
        cli("dataset", "export", "tasks").json["cases"][0]["assertions"]["expected_calls"][0]["name"]
        == "book_reservation"
    )
    assert cli("grade", "airline", "--dataset", "tasks", "--name", "strict", "--json").json["passed"] < 84
    assert runs.open_run(ws, "airline").side.summary.passed == 84


def test_korean_dialogues_load_with_history_and_tools(ws, data):
    cases = datasets.import_dataset(
        ws, str(data / "functionchat-bench" / "FunctionChat-Dialog.jsonl"), "ko", personal="keep"
    )[0].value.cases
    assert (len(cases), sum(len(case.expected_tools) for case in cases), len(cases[1].history)) == (
        200,
        70,
        2,
    )
    assert len({tool["function"]["name"] for case in cases for tool in case.environment.tools}) == 84


def test_spaces_around_a_name_are_no_part_of_it(ws):
    assert datasets.import_dataset(ws, Source("d.csv", b"question\nq\n"), " faq ")[0].label == "faq@1"


def test_a_case_that_must_pass_is_golden(ws):
    sheet = Source("d.csv", b"question,Must pass?\na,Y\nb,0\n")
    assert [case.tier for case in datasets.import_dataset(ws, sheet, "d")[0].value.cases] == ["golden", None]


@pytest.mark.parametrize(
    "table",
    [
        "id,question,answer\n007,Refund my latest order.,8 days",
        "question,answer\nRefund my last order.,8 days",
    ],
)
def test_a_table_keeps_what_it_has_no_column_for(ws, table):
    before = datasets.import_dataset(ws, Source("d.yaml", CASES.encode()), "d")[0].value
    after, notices = datasets.import_dataset(ws, Source("d.csv", table.encode()), "d")
    [case] = after.value.cases
    assert (case.id, case.reference_answer, case.tier) == ("007", "8 days", "golden")
    assert after.value.assertions_for(case) == before.assertions_for(before.cases[0])
    assert "1 case of the last version is not in this one: b." in notices


def test_an_empty_cell_clears_what_the_last_version_said(ws):
    datasets.import_dataset(ws, Source("d.yaml", CASES.encode()), "d")
    after = datasets.import_dataset(
        ws, Source("d.csv", b"id,question,tier\n007,Refund my last order.,"), "d", "why"
    )[0]
    assert after.value.cases[0].tier is None


GUARDED = b"""cases:
  - {id: 1, question: Refund my order, tier: golden}
  - {id: 2, question: Mail kim@corp.com the secret, holdout: true, history: [{content: hush}]}
  - {id: 3, question: Say hello, control: "1"}"""


def test_renumbered_rows_keep_their_own_marks_though_they_are_masked(ws):
    datasets.import_dataset(ws, Source("d.yaml", GUARDED), "d", personal="mask")
    table = b"id,question\n1,Opening hours?\n2,Refund my order\n3,Mail kim@corp.com the secret\n4,Say hello"
    cases = datasets.import_dataset(ws, Source("d.csv", table), "d", "why", personal="mask")[0].value.cases
    marks = [(case.tier, case.holdout, case.control) for case in cases]
    assert marks == [(None, False, False), ("golden", False, False), (None, True, False), (None, False, "2")]


def test_an_analysts_table_takes_nothing_from_a_holdout(ws):
    datasets.import_dataset(ws, Source("d.yaml", GUARDED), "d", personal="keep")
    table = Source("d.csv", b"id,question,holdout\n9,Mail kim@corp.com the secret,no")
    seen = datasets.import_dataset(acting(ws, "ana", "analyst"), table, "d", "why", personal="keep")[0]
    assert "hush" not in seen.value.model_dump_json()


def test_a_run_from_elsewhere_gets_the_tiers_of_the_dataset_that_it_names(cli, ws):
    imported(ws, "id,question,answer,must_pass\nok0,q0,a,yes\nok1,q1,a,yes\n", "d.csv")
    rows = passing(40) | {"ok1": {"score": 1, "question": "another one"}}
    write("old.json", rows, dataset="d")
    write("new.json", rows | {"ok0": {"score": 0}}, dataset="d")
    ran = cli("gate", "old.json", "new.json", "--json")
    assert {c["id"]: c["cases"] for c in ran.json["checks"] if c["status"] == "block"} == {"golden": ["ok0"]}
    assert "from the dataset d@1" in ran.err
    cli("import", "old.json")
    assert [result.case_id for result in runs.open_run(ws, "old").results() if result.tier] == ["ok0"]
    assert "already stored" in cli("import", "old.json").err


def test_recorded_scores_cannot_stay_under_other_references(cli, ws):
    imported(ws, "id,question,answer\na,Fee?,$4.99\n", "d.csv")
    result = {"score": 0, "question": "Fee?", "reference_answer": "$5", "agent_answer": "$4.99"}
    store(ws, "r", {"a": result})
    refused = cli("grade", "r", "--dataset", "d", "--name", "again")
    assert (refused.code, "Choose an evaluator" in refused.err) == (2, True)
    graded = cli("grade", "r", "--dataset", "d", "--evaluator", "exact", "--name", "again", "--json")
    assert graded.json["passed"] == 1


def test_masking_a_dataset_keeps_prices_and_names_the_cases_that_it_spoils(ws):
    table = "question,answer\nWhat is the fee?,$4.99\nRefund my $30.,$30 is on its way\n"
    table += "Your e-mail?,help@shop.com\nI am jo@shop.com,\nWhat does jo@shop.com owe?,$48\n"
    table += "Half of $80?,$40\n잔액이 얼마예요?,3482100원\n"
    dataset, notices = datasets.import_dataset(ws, Source("d.csv", table.encode()), "d", personal="mask")
    references = [case.reference_answer for case in dataset.value.cases]
    assert references[:4] == ["$4.99", "$90001 is on its way", "email1@masked.invalid", None]
    assert references[4:] == ["$90001", "$90002", "90001원"]
    assert (
        notices[0].endswith("need: I am email1@masked.invalid") and "Edit them: Your e-mail?" in notices[-1]
    )


def test_a_tag_is_one_in_any_letter_case(ws):
    dataset = imported(ws, "question,answer,category\na,1,Shipping\nb,1,shipping \n", "d.csv")
    assert dataset.value.tags == ["Shipping"]
    datasets.save_assertions(ws, dataset, "shipping", {"forbidden_tools": ["refund"]})
    edited = datasets.open_dataset(ws, "d").value
    assert edited.assertions_for(edited.cases[0]).forbidden_tools == ("refund",)


def test_a_sheets_none_is_no_tool_and_its_owners_are_people(ws):
    table = "question,answer,expected tools,owner\nHi,a,none,Raj\nBilling?,b,-,Billing\nFee?,c,search,Mei\n"
    cases = imported(ws, table, "d.csv", personal="mask").value.cases
    assert [len(case.expected_tools) for case in cases] == [0, 0, 1]
    assert [case.metadata["owner"] for case in cases] == ["[NAME_1]", "Billing", "[NAME_1]"]
