"""Sheets in which people mark passes and failures their own way."""

import pytest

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
    assert counts(f"question,{heading}\na,{yes}\nb,{no}\nc,ERROR\nd,{yes}\n") == (2, 3, 1)


@pytest.mark.parametrize(
    ("column", "reading", "passed"),
    [
        (("Result", "PASS", "FAIL"), {}, 1),
        (("Result", "PASS", "FAIL"), {"pass_at": 0.5}, 2),
        (("Result", "PASS", "Paris"), {}, 0),
        (("Status", "passed", "passed"), {}, 0),
        (("결과", "성공", "성공"), {}, 0),
    ],
)
def test_beside_a_score_only_plain_verdicts_decide_and_a_pass_mark_wins(column, reading, passed):
    text = "question,score,{}\na,0.9,{}\nb,0.6,{}\n".format(*column)
    assert counts(text, **reading) == (passed, 2, 0)


@pytest.mark.parametrize("foot", ["Pass rate,50%", "정답률,50%", "Total,2\nAverage score,0.5"])
def test_rows_of_totals_are_no_cases(foot):
    assert counts(f"question,score\na,1\nb,1\nc,0\nd,0\n{foot}\n") == (2, 4, 0)


def test_notices_name_unread_columns_empty_answers_and_failures_that_count_as_errors():
    assert "Not read: mark." in read("question,mark\na,1\n").notices[0]
    assert "1 answer is empty" in read("question,expected,output\na,x,\nb,x,x\n", grade="exact").notices[0]
    assert "--pass-at" in read("question,score\na,0.9\n").notices[0]
    assert "--map error=" in read("question,passed,error\na,FALSE,Expected 7\n").notices[0]


@pytest.mark.parametrize(
    "names", [("before", "after"), ("run_old", "x"), ("x", "변경 후"), ("baseline", "candidate")]
)
def test_the_baseline_is_told_by_its_name(names):
    drafts = [read("question,score\na,1\n", f"{name}.csv") for name in reversed(names)]
    assert tuple(draft.run.name for draft in baseline_first(drafts)) == names
