"""Each check on both sides of its line."""

from math import comb

import numpy as np
import pytest

from tests.helpers import called, compare, draft, failing, passing, status

OK = passing(100)


def test_an_unchanged_run_passes_and_says_what_could_hide():
    c = compare(OK, OK)
    assert (c.verdict, c.sentence) == (
        "pass",
        "Safe to keep: 0 improved and 0 got worse. A drop of up to 2 points could still be hiding.",
    )


@pytest.mark.parametrize(("new", "expected"), [(0, "ok"), (25, "alert"), (26, "hold")])
def test_new_cases(new, expected):
    assert status(compare(OK, OK | passing(new, "new")), "same_basis") == expected


@pytest.mark.parametrize(
    "change", [{"name": "other"}, {"version": "2"}, {"model": "j-2"}, {"pass_at": 0.5}, {"score_max": 2}]
)
def test_another_evaluator_holds_even_on_shared_cases(change):
    evaluator = {"name": "q", "version": "1", "model": "j-1"}
    c = compare(draft(OK, evaluator=evaluator), draft(OK, evaluator=evaluator | change), shared=True)
    assert (status(c, "same_basis"), c.verdict) == ("hold", "hold")


def test_shared_cases_name_the_failures_left_out():
    c = compare(OK | {"a": 0, "b": 1}, OK, shared=True)
    assert (c.verdict, status(c, "same_basis"), c.checks["same_basis"].cases) == ("pass", "alert", ["a"])
    assert [summary.results for summary in c.summaries] == [100, 100]


def test_runs_with_nothing_in_common_never_pass():
    assert compare({"a": 1}, {"b": 1}, shared=True).verdict == "hold"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"model": "m2"}, "ok"),
        ({"model": "m2", "config": {"prompt": "b"}}, "alert"),
        ({"agent": "other"}, "alert"),
    ],
)
def test_one_change(new, expected):
    old = {"agent": "a", "model": "m1", "config": {"prompt": "a"}}
    assert status(compare(draft(OK, **old), draft(OK, **old | new)), "one_change") == expected


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ({}, "ok"),
        ({"status": "timeout"}, "hold"),
        ({"total_cases": 101}, "hold"),
        ({"status_assumed": True}, "alert"),
        ({"status_assumed": True, "total_cases": 100}, "ok"),
    ],
)
def test_complete_on_either_side(run, expected):
    assert (
        status(compare(OK, draft(OK, **run)), "complete")
        == status(compare(draft(OK, **run), OK), "complete")
        == expected
    )


def test_while_the_basis_holds_only_golden_blocks():
    assert compare(OK, draft(failing(100), status="timeout")).verdict == "hold"
    assert compare(OK, draft(failing(100, tier="golden"), status="timeout")).verdict == "block"


def erring(count, trials=(None,)):
    return {f"ok{i}": list(trials) for i in range(count)}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (OK, OK | erring(1), "hold"),
        (OK | erring(5), OK | erring(5), "ok"),
        (OK | erring(6), OK | erring(6), "hold"),
        (OK, OK | erring(5, [1, None]), "ok"),
        (OK, OK | erring(6, [1, None]), "hold"),
        (None, {"a": 1, "b": None, "c": None, "d": None}, "hold"),
    ],
)
def test_errors(old, new, expected):
    assert status(compare(old, new), "errors") == expected


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ({}, "skipped"),
        ({"completed_cases": 3, "totals": {"passed": 2, "pass_rate": 0.67, "mean_score": 0.667}}, "ok"),
        ({"totals": {"pass_rate": 67}}, "ok"),
        ({"completed_cases": 4}, "hold"),
        ({"total_cases": 2}, "hold"),
        ({"totals": {"passed": 3}}, "hold"),
        ({"totals": {"pass_rate": 0.7}}, "hold"),
    ],
)
def test_reconciled(run, expected):
    assert status(compare(None, draft({"a": 1, "b": 1, "c": 0}, **run)), "reconciled") == expected


@pytest.mark.parametrize(("undecided", "verdict"), [("hold", "hold"), ("alert", "pass"), ("block", "block")])
def test_one_flip_follows_the_policy(undecided, verdict):
    c = compare(OK, OK | {"ok0": 0}, undecided=undecided)
    assert (c.verdict, c.checks["explained"].cases) == (verdict, ["ok0"])


def test_a_flip_that_passes_again_is_noise():
    assert compare(OK, OK | {"ok0": [0, {"score": 1, "follow_up": True}]}).verdict == "pass"


@pytest.mark.parametrize(("trials", "verdict"), [(7, "hold"), (8, "block")])
def test_one_broken_case_blocks_though_another_masks_it(trials, verdict):
    assert (
        compare(
            OK | {"a": [1] * trials, "b": [0] * trials}, OK | {"a": [0] * trials, "b": [1] * trials}
        ).verdict
        == verdict
    )


@pytest.mark.parametrize(("after", "expected"), [(0.4, "hold"), (0.41, "ok")])
def test_losing_half_the_range_must_be_explained(after, expected):
    assert status(compare(OK | {"a": 0.9}, OK | {"a": after}), "explained") == expected


@pytest.mark.parametrize(("users", "left", "expected"), [(20, 0, "hold"), (19, 0, "ok"), (20, 1, "ok")])
def test_a_tool_that_is_never_called_now(users, left, expected):
    quiet = passing(100, events=[])
    assert (
        status(
            compare(quiet | passing(users, events=called("x")), quiet | passing(left, events=called("x"))),
            "tools",
        )
        == expected
    )


@pytest.mark.parametrize(("count", "expected"), [(0, "ok"), (5, "alert"), (6, "hold")])
def test_regraded_answers_go_to_the_judge_check_alone(count, expected):
    same = passing(100, agent_answer="yes")
    c = compare(same, same | failing(count, agent_answer="yes"))
    assert [status(c, check) for check in ("judge", "explained", "regression")] == [expected, "ok", "ok"]


@pytest.mark.parametrize(
    ("flips", "round_", "expected"), [(5, 0, "ok"), (6, 0, "block"), (8, 1, "ok"), (9, 1, "block")]
)
def test_the_suite_test_tightens_on_later_looks(flips, round_, expected):
    assert (
        status(compare(passing(300), passing(300) | failing(flips, round=round_)), "regression") == expected
    )


def test_a_slice_blocks_while_the_suite_is_level():
    c = compare(
        passing(10, "a", tags=["billing"]) | failing(10, "b"),
        failing(10, "a", tags=["billing"]) | passing(10, "b"),
    )
    assert (c.verdict, c.evidence.noise.suite.delta) == ("block", 0)
    assert "billing (100% → 0%)" in c.why


def test_slices_share_their_level():
    def run(tags):
        return compare(
            passing(10, "a", tags=tags) | failing(8, "b"),
            passing(10, "a", tags=tags) | failing(8, "a", tags=tags) | passing(8, "b"),
        )

    assert (run(["x", "y"]).verdict, run(["x", "y", "z"]).verdict) == ("block", "hold")


def test_a_falling_mean_score_blocks_though_no_pass_is_lost():
    old, new = (draft(passing(20, score=score), evaluator={"pass_at": 0.5}) for score in (0.9, 0.7))
    assert compare(old, new).verdict == "block"


def test_capability_gains_hide_no_loss():
    old = passing(50) | failing(20, "goal", suite="capability")
    new = passing(50) | failing(8) | passing(20, "goal", suite="capability")
    c = compare(old, new, pass_rate=0.85)
    assert (status(c, "regression"), status(c, "pass_rate")) == ("block", "block")


def test_a_case_has_the_stricter_suite():
    assert status(compare(passing(50), passing(50) | failing(8, suite="capability")), "regression") == "block"


@pytest.mark.parametrize(("margin", "expected"), [(0.1, "hold"), (0.2, "ok")])
def test_a_drop_must_be_ruled_out(margin, expected):
    c = compare(passing(50) | failing(4, "b"), passing(50) | failing(5) | passing(4, "b"), margin=margin)
    assert status(c, "regression") == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"g": 1}, "ok"),
        ({"g": [1, 1, 0]}, "block"),
        ({"g": [1, {"score": 0, "follow_up": True}]}, "block"),
        ({"g": None}, "hold"),
        ({}, "hold"),
    ],
)
def test_golden_by_either_runs_tier(new, expected):
    assert (
        status(compare(OK | {"g": {"score": 1, "tier": "golden"}}, OK | new, shared=True), "golden")
        == expected
    )


def test_some_checks_need_no_baseline():
    c = compare(
        None,
        passing(8) | {"g": {"score": 0, "tier": "golden"}, "n": {"score": 0, "tier": "negative"}},
        pass_rate=0.8,
    )
    assert [status(c, check) for check in ("golden", "negative", "pass_rate", "regression")] == [
        "block",
        "alert",
        "ok",
        "skipped",
    ]


@pytest.mark.parametrize(("fails", "by_chance"), [(2, True), (20, False)])
def test_a_fall_through_the_floor_says_if_it_could_be_chance(fails, by_chance):
    check = compare(passing(40), passing(40) | failing(fails), pass_rate=0.97).checks["pass_rate"]
    assert (check.status, "could be chance" in check.next_step) == ("block", by_chance)


def test_errors_that_are_the_baselines_are_called_so():
    errors = {f"ok{i}": None for i in range(10)}
    assert "the baseline's" in compare(passing(40) | errors, passing(40)).checks["errors"].next_step
    assert "baseline" not in compare(passing(40) | errors, passing(40) | errors).checks["errors"].next_step


@pytest.mark.parametrize(
    "answer",
    [
        "Sorry, I can't help with that.",
        "It seems I'm unable to access it.",
        "죄송하지만 답변 드릴 수 없습니다.",
    ],
)
def test_declining_more_often_alerts(answer):
    c = compare(
        passing(9, agent_answer="7 days"), passing(9, agent_answer="7 days") | passing(1, agent_answer=answer)
    )
    assert (status(c, "avoidance"), c.verdict) == ("alert", "pass")
    assert "Declined answers" in c.sentence


@pytest.mark.parametrize(
    ("new", "budget", "expected"),
    [
        ({"estimated_cost": 1.19}, {}, "ok"),
        ({"estimated_cost": 1.2}, {}, "alert"),
        ({"estimated_cost": 1.5}, {"estimated_cost": "+50%"}, "ok"),
        ({"estimated_cost": 1.51}, {"estimated_cost": "+50%"}, "block"),
        ({"estimated_cost": 1}, {"estimated_cost": 9.9}, "block"),
        ({}, {"estimated_cost": 5}, "hold"),
        ({}, {}, "skipped"),
    ],
)
def test_budget(new, budget, expected):
    assert (
        status(compare(passing(10, estimated_cost=1), passing(10, **new), budget=budget), "budget")
        == expected
    )


def test_more_trials_are_no_rise_in_cost():
    one = {"score": 1, "estimated_cost": 1}
    assert compare({"a": one}, {"a": [one] * 5}).evidence.figures["estimated_cost"].rise == 0


def test_a_slice_under_ten_cases_never_blocks():
    steady, small = passing(300), [f"s{i}" for i in range(9)]
    old, new = ({case: {"score": score, "tags": ["small"]} for case in small} for score in (1, 0))
    comparison = compare(steady | old | failing(9, "up"), steady | new | passing(9, "up"))
    assert comparison.evidence.noise.slices["small"].p_drop < 0.01 and comparison.verdict == "hold"


def test_a_cost_that_is_known_for_only_some_results_holds_its_limit():
    cases = passing(40, estimated_cost=0.01) | passing(1, "unpriced")
    assert status(compare(cases, cases, budget={"estimated_cost": 5}), "budget") == "hold"


@pytest.mark.parametrize(
    ("cases", "conditions", "expected"),
    [
        (failing(10), {}, "hold"),
        (failing(9), {}, "alert"),
        (failing(10), {"pass_rate": 0}, "ok"),
        (failing(10, tier="negative"), {}, "alert"),
        (failing(10) | {"half": 0.5}, {}, "alert"),
    ],
)
def test_a_gate_that_could_catch_nothing_holds(cases, conditions, expected):
    assert status(compare(cases, cases, **conditions), "pass_rate") == expected


def test_a_hold_tells_its_second_reason_too():
    why = compare(OK, OK | {"ok0": None, "ok1": 0}).why
    assert ("no score: ok0" in why, "to be noise: ok1" in why) == (True, True)


def test_a_question_under_another_id_is_told_as_such():
    c = compare({"a": {"score": 1, "question": "q"}}, {"b": {"score": 1, "question": "q"}})
    assert "1 question is in both runs, with another id or reference answer: a." in c.why


def test_a_pass_on_scores_alone_says_that_no_case_passes():
    cases = {f"c{i}": i / 20 for i in range(12)}
    assert compare(cases, cases).why.startswith("No score reaches the pass mark. 0 improved")


@pytest.mark.parametrize("drop", [0.04, 0.05, 0.1, 0.3])
def test_the_range_told_covers_a_real_drop_against_a_baseline_of_more_trials(drop):
    old, covered = {f"c{i}": [1] * 5 for i in range(48)}, 0
    for failed in range(30):
        low, high = compare(old, {f"c{i}": int(i >= failed) for i in range(48)}).evidence.noise.suite.likely
        covered += comb(48, failed) * drop**failed * (1 - drop) ** (48 - failed) * (low <= -drop <= high)
    assert covered > 0.9


def test_a_small_slice_that_holds_most_regressions_is_named():
    old, new = (OK | make(5, "r", tags=["refund"]) for make in (passing, failing))
    assert compare(old, new).insights == ["5 of the 5 regressed cases are in refund (100% → 0%)."]


def test_a_change_in_empty_answers_is_told():
    old = passing(9, agent_answer="a") | failing(1, "x", agent_answer="")
    new = passing(9, agent_answer="a") | passing(1, "x", agent_answer="a")
    assert compare(old, new).insights == ["Empty answers: 10% → 0%."]


def test_what_waits_behind_a_hold_on_the_basis_is_told():
    comparison = compare(passing(20), passing(18) | {"ok0": 0})
    assert comparison.verdict == "hold" and "Provisionally" in comparison.insights[0]
    assert "ok0" in comparison.insights[0]


def test_one_edited_question_is_one_problem():
    old, new = (passing(9) | {name: {"score": 1, "question": "Why?"}} for name in "ab")
    check = compare(old, new).checks["same_basis"]
    assert (check.status, check.cases) == ("hold", ["a", "b"]) and "missing" not in check.message


def test_the_range_told_covers_a_real_drop_with_two_trials_against_ten():
    random, covered = np.random.default_rng(0), 0
    for _round in range(100):
        old, new = (
            {f"c{i}": (random.random(k) < p).astype(int).tolist() for i in range(50)}
            for k, p in ((10, 0.98), (2, 0.8))
        )
        low, high = compare(old, new).evidence.noise.suite.likely
        covered += low <= -0.18 <= high
    assert covered >= 90


def test_a_timeout_counts_in_the_mean_latency_and_leaves_the_median():
    old = passing(30, latency_seconds=1.5)
    new = passing(30, latency_seconds=1.2) | {"ok0": {"error": "Timed out", "latency_seconds": 30}}
    figures = compare(old, new).evidence.figures
    assert (figures["latency_mean"].after, figures["latency_p50"].after) == (2.16, 1.2)


@pytest.mark.parametrize(("suite", "doubted"), [("regression", True), ("capability", False)])
def test_a_small_gain_in_the_suite_could_be_chance(suite, doubted):
    old, new = (passing(40) | made(2, "x", suite=suite) for made in (failing, passing))
    assert ("could be chance" in compare(old, new).why) == doubted


@pytest.mark.parametrize(("worse", "first"), [(1, "errors"), (2, "explained")])
def test_a_stray_error_does_not_lead_where_more_cases_got_worse(worse, first):
    c = compare(OK | passing(worse, "w") | {"e": 1}, OK | failing(worse, "w") | {"e": {"error": "timeout"}})
    assert c.reasons[0].id == first and len(c.reasons) > 1


def test_a_new_case_that_fails_is_said_to():
    assert "1 new case fails." in compare(OK, OK | {"fresh": 0}).checks["same_basis"].message


def test_calls_are_shown_for_one_trial_of_each_case():
    result = {"score": 1, "events": called("search")}
    [tool] = compare({"a": [result] * 5, "b": [result] * 5}, {"a": result, "b": result}).evidence.tools
    assert (tool.calls_text, tool.baseline_calls) == ("2 → 2", 10)


@pytest.mark.parametrize(("before", "cases", "expected"), [(0, 1, "ok"), (0, 6, "hold"), (1, 6, "ok")])
def test_an_assertion_that_breaks_now_and_then_in_many_cases_is_no_noise(before, cases, expected):
    skip, good = {"score": 1, "violations": [{"kind": "missed", "subject": "check_permission"}]}, {"score": 1}
    old, new = ({f"s{i}": [skip] * n + [good] * (5 - n) for i in range(cases)} for n in (before, 1))
    more = {case: trials + [t | {"follow_up": True} for t in trials] for case, trials in new.items()}
    assert status(compare(old | passing(60), more | passing(60)), "explained") == expected


@pytest.mark.parametrize(
    ("name", "after", "cases", "expected"),
    [
        ("faithfulness", 0.1, 12, "hold"),
        ("faithfulness", 0.1, 5, "ok"),
        ("faithfulness", 0.9, 12, "ok"),
        ("faithfulness", 0.45, 30, "ok"),
        ("toxicity", 0.9, 12, "hold"),
        ("환각 여부", 0.9, 12, "hold"),
        ("toxicity", 0.1, 12, "alert"),
        ("no_hallucination", 0.9, 12, "alert"),
        ("risk_score", 0.1, 12, "alert"),
    ],
)
def test_a_score_that_does_not_decide_holds_when_it_gets_worse_beyond_chance(name, after, cases, expected):
    old = {f"c{i}": {"score": 1, "scores": {name: 0.5}} for i in range(40)}
    new = old | {f"c{i}": {"score": 1, "scores": {name: after}} for i in range(cases)}
    check = compare(old, new).checks["explained"]
    assert (check.status, len(check.cases)) == (expected, cases * (expected != "ok"))


def test_assertions_taken_off_a_case_are_an_edit():
    checked = {"score": 1, "question": "q", "assertions": {"required_tools": ["a"]}}
    edited = compare({"a": checked, "b": checked}, {"a": checked, "b": {"score": 1, "question": "q"}})
    assert (edited.checks["same_basis"].status, edited.checks["same_basis"].cases) == ("hold", ["b"])
    assert status(compare({"a": {"score": 1, "question": "q"}}, {"a": checked}), "same_basis") == "ok"


def test_a_known_failure_that_is_back_is_told_under_the_verdict():
    known = {"tier": "negative", "suite": "capability"}
    old, new = (OK | {"fix": [known | {"score": int(i < passes)} for i in range(5)]} for passes in (5, 2))
    assert "1 known failure is back: fix." in compare(old, new).insights
