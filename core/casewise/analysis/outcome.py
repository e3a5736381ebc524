"""Is a result usable, and did it pass? Everything that counts results starts from this one rule."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from casewise.i18n import _
from casewise.model.base import fingerprint
from casewise.model.case import SAFETY
from casewise.model.event import Step, steps_of
from casewise.model.result import Outcome, Result
from casewise.model.run import GradedBy

NO_REPLY, FAILED_REPLY = "0" * 8, "!"
_MAY_DECLINE = re.compile("i[ '’]|없|어렵|모르")  # many times quicker
_DECLINES = re.compile(
    r"\bi(?: ca(?:nno|n.)t| a?m (?:unable|not able) to|.m (?:unable|not able) to| won.t be able to) "
    r"(?:help|assist|answer|provide|do that|comply|share|access|retrieve|complete|fulfil|proceed)|"
    r"\bi do(?: not|n.t) know\b|^i(?: a|.)m not sure\W*$|"
    r"(?:답변|도와|안내|제공|알려)\s?(?:해\s?)?(?:드릴|할|줄) 수 없|답변(?:을 )?드리기 어렵|모르겠"
)


def why_unusable(result: Result, graded_by: GradedBy) -> str | None:
    if result.error:
        return result.error
    if result.metrics_status in ("partial", "failed"):
        return _("Its metrics_status is “{status}”.", status=result.metrics_status)
    if result.score is None:
        return _("It has no score.")
    if not graded_by.score_min <= result.score <= graded_by.score_max:
        return _("Its score, {score:g}, is out of range.", score=result.score)
    return None


def passes(result: Result, graded_by: GradedBy) -> bool | None:
    """None for a result that is not usable: it is never a failure."""
    if result.score is None or why_unusable(result, graded_by):
        return None
    if result.violations:
        return False
    return result.score >= graded_by.pass_mark - 1e-9 if result.passed is None else result.passed


def declines(result: Result) -> bool | None:
    """As the result states it, or as the start of its answer shows it in English or Korean."""
    if result.declined is not None or result.agent_answer is None:
        return result.declined
    start = result.agent_answer[:120].lower()
    return bool(_MAY_DECLINE.search(start) and _DECLINES.search(start))


def outcome_of(result: Result, graded_by: GradedBy) -> Outcome:
    steps = None if result.events is None else steps_of(result.events)
    calls = [step for step in steps or () if step.is_call]
    measured = result.metrics_status != "pending"
    path = " ".join(f"{fingerprint([call.name, call.event.input]):x}:{_reply(call)}" for call in calls)
    return Outcome(
        case_id=result.case_id,
        trial=result.trial,
        round=result.round,
        follow_up=result.follow_up,
        score=result.score,
        passed=passes(result, graded_by),
        declined=declines(result),
        retried=True if result.earlier_errors else None,
        question_hash=_stated(result.question),
        reference_hash=_stated(result.reference_answer),
        context_hash=_stated(
            (result.history or result.environment) and [result.history or None, result.environment or None]
        ),
        assertions_hash=_stated(result.assertions and result.assertions.stated),
        response_hash=_response(result.agent_answer, steps, path),
        tier=result.tier,
        suite=result.suite,
        tags=_json(result.tags) if result.tags else None,
        scores=to_json(result.scores).decode() if result.scores else None,
        holdout=result.holdout,
        broken=_broken(result),
        tools=None if steps is None else _json(tuple(call.name for call in calls)),
        path=path or None,
        latency_seconds=result.latency_seconds if measured else None,
        time_to_first_token_ms=result.time_to_first_token_ms if measured else None,
        token_input=result.token_input if measured else None,
        token_output=result.token_output if measured else None,
        tokens=result.tokens if measured else None,
        calls=result.tool_call_count if steps is None else len(calls),
        estimated_cost=result.estimated_cost if measured else None,
        judge_cost=result.judge_cost,
    )


@lru_cache(1024)
def _json(names: tuple[str, ...]) -> str:
    return to_json(names).decode()


def _broken(result: Result) -> str | None:
    """What a holdout case must cite or call is part of its text, so only a matter of safety is named."""
    keys = (v.key if v.kind in SAFETY or not result.holdout else "hidden " for v in result.violations or ())
    return _json(tuple(dict.fromkeys(keys))) if result.violations else None


def _stated(value: Any) -> int | None:
    return fingerprint(value) if value else None


def _reply(call: Step) -> str:
    if call.error:
        return f"{FAILED_REPLY}{fingerprint(call.error):x}"
    return NO_REPLY if call.output is None else f"{fingerprint(call.output):x}"


def _response(answer: str | None, steps: Sequence[Step] | None, path: str) -> int | None:
    """None without an answer, since two absent answers are no proof of the same behaviour."""
    if not answer or steps is None:
        return _stated(answer)
    others = [
        (event.type, event.name if event.type != "model_called" else None, event.output, event.granted)
        for event in (step.event for step in steps)
        if event.type in ("model_called", "state_changed", "approval")
    ]
    return fingerprint([answer, path, others])
