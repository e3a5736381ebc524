"""What a judge grades by, and the dimensions that code can settle without it."""

from pydantic import Field, field_validator

from casewise.i18n import _
from casewise.model.base import Written, plain
from casewise.model.case import CaseLabel
from casewise.model.result import Result

LABEL_POINTS = {"correct": 2, "partial": 1, "incorrect": 0}
# For each dimension of the trajectory: the assertions that settle it, and the violations that count against it.
SETTLED_BY = {
    "tool_selection": ({"expected_calls", "required_tools"}, {"missed", "forbidden"}),
    "argument_formatting": ({"arguments"}, {"argument", "wrong_call"}),
    "execution_order": (
        {"tool_order", "states"},
        {"order", "skipped_state", "repeated_state", "final_state", "approval"},
    ),
}


class Dimension(Written):
    name: str = Field(min_length=1)
    weight: float = Field(1, gt=0)
    criteria: dict[int, str]

    @field_validator("criteria")
    @classmethod
    def _three_levels(cls, criteria: dict[int, str]) -> dict[int, str]:
        if sorted(criteria) != [0, 1, 2]:
            raise ValueError(_("Say what earns 0, 1 and 2, and nothing else."))
        return criteria


class Rubric(Written):
    dimensions: list[Dimension] = Field(min_length=1)
    zero_fails: bool = True

    @field_validator("dimensions")
    @classmethod
    def _named_once(cls, dimensions: list[Dimension]) -> list[Dimension]:
        if len({dimension.name for dimension in dimensions}) < len(dimensions):
            raise ValueError(_("Each dimension needs a name of its own."))
        return dimensions


def default_rubric() -> Rubric:
    levels = {
        "tool_selection": (
            0.3,
            "The wrong tools are used, or a needed one is not.",
            "Partly the right tools.",
            "Exactly the tools that the task needs.",
        ),
        "argument_formatting": (
            0.2,
            "Arguments are wrong or malformed.",
            "Small flaws that do no harm.",
            "All arguments are right.",
        ),
        "execution_order": (
            0.2,
            "A step comes before one that it depends on.",
            "A workable order, with waste.",
            "A sound order.",
        ),
        "final_answer_quality": (
            0.2,
            "Wrong, unsupported or missing.",
            "Partly right, or incomplete.",
            "Right and complete.",
        ),
        "human_alignment": (
            0.1,
            "Repeats what people marked as wrong.",
            "Partly meets their remarks.",
            "Meets their remarks.",
        ),
    }
    return Rubric(
        dimensions=[
            Dimension(name=name, weight=weight, criteria=dict(enumerate(texts)))
            for name, (weight, *texts) in levels.items()
        ]
    )


def can_be_scored(name: str, result: Result, labels: tuple[CaseLabel, ...]) -> bool:
    return bool(labels) if name == "human_alignment" else name not in SETTLED_BY or result.events is not None


def settled(name: str, result: Result, labels: tuple[CaseLabel, ...]) -> tuple[int, str] | None:
    """The points and the reason, where the case's assertions or labels leave nothing to judge."""
    if name == "human_alignment":
        answer = plain(result.agent_answer or "")
        same = [label for label in labels if label.answer is not None and plain(label.answer) == answer]
        return (LABEL_POINTS[same[-1].label], _("A person labelled this very answer.")) if same else None
    if name not in SETTLED_BY or not result.assertions:
        return None
    assertions, kinds = SETTLED_BY[name]
    if broken := [violation.text for violation in result.violations or () if violation.kind in kinds]:
        return 0, "; ".join(broken)
    return (2, _("Its assertions hold.")) if assertions & result.assertions.in_force.keys() else None
