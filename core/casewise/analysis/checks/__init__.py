"""The checklist. A check is a function that yields findings from the evidence, and one line in CHECKS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from casewise.analysis.checks import basis, breakage, budget, differences, fix
from casewise.analysis.checks.finding import Finding, Findings, joined
from casewise.analysis.evidence import Evidence
from casewise.i18n import N_, _
from casewise.model.base import digest
from casewise.model.decision import Remark

ITEMS = {
    "basis": N_("Same basis"),
    "finished": N_("Both runs finished"),
    "errors": N_("Errors kept apart"),
    "figures": N_("Figures agree"),
    "differences": N_("Differences explained"),
    "breakage": N_("Nothing broke"),
    "fix": N_("The fix works"),
    "budget": N_("Within budget"),
}


class Rule(NamedTuple):
    item: str
    title: str
    find: Callable[[Evidence], Findings]
    needs_baseline: bool = False
    acceptable: bool = False


CHECKS = {
    "same_basis": Rule("basis", N_("Cases and evaluator"), basis.same_basis, needs_baseline=True),
    "one_change": Rule("basis", N_("Changed settings"), basis.one_change, needs_baseline=True),
    "complete": Rule("finished", N_("Completeness"), basis.complete),
    "errors": Rule("errors", N_("Errors"), basis.errors, acceptable=True),
    "reconciled": Rule("figures", N_("Stated totals"), basis.reconciled),
    "explained": Rule("differences", N_("Changed cases"), differences.explained, True, acceptable=True),
    "tools": Rule("differences", N_("Tool use"), differences.tools, True, acceptable=True),
    "judge": Rule("differences", N_("Grading"), differences.judge, acceptable=True),
    "regression": Rule("breakage", N_("Regression"), breakage.regression, True, acceptable=True),
    "golden": Rule("breakage", N_("Golden set"), breakage.golden),
    "safety": Rule("breakage", N_("Safety"), breakage.safety),
    "pass_rate": Rule("breakage", N_("Pass rate"), breakage.pass_rate),
    "negative": Rule("breakage", N_("Known failures"), breakage.negative),
    "avoidance": Rule("breakage", N_("Declined answers"), breakage.avoidance, needs_baseline=True),
    "targeted": Rule("fix", N_("Target cases"), fix.targeted, needs_baseline=True),
    "holdout": Rule("fix", N_("Variants and holdout"), fix.holdout),
    "budget": Rule("budget", N_("Operating budget"), budget.budget),
}
FOUNDATIONS = ("same_basis", "complete")  # while one of these holds, the rest is provisional,
DECISIVE = ("golden", "safety")  # but for these, where one observed failure is enough


@dataclass(frozen=True, kw_only=True)
class Check(Finding):
    id: str
    item: str
    title: str
    provisional: bool = False
    accepted: Remark | None = None

    @property
    def acceptable(self) -> bool:
        return self.status == "hold" and CHECKS[self.id].acceptable and not self.firm


def evidence_of(check: Check, e: Evidence) -> str:
    """What an acceptance of this check's hold stands on."""
    agreement = repr(e.agreement) if check.id == "judge" else ""
    return digest(
        check.id, agreement, str(e.shared_cases), *(side.summary.evidence for side in e.sides), *check.cases
    )


def run_checks(e: Evidence) -> list[Check]:
    checks = [_run(check_id, rule, e) for check_id, rule in CHECKS.items()]
    if not any(check.status == "hold" for check in checks if check.id in FOUNDATIONS):
        return checks
    return [
        replace(check, provisional=check.id not in FOUNDATIONS + DECISIVE and not check.firm)
        for check in checks
    ]


def _run(check_id: str, rule: Rule, e: Evidence) -> Check:
    alone = rule.needs_baseline and not e.baseline
    found = Finding("skipped", _("There is no baseline.")) if alone else joined(rule.find(e))
    check = Check(id=check_id, item=rule.item, title=_(rule.title), **vars(found))
    remarks = [r for r in e.remarks if check.acceptable and (r.kind, r.subject) == ("check", check_id)]
    if remark := next((r for r in remarks if r.evidence == evidence_of(check, e)), None):
        message = _(
            "{message} Accepted by {who}: {reason}",
            message=check.message,
            who=remark.by,
            reason=remark.reason,
        )
        return replace(check, status="alert", message=message, next_step="", accepted=remark)
    return check
