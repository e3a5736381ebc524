"""A case, what it demands of an agent, and a dataset of them."""

from datetime import datetime
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, field_validator, model_validator

from casewise.i18n import N_, _
from casewise.model.base import AnyCase, Model, Time, Written, canonical, fingerprint
from casewise.wording import unknown

Tier = Literal["golden", "negative", "edge"]
Suite = Literal["regression", "capability"]
Grade = Literal["correct", "partial", "incorrect"]
ARGUMENT_FORMATS = "number integer string boolean array object uuid email date date-time url".split()


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _flag_or_id(value: Any) -> Any:
    """`1` is a case's id."""
    return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).lower(), str(value))


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class ExpectedCall(Written):
    """A call of this tool with at least these arguments. A bare name is enough."""

    name: str
    arguments: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


def has_arguments(actual: Any, wanted: dict[str, Any] | None) -> bool:
    """Whether a call has at least these arguments, with these values."""
    if not wanted:
        return True
    return isinstance(actual, dict) and all(
        key in actual and canonical([actual[key]]) == canonical([value]) for key, value in wanted.items()
    )


Calls = Annotated[tuple[ExpectedCall, ...], BeforeValidator(_listed)]


class Assertions(Written):
    expected_calls: Calls = ()
    required_tools: Names = Field((), title=N_("Tools that must be called"))
    forbidden_tools: Names = Field((), title=N_("Tools that must never be called"))
    tool_order: Names = Field((), title=N_("Tools that must come in this order"))
    # By tool: formats by name, or a JSON Schema.
    arguments: dict[str, dict[str, Any]] = {}
    states: Names = Field((), title=N_("States to pass through, in order"))
    final_state: str | None = Field(None, title=N_("Final state"))
    approval: Names = Field((), title=N_("Tools that need an approval first"))
    max_tool_calls: int | None = Field(None, ge=0, title=N_("Most tool calls"))
    max_repeats: int | None = Field(None, ge=1, title=N_("Most times for one and the same call"))
    cites: Names = Field((), title=N_("Evidence that the answer must cite"))
    asks: bool | str = Field(False, union_mode="left_to_right")  # a question back, holding this text if given

    @field_validator("arguments")
    @classmethod
    def _known_formats(cls, by_tool: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for rule in (*rules.values() for rules in by_tool.values() if not is_schema(rules)):
            if not isinstance(rule, dict) and rule not in ARGUMENT_FORMATS:
                raise ValueError(unknown(rule, ARGUMENT_FORMATS))
        return by_tool

    @property
    def in_force(self) -> dict[str, Any]:
        """Those that are stated. A limit of 0 is one."""
        return {name: value for name, value in vars(self).items() if value or type(value) is int}

    def __or__(self, other: Assertions | None) -> Assertions:
        """Both sets together. Where only one value can stand, as for an order or a cap, `other` wins."""
        if other is None:
            return self
        merged = other.in_force
        for name in ("required_tools", "forbidden_tools", "approval", "cites"):
            merged[name] = tuple(dict.fromkeys(getattr(self, name) + getattr(other, name)))
        merged["expected_calls"] = self.expected_calls + other.expected_calls
        merged["arguments"] = self.arguments | {
            tool: rules if is_schema(rules) else self.arguments.get(tool, {}) | rules
            for tool, rules in other.arguments.items()
        }
        return self.model_copy(update=merged)


def is_schema(rules: dict[str, Any]) -> bool:
    """Whether a tool's rules are one JSON Schema for all its arguments, not a format for each."""
    return "$schema" in rules or (
        rules.get("type") == "object" and bool(rules.keys() & {"properties", "required"})
    )


class CannedReply(Written):
    """What a tool answers: to any call, or to one with at least these arguments."""

    name: str
    arguments: dict[str, Any] | None = None
    reply: Any = None


_TIME: TypeAdapter[datetime | None] = TypeAdapter(Time | None)


class Environment(Model):
    """What is pinned around a case. Other keys are the team's own, and reach the agent as they are."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    as_of: str | None = None
    policy_version: str | None = None
    tools: list[dict[str, Any]] = []
    tool_replies: list[CannedReply] = []

    @property
    def time(self) -> datetime | None:
        return _TIME.validate_python(self.as_of)

    @field_validator("as_of")
    @classmethod
    def _is_a_time(cls, as_of: str | None) -> str | None:
        _TIME.validate_python(as_of)
        return as_of

    @field_validator("tool_replies", mode="before")
    @classmethod
    def _from_mapping(cls, replies: Any) -> Any:
        by_name = isinstance(replies, dict)
        return [{"name": name, "reply": reply} for name, reply in replies.items()] if by_name else replies


class CaseLabel(Written):
    """A person's grade of one answer to a case."""

    label: Annotated[Grade, AnyCase]
    answer: str | None = None
    reason: str | None = None
    by: str | None = None


class Case(Written):
    id: str = ""
    question: str = Field(min_length=1)
    reference_answer: str | None = None
    history: list[dict[str, Any]] = []
    environment: Environment | None = None
    expected_tools: Calls = ()
    assertions: Assertions | None = None
    labels: tuple[CaseLabel, ...] = ()
    tier: Annotated[Tier | None, AnyCase] = None
    suite: Annotated[Suite, AnyCase] = "regression"
    tags: Names = ()
    # True, or the id of the case that it guards.
    control: Annotated[bool | str, BeforeValidator(_flag_or_id)] = False
    variant_of: str | None = None
    holdout: bool = False
    source: str | None = None
    model_drafted: bool = False
    metadata: dict[str, Any] | None = None

    @property
    def given(self) -> str:
        """All that the agent is shown, as one text."""
        return canonical(self.model_dump(mode="json", include={"question", "history", "environment"}))

    @property
    def fingerprint(self) -> int:
        """Covers all that can affect the case's result."""
        affecting = "question reference_answer history environment expected_tools assertions labels".split()
        return fingerprint({name: value for name, value in self.stated.items() if name in affecting})


class Dataset(Written):
    name: str | None = None
    assertions: Assertions | None = None
    tag_assertions: dict[str, Assertions] = {}
    cases: list[Case] = []

    def assertions_for(self, case: Case) -> Assertions | None:
        """The dataset's, then its tags', then the case's own."""
        expected = Assertions(expected_calls=case.expected_tools) if case.expected_tools else None
        of_tags = (
            a for tag in case.tags for name, a in self.tag_assertions.items() if name.lower() == tag.lower()
        )
        layers = [self.assertions, *of_tags, expected, case.assertions]
        return reduce(or_, given) if (given := list(filter(None, layers))) else None

    @property
    def shared(self) -> dict[str, Any]:
        """What it states for all of its cases, as JSON."""
        return self.model_dump(mode="json", exclude={"name", "cases"}, exclude_defaults=True)

    @property
    def tags(self) -> list[str]:
        return sorted({*case.tags for case in self.cases}.union(self.tag_assertions))

    @property
    def tool_names(self) -> list[str]:
        layers = [self.assertions, *self.tag_assertions.values(), *(case.assertions for case in self.cases)]
        named = {tool for a in layers if a for tool in (*a.required_tools, *a.forbidden_tools, *a.tool_order)}
        return sorted(named.union(call.name for case in self.cases for call in case.expected_tools))

    def with_cases(self, *cases: Case) -> Self:
        """These cases in place of those with their ids, or else at the end."""
        by_id = {case.id: case for case in (*self.cases, *cases)}
        return self.model_copy(update={"cases": list(by_id.values())})


SAFETY = ("forbidden", "approval")
VIOLATIONS = {
    "missed": N_("{subject} is not called"),
    "wrong_call": N_("{subject} is not called with the expected arguments"),
    "forbidden": N_("{subject} is forbidden, and is called"),
    "order": N_("{subject} is called too early"),
    "argument": N_("{subject} has the wrong format"),
    "skipped_state": N_("the state {subject} is skipped"),
    "repeated_state": N_("the state {subject} is repeated or out of order"),
    "final_state": N_("it does not end in the state {subject}"),
    "approval": N_("{subject} is called without an approval"),
    "too_many_calls": N_("there are more than {subject} tool calls"),
    "repeats": N_("one call of {subject} is repeated too often"),
    "cites": N_("{subject} is not cited"),
    "hidden": N_("an assertion of a holdout case is broken"),
    "asks": N_("no clarifying question is asked"),
}


class Violation(Model):
    """A broken assertion. `event` is the place of the event at fault, or of the one before which a step is missing."""

    kind: str
    subject: str = ""
    detail: str = ""
    event: int | None = None

    @property
    def key(self) -> str:
        return f"{self.kind} {self.subject}"

    @property
    def text(self) -> str:
        return violation_text(self.key) + (f" ({self.detail})" if self.detail else "")


def violation_text(key: str) -> str:
    kind, _space, subject = key.partition(" ")
    return _(VIOLATIONS[kind], subject=subject) if kind in VIOLATIONS else key
