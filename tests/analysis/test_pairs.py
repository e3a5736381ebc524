import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casewise.analysis.diffs import align_steps, word_diff
from casewise.model.event import Event, calls_of
from casewise.workbench.reading import ReadRun
from tests.helpers import called, changes, compare, draft, passing

RUNS = st.dictionaries(
    st.sampled_from("abcdefgh"),
    st.lists(st.sampled_from([0, 1, 0.5, None]), min_size=1, max_size=3),
    min_size=1,
)


def test_dropped_failures_are_named_and_are_no_gain():
    c = compare({"a": 0, "b": 0, "c": 1}, {"c": 1})
    assert (c.verdict, c.checks["same_basis"].cases, c.pass_rates) == ("hold", ["a", "b"], (1, 1))
    assert "a, b" in c.sentence


@given(RUNS, RUNS, st.randoms())
def test_row_order_changes_nothing_and_a_swap_only_the_signs(old, new, rng):
    straight, swapped, shuffled = compare(old, new), compare(new, old), draft(new)
    rng.shuffle(shuffled.results)
    again = compare(old, ReadRun(shuffled.run, shuffled.results))
    assert (again.cases(), again.checks, again.summaries) == (
        straight.cases(),
        straight.checks,
        straight.summaries,
    )
    assert straight.counts == swapped.counts | {
        "improved": swapped.counts["regressed"],
        "regressed": swapped.counts["improved"],
    }
    if (one := straight.evidence.noise.suite) and (other := swapped.evidence.noise.suite):
        assert (one.delta, one.low) == pytest.approx((-other.delta, -other.high))


@given(RUNS)
def test_a_run_never_regresses_against_itself(run):
    c = compare(run, run)
    assert (c.counts["regressed"], c.counts["improved"]) == (0, 0)
    assert c.verdict != "block"


def test_edited_and_new_cases_are_set_apart():
    old = {"a": 1, "b": {"score": 1, "reference_answer": "7 days"}, "c": 0}
    c = compare(old, old | {"b": {"score": 1, "reference_answer": "14 days"}, "c": 1, "d": 1})
    assert c.verdict == "hold"
    assert changes(c) == {
        "a": ("same", None),
        "b": ("not_comparable", "case_edited"),
        "c": ("improved", "agent"),
        "d": ("not_comparable", "missing"),
    }


@pytest.mark.parametrize(
    "question", [unicodedata.normalize("NFD", "환불 기간은?"), " 환불 \n 기간은? ", None]
)
def test_normal_form_whitespace_and_silence_are_no_edit(question):
    c = compare({"a": {"score": 1, "question": "환불 기간은?"}}, {"a": {"score": 1, "question": question}})
    assert changes(c) == {"a": ("same", None)}


def test_a_mended_error_is_no_improvement():
    c = compare({"a": 1, "b": 1, "c": None, "d": None}, dict.fromkeys("abcd", 1))
    assert (c.counts["improved"], c.evidence.noise.suite.delta, changes(c)["c"]) == (
        0,
        0,
        ("not_comparable", "error"),
    )


@pytest.mark.parametrize(("after", "change"), [(0.6, "regressed"), (0.61, "same"), (0.8, "improved")])
def test_a_tenth_of_the_range_is_a_change(after, change):
    assert changes(compare({"a": 0.7}, {"a": after}))["a"][0] == change


def said(score, answer="yes", events=None):
    return {"score": score, "agent_answer": answer, "events": events}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (1, 0, "agent"),
        (said(1, ""), said(0, ""), "agent"),
        (said(1), said(0), "evaluator"),
        ([said(1)] * 3, said(0), "evaluator"),
        (said(1, events=called("x")), said(0, events=called("x")), "evaluator"),
        (said(1, events=called("x")), said(0), "agent"),
        (said(1, events=called("x")), said(0, events=[]), "agent"),
        (said(1, events=called("x")), said(0, events=called("x", reply="busy")), "dependency"),
        (said(1, events=called("x", n=1)), said(0, events=called("x", n=1.0, reply="busy")), "dependency"),
        (said(1, events=called("x", n=1)), said(0, events=called("x", n=2, reply="busy")), "agent"),
        (said(1, events=called("a", "x")), said(0, events=called("b") + called("x", reply="busy")), "agent"),
        (said(1, events=called("x")), said(0, "no", called("x")[:1]), "agent"),
        ([1, 1, 0], [1, 0, 0], "unstable"),
        (1, [0, {"score": 1, "follow_up": True}], "unstable"),
        ([1] * 9 + [0], [0] * 10, "agent"),
        ([said(1), said(1), said(0, "no")], [said(1), said(0, "no"), said(0, "no")], "unstable"),
    ],
)
def test_cause(old, new, cause):
    assert changes(compare({"a": old}, {"a": new}))["a"] == ("regressed", cause)


def test_a_skipped_tool_is_totalled_across_cases():
    new = passing(14, events=called("report")) | {
        f"ok{i}": said(0, events=called("report")) for i in range(3)
    }
    c = compare(passing(14, events=called("check_permission", "report")), new)
    assert c.insights[0] == "check_permission is no longer called in 14 cases, 11 of which still pass."


def test_the_worst_case_comes_first():
    old = {"flip": 1, "slip": [1, 1], "gold": {"score": 0, "tier": "golden"}, "up": 0, "gone": 1, "same": 1}
    new = {"flip": 0, "slip": [1, 0], "gold": 0, "up": 1, "same": 1}
    assert list(changes(compare(old, new))) == ["gold", "flip", "slip", "gone", "up", "same"]


def test_a_reply_finds_its_call_when_ids_repeat_or_come_out_of_order():
    spec = [
        ("tool_requested", "1", None),
        ("tool_requested", "2", None),
        ("tool_returned", "2", "b"),
        ("tool_returned", "1", "a"),
    ]
    spec += [("tool_requested", "1", None), ("tool_returned", "1", "c")]
    events = [Event(type=kind, name="t", span_id=span, output=output) for kind, span, output in spec]
    assert [call.output for call in calls_of(events)] == ["a", "b", "c"]


@given(st.text("ab 환불.\n", max_size=60), st.text("ab 환불.\n", max_size=60))
def test_a_word_diff_loses_no_text(before, after):
    assert ["".join(piece.text for piece in side) for side in word_diff(before, after)] == [before, after]


def test_trajectories_line_up_around_a_skipped_call():
    old, new = ([Event(**event) for event in called(*names)] for names in ("abc", "acd"))
    assert [(pair.step.name, pair.difference) for pair in align_steps(old, new)] == [
        ("a", None),
        ("b", "dropped"),
        ("c", None),
        ("d", "added"),
    ]
