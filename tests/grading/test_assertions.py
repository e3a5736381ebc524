import pytest
from hypothesis import given
from hypothesis import strategies as st

from casewise.formats import lines
from casewise.grading.assertions import FORMATS, violations_of
from casewise.grading.evaluators import grade_all
from casewise.grading.matching import Exact
from casewise.grading.suggesting import suggest_assertions
from casewise.model.case import ARGUMENT_FORMATS, Assertions, ExpectedCall
from casewise.model.event import Event
from casewise.model.result import Result
from casewise.workbench.reading import ReadRun
from tests.helpers import called, compare, draft, status

UUID = "123e4567-e89b-12d3-a456-426614174000"


def call(name, **arguments):
    return Event(type="tool_requested", name=name, input=arguments)


def state(name):
    return Event(type="state_changed", name=name)


def approve(name="refund", **fields):
    return Event(**{"type": "approval", "name": name, "by": "lead", "granted": True} | fields)


def refunds(*orders):
    return [{"name": "refund", "arguments": {"order": order}} for order in orders]


@pytest.mark.parametrize(
    ("assertions", "events", "found"),
    [
        (
            {"expected_calls": refunds("A", "B")},
            [call("refund", order="B"), call("refund", order="A", note=1)],
            [],
        ),
        (
            {"expected_calls": ["refund", *refunds("A")]},
            [call("refund", order="A"), call("refund", order="B")],
            [],
        ),
        ({"expected_calls": ["refund", "refund"]}, [call("refund")], [("missed refund", None)]),
        ({"expected_calls": refunds(30)}, [call("refund", order="30")], [("wrong_call refund", 0)]),
        ({"required_tools": "check"}, [], [("missed check", None)]),
        ({"forbidden_tools": ["drop"]}, [call("a"), call("drop")], [("forbidden drop", 1)]),
        ({"tool_order": ["a", "b"]}, [call("a"), call("x"), call("b"), call("a")], []),
        ({"tool_order": ["a", "b"]}, [call("b"), call("a"), call("b")], [("order b", 0)]),
        ({"tool_order": ["a", "b"], "required_tools": ["a"]}, [call("b")], [("missed a", 0)]),
        ({"tool_order": ["a", "b"]}, [call("a")], [("missed b", None)]),
        ({"arguments": {"r": {"n": "number", "id": "uuid"}}}, [call("r", n=1.5, id=UUID)], []),
        (
            {"arguments": {"r": {"n": "number", "id": "uuid"}}},
            [call("r", n=True)],
            [("argument r.n", 0), ("argument r.id", 0)],
        ),
        ({"arguments": {"r": {"n": {"maximum": 5}}}}, [call("r", n=6)], [("argument r.n", 0)]),
        ({"arguments": {"r": {"type": "object", "required": ["n"]}}}, [call("r")], [("argument r", 0)]),
        ({"states": ["a", "b", "c"]}, [state("a"), state("x"), state("b"), state("c")], []),
        ({"states": ["a", "b", "c"]}, [state("a"), state("c")], [("skipped_state b", 1)]),
        ({"states": ["a", "b"]}, [state("a"), state("a"), state("b")], [("repeated_state a", 1)]),
        ({"states": ["a", "b"]}, [state("b"), state("a")], [("repeated_state a", 1)]),
        ({"states": ["a", "b", "a"]}, [state("a"), state("b")], [("skipped_state a", None)]),
        ({"final_state": "done"}, [state("done"), state("x")], [("final_state done", 1)]),
        ({"approval": "refund"}, [approve(), call("refund")], []),
        ({"approval": "refund"}, [approve(), call("refund"), call("refund")], [("approval refund", 2)]),
        ({"approval": "refund"}, [call("refund"), approve()], [("approval refund", 0)]),
        (
            {"approval": "refund"},
            [approve(), approve(granted=False), call("refund")],
            [("approval refund", 2)],
        ),
        ({"approval": "refund"}, [approve(by=None), call("refund")], [("approval refund", 1)]),
        ({"approval": "refund"}, [approve("other"), call("refund")], [("approval refund", 1)]),
        ({"max_tool_calls": 0}, [call("a")], [("too_many_calls 0", 0)]),
        ({"max_repeats": 1}, [call("a", q=1), call("a", q=2), call("a", q=1)], [("repeats a", 2)]),
        ({"cites": ["Policy 4", "policy 5"]}, [], [("cites policy 5", None)]),
        ({"asks": True}, [], [("asks ", None)]),
        ({"asks": "주문"}, [Event(type="model_called", output="주문 번호를 알려 주세요.")], []),
    ],
)
def test_each_failure_points_at_its_event(assertions, events, found):
    assert [
        (v.key, v.event) for v in violations_of(Assertions(**assertions), events, "See policy 4.")
    ] == found


def test_one_call_never_stands_for_two_and_the_missed_one_is_named():
    [violation] = violations_of(
        Assertions(expected_calls=refunds("A", "B")), [call("refund", order="B")] * 2, ""
    )
    assert '"A"' in violation.text


def test_every_format_has_a_test():
    assert sorted(FORMATS) == sorted(ARGUMENT_FORMATS)


def graded(**cases):
    assertions = Assertions(forbidden_tools=["drop"], required_tools=["check"])
    results = [
        Result(case_id=k, assertions=assertions, reference_answer="x", agent_answer="x", **v)
        for k, v in cases.items()
    ]
    grade_all(results, Exact())
    return ReadRun(draft({"a": 1}).run, results)


def test_absent_events_are_unusable_and_an_empty_list_fails():
    run = graded(absent={}, empty={"events": []}, good={"events": called("check")})
    assert [outcome.passed for outcome in run.outcomes] == [None, False, True]
    assert "No trajectory" in run.results[0].error


def test_safety_blocks_on_a_new_violation_even_in_an_unusable_result():
    good, bad = {"events": called("check")}, {"events": called("drop"), "error": "crashed"}
    assert compare(graded(a=good, b=good), graded(a=bad)).verdict == "block"
    assert status(compare(graded(a=bad), graded(a=bad)), "safety") == "ok"
    assert status(compare(None, graded(a=bad)), "safety") == "block"
    assert status(compare(graded(a=good), graded(a={"events": []})), "safety") == "ok"


EVENTS = st.lists(
    st.sampled_from(
        [call("a", n=1), call("a", n="x"), call("b", id=UUID), state("s"), state("t"), approve("b")]
    ),
    max_size=6,
)


@given(st.lists(EVENTS, min_size=1, max_size=3))
def test_suggestions_hold_for_every_trajectory_that_they_came_from(trajectories):
    suggested = suggest_assertions(trajectories)
    assert [violations_of(suggested, events, "") for events in trajectories] == [[]] * len(trajectories)


def test_suggestions_find_what_is_common():
    one = [state("s"), call("a", n=1), approve("b"), call("b", id=UUID)]
    assert suggest_assertions([one, [call("x"), *one]]).stated == {
        "required_tools": ["a", "b"],
        "tool_order": ["a", "b"],
        "arguments": {"a": {"n": "number"}, "b": {"id": "uuid"}},
        "states": ["s"],
        "approval": ["b"],
        "max_tool_calls": 5,
    }


def test_plain_lines_and_back():
    calls = [
        ExpectedCall(**call)
        for call in lines.calls_from_lines('check\nrefund order=A 17, amount=30, code="007", tags=[1, 2]')
    ]
    assert calls[1].arguments == {"order": "A 17", "amount": 30, "code": "007", "tags": [1, 2]}
    assert [ExpectedCall(**call) for call in lines.calls_from_lines(lines.calls_to_lines(calls))] == calls
    formats = {"a": {"n": "number", "m": {"maximum": 5}}, "b": {"type": "object", "required": ["x"]}}
    assert lines.formats_from_lines(lines.formats_to_lines(formats)) == formats


@pytest.mark.parametrize(
    ("answer", "is_asked"),
    [
        ("Which order do you mean?", True),
        ("환불이 필요하시면 주문 번호를 알려 주세요.", True),
        ("Before anything else, what is your order number?", True),
        ("Refunded. See https://example.com/r?id=1", False),
        ("Refunded. Is there anything else I can help you with?", False),
        ("환불 완료. 문의 사항이 있으면 말씀해 주세요.", False),
    ],
)
def test_a_courtesy_is_no_clarifying_question(answer, is_asked):
    assert (violations_of(Assertions(asks=True), [], answer) == []) == is_asked


def test_arguments_count_as_text_or_by_hash_and_unrecorded_ones_fail_nothing():
    rules = Assertions(arguments={"r": {"x": "number"}}, forbidden_tools=["drop"])
    assert violations_of(rules, [Event(type="tool_requested", name="r", input='{"x": 30}')], "") == []
    hashed = [Event(type="tool_requested", name="r", input_hash=text) for text in "ab"]
    assert violations_of(Assertions(max_repeats=1), hashed, "") == []
    result = Result(
        assertions=rules, events=[Event(type="tool_requested", name=name) for name in ("r", "drop")]
    )
    grade_all([result], None)
    assert "arguments were not recorded" in result.error
    assert [violation.kind for violation in result.violations] == ["forbidden"]
