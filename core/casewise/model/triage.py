"""What reviewers say of a correction, the business policies behind it, and the change proposed to mend it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from casewise.i18n import N_, _
from casewise.model.base import AnyCase, Model, Time, Written
from casewise.model.case import Case, Grade, Names
from casewise.model.result import Result

Class = Literal["failure", "transient", "preference", "mistaken", "stale", "security"]
Symptom = Literal["tool_call", "argument_format", "state_transition", "final_answer"]
RootCause = Literal["perception", "judgment", "tool", "state", "verification", "evaluation"]
TARGET_TRIALS = 5


class Triage(Model):
    """One person's view of one item. The label, symptoms and root cause are for a reproducible failure."""

    kind: Class
    label: Grade | None = None
    reason: str = ""
    symptoms: tuple[Symptom, ...] = ()
    root_cause: RootCause | None = None
    seconds: float = Field(0, ge=0)


class PolicyVersion(Written):
    label: str = Field(min_length=1)
    effective_at: Time
    text: str = Field(min_length=1)
    draft: bool = False  # by a reviewer, and not yet in force


class BusinessPolicy(Written):
    """A rule of the business that an agent's answers depend on, such as the refund period."""

    owner: str = Field(min_length=1, title=N_("Policy owner"))
    agent: str | None = Field(None, title=N_("Agent, if only one"))
    keywords: Names = Field((), title=N_("Words in the questions that it governs (none: all)"))
    versions: list[PolicyVersion] = []

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        self.versions.sort(key=lambda version: version.effective_at)
        if len({version.label for version in self.versions}) < len(self.versions):
            raise ValueError(_("Each version needs a label of its own."))
        return self

    def at(self, time: datetime) -> PolicyVersion | None:
        return next((v for v in reversed(self.versions) if v.effective_at <= time and not v.draft), None)

    def governs(self, agent: str | None, question: str) -> bool:
        about = not self.keywords or any(word.casefold() in question.casefold() for word in self.keywords)
        return about and self.agent in (None, agent)


class Proposal(Written):
    """A change to one component of an agent, and the cases that it is meant to fix."""

    name: str | None = None
    component: str = Field(min_length=1)
    reason: str = Field(min_length=1)
    dataset: str | None = None
    targets: Names = ()
    slice: str | None = None
    minutes: float | None = Field(None, ge=0)
    found_by: Annotated[Literal["loop", "ad_hoc"] | None, AnyCase] = None
    model_drafted: bool = False

    @model_validator(mode="after")
    def _has_targets(self) -> Self:
        if not self.targets and not self.slice:
            raise ValueError(_("Name the target cases, or a slice."))
        return self


class Fix(Model):
    """A proposal's cases, as the checks need them."""

    name: str
    targets: list[str]
    controls: list[str]
    unseen: list[str]  # the targets' variants and holdout cases

    @classmethod
    def of(cls, proposal: Proposal, cases: Mapping[str, Case | Result]) -> Self:
        """A holdout case that rewords no case in particular belongs to the targets if it has a tag of theirs, or none."""
        plain = {i: c for i, c in cases.items() if not (c.control or c.holdout or c.variant_of)}
        in_slice = [i for i, case in plain.items() if proposal.slice in case.tags]
        goals = [case_id for case_id in in_slice if cases[case_id].suite == "capability"]
        targets = list(dict.fromkeys([*proposal.targets, *(goals or in_slice)]))
        tags = {*cases[target].tags for target in targets if target in cases}
        controls, unseen = [], []
        for i, case in cases.items():
            near = i not in targets and (not case.tags or not tags.isdisjoint(case.tags))
            if case.control in targets or (case.control is True and near):
                controls.append(i)
            if case.variant_of in targets or (case.holdout and not case.variant_of and near):
                unseen.append(i)
        return cls(name=proposal.name or "", targets=targets, controls=controls, unseen=unseen)
