"""Sheets in which people mark passes and failures their own way."""

import io
import json

import pytest
from xlsxwriter import Workbook

from casewise.analysis.outcome import passes
from casewise.errors import CasewiseError
from casewise.formats.datasets import read_dataset
from casewise.formats.run_part import Reading
from casewise.formats.source import Source
from casewise.workbench import runs
from casewise.workbench.importing import import_files
from casewise.workbench.reading import baseline_first
from tests.helpers import read


def counts(text, **reading):
    summary = read(text, **reading).side.summary
    return summary.passed, summary.usable, summary.errors


@pytest.mark.parametrize(
    ("heading", "yes", "no"),
    [
        ("Result", "Pass", "FAIL"),
        ("Status", "PASSED", "failed"),
        ("결과", "합격", "불합격"),
        ("정답여부", "O", "X"),
    ],
)
def test_a_column_of_verdicts_is_found_and_an_error_in_it_is_no_failure(heading, yes, no):
    assert counts(f"question,{heading}\na,{yes}\nb,{no}\nc,ERROR: timeout\nd,{yes}\n") == (2, 3, 1)


@pytest.mark.parametrize(
    ("column", "reading", "passed"),
    [
        (("Result", "PASS", "FAIL"), {}, 1),
        (("Result", "PASS", "FAIL"), {"pass_at": 0.5}, 2),
        (("Result", "PASS", "Paris"), {}, 0),
        (("성공여부", "Y", "Y"), {}, 0),
        (("Result", "✔️", "❌"), {}, 1),
        (("Status", "passed", "passed"), {}, 0),
        (("결과", "성공", "성공"), {}, 0),
    ],
)
def test_beside_a_score_only_plain_verdicts_decide_and_a_pass_mark_wins(column, reading, passed):
    text = "question,score,{}\na,0.9,{}\nb,0.6,{}\n".format(*column)
    assert counts(text, **reading) == (passed, 2, 0)


@pytest.mark.parametrize(
    "foot", ["Pass rate,50%", "정답률,50%", "Total,2\nAverage score,0.5", "전체 평균,0.5"]
)
def test_rows_of_totals_are_no_cases(foot):
    assert counts(f"question,score\na,1\nb,1\nc,0\nd,0\n{foot}\n") == (2, 4, 0)


def test_notices_name_unread_columns_empty_answers_and_failures_that_count_as_errors():
    assert "Not read: mark." in read("question,mark\na,1\n").notices[0]
    assert "1 answer is empty" in read("question,expected,output\na,x,\nb,x,x\n", grade="exact").notices[0]
    assert "--pass-at" in read("question,score\na,0.9\n").notices[0]
    assert "--map error=" in read("question,passed,error\na,FALSE,Expected 7\n").notices[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("category,question,score\ntone,a,1\naccuracy,b,0\naccuracy,c,0\n", (1, 3, 0)),
        ("category,id,score\ntotal,1,1\ntotal,2,0\n", (1, 2, 0)),
        ("id,score\nmedian,1\nmean,0\nsum,1\naccuracy,1\n", (3, 4, 0)),
        ("id,question,score\n1,a,1\nTotal,What is the total?,0\n", (1, 2, 0)),
        ("id,question,result\n1,a,PASS\n2,b,FAIL\nPassed,,1\nFailed,,1\nPass rate,,50%\n", (1, 2, 0)),
        ("id,status,result\n1,성공,정답\n2,성공,오답\n", (1, 2, 0)),
        ("id,결과,판정\n1,통과,O\n2,실패,X\n", (1, 2, 0)),
        ("id,passed,rating\n1,true,good\n2,false,4\n", (1, 2, 0)),
        ("id,score,result\n1,1,OK\n2,0,ERROR\n", (1, 1, 1)),
        ("id,정답,결과\n1,X,X\n2,O,X\n", (0, 0, 2)),
    ],
)
def test_a_real_row_is_no_total_and_a_lookalike_is_no_verdict(text, expected):
    assert counts(text) == expected


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("id,score,Result\n1,0.9,PASS\n2,0.8,PASS\n3,0.5,UNSURE\n", "line 4: Result: “UNSURE” is not pass"),
        ("id,결과,판정\n1,통과,X\n", "결과, 판정"),
    ],
)
def test_what_is_unclear_about_verdicts_is_refused(text, fault):
    with pytest.raises(CasewiseError, match=fault):
        read(text)


@pytest.mark.parametrize(
    ("given", "swapped"),
    [
        (("after", "before"), True),
        (("x", "baseline"), True),
        (("QA - new prompt", "QA - current prompt"), True),
        (("current", "previous"), True),
        (("candidate-old-prompt", "production"), True),
        (("변경 후", "변경 전"), True),
        (("prompt_v10", "prompt_v9"), True),
        (("export-v8_2027-01-04", "export-v7_2027-01-02"), True),
        (("bot_newprompt", "bot_prod"), True),
        (("deepseek-v3", "claude-v2"), False),
        (("kb-v1", "knowledge-base-v2"), False),
        (("new-user-flow-v1", "onboarding-v2"), False),
    ],
)
def test_the_baseline_is_told_by_its_name(given, swapped):
    drafts = [read("question,score\na,1\n", f"{name}.csv") for name in given]
    assert baseline_first(drafts) == drafts[:: -1 if swapped else 1]


def test_scores_out_of_a_number_state_their_range():
    assert counts("question,score\na,5/5\nb,1 / 5\nc,\nd,ERROR\n") == (1, 2, 2)
    assert counts("question,score\na,1/5\nb,0/5\n") == (0, 2, 0)
    assert counts("question,score\na,4/5\nb,3/5\n", pass_at=4) == (1, 2, 0)
    with pytest.raises(CasewiseError, match="line 2: score: “4/5” is not a number"):
        counts("question,score\na,4/5\nb,3/4\n")


def test_headings_in_a_teams_own_words_are_read_unless_two_fit():
    text = "Customer question,Expected result,Bot response,Response time (ms),Result\nq,a,b,250,Fail\n"
    [result] = read(text).results
    assert (result.question, result.reference_answer, result.agent_answer) == ("q", "a", "b")
    assert result.latency_seconds == 0.25
    with pytest.raises(CasewiseError, match="No column holds"):
        read("First question,Second question,score\na,b,1\n")


def test_a_reason_that_starts_with_error_leaves_a_failure_a_failure():
    assert counts("question,score,result\na,1,5\nb,0,Error: expected 5\nc,,Error: down\nd,0,ERROR\n") == (
        1,
        2,
        2,
    )


def test_a_cell_merged_down_is_read_for_each_row_and_a_title_is_not():
    file = io.BytesIO()
    with Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 0, 1, 3, "QA")
        for y, row in enumerate(
            [["Category", "Test #", "Result"], ["", "T1", "Pass"], ["", "T2", "Fail"]], 2
        ):
            sheet.write_row(y, 0, row)
        sheet.write_row(5, 1, ["Total", 2])
        sheet.merge_range(3, 0, 5, 0, "Pass")
    results = read(file.getvalue(), "qa.xlsx").results
    assert [(result.case_id, result.tags) for result in results] == [
        ("T1", ("Pass",)),
        ("T2", ("Pass",)),
    ]


def test_partly_right_fails_and_a_heading_states_the_range():
    assert counts("question,Result\na,Pass\nb,Partially\nc,Fail - wrong plan\n") == (1, 3, 0)
    assert counts("질문,판정\na,성공\nb,부분 성공\nc,미수행\n") == (1, 2, 1)
    assert counts("question,Rating (1-5)\na,5\nb,1\nc,0\n") == (1, 2, 1)
    assert counts("question,Rating (1-5),Status\na,4 - good,Pass\nb,0,Fail\n") == (1, 2, 0)


def test_a_blank_verdict_is_no_failure_where_its_score_may_pass():
    text = "question,score,Correct?\na,.8,Y\nb,.8,\nc,1,\nd,0,\n,,\nTotal correct,,1\n"
    assert (counts(text), counts(text, pass_at=0.8)) == ((2, 3, 1), (3, 4, 0))


def test_a_result_that_must_pass_is_golden():
    assert [r.tier for r in read("question,score,Must pass\na,1,Y\nb,1,0\n").results] == ["golden", None]


def test_a_value_inside_an_object_is_a_column():
    text = '{"id": "a", "judge": {"score": 1, "rationale": "Right."}, "by": {"me": {"mark": 0}}}\n{"id": "b", "judge": null}'
    first, second = read(text, "r.jsonl").results
    assert (first.score, first.judge_reasoning, second.score) == (1, "Right.", None)
    assert read(text, "r.jsonl", map={"score": "by.me.mark"}).results[0].score == 0


def test_the_usual_wrappers_are_seen_through():
    row = {
        "testCase": {"id": "a", "input": "Why?"},
        "response": {"id": "r1", "text": "So.", "latencyMs": 500, "usage": {"promptTokens": 7}},
        "evaluation": {"verdict": "PASS"},
    }
    found = read(json.dumps({"job": {"name": "v2"}, "items": [row]}), "r.json")
    stated = {
        "case_id": "a",
        "question": "Why?",
        "agent_answer": "So.",
        "latency_seconds": 0.5,
        "token_input": 7,
    }
    assert found.results[0].model_dump(include={*stated, "passed"}) == stated | {"passed": True}
    assert (found.run.name, found.results[0].metadata["response"]) == ("v2", row["response"])


def test_a_structured_response_stays_whole():
    [result] = read(
        '[{"id": "a", "score": 1, "response": {"sql": "x", "explanation": "y"}}]', "r.json"
    ).results
    assert (result.agent_answer, result.judge_reasoning) == ('{"sql":"x","explanation":"y"}', None)


def test_nothing_nested_displaces_a_rows_own_columns():
    row = {"task_id": "a", "query": "Why?", "response": "So.", "score": 0, "usage": {"input": 1, "output": 2}}
    row |= {"example": {"id": 0}, "judge": {"prompt": "Grade.", "verdict": "PASS", "error": "x"}}
    [result] = read(json.dumps([row]), "r.json").results
    assert (result.case_id, result.question, result.agent_answer) == ("a", "Why?", "So.")
    assert (result.score, result.passed, result.error) == (0, None, None)


def test_what_a_file_says_outright_beats_what_is_guessed():
    wrapped = {"question_text": "A?", "user_prompt": "Say:", "response": {"text": "a"}, "result": "PASS"}
    rows = [wrapped | {"judge": {"verdict": "good"}}, wrapped | {"question_text": "B?", "response": "b"}]
    found = read(json.dumps({"experiment": {"name": "e"}, "run_name": "mine", "results": rows}), "r.json")
    assert [(r.question, r.agent_answer, r.passed) for r in found.results] == [
        ("A?", "a", True),
        ("B?", "b", True),
    ]
    assert (found.run.name, read("User Prompt,score\nWhy?,1\n").results[0].question) == ("mine", "Why?")


@pytest.mark.parametrize("verdict", ["Correct?", "Result"])
def test_a_rating_beside_passes_is_the_score_and_other_figures_are_read_or_named(verdict):
    found = read(f"question,{verdict},Rating (1-5),Tokens Used,Tone score\na,✅,3,10,1\nb,❌,2,20,1\n")
    summary = found.side.summary
    assert (summary.passed, summary.mean_score, summary.tokens) == (1, 2.5, 30)
    assert found.results[0].scores == {"Tone score": 1} and f"“{verdict}” decides" in found.notices[0]


@pytest.mark.parametrize("ratings", [(5, 0), ("", ""), (5, "2 - poor")])
def test_a_rating_that_does_not_fit_its_range_spoils_no_pass_or_failure(ratings):
    assert counts("id,passed,Rating (1-5)\na,true,{}\nb,false,{}\n".format(*ratings)) == (1, 2, 0)


def test_a_judges_rating_is_the_score_and_the_default_mark_is_told():
    found = read("question,Judge Rating (1-5)\na,5\nb,4\n")
    assert (found.side.summary.passed, found.notices[0][:31]) == (1, "Only the top score, 5, passes. ")


@pytest.mark.parametrize("heading", ["오류 메시지", "에러 내용", "error_msg", "Error Details"])
def test_an_error_under_a_usual_heading_is_no_failure(heading):
    summary = read(f"id,score,{heading}\n1,0,API 500\n2,1,\n").side.summary
    assert (summary.errors, summary.pass_rate) == (1, 1)


@pytest.mark.parametrize(
    ("heading", "values", "tier"),
    [
        ("Golden", "YN", "golden"),
        ("골든 여부", "OX", "golden"),
        ("Critical?", ["yes", ""], "golden"),
        ("Golden", ["Paris", "Rome"], None),
    ],
)
def test_golden_cases_are_marked_by_a_column_of_flags(heading, values, tier):
    found = read(f"id,score,{heading}\n1,0,{values[0]}\n2,1,{values[1]}\n")
    assert [result.tier for result in found.results] == [tier, None]


@pytest.mark.parametrize(
    "text",
    [
        "id,score,max_score\n1,1,5\n",
        "id,점수,만점\n1,1,5\n",
        "id,점수(5점 만점)\n1,1\n",
        "id,Score (out of 5)\n1,1\n",
    ],
)
def test_a_range_that_the_sheet_states_is_used(text):
    found = read(text)
    assert (found.run.evaluator.score_max, found.side.summary.usable, found.side.summary.passed) == (5, 1, 0)


@pytest.mark.parametrize("text", ["id,Pass/Fail\n1,P\n2,F\n", "id,결과\n1,TRUE\n2,FALSE\n"])
def test_short_marks_are_verdicts(text):
    assert [result.passed for result in read(text).results] == [True, False]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("id,score,errors\n1,0,API 500\n", "Not compared: errors"),
    ],
)
def test_an_unread_column_that_may_bear_on_the_verdict_is_named(text, told):
    assert told in " ".join(read(text).notices)


@pytest.mark.parametrize(
    "text",
    [
        "id,success,correct\n1,true,true\n2,true,false\n",
        "id,Success,Result\n1,true,PASS\n2,true,FAIL\n",
        "id,success,score\n1,true,1\n2,true,0\n",
        "id,success\n1,1\n2,0\n",
        "id,success,score\n1,true,0.8\n2,false,0.2\n",
        '{"id":1,"success":true,"evaluation":{"passed":true}}\n{"id":2,"success":true,"evaluation":{"passed":false}}\n',
        "id,Pass,Fail\n1,x,\n2,,x\n",
        "id,Pass,Fail\n1,O,\n2,X,\n",
        "id,output,result,success\n1,false,false,true\n2,true,true,false\n",
        "id,exact_match,judge_score\n1,0,1\n2,1,0\n",
        "id,exact_match\n1,True\n2,False\n",
        "id,status,score\n1,blocked,1\n2,blocked,0\n",
        "id,Result,Error details\n1,PASS,\n2,FAIL,Wrong refund amount\n",
        "Test No,TC ID,passed\n1,a,true\n2,b,false\n",
        "id,Status,Correctness\n1,success,PASS\n2,success,FAIL\n",
        "id,합격,불합격\n1,O,\n2,,O\n",
        "id,passed,failed\n1,true,\n2,false,\n",
        "id,Score\n1,1\nSubtotal,1\n2,0\nSubtotal,0\n",
        "TC ID,판정\n1,적합\n2,부적합\n",
        "id,Status (Pass/Fail)\n1,Pass\n2,Fail\n",
        "id,평가 결과\n1,○\n2,△\n",
    ],
)
def test_the_answers_verdict_is_told_from_the_calls_and_from_totals(text):
    found = read(text)
    assert [(o.case_id, o.passed) for o in found.outcomes] == [("1", True), ("2", False)]


def test_a_case_that_was_not_tested_is_no_failure():
    summary = read("id,Result\n1,Pass\n2,Blocked\n3,Not run\n").side.summary
    assert (summary.usable, summary.errors) == (1, 2)


def test_a_question_that_is_a_chat_gives_its_last_turn_and_its_history():
    talk = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
    [case] = read_dataset(Source("d.jsonl", json.dumps([{"input": talk, "ideal": "So."}]).encode()))[0].cases
    assert (case.question, case.history, case.reference_answer) == ("Why?", talk[:1], "So.")


@pytest.mark.parametrize(
    ("text", "reference"), [("Q,A\nWhy?,So.\n", "So."), ("question,A,B\nWhy?,So.,Not so.\n", None)]
)
def test_a_column_a_is_the_answer_unless_it_is_a_choice(text, reference):
    assert read_dataset(Source("d.csv", text.encode()))[0].cases[0].reference_answer == reference


@pytest.mark.parametrize(
    ("row", "options", "passed"),
    [
        ({"results_match": False}, {}, False),
        ({"status": "FAIL", "exact_match": 1}, {}, False),
        ({"eval": {"passed": False, "tool_match": True}}, {}, False),
        ({"is_incorrect": 1}, {}, None),
        ({"Pass/Fail": "PASS"}, {"map": {"score": "Pass/Fail"}}, True),
        ({"1차 결과": "F", "최종 결과": "P"}, {}, True),
        ({"success": True, "a_match": False, "b_match": True}, {"map": {"score": "a_match"}}, False),
        ({"grade": {"verdict": "fail", "rationale": "No."}}, {}, False),
        ({"1차 결과": "F"}, {}, False),
        ({"hallucination": 1}, {"map": {"score": "hallucination"}}, False),
        ({"hallucination": 0.3}, {"map": {"score": "hallucination"}, "pass_at": 0.3}, True),
        ({"hallucination": 1}, {"map": {"score": "hallucination"}, "better": "higher"}, True),
        ({"no_hallucination": 1}, {"map": {"score": "no_hallucination"}}, True),
        ({"score": 1}, {"better": "lower"}, False),
    ],
)
def test_the_column_that_says_what_is_right_decides_the_right_way_up(row, options, passed):
    found = read([{"id": "a"} | row], **options)
    assert passes(found.results[0], found.run.evaluator) is passed


@pytest.mark.parametrize("name", ["hallucination", "pii_leak", "환각", "개인정보 유출 여부"])
def test_a_column_that_counts_faults_is_kept_as_a_named_score(name):
    assert read([{"id": "a", "passed": True, name: "Y"}]).results[0].scores == {name: 1}


def test_further_trials_are_turned_over_as_their_run_was(ws):
    def file(score):
        return [Source("t.csv", f"id,score\na,{score}".encode())]

    import_files(ws, file(0.1), Reading(name="t", better="lower", pass_at=0.3))
    [added] = import_files(ws, file(0.2), Reading(), into="t")
    assert (added.row.summary.passed, added.row.summary.mean_score) == (2, 0.85)
    exported = runs.export_run(runs.open_run(ws, "t"))
    [again] = import_files(ws, [Source("t.json", exported)], Reading(), into="t")
    assert (again.row.summary.passed, again.row.summary.mean_score) == (4, 0.85)
