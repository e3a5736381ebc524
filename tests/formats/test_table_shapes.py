"""Tables that are not one plain row for each result of one run."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from casewise.errors import CasewiseError
from casewise.formats import lines
from casewise.formats.datasets import read_dataset
from casewise.formats.source import Source
from casewise.model.case import ExpectedCall
from casewise.workbench.reading import baseline_first, read_files
from tests.helpers import read

ROWS = [{"id": "a", "question": "One?", "score": 1}, {"id": "b", "question": "Two?", "score": 0}]


def scores(found):
    return [(result.case_id, result.score) for result in found.results]


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("id,model,score\n1,m1,1\n1,m2,0\n2,m1,1\n", {"all-m1": ("m1", 2), "all-m2": ("m2", 1)}),
        ("질문,지표,점수\n가,정확성,1\n가,말투,0\n", {"all-정확성": (None, 1), "all-말투": (None, 1)}),
        ("id,run,score\n1,before,1\n1,after,0\n", {"all-before": (None, 1), "all-after": (None, 1)}),
        ("id,run,score\n1,1.0,1\n1,1.1,0\n", {"all-1.0": (None, 1), "all-1.1": (None, 1)}),
        (
            "id,metric,score\n1,a,1\n1,b,0\n2,a,1\n2,c,0\n",
            {"all-a": (None, 2), "all-b": (None, 1), "all-c": (None, 1)},
        ),
        ("id,run,score\n1,1,1\n1,2,0\n", {"all": (None, 2)}),
        ("id,run,score\n1,1회차,1\n1,2회차,0\n1,,0\n", {"all": (None, 3)}),
        ("id,model,score\n1,big,1\n1,big,1\n2,big,1\n2,fallback,0\n", {"all": (None, 4)}),
        ("id,run_name,score\n1,w,1\n1,x,1\n2,y,1\n2,z,0\n3,w,1\n3,v,1\n3,,1\n", {"all": (None, 7)}),
        ("id,model,score\n1,small,1\n2,large,0\n", {"all": (None, 2)}),
        ("id,trial,model,score\n1,0,small,1\n1,1,large,0\n", {"all": (None, 2)}),
    ],
)
def test_a_column_that_tells_runs_apart_splits_the_file(ws, text, runs):
    found = read_files(ws, [Source("all.csv", text.encode())])
    assert {one.run.name: (one.run.model, len(one.results)) for one in found} == runs


@pytest.mark.parametrize("title", ["Refunds", "Section 2", "환불 문의"])
def test_the_title_of_a_section_is_no_case(title):
    text = f"id,question,answer,score\n{title},,,\nTC-1,One?,yes,1\n{title}\nTC-2,Two?,no,0\n"
    found = read(text)
    assert scores(found) == [("TC-1", 1), ("TC-2", 0)]
    assert "line 4: This title or note was left out." in found.notices
    assert [case.id for case in read_dataset(Source("a.csv", text.encode()))[0].cases] == ["TC-1", "TC-2"]


@pytest.mark.parametrize(
    ("done", "lost"), [("TC-1", "SHIP-2"), ("refund", "cancel"), ("Case 1", "Case 2"), ("refund-1", "cancel")]
)
def test_a_case_with_nothing_but_its_id_stays(done, lost):
    assert scores(read(f"id,question,score\n{done},One?,1\n{lost},,\n")) == [(done, 1), (lost, None)]


@pytest.mark.parametrize("orient", ["columns", "index", "records"])
@pytest.mark.parametrize("indexed", [False, True])
def test_json_is_read_by_rows_by_ids_and_by_columns(orient, indexed):
    frame = pd.DataFrame(ROWS).set_index("id", drop=orient != "records") if indexed else pd.DataFrame(ROWS)
    assert scores(read(frame.to_json(orient=orient), "run.json")) == [("a", 1), ("b", 0)]


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_the_row_numbers_of_pandas_are_no_ids(orient):
    frame = pd.DataFrame(ROWS).drop(columns="id")
    frames = [frame, frame.sort_values("score")]
    first, second = (scores(read(frame.to_json(orient=orient), "run.json")) for frame in frames)
    assert first == second[::-1]


@pytest.mark.parametrize("key", ["results", "items"])
def test_the_sections_around_the_rows_are_no_rows(key):
    found = read({"job": {"id": "j", "prompt": "Be brief."}, "data": {"id": "d", key: ROWS}}, "run.json")
    assert scores(found) == [("a", 1), ("b", 0)]


def test_settings_are_not_taken_for_rows():
    with pytest.raises(CasewiseError, match="no list of rows"):
        read({"agent": {"url": "x"}, "judge": {"prompt": "y"}}, "run.json")


def test_a_script_s_own_names_are_read():
    row = {"query": "q", "area": "Returns", "score": 4, "elapsed_s": 1.5}
    [result] = read([row], "run.json", score_max=5).results
    assert (result.tags, result.score, result.latency_seconds) == (("Returns",), 4, 1.5)


def test_a_feature_branch_is_the_candidate_against_main():
    found = [read(ROWS, f"{name}.json") for name in ("eval_feat-rerank", "eval_main")]
    assert [one.run.name for one in baseline_first(found)] == ["eval_main", "eval_feat-rerank"]


def test_rows_that_differ_in_their_model_now_and_then_are_told_of():
    assert "read as its trials" in read("id,model,score\n1,a,1\n1,a,1\n2,a,1\n2,b,0\n").notices[0]


def test_a_note_under_a_sheet_is_no_case():
    assert scores(read("id,question,score\n1,One?,1\nNote: graded twice,,\n")) == [("1", 1)]


@pytest.mark.parametrize(
    "other", [{"error": "timeout"}, {"question": "y", "score": None, "found": [{"id": "d", "score": 1}]}]
)
def test_rows_by_id_need_not_be_alike(other):
    assert scores(read({"a": {"question": "x", "score": 1}, "b": other}, "run.json")) == [
        ("a", 1),
        ("b", None),
    ]


def test_no_metric_is_picked_for_the_user_and_each_is_compared(cli):
    for name, right in (("old", 30), ("new", 15)):
        rows = "".join(f"{i},{i < right},True,close\n" for i in range(30))
        Path(f"{name}.csv").write_text(f"id,exec_match,exact_match,best_match\n{rows}")
    assert cli("gate", "old.csv", "new.csv").code == 3
    ran = cli("gate", "old.csv", "new.csv", "--map", "score=exact_match", "--json")
    assert ran.json["dimensions"] == {"exec_match": {"baseline": 1, "candidate": 0.5}}
    assert ran.json["summary"].count("exec_match") == 1 and "“exact_match” decides" in ran.err
    assert "two columns" in cli("show", "old.csv", "--map", "score=a", "--map", "score=b").err


def test_rows_by_id_may_hold_steps():
    steps = [{"input": "x", "output": "y", "latency": 1}]
    assert scores(read({key: {"score": 1, "steps": steps} for key in "ab"}, "run.json")) == [
        ("a", 1),
        ("b", 1),
    ]


def test_a_metric_is_read_as_a_score_is():
    found = read("id;exact_match\n1;1\n2;ERROR\n")
    assert scores(found) == [("1", 1), ("2", None)]
    found = read("id;score;faithfulness\n1;1;0,5\n2;1;1,000\n3;1;ERROR\n")
    assert [result.scores["faithfulness"] for result in found.results] == [0.5, 1, None]


def test_a_damaged_zstandard_archive_is_the_files_fault():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("a.csv", "id,score\n1,1\n")
    with pytest.raises(CasewiseError, match="damaged"):
        read(packed.getvalue().replace(b"\x28\xb5\x2f\xfd", b"none"), "a.zip")


def test_a_judges_score_beside_a_verdict_is_kept_and_told_of():
    found = read("id,is_correct,judge_score,max_score\n1,true,4,5\n")
    assert (found.results[0].scores, found.file.unread) == ({"judge_score": 4}, ["max_score"])
    assert "“is_correct” decides" in found.notices[0]


def test_a_tools_name_may_hold_spaces_in_a_form():
    calls = [ExpectedCall(name="Search the web", arguments={"q": "a b"}), ExpectedCall(name='say "hi"')]
    assert [ExpectedCall(**call) for call in lines.calls_from_lines(lines.calls_to_lines(calls))] == calls
    rules = {"Refund order": {"amount": "number"}}
    assert lines.formats_from_lines(lines.formats_to_lines(rules)) == rules


def test_the_summaries_of_suites_are_no_cases():
    suite = {"passed": 1, "results": [{"id": "1", "question": "q", "passed": False}]}
    with pytest.raises(CasewiseError, match="Several lists"):
        read({"billing": suite, "refunds": suite}, "run.json")


def test_exact_match_decides_beside_a_score_that_is_no_metric():
    assert scores(read("id,exact_match,confidence_score\n1,0,0.9\n")) == [("1", 0)]


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO(), engine="xlsxwriter") as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, index=False)
    return Source("qa.xlsx", file.getvalue())


def asked(topic, **more):
    return [{"Question": f"{topic} {i}?", "Expected": "a", "Pass/Fail": "PASS"} | more for i in range(3)]


@pytest.mark.parametrize("more", [{}, {"Category": "fees"}])
def test_sheets_of_different_cases_are_one_run(ws, more):
    others = {
        "Summary": [{"Category": "fees", "Passed": 3}],
        "Failures": [{"Question": "Bill 1?", "Result": "FAIL"}],
    }
    book = workbook(Billing=asked("Bill", **more), Shipping=asked("Ship"), **others)
    [found] = read_files(ws, [book])
    assert (found.run.name, [result.tags[-1] for result in found.results]) == (
        "qa",
        ["Billing"] * 3 + ["Shipping"] * 3,
    )
    assert "These sheets were not read: Summary, Failures." in found.notices


def test_sheets_of_the_same_cases_are_a_run_each_and_a_backlog_is_none(ws):
    book = workbook(
        before=asked("Bill"), after=asked("Bill"), Backlog=[{"Question": "New?", "Expected": "b"}]
    )
    assert [found.run.name for found in read_files(ws, [book])] == ["before", "after"]


def test_sheets_of_the_same_ids_are_never_pooled(ws):
    old, new = ([{"id": "a", "question": words, "score": 1}] for words in ("One?", "One, please?"))
    book = workbook(v1=old, v2=new, summary=[{"id": "total", "score": 0}])
    assert [(found.run.name, scores(found)) for found in read_files(ws, [book])] == [
        ("v1", [("a", 1)]),
        ("v2", [("a", 1)]),
    ]


def test_a_template_a_list_to_do_and_an_extract_are_no_results(ws):
    todo, template = asked("New", **{"Pass/Fail": None}), {"Question": [], "Expected": [], "Pass/Fail": []}
    [found] = read_files(
        ws, [workbook(Results=asked("Bill"), Todo=todo, Some=asked("Bill")[:1], Template=template)]
    )
    assert (found.run.name, len(found.results)) == ("qa", 3)


def test_a_sheet_of_errors_is_no_spare(ws):
    [found] = read_files(
        ws, [workbook(Billing=asked("Bill"), Refunds=asked("Refund", **{"Pass/Fail": "timeout"}))]
    )
    assert found.side.summary.errors == 3


def test_a_frame_that_pandas_has_split_is_read():
    assert scores(read(pd.DataFrame(ROWS).to_json(orient="split").encode(), "x.json")) == [("a", 1), ("b", 0)]


@pytest.mark.parametrize(
    "names", [("QA_개선전", "QA_개선후"), ("UAT build 9", "UAT build 10"), ("1차 결과", "2차 결과")]
)
def test_the_earlier_of_two_names_is_the_baseline(ws, names):
    found = [read_files(ws, [Source(f"{name}.csv", b"id,score\na,1")])[0] for name in names[::-1]]
    assert tuple(one.run.name for one in baseline_first(found)) == names


def test_a_scripts_nested_score_and_its_settings_are_compared(cli):
    for version, score in (("v1", 5), ("v2", 4)):
        rows = [{"id": i, "passed": True, "judge": {"score": score}} for i in range(30)]
        run = {"timestamp": "2027-01-05T10:12:00Z", "prompt_version": version, "results": rows}
        Path(f"{version}.json").write_text(json.dumps(run))
    told = cli("gate", "v1.json", "v2.json", "--json").json
    assert (told["verdict"], told["dimensions"]) == ("hold", {"judge.score": {"baseline": 5, "candidate": 4}})
    assert told["settings"] == [{"name": "prompt_version", "before": "v1", "after": "v2"}]
    assert told["candidate"]["created_at"] == "2027-01-05T10:12:00Z"


def test_errors_that_are_marked_as_failures_too_are_told_of_to_the_end(cli):
    for name, model, last in (("old", "m-1", "True,"), ("new", "m-2", "False,no such column")):
        rows = "".join(f"{i},{model},True,\n" for i in range(60))
        Path(f"{name}.csv").write_text(f"id,model,execution_match,error\n{rows}x,{model},{last}\n")
    held = cli("gate", "old.csv", "new.csv", "--json").json
    assert "without their error column" in held["next_step"]
    assert (held["candidate"]["evaluator"]["name"], held["settings"][0]["after"]) == (
        "execution_match",
        "m-2",
    )
    accepted = cli("accept", "old.csv", "new.csv", "--check", "errors", "--reason", "Flaky")
    assert "now have only errors: 1." in accepted.out


def test_an_ok_among_other_labels_is_no_score():
    rows = "id,inputs,session_name,correct,review\n1,a,s,1,ok\n2,b,s,0,wrong_answer\n"
    assert [result.scores for result in read(rows).results] == [{"correct": 1}, {"correct": 0}]
    rows = "id,inputs,session_name,correct,concise\n1,a,s,1,0\n2,b,s,judge timed out,1\n"
    assert [result.score for result in read(rows).results] == [1, None]
