"""Does the change fix what it set out to fix?"""

from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.evidence import Evidence
from casewise.i18n import _, n_
from casewise.model.triage import TARGET_TRIALS
from casewise.wording import listing


def _unfixed(e: Evidence, targets: list[str]) -> list[str]:
    fixed = set(e.pairs.named(e.pairs.new.steady))
    return [case for case in targets if case not in fixed]


def targeted(e: Evidence) -> Findings:
    if not e.fix:
        yield Finding("skipped", _("No change proposal names target cases."))
        return
    pairs = e.pairs
    failed = set(pairs.named(pairs.old.fails & ~pairs.edited))
    if ids := [case for case in e.fix.targets if case not in failed]:
        message = _(
            "These targets never failed in the baseline, so nothing shows a fix: {ids}.", ids=listing(ids)
        )
        yield Finding(
            "hold",
            message,
            _("Run the baseline on them, or mend the cases until they reproduce the failure."),
            ids,
        )
    if ids := _unfixed(e, e.fix.targets):
        message = _(
            "These targets do not pass all of {trials} trials: {ids}.", trials=TARGET_TRIALS, ids=listing(ids)
        )
        yield Finding(
            "hold", message, _("Run the candidate with the proposal, and fix what still fails."), ids
        )
    always_failed = (pairs.old.all_trials > 0) & (pairs.old.all_passes == 0)
    sound = set(pairs.named(((pairs.new.all_trials > 0) & ~pairs.new.fails) | always_failed))
    if ids := [case for case in e.fix.controls if case not in sound]:
        message = _("These controls broke, or have no result: {ids}.", ids=listing(ids))
        yield Finding("hold", message, _("Narrow the fix, so that it acts only where it should."), ids)
    if not e.fix.targets:
        yield Finding(
            "hold", _("No case is in the proposal's slice."), _("Name the target cases, or a slice.")
        )
    fixed = n_(
        "The {n} target failed before, and now passes every trial.",
        "All {n} targets failed before, and now pass every trial.",
        len(e.fix.targets),
    )
    yield Finding("ok", fixed, cases=e.fix.targets)


def holdout(e: Evidence) -> Findings:
    if not e.fix or not e.fix.unseen:
        yield Finding("skipped", _("The targets have no variants or holdout cases."))
        return
    if _unfixed(e, e.fix.targets):
        yield Finding("skipped", _("This is checked once the targets pass."))
        return
    passing = set(e.pairs.named((e.pairs.new.all_trials > 0) & ~e.pairs.new.fails))
    if ids := [case for case in e.fix.unseen if case not in passing]:
        message = _("The targets pass, but not these variants or holdout cases: {ids}.", ids=listing(ids))
        yield Finding("hold", message, _("The fix may fit the targets' wording alone. Fix the cause."), ids)
    yield Finding("ok", _("The targets' variants and holdout cases pass too."), cases=e.fix.unseen)
