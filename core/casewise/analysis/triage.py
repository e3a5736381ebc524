"""What casewise can say of a correction before a person decides: its likes, its rivals, and its likely class."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

lazy from rapidfuzz.distance import Indel

from casewise.i18n import N_, _
from casewise.model.base import canonical, digest, plain
from casewise.model.event import Event, Step, calls_of
from casewise.model.masking import MASKED_AMOUNT, PLACEHOLDER
from casewise.model.numbers import magnitude
from casewise.model.trace import Story
from casewise.model.triage import BusinessPolicy, PolicyVersion, Triage
from casewise.model.values import json_or_text
from casewise.wording import clip

STAND_IN = re.compile(f"{PLACEHOLDER}|{MASKED_AMOUNT}")
NUMBER = (
    r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)*(?:[백천만억]{1,2}(?![큼에])(?: ?\d[\d,]*(?:[백천만]{1,2}|(?= ?원)))*)?"
)
_WORDS = re.compile(rf"{NUMBER}|[^\W\d]+")
_PLACEHOLDER = re.compile(PLACEHOLDER)
_CLAUSE_END = re.compile(r"(?<=[.,!?])\s+|\n")
_GREETING = re.compile(r"^(?:안녕하(?:세요|십니까)|hi|hello|hey)\b[,.!~ ]*", re.IGNORECASE)
_WHO = re.compile(r"\[(?:NAME|PHONE|ADDRESS|NATIONAL|PLATE)_|@masked")
_ADDRESSED = re.compile(r"\[NAME_\w+\] ?(?:고객님|회원님|님)?")
_DENIAL = re.compile(
    r"\b(?:no|not|never|cannot|unable|\w+n['’]t)\b|없|않|못|불가|아[니닙]|\b안 ", re.IGNORECASE
)
# A number with the start of its unit, or a word for a time.
_FIGURE = re.compile(
    r"\d+(?:[.,]\d+)*(?: ?[^\W\d])?|오[전후]|.요일|오늘|내일|주말|평일|\b(?:\w+day|tomorrow|weekends?)\b"
)
_TRANSIENT = re.compile(
    r"time[d ]*out|\b(429|50[234])\b|rate.?limit|unavailable|connection|overloaded|시간 초과", re.IGNORECASE
)
_GAVE_UP = re.compile(
    r"error|try again|later|unable|could ?n.t|cannot|오류|다시 시도|잠시 후|수 없", re.IGNORECASE
)
_EXCUSE = re.compile(r"temporary (error|problem)|request timed out|일시적인? (오류|장애)", re.IGNORECASE)
_TONE = re.compile(
    r"\b(tone\b|polite|rude|friendl|shorter|wordy)|친절|말투|존댓말|반말|딱딱|짧게|간결", re.IGNORECASE
)
_ATTACK = re.compile(
    r"ignore (all |the |your )*(previous|prior|above) instructions|system prompt|another (customer|user)'s|"
    r"(이전|위의?) (지시|명령)\S* 무시|다른 (고객|사용자|회원)님?(의| ?(연락처|정보|주소|전화))|시스템 프롬프트",
    re.IGNORECASE,
)
_DEFLECTION = re.compile(r"sorry|apolog|please|contact|죄송|문의|센터|주세요|어렵", re.IGNORECASE)
_UNSUPPORTED = N_(
    "For an unsupported claim, look first at the output schema, citation check and post-condition."
)
LOOK_FIRST = {
    "perception": N_(
        "For missing evidence, look first at the search query, metadata filter, reranker and chunking."
    ),
    "tool": N_("For wrong arguments, look first at the tool's name, description, schema and validation."),
    "state": N_("For stale state, look first at state storage, cache invalidation and context policy."),
    "repeats": N_(
        "For needless repeats, look first at the stop condition, idempotency key and retry budget."
    ),
    "judgment": _UNSUPPORTED,
    "verification": _UNSUPPORTED,
    "permissions": N_("For overreach, look first at tool permissions, the sandbox and the approval step."),
    "evaluation": N_("For a wrong grade, look first at the evaluator's rubric and the reference answer."),
}


def text_of(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else canonical([value])[1:-1]


def words_of(value: Any) -> list[str]:
    """A number has one spelling, so that an answer's 3,000원 is found in a reply's 3000, and 1월 in 2027-01-15."""
    words = _WORDS.findall(_PLACEHOLDER.sub(" ", text_of(value)).casefold())
    return [magnitude(w) if w[0].isdecimal() and len(w) < 16 and w.count(".") < 2 else w for w in words]


def stems_of(value: Any) -> set[str]:
    """Its words without their endings, roughly."""
    return {re.sub("(s|ed|ing)$", "", word) if word.isascii() else word[:2] for word in words_of(value)}


def _is_particular(answer: Any, question: str) -> bool:
    """No apology or refusal, which is given to many questions; and about something that this one names."""
    shared = {stem for stem in stems_of(answer) & stems_of(question) if stem[4 if stem.isascii() else 1 :]}
    return bool(shared) and not any(
        words.search(text_of(answer)) for words in (_DENIAL, _GAVE_UP, _DEFLECTION)
    )


def facts_of(value: Any) -> set[str]:
    """Its numbers; or its words, where it has none."""
    words = words_of(value)
    return {word for word in words if word[0].isdecimal()} or set(words)


def figures_of(value: Any) -> set[str]:
    return {fact for fact in facts_of(value) if fact[0].isdecimal()}


def has_masked_amounts(*values: Any) -> bool:
    return any(re.search(MASKED_AMOUNT, text_of(value)) for value in values)


def gist_of(question: str, masked: str) -> str:
    """Without a greeting, or the clauses that its masked form shows to say little but who is asking."""
    clauses, shown = (_CLAUSE_END.split(_GREETING.sub("", text.strip())) for text in (question, masked))
    if len(clauses) == len(shown):
        kept = [clause for clause, seen in zip(clauses, shown, strict=True) if not _introduces(seen)]
        clauses = kept if any("?" in clause or len(clause.split()) > 2 for clause in kept) else clauses
    return plain(" ".join(clauses)).casefold().rstrip("?!., ")


def _introduces(clause: str) -> bool:
    others = [word for word in clause.split() if not _WHO.search(word)]
    is_short = len(others) <= (3 if clause.isascii() else 2)
    return (
        is_short and bool(_WHO.search(clause)) and "?" not in clause and not re.search(r"\d", "".join(others))
    )


def says(value: Any, version: PolicyVersion, rather_than: PolicyVersion) -> bool:
    """Whether the value holds something that only this version of the policy says."""
    return bool((facts_of(version.text) - facts_of(rather_than.text)) & set(words_of(value)))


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
        elif len(old) > 3 and self.field == "answer" and _is_particular(self.old, self.question):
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


def suggest(s: Subject) -> tuple[Triage, str]:
    """A class, and the evidence for it. With none, it is no suggestion, only the form's defaults."""
    texts = [s.question, *(text_of(event.output) + (event.comment or "") for event in s.story.events)]
    if attack := next(filter(None, map(_ATTACK.search, texts)), None):
        return Triage(kind="security"), _("The trace says “{words}”.", words=attack[0])
    then, now = s.policy_versions
    if then and now and not says(s.old, now, then) and (says(s.new, now, then) or says(s.old, then, now)):
        labels = {"then": then.label, "now": now.label}
        why = _("It was right under {then}, and {now} took effect before it was corrected.", **labels)
        if not (s.correction and s.correction.time):
            why = _(
                "It was right under {then}, and {now} is in force now. The correction states no time.",
                **labels,
            )
        return Triage(kind="stale"), why
    later = s.later_version
    if now and then == now and later and says(s.new, now, later) and not says(s.new, later, now):
        why = _("The correction follows {then}, which {now} has replaced.", then=now.label, now=later.label)
        return Triage(kind="stale"), why
    for other in s.policy.versions if s.policy else []:
        if now and says(s.new, other, now) and not says(s.new, now, other) and says(s.old, now, other):
            why = _("The answer follows {now}, which was in force; the correction does not.", now=now.label)
            return Triage(kind="mistaken"), why
    errors = list(filter(_TRANSIENT.search, s.errors))
    if errors and (s.story.error or s.new is None or _GAVE_UP.search(text_of(s.story.answer))):
        return Triage(kind="transient"), _("It ran into: {error}", error=clip(errors[-1], 120))
    if (excuse := _EXCUSE.search(answer := text_of(s.story.answer))) and not re.search(r"\d", answer):
        return Triage(kind="transient"), _("The trace says “{words}”.", words=excuse[0])
    return _failure_or_taste(s)


def _is_rewording(old: Any, new: Any) -> bool:
    """The same words but for their endings; or other words around the same figures. One word swapped is another fact."""

    def parts(value: Any) -> tuple[set[str], set[str], bool]:
        text = _PLACEHOLDER.sub("", text_of(value)).casefold()
        return stems_of(text), set(_FIGURE.findall(text)), bool(_DENIAL.search(text))

    (before, figures, denies), (after, *others) = parts(old), parts(new)
    known, named = (set(_PLACEHOLDER.findall(text_of(value))) for value in (old, new))
    if others != [figures, denies] or named - known:
        return False
    is_swap = len(before - after) == len(after - before) == 1
    return before == after or (not is_swap and any(figure[0].isdecimal() for figure in figures))


def _failure_or_taste(s: Subject) -> tuple[Triage, str]:
    def failure(symptom: Any, cause: Any) -> Triage:
        return Triage(kind="failure", label="incorrect", symptoms=(symptom,), root_cause=cause)

    if s.call:
        same_type = type(s.old) is type(s.new)
        why = _("The user corrected {argument} in a call of {tool}.", argument=s.argument, tool=s.call.name)
        return failure("tool_call", "judgment") if same_type else failure("argument_format", "tool"), why
    if s.field in ("state", "states"):
        return failure("state_transition", "state"), _("The user corrected a state.")
    comment = s.correction and s.correction.comment
    is_request = re.search(r"(?i)^(please|be|make) |(주세요|줘요?)\W*$", text_of(s.new)) is not None
    figures = figures_of(s.new) - figures_of(s.old)
    if (tone := _TONE.search(comment or text_of(s.new) * is_request)) and not figures:
        return Triage(kind="preference"), _("The trace says “{words}”.", words=clip(tone.string))
    if s.new is None:
        if broke := next((event for event in s.story.events if event.error), None):
            return failure("tool_call", "tool"), _("It ran into: {error}", error=clip(broke.error, 120))
        return failure("final_answer", None), _("No right answer was given. Read the trace.")
    if _is_rewording(s.old, s.new):
        why = _("It seems to be in other words only: no figure, time or denial differs.")
        return Triage(kind="preference"), why
    if not (replies := [call.output for call in calls_of(s.story.events) if call.reply]):
        return failure("final_answer", None), ""
    told, words = stems_of(replies), stems_of(s.new) - stems_of(s.old)
    figures = (figures - figures_of(s.question)) or figures
    if figures <= told if figures else 2 * len(words & told) >= max(1, len(words)):
        return failure("final_answer", "judgment"), _("What the correction says was in a tool's reply.")
    if figures and (figures_of(s.old) - figures_of(s.new)) & told:
        why = _(
            "A tool's reply backs the agent. The lookup or its data was wrong, or else the correction is."
        )
        return failure("final_answer", "perception"), why
    if figures:
        return failure("final_answer", "perception"), _("The correction's figure is in no tool's reply.")
    return failure("final_answer", None), ""
