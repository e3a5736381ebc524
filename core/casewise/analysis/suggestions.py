"""A correction's likely class and root cause, for a person to decide on; and where to look first."""

import re
from typing import Any

from casewise.analysis.triage import Subject
from casewise.analysis.words import GAVE_UP, figures_of, is_rewording, says, stems_of, text_of
from casewise.i18n import N_, _
from casewise.model.event import calls_of
from casewise.model.triage import Triage
from casewise.wording import clip

_TRANSIENT = re.compile(
    r"time[d ]*out|\b(429|50[234])\b|rate.?limit|unavailable|connection|overloaded|시간 초과", re.IGNORECASE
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
    if errors and (s.story.error or s.new is None or GAVE_UP.search(text_of(s.story.answer))):
        return Triage(kind="transient"), _("It ran into: {error}", error=clip(errors[-1], 120))
    if (excuse := _EXCUSE.search(answer := text_of(s.story.answer))) and not re.search(r"\d", answer):
        return Triage(kind="transient"), _("The trace says “{words}”.", words=excuse[0])
    return _failure_or_taste(s)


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
        return Triage(kind="preference"), _("The correction says “{words}”.", words=clip(tone.string))
    if s.new is None:
        if broke := next((event for event in s.story.events if event.error), None):
            return failure("tool_call", "tool"), _("It ran into: {error}", error=clip(broke.error, 120))
        return failure("final_answer", None), _("No right answer was given. Read the trace.")
    if is_rewording(s.old, s.new):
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
