import pytest

from casewise.errors import CasewiseError
from casewise.formats.source import Source
from casewise.formats.written import read_document, read_policy


def policy(text):
    return read_policy(Source("policy.yaml", text.encode()))


def test_a_policy_with_every_kind_of_value():
    conditions = policy(
        "evaluation:\n  conditions:\n    Pass Rate: 90%\n    margin: 0.10\n"
        "    no_regression: no\n    budget: {latency_p95: +20%, estimated_cost: 5.0}\n"
    ).conditions
    assert (conditions.pass_rate, conditions.margin, conditions.no_regression) == (0.9, 0.1, False)
    assert conditions.budget.model_dump(exclude_none=True) == {"latency_p95": "+20%", "estimated_cost": 5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "evaluation: {conditions: {pass_rat: 0.9}}",
            "evaluation.conditions: Unknown key “pass_rat”. Did you mean “pass_rate”",
        ),
        ("conditions: {budget: {latency_95: 1}}", "latency_p95"),
        ("conditions: {pass_rate: 90}", "90.0 is more than 1|90 is more than 1"),
        ("conditions: {budget: {tokens: lots}}", "not a limit"),
        ("conditions:\n  margin: 0.1\n  margin: 0.5", "line 3.*twice"),
        ("conditions: [", "line 2|line 1"),
        ("a: " + "[" * 150, "Nesting"),
        ("a: &a [*a]", "alias"),
        (
            "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)),
            "aliases repeat",
        ),
    ],
)
def test_a_bad_policy_is_refused_with_its_place(text, message):
    with pytest.raises(CasewiseError, match=message):
        policy(text)


def test_yaml_keeps_text_as_typed():
    typed = ["007", "1.10", "no", "12:30", "2027-01-02", "1e3"]
    assert read_document(Source("x.yaml", f"a: [{', '.join(typed)}, 7, 0.5, true]".encode())) == {
        "a": [*typed, 7, 0.5, True]
    }
