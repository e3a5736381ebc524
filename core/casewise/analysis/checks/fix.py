"""Does the change fix what it set out to fix?"""

from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.evidence import Evidence
from casewise.analysis.outcomes import Mask
from casewise.i18n import _, n_
from casewise.model.triage import TARGET_TRIALS
from casewise.wording import listing


def _outside(e: Evidence, cases: list[str], mask: Mask) -> list[str]:
    """Those of these cases that the mask leaves out, or that neither run has."""
    inside = set(e.pairs.named(mask))
    return [case for case in cases if case not in inside]


def targeted(e: Evidence) -> Findings:
    if not e.fix:
        yield Finding("skipped", _("No change proposal names target cases."))
        return
    pairs = e.pairs
    if ids := _outside(e, e.fix.targets, pairs.old.fails & ~pairs.edited):
        message = _(
            "These targets never failed in the baseline, so nothing shows a fix: {ids}.", ids=listing(ids)
        )
        way_out = _("Run the baseline on them, or mend the cases until they reproduce the failure.")
        yield Finding("hold", message, way_out, ids)
    if ids := _outside(e, e.fix.targets, e.pairs.new.steady):
        message = _(
            "These targets do not pass all of {trials} trials: {ids}.", trials=TARGET_TRIALS, ids=listing(ids)
        )
        way_out = _("Run the candidate with the proposal, and fix what still fails.")
        yield Finding("hold", message, way_out, ids)
    always_failed = (pairs.old.all_trials > 0) & (pairs.old.all_passes == 0)
    sound = ((pairs.new.all_trials > 0) & ~pairs.new.fails) | always_failed
    if ids := _outside(e, e.fix.controls, sound):
        message = _("These controls broke, or have no result: {ids}.", ids=listing(ids))
        yield Finding("hold", message, _("Narrow the fix, so that it acts only where it should."), ids)
    if not e.fix.targets:
        way_out = _("Name the target cases, or a slice.")
        yield Finding("hold", _("No case is in the proposal's slice."), way_out)
    fixed = n_(
        "The {n} target failed before, and now passes every trial.",
        "Each of the {n} targets failed before, and now passes every trial.",
        len(e.fix.targets),
    )
    yield Finding("ok", fixed, cases=e.fix.targets)


def holdout(e: Evidence) -> Findings:
    if not e.fix or not e.fix.unseen:
        yield Finding("skipped", _("The targets have no variants or holdout cases."))
        return
    if _outside(e, e.fix.targets, e.pairs.new.steady):
        yield Finding("skipped", _("This is checked once the targets pass."))
        return
    if ids := _outside(e, e.fix.unseen, (e.pairs.new.all_trials > 0) & ~e.pairs.new.fails):
        message = _("The targets pass, but not these variants or holdout cases: {ids}.", ids=listing(ids))
        yield Finding("hold", message, _("The fix may fit the targets' wording alone. Fix the cause."), ids)
    yield Finding("ok", _("The targets' variants and holdout cases pass too."), cases=e.fix.unseen)
