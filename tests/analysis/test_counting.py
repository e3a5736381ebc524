import pytest

from casewise.analysis.counting import builder_counts
from casewise.reports.lines import tally_line
from tests.helpers import draft


def summary(cases, **run):
    return draft(cases, **run).side.summary


@pytest.mark.parametrize(
    "spec",
    [
        {"error": "x", "score": 0},
        {},
        {"score": 2},
        {"score": -1},
        {"score": 1, "metrics_status": "partial"},
        {"score": 1, "metrics_status": "failed"},
    ],
)
def test_an_unusable_result_is_never_a_failure(spec):
    figures = summary({"a": 1, "b": spec})
    assert (figures.usable, figures.passed, figures.errors, figures.pass_rate, figures.mean_score) == (
        1,
        1,
        1,
        1,
        1,
    )


def test_every_rate_has_its_denominator_and_none_scored_has_no_mean():
    assert "1 of 4 scored" in tally_line(summary({"a": 1, "b": None, "c": None, "d": None}))
    assert (summary({"a": None}).pass_rate, summary({"a": None}).mean_score) == (None, None)


def test_the_files_own_passed_wins_over_the_mark():
    cases = {"a": {"score": 0.2, "passed": True}, "b": {"score": 1, "passed": False}, "c": 0.7, "d": 0.69}
    assert draft(cases, evaluator={"pass_at": 0.7}).side.outcomes["passed"].tolist() == [1, 0, 1, 0]


def test_rates_are_means_over_cases_not_results():
    figures = summary({"a": [1, 1, 1, 1], "b": [0, None]})
    assert (figures.pass_rate, figures.passed, figures.usable) == (0.5, 4, 5)


def test_pass_k():
    figures = summary({"a": [1, 0], "b": [1, 1]})
    assert (figures.pass_hat_k, figures.pass_at_k, figures.unstable_cases) == ([0.75, 0.5], [0.75, 1], 1)


def test_follow_ups_move_no_rate():
    figures = summary({"a": [0, {"score": 1, "follow_up": True, "estimated_cost": 1}]})
    assert (figures.results, figures.follow_ups, figures.pass_rate, figures.estimated_cost) == (2, 1, 0, None)


def test_pending_and_absent_metrics_stay_out():
    cases = {
        "a": {"score": 1, "latency_seconds": 2},
        "b": {"score": 1, "latency_seconds": 90, "metrics_status": "pending"},
        "c": 1,
    }
    figures = summary(cases)
    assert (figures.latency_seconds, figures.estimated_cost, figures.tool_calls, figures.usable) == (
        2,
        None,
        None,
        3,
    )


def test_deep_agent_builders_two_counts():
    side = draft({"a": 5, "b": 4, "c": 1, "d": 0}, evaluator={"score_max": 5, "pass_at": 4}).side
    assert (side.summary.passed, builder_counts(side.outcomes, side.run.evaluator)) == (2, (3, 1))
