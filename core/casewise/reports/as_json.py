"""The JSON of the CLI and the API. Its keys are the same in every language."""

from typing import Any

from casewise.analysis.checks import Check
from casewise.analysis.comparison import CaseChange
from casewise.analysis.noise import Shift
from casewise.model.masking import KINDS
from casewise.model.run import Run, Summary
from casewise.model.trace import Story
from casewise.workbench.comparing import Compared
from casewise.workbench.intake import Intake


def run_json(run: Run, summary: Summary) -> dict[str, Any]:
    facts = run.model_dump(mode="json", exclude={"config", "metadata", "totals"})
    facts["evaluator"]["pass_at"] = run.evaluator.pass_mark
    for key in ("total_cases", "completed_cases"):
        facts[key] = summary.cases if facts[key] is None else facts[key]
    return facts | summary.model_dump(exclude={"case_set", "timing"})


def comparison_json(compared: Compared, cases: slice = slice(None)) -> dict[str, Any]:
    comparison = compared.comparison
    e, pairs, suite = comparison.evidence, comparison.pairs, comparison.evidence.noise.suite
    runs = [run_json(side.run, summary) for side, summary in zip(e.sides, comparison.summaries, strict=True)]
    decision = compared.decisions[0] if compared.decisions else None
    return {
        "verdict": comparison.verdict,
        "trigger": compared.trigger,
        "summary": comparison.sentence,
        "next_step": comparison.next_step,
        "insights": compared.insights,
        "baseline": runs[0] if e.baseline else None,
        "candidate": runs[-1],
        "shared_cases": e.shared_cases,
        "left_out": pairs.named(~comparison.in_scope),
        "counts": comparison.counts,
        "delta": suite and suite.delta,
        "interval": suite and [suite.low, suite.high],
        "p_drop": suite and suite.p_drop,
        "better": bool(e.noise.better),
        "checks": [_check(check) for check in comparison.checks.values()],
        "settings": [vars(change) for change in e.settings],
        "slices": [{"tag": tag} | _shift(shift) for tag, shift in e.noise.slices.items()],
        "figures": {key: {"baseline": f.before, "candidate": f.after} for key, f in e.figures.items()},
        "dimensions": {f.label: {"baseline": f.before, "candidate": f.after} for f in e.dimensions},
        "tools": [
            {
                "name": tool.name,
                "baseline_calls": tool.baseline_calls,
                "candidate_calls": tool.candidate_calls,
                "cases_dropped": len(tool.dropped),
                "cases_dropped_still_passing": len(tool.dropped_passing),
                "cases_added": len(tool.added),
                "cases_with_another_reply": len(tool.other_replies),
            }
            for tool in e.tools
        ],
        "cases": [_case(case) for case in comparison.cases(comparison.worst_in_scope[cases])],
        "decision": decision and decision.model_dump(mode="json") | {"stale": compared.is_stale(decision)},
    }


def _shift(shift: Shift) -> dict[str, Any]:
    return {
        "cases": shift.cases,
        "baseline": shift.before,
        "candidate": shift.after,
        "delta": shift.delta,
        "interval": [shift.low, shift.high],
        "p_drop": shift.p_drop,
        "dropped": shift.dropped,
    }


def _check(check: Check) -> dict[str, Any]:
    keys = ("id", "status", "message", "next_step", "cases", "provisional")
    return {key: getattr(check, key) for key in keys} | {"accepted": check.accepted is not None}


def _case(case: CaseChange) -> dict[str, Any]:
    return {
        "case_id": case.case_id,
        "change": case.change,
        "cause": case.cause,
        "tier": case.tier,
        "baseline": case.baseline and case.baseline._asdict(),
        "candidate": case.candidate and case.candidate._asdict(),
        "accepted": case.accepted,
    }


def intake_json(intake: Intake) -> dict[str, Any]:
    masked = dict.fromkeys(KINDS, 0) | intake.masked
    return {
        "traces": intake.traces,
        "events": intake.events,
        "corrections": intake.corrections,
        "masked": masked,
        "ids": intake.ids[:1000],
        "notices": intake.notices,
    }


def trace_json(story: Story) -> dict[str, Any]:
    return {
        "trace_id": story.trace.id,
        "agent": story.agent,
        "tags": story.trace.tags,
        "versions": story.versions,
        "question": story.question,
        "answer": story.answer,
        "error": story.error,
        "spans": len(story.trace.spans),
        "model_calls": len(story.models),
        "tool_calls": sum(event.type == "tool_requested" for event in story.events),
        "token_input": story.total("token_input"),
        "token_output": story.total("token_output"),
        "estimated_cost": story.total("cost"),
        "latency_ms": story.latency_ms,
        "events": [event.model_dump(mode="json", exclude_none=True) for event in story.events],
    }
