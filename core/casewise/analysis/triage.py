"""A correction beside its trace and policy: which others are like it, and which contradict it."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

lazy from rapidfuzz.distance import Indel

from casewise.analysis.words import (
    STAND_IN,
    facts_of,
    figures_of,
    gist_of,
    has_masked_amounts,
    is_particular,
    text_of,
    words_of,
)
from casewise.model.base import canonical, digest
from casewise.model.event import Event, Step, calls_of
from casewise.model.trace import Story
from casewise.model.triage import BusinessPolicy, PolicyVersion
from casewise.model.values import json_or_text

_ADDRESSED = re.compile(r"\[NAME_\w+\] ?(?:고객님|회원님|님)?")


@dataclass
class Subject:
    """A trace, and the correction of it if there is one. `arrived` stands in for times that are not stated."""

    story: Story
    correction: Event | None
    arrived: datetime
    policy: BusinessPolicy | None = None
    # What each stand-in hides, as a hash.
    amounts: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def facts(self, value: Any) -> set[str]:
        """Comparable between traces, each of which numbers its own stand-ins."""
        return {self.amounts.get(fact, fact) for fact in facts_of(value)}

    @property
    def question(self) -> str:
        return text_of(self.story.question)

    @property
    def field(self) -> str:
        return (self.correction.field if self.correction else None) or "answer"

    @cached_property
    def call(self) -> Step | None:
        """The call whose argument was corrected: the field is `tool.argument`, or just the argument."""
        tool, _dot, argument = self.field.rpartition(".")
        calls = [call for call in calls_of(self.story.events) if tool in ("", call.name)]
        with_it = [
            call for call in calls if isinstance(call.event.input, dict) and argument in call.event.input
        ]
        return next(reversed(with_it or (calls if tool else [])), None) if self.field != "answer" else None

    @property
    def argument(self) -> str:
        return self.field.rpartition(".")[2]

    @property
    def old(self) -> Any:
        if self.correction and self.correction.input is not None:
            return self.correction.input
        given = self.call.event.input if self.call else None
        return given.get(self.argument) if isinstance(given, dict) else self.story.answer

    @property
    def new(self) -> Any:
        return self.correction.output if self.correction else None

    @property
    def has_masked_amounts(self) -> bool:
        return has_masked_amounts(self.question, self.old, self.new)

    @cached_property
    def errors(self) -> list[str]:
        """Of the trace and its calls, also where a tool put one in its reply."""
        replies = (json_or_text(event.output) for event in self.story.events if event.type == "tool_returned")
        stated = [event.error for event in self.story.events] + [
            r.get("error") for r in replies if isinstance(r, dict)
        ]
        return [text_of(error) for error in stated if error]

    @property
    def asked_at(self) -> datetime:
        return self.story.time or self.arrived

    @property
    def corrected_at(self) -> datetime:
        return (self.correction.time if self.correction else None) or self.arrived

    @property
    def policy_versions(self) -> tuple[PolicyVersion | None, PolicyVersion | None]:
        """In force when it was asked, and when it was corrected."""
        return (p.at(self.asked_at), p.at(self.corrected_at)) if (p := self.policy) else (None, None)

    @property
    def later_version(self) -> PolicyVersion | None:
        """The latest, if it took effect after the correction, which may then be out of date itself."""
        versions = self.policy.versions if self.policy else []
        return next(
            (v for v in reversed(versions) if not v.draft and v.effective_at > self.corrected_at), None
        )

    @property
    def group(self) -> str:
        """The same for one argument, one error, one change of a number, one wrong answer, or one question."""
        gone, come = facts_of(self.old) - facts_of(self.new), facts_of(self.new) - facts_of(self.old)
        are_figures = all(word[0].isdecimal() and len(word) < 5 for word in gone | come)
        old, new = (words_of(_ADDRESSED.sub("", text_of(value))) for value in (self.old, self.new))
        if self.call and self.argument not in ("sql", "query"):
            like = [self.call.name, self.argument]
        elif self.new is None and self.story.error:
            like = [word for word in words_of(self.story.error)[:12] if not word[0].isdecimal()]
        elif are_figures and 0 < len(gone) <= 2 and 0 < len(come) <= 2:
            topic = next((word for word, figure in pairwise(old) if figure in gone), "")
            like = [topic[: 4 if topic.isascii() else 2], *sorted(gone), "→", *sorted(come)]
        elif len(old) > 3 and self.field == "answer" and is_particular(self.old, self.question):
            like = old  # one mistake, however it is corrected
        elif old and len(new) > 2 and self.field == "answer":
            like = [*old, "→", *new]
        else:
            like = [
                word for word in words_of(gist_of(self.question, self.question)) if not word[0].isdecimal()
            ]
        return digest(self.story.agent or "", *like or [self.story.trace.id])


def disagree(one: Subject, other: Subject) -> bool:
    """Two answers to one question, under one version of the policy. Another wording of the same numbers is none."""
    if one.new is None or other.new is None or one.field != other.field:
        return False
    return one.policy_versions[1] == other.policy_versions[1] and one.facts(one.new) != other.facts(other.new)


def closeness(one: Subject, other: Subject) -> float:
    """How alike two corrections are but for their numbers, from 0 to 1. A reworded question gets much the same answer."""

    def wording(value: Any) -> str:
        return re.sub(r"[\W\d]", "", _ADDRESSED.sub("", text_of(value)[:1000]).casefold())

    texts = ((one.question, other.question), (one.old, other.old), (one.new, other.new))
    is_specific = len(facts_of(one.old)) > 3 or bool(figures_of(one.old))  # a "no" is said of many things
    same_mistake = is_specific and not one.errors and one.facts(one.old) == other.facts(other.old)
    ours, theirs = (
        {canonical([c.name, c.event.input]) for c in calls_of(s.story.events) if c.event.input}
        for s in (one, other)
    )
    same_lookup = any(not STAND_IN.search(call) for call in ours & theirs)
    alike = sum(Indel.normalized_similarity(*map(wording, pair)) for pair in texts)
    shared = same_mistake + same_lookup / 2
    return min(1, (shared + alike * (1 if shared else 0.6)) / 4)
