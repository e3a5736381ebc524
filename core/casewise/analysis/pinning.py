"""From a masked trace and its correction to cases that can be run again."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from casewise.analysis.triage import Subject
from casewise.analysis.words import NUMBER, STAND_IN, facts_of, figures_of, says, text_of, words_of
from casewise.i18n import _
from casewise.model.base import canonical, plain
from casewise.model.case import Assertions, CannedReply, Case, CaseLabel, Environment, ExpectedCall
from casewise.model.event import Event, calls_of
from casewise.model.masking import PLACEHOLDER
from casewise.model.triage import BusinessPolicy, PolicyVersion, Triage
from casewise.wording import listing

_LONE_NUMBER = re.compile(rf"(?<![\d._:/-])(?!0\d)(?>{NUMBER})(?![\d_:/-])")
JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def replies_of(events: Sequence[Event]) -> list[CannedReply]:
    """Each tool's last good reply answers any call of it, since a mended agent will not call it just as before."""
    good = [call for call in calls_of(events) if call.reply and not call.error]
    general = {call.name: CannedReply(name=call.name, reply=call.output) for call in good}
    others = (call for call in good if call.output != general[call.name].reply)
    exact = [
        CannedReply(name=call.name, arguments=call.event.input, reply=call.output)
        for call in others
        if isinstance(call.event.input, dict)
    ]
    return [*exact, *general.values()]


def tools_of(events: Sequence[Event]) -> list[dict[str, Any]]:
    """A trace shows its tools' names and arguments. Their types are left open: the trace's may be the very fault."""
    names: dict[str, dict[str, Any]] = {}
    for call in calls_of(events):
        given = call.event.input if isinstance(call.event.input, dict) else {}
        names.setdefault(call.name, {}).update({name: {} for name in given})
    return [
        {"name": name, "parameters": {"type": "object", "properties": known}} for name, known in names.items()
    ]


def pinned(s: Subject, case_id: str, at: datetime, version: PolicyVersion | None) -> Case:
    """The question in its environment, with nothing yet to say what is right."""
    policy = {"policy_version": version.label, "policy": version.text} if version else {}
    events = s.story.events
    environment = Environment(
        as_of=at.isoformat(), tools=tools_of(events), tool_replies=replies_of(events), **policy
    )
    return Case(
        id=case_id,
        question=s.question or "…",
        history=s.story.history,
        environment=environment,
        tags=tuple(s.story.trace.tags),
    )


def failure_case(s: Subject, case_id: str, triage: Triage, by: str) -> Case:
    case = pinned(s, case_id, s.asked_at, s.policy_versions[0])
    case.tier, case.suite = "negative", "capability"
    label, answer = triage.label or "incorrect", text_of(s.story.answer)
    case.labels = (CaseLabel(label=label, answer=answer, reason=triage.reason or None, by=by),)
    if s.new is not None and s.call and s.argument not in ("sql", "query"):
        case.expected_tools = (ExpectedCall(name=s.call.name, arguments={s.argument: s.new}),)
        case.assertions = Assertions(arguments={s.call.name: {s.argument: JSON_TYPES[type(s.new)]}})
    elif s.new is not None and s.field in ("state", "states"):
        many = isinstance(s.new, list)
        case.assertions = Assertions(states=s.new) if many else Assertions(final_state=text_of(s.new))
    elif s.new is not None:
        case.reference_answer = text_of(s.new)
    return case


def twin_cases(s: Subject, case_id: str) -> list[Case]:
    """One question at two times, each with its own policy, replies and answer. The older guards the newer."""
    then, now = s.policy_versions
    at, answers = s.corrected_at, [text_of(s.new), text_of(s.old)]
    later = s.later_version if then == now else None
    is_overtaken = later and not facts_of(s.new) <= set(words_of(later.text))  # the correction itself
    if later and is_overtaken:
        moved = _updated(answers[0], then.text if then else answers[0], later.text)
        now, at, answers = later, later.effective_at, [moved * (moved != answers[0]), answers[0]]
    newer, older = pinned(s, case_id, at, now), pinned(s, f"{case_id}-before", s.asked_at, then)
    newer.tier, newer.suite, older.control = "negative", "capability", case_id
    newer.reference_answer, older.reference_answer = (answer or None for answer in answers)
    if is_overtaken and replies_back_the_old(older, s):
        newer, older = (with_corrected_replies(c, text_of(s.old), text_of(s.new)) for c in (newer, older))
    before, after = (then.text, now.text) if then and now and then != now else (text_of(s.old), answers[0])
    return [with_corrected_replies(newer, before, after), older]


def _updated(value: Any, before: str, after: str) -> Any:
    """The reply as it would be now: the new text for the old, or else the new numbers for the old."""
    spellings = (re.findall(NUMBER, re.sub(PLACEHOLDER, " ", text)) for text in (before, after))
    old, new = ({words_of(number)[0]: number for number in own} for own in spellings)
    swaps = dict(zip((n for n in old if n not in new), (n for n in new if n not in old), strict=False))

    def spelled(found: re.Match[str]) -> str:
        """10 days are not a price of 10.00, and a bare number stays bare."""
        number = words_of(found[0])[0]
        if number not in swaps or ("." in found[0]) != ("." in old[number]):
            return found[0]
        own = new[swaps[number]]
        return swaps[number] if found[0].isdecimal() and not own.isdecimal() else own

    def update(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: update(item) for key, item in part.items()}
        if isinstance(part, list):
            return list(map(update, part))
        if isinstance(part, str):
            return part.replace(before, after) if before in part else _LONE_NUMBER.sub(spelled, part)
        number = swaps.get(str(part), "")
        return json.loads(number) if re.fullmatch(r"[1-9]\d*(\.\d+)?|0(\.\d+)?", number) else part

    return update(value)


def has_conditions(case: Case) -> bool:
    return bool(case.reference_answer or case.expected_tools or (case.assertions and case.assertions.stated))


def replies_back_the_old(case: Case, s: Subject) -> bool:
    pins = case.environment or Environment()
    replies = set(words_of([reply.reply for reply in pins.tool_replies]))
    old, new = facts_of(s.old), facts_of(case.reference_answer)
    return s.field == "answer" and bool((old - new) & replies and new - old and not (new - old) & replies)


def with_corrected_replies(case: Case, before: str, after: str) -> Case:
    case = case.model_copy(deep=True)
    for reply in case.environment.tool_replies if case.environment and before and after else ():
        reply.reply = _updated(reply.reply, before, after)
    return case


def mended(case: Case, s: Subject) -> Case | None:
    """With the correction put into its tool replies, where they back the old answer and that mends it."""
    if not replies_back_the_old(case, s):
        return None
    case = with_corrected_replies(case, text_of(s.old), case.reference_answer or "")
    return None if replies_back_the_old(case, s) else case


def warnings_for(case: Case, s: Subject | None) -> Iterator[str]:
    """Ways in which the case could not fail, or could not pass, as masking left it."""
    if not has_conditions(case):
        yield _("Nothing says what is right yet. Add a reference answer or an assertion.")
    if s and s.new is not None and canonical([s.old]) == canonical([s.new]):
        yield _("Once masked, the wrong value and the right one are the same, so this case cannot fail.")
    later = s and s.later_version
    if (
        s
        and later
        and case.environment
        and case.environment.policy_version == later.label
        and case.reference_answer
    ):
        yield _(
            "casewise worked this answer out from the policy's version {name}. Check it.", name=later.label
        )
    reference = plain(case.reference_answer or "")
    if is_query(reference) and STAND_IN.search(reference):
        yield _(
            "The reference query holds a masked value, so it may return no rows and match any empty result."
        )
    if s and replies_back_the_old(case, s):
        yield _(
            "The pinned tool replies back the old answer, not the new one. Edit them, or borrow a good trace's."
        )
    elif s and case.environment and case.environment.tool_replies and not is_query(reference):
        figures = figures_of(reference) - figures_of(s.old)
        if unseen := sorted(figures - set(words_of(case.given))):
            yield _(
                "The answer needs {figures}, which nothing in the case tells the agent.",
                figures=listing(unseen),
            )
    if expects_the_unseen(case):
        yield _(
            "It expects a masked value that the agent is never shown, so it may be unable to pass. Edit the draft."
        )


def expects_the_unseen(case: Case) -> bool:
    expected = canonical([case.reference_answer, *(call.arguments for call in case.expected_tools)])
    return any(stand_in not in case.given for stand_in in STAND_IN.findall(expected))


def twin_warnings(cases: Sequence[Case]) -> Iterator[str]:
    """Twins that expect two answers, though nothing that the agent is shown has changed between them."""
    pins = [c.environment for c in cases if c.environment and c.question == cases[0].question]
    if len({pin.as_of for pin in pins}) > len({canonical(pin.stated | {"as_of": None}) for pin in pins}):
        yield _(
            "The twins have the same policy and tool replies, so an agent may be unable to pass both. "
            "Edit the newer one to hold what changed."
        )


def is_query(text: str | None) -> bool:
    return bool(re.match(r"\s*(select|with)\s", text or "", re.IGNORECASE))


def is_outdated(case: Case, policy: BusinessPolicy, now: datetime) -> bool:
    """Its answer is an earlier version's, and nothing pins it to that version's time."""
    current = policy.at(now)
    if not current or not policy.governs(policy.agent, case.question) or not facts_of(case.reference_answer):
        return False
    pins = case.environment or Environment()
    if pins.policy_version not in (None, current.label) or (pins.time and pins.time < current.effective_at):
        return False
    earlier = [version for version in policy.versions if version.effective_at < current.effective_at]
    return any(
        says(case.reference_answer, v, current) and not says(case.reference_answer, current, v)
        for v in earlier
    )
