"""Short statements about runs and cases that every report shares."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

from casewise.analysis.comparison import CaseChange, Comparison, Trials
from casewise.analysis.diffs import align_steps
from casewise.analysis.tools import ToolChange
from casewise.formats.cells import as_text
from casewise.formats.identity import CONTENT_ID
from casewise.i18n import _, n_
from casewise.model.case import violation_text
from casewise.model.decision import Decision
from casewise.model.event import calls_of
from casewise.model.result import Result
from casewise.model.run import GradedBy, Run, Summary
from casewise.model.trace import Story
from casewise.wording import amount, clip, passed_of, percent, points, term, when
from casewise.workbench.comparing import CaseDetail, Compared
from casewise.workbench.intake import Intake
from casewise.workbench.masking import counts_line


def tally_line(summary: Summary) -> str:
    line = passed_of(summary.passed, summary.usable, summary.errors)
    if summary.usable + summary.errors > summary.cases:
        line = _("trials: {tally}", tally=line)
    if summary.pass_rate is None or percent(summary.pass_rate) == percent(summary.passed / summary.usable):
        return line
    return _("{rate} by case ({trials})", trials=line, rate=percent(summary.pass_rate))


def sides(comparison: Comparison) -> list[tuple[str, Run, Summary]]:
    """Each run with its role in the comparison, the candidate last."""
    runs = [side.run for side in comparison.evidence.sides]
    return list(zip([_("Baseline"), _("Candidate")][-len(runs) :], runs, comparison.summaries, strict=True))


def score_figure(comparison: Comparison) -> str | None:
    """The mean score before and after, where scores say more than pass and fail do."""
    if not comparison.evidence.noise.score:
        return None
    pairs, scale = comparison.pairs, comparison.evidence.candidate.run.evaluator
    shares = (float(side.score[pairs.comparable].mean()) for side in pairs.sides)
    return " → ".join(amount(scale.score_min + s * (scale.score_max - scale.score_min)) for s in shares)


def title_and_rest(case_id: str, question: str | None) -> tuple[str, str]:
    """An id that casewise made up tells a reader nothing, so the question leads."""
    if question and CONTENT_ID.fullmatch(case_id):
        return clip(question, 120), ""
    return clip(case_id, 120), clip(question, 120)


def trials_line(trials: Trials | None) -> str:
    if trials is None:
        return "–"
    if not trials.usable:
        return _("error")
    if trials.usable == 1 and not trials.errors:
        return _("pass") if trials.passes else _("fail")
    return f"{trials.passes}/{trials.usable}"


def change_line(case: CaseChange) -> str:
    line = f"{trials_line(case.baseline)} → {trials_line(case.candidate)}"
    old, new = case.baseline, case.candidate
    moved = case.change in ("regressed", "improved")
    by_score = moved and old and new and old.passes * new.usable == new.passes * old.usable
    return _("score {change}%", change=points(case.score_change)) if by_score else line


def rate_line(comparison: Comparison) -> str | None:
    before, after = comparison.pass_rates
    if before is None:
        return None
    cases = int(comparison.pairs.comparable.sum())
    return _(
        "Pass rate {before} → {after} on {cases:,} comparable cases",
        before=percent(before),
        after=percent(after),
        cases=cases,
    )


def interval_line(comparison: Comparison) -> str:
    suite = comparison.evidence.noise.suite
    if not suite or not any(comparison.pass_rates):  # where nothing passes, only the mean score tells
        return ""
    change = _("{delta} points, likely {range}", delta=points(suite.delta), range=suite.likely_text)
    if suite.cases == comparison.pairs.comparable.sum():
        return change
    if (comparison.pairs.capability & comparison.pairs.comparable).any():
        scope = _("Regression suite ({cases:,})", cases=suite.cases)
    else:
        scope = _("On the {cases:,} not merely regraded", cases=suite.cases)
    return f"{scope}: {change}"


def decision_line(decision: Decision) -> str:
    line = _(
        "{choice} by {who}, {when}: {reason}",
        choice=term(decision.choice),
        who=decision.by,
        when=when(decision.at),
        reason=decision.reason,
    )
    if decision.override:
        line += " " + _("(override of a {verdict})", verdict=term(decision.verdict).lower())
    return line


def back_line(item: Any) -> str:
    """Of the latest correction like one that was fixed."""
    day = when(item.time)[:10]
    if item.kind:
        return _("came back on {day}", day=day)
    return _("reported again on {day}, not yet triaged", day=day)


def parting_line(detail: CaseDetail) -> str | None:
    """The first step at which the two trajectories differ."""
    before, after = detail.telling
    if not before or not after or before.events is None or after.events is None:
        return None
    differing = [pair for pair in align_steps(before.events, after.events) if pair.difference]
    first = next((pair for pair in differing if pair.step.is_call), next(iter(differing), None))
    if not first:
        return None
    calls = calls_of((before if first.before else after).events or [])
    values = {"number": sum(call.at <= first.step.at for call in calls), "name": first.step.name}
    if not first.step.is_call:
        return _("The paths part at “{name}”.", **values)
    if first.difference == "reply" and first.after:
        reply = clip(as_text(first.after.error or first.after.output), 90)
        return _("Call {number}, {name}, is the same but got another reply: {reply}", reply=reply, **values)
    if first.difference == "arguments":
        return _("The paths part at call {number}: {name} has other arguments.", **values)
    if first.difference == "dropped":
        return _("The paths part at call {number}: the candidate skips {name}.", **values)
    return _("The paths part at call {number}: the candidate adds {name}.", **values)


def tool_table(tools: list[ToolChange]) -> tuple[list[str], list[list[str]]]:
    rows = []
    for tool in tools:
        counts = (f"{len(cases):,}" for cases in (tool.dropped, tool.added, tool.other_replies))
        rows.append([tool.name, tool.calls_text, *counts])
    return [_("Tool"), _("Calls"), _("Dropped in"), _("Added in"), _("Another reply in")], rows


def reason_line(detail: CaseDetail) -> str:
    """Why the candidate's result is as it is, as far as that is known."""
    new = detail.telling[1]
    if new and new.violations:
        return clip(new.violations[0].text, 120)
    said = new and (new.judge_reasoning or (new.agent_answer and f"{_('Answer')}: {new.agent_answer}"))
    return parting_line(detail) or clip(said or "", 120)


def case_table(compared: Compared, most: int) -> tuple[list[str], list[list[str]]]:
    """The worst regressions, for a log or a comment that anyone may read: so with no text of a holdout."""
    comparison, rows = compared.comparison, []
    worst = [
        case for case in comparison.cases(comparison.worst_in_scope[:most]) if case.change == "regressed"
    ]
    for case in worst:
        detail = compared.detail(case.case_id)
        asked = next((result.question for result in detail.telling if result and result.question), "")
        hidden = any(result and result.holdout for result in detail.telling)
        question, why = ("", "") if hidden else (clip(asked, 60), reason_line(detail))
        rows.append([*title_and_rest(case.case_id, question), change_line(case), term(case.cause), why])
    header = [_("Case"), _("Question"), _("Change"), _("Cause"), _("Why")]
    filled = [any(column) for column in zip(*rows, strict=True)]
    return list(compress(header, filled)), [list(compress(row, filled)) for row in rows]


def _stated(facts: Mapping[str, object]) -> dict[str, str]:
    return {label: str(value) for label, value in facts.items() if value}


def run_setup(run: Run) -> dict[str, str]:
    facts = {
        _("Status"): run.status_text + (f": {run.error}" if run.error else ""),
        _("Agent"): run.agent,
        _("Model"): run.model,
        _("Version"): run.agent_version,
        _("Dataset"): run.dataset_label,
        _("Proposal"): run.proposal,
        _("Graded again from"): run.graded_from,
        _("Evaluator"): f"{run.evaluator.label}, {run.evaluator.scale}",
        _("Judge model"): run.evaluator.model,
    }
    return _stated(facts)


def run_facts(run: Run, summary: Summary) -> dict[str, str]:
    """Its setup and its figures, label by label."""
    total = summary.cases if run.total_cases is None else run.total_cases
    facts = run_setup(run) | {
        _("Cases"): _("{done:,} of {total:,}", done=summary.cases, total=total),
        _("Results"): tally_line(summary),
        _("Pass rate"): summary.pass_rate is not None and f"{summary.pass_rate:.1%}",
        _("Mean score"): summary.mean_score is not None and amount(summary.mean_score),
        _("Follow-up trials"): summary.follow_ups and f"{summary.follow_ups:,}",
    }
    if (k := len(summary.pass_hat_k)) > 1:
        facts[_("Chance that all of 1 to {k} trials pass (pass^k)", k=k)] = ", ".join(
            f"{p:.3f}" for p in summary.pass_hat_k
        )
        facts[_("Chance that any of 1 to {k} trials passes (pass@k)", k=k)] = ", ".join(
            f"{p:.3f}" for p in summary.pass_at_k
        )
        facts[_("Unstable cases")] = f"{summary.unstable_cases:,}"
    facts |= {
        _("Tool calls"): summary.tool_calls is not None and f"{summary.tool_calls:,}",
        _("Mean latency"): amount(summary.latency_seconds, "s"),
        _("Tokens"): summary.token_input is None and amount(summary.tokens),
        _("Tokens in / out"): summary.token_input is not None
        and f"{amount(summary.token_input)} / {amount(summary.token_output)}",
        _("Cost"): amount(summary.estimated_cost, "$"),
        _("Judge's cost"): run.evaluator.is_judge and amount(summary.judge_cost, "$"),
    }
    return _stated(facts)


def result_line(result: Result, scale: GradedBy) -> str:
    tokens = result.tokens
    parts = [
        result.score is not None
        and (result.score not in (0, 1) or scale.score_max != 1)
        and _("score {score}", score=amount(result.score)),
        result.latency_seconds is not None and amount(result.latency_seconds, "s"),
        tokens and n_("{n} token", "{n} tokens", tokens),
        result.estimated_cost is not None and amount(result.estimated_cost, "$"),
        result.follow_up and _("follow-up trial"),
    ]
    return " · ".join(part for part in parts if isinstance(part, str))


def broken_lines(summary: Summary) -> list[str]:
    return [
        n_("In {n} case, {what}.", "In {n} cases, {what}.", cases, what=violation_text(key))
        for key, cases in summary.broken.items()
    ]


def intake_lines(intake: Intake) -> list[str]:
    stored = _(
        "New traces: {traces:,}. Events: {events:,}. Corrections: {corrections:,}.",
        traces=intake.traces,
        events=intake.events,
        corrections=intake.corrections,
    )
    return [stored, counts_line(intake.masked)] if intake.events else [_("All of this is stored already.")]


def trace_facts(story: Story) -> dict[str, str]:
    tokens = [story.total("token_input"), story.total("token_output")]
    facts = {
        _("Agent"): story.agent,
        _("When"): story.time and when(story.time),
        _("Versions"): ", ".join(f"{name} {version}" for name, version in story.versions.items()),
        _("Tags"): ", ".join(story.trace.tags),
        _("Latency"): story.latency_ms is not None and amount(story.latency_ms / 1000, "s"),
        _("Tokens in / out"): any(tokens) and " / ".join(map(amount, tokens)),
        _("Cost"): amount(story.total("cost"), "$"),
    }
    return _stated(facts)
