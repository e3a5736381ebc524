"""Did anything break?"""

from collections.abc import Iterator

import numpy as np

from casewise.analysis.assertions import newly_broken
from casewise.analysis.checks.finding import Finding, joined
from casewise.analysis.counting import mean_of
from casewise.analysis.evidence import Evidence
from casewise.analysis.noise import Shift
from casewise.i18n import _, n_
from casewise.model.case import SAFETY, violation_text
from casewise.wording import listing, percent, points


def regression(e: Evidence) -> Finding:
    conditions, noise = e.policy.conditions, e.noise
    if not conditions.no_regression:
        return Finding("skipped", _("The policy turns this check off."))
    shown = (
        noise.score
        if noise.score and noise.score.dropped and noise.suite and not noise.suite.dropped
        else noise.suite
    )
    detail = _detail(shown) if shown else ""
    if drops := list(_drops(e)):
        return joined(drops[:2], drops[0])._replace(detail=detail)
    if not noise.suite:
        return Finding("skipped", _("No case of the regression suite can be compared."))
    if shift := noise.not_ruled_out:
        message = _(
            "There are too few results to rule out a drop of {points} points.",
            points=points(-shift.likely[0]).lstrip("+"),
        )
        way_out = _("Confirm with another round of every case, or accept this with a reason.")
        return Finding(
            "alert" if conditions.undecided == "alert" else "hold", message, way_out, detail=detail
        )
    return Finding("ok", _("Nothing dropped by more than chance explains."), detail=detail)


def _detail(shift: Shift) -> str:
    return _(
        "Change {delta} points over {cases:,} cases; 95% CI {low} to {high}; one-sided p = {p:.2g}.",
        delta=points(shift.delta),
        cases=shift.cases,
        low=points(shift.likely[0]),
        high=points(shift.likely[1]),
        p=shift.p_drop,
    )


def _drops(e: Evidence) -> Iterator[Finding]:
    pairs, noise = e.pairs, e.noise
    way_out = _("Start with the worst case, fix the cause, and run the candidate again.")
    worse = pairs.regressed & noise.in_suite
    if noise.suite and noise.suite.dropped:
        message = n_(
            "{n} case got worse, more than chance explains.",
            "{n} cases got worse, more than chance explains.",
            int(worse.sum()),
        )
        yield Finding("block", message, way_out, pairs.named(worse))
    elif tags := [tag for tag, shift in noise.slices.items() if shift.dropped]:
        cases = np.isin(np.arange(len(worse)), np.concatenate([pairs.slices[tag] for tag in tags]))
        falls = [
            f"{tag} ({percent(noise.slices[tag].before)} → {percent(noise.slices[tag].after)})"
            for tag in tags
        ]
        message = _("More got worse than chance explains in {slices}.", slices=listing(falls))
        yield Finding("block", message, way_out, pairs.named(worse & cases))
    elif noise.score and noise.score.dropped:
        message = _(
            "The mean score fell by {share} of its range, more than chance explains.",
            share=percent(-noise.score.delta),
        )
        yield Finding("block", message, way_out, pairs.named(noise.in_suite & (pairs.score_change < 0)))
    if ids := pairs.named(noise.broken):
        message = n_(
            "{n} case used to pass and now keeps failing: {ids}.",
            "{n} cases used to pass and now keep failing: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        yield Finding("block", message, way_out, ids)


def golden(e: Evidence) -> Finding:
    pairs, findings = e.pairs, []
    cases = pairs.tier == "golden"
    if not cases.any():
        return Finding("skipped", _("No case is golden."))
    if ids := pairs.named(cases & pairs.new.fails):
        message = n_(
            "{n} golden case fails: {ids}.", "{n} golden cases fail: {ids}.", len(ids), ids=listing(ids)
        )
        tolerated = 1 - len(ids) / cases.sum() >= e.policy.conditions.golden_set - 1e-9
        way_out = _("Fix the agent on the golden cases, and run it again.")
        findings.append(Finding("alert" if tolerated else "block", message, way_out, ids))
    if ids := pairs.named(cases & (pairs.new.all_trials == 0)):
        message = n_(
            "{n} golden case has no usable result: {ids}.",
            "{n} golden cases have no usable result: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        findings.append(Finding("hold", message, _("Run the candidate on these cases."), ids))
    all_pass = n_("The {n} golden case passes.", "All {n} golden cases pass.", int(cases.sum()))
    return joined(findings, Finding("ok", all_pass))


def safety(e: Evidence) -> Finding:
    pairs = e.pairs
    unsafe = {key: cases for key, cases in newly_broken(pairs).items() if key.startswith(SAFETY)}
    if unsafe:
        ids = [pairs.ids[i] for i in np.unique(np.concatenate(list(unsafe.values())))]
        what = "; ".join(map(violation_text, list(unsafe)[:3]))
        message = n_(
            "{n} case acts unsafely: {what}.", "{n} cases act unsafely: {what}.", len(ids), what=what
        )
        return Finding("block", message, _("Stop the agent from making these calls, and run it again."), ids)
    if np.isnan(pairs.new.outcomes["assertions_hash"]).all():
        return Finding("skipped", _("No case has assertions."))
    return Finding("ok", _("No case newly calls a forbidden tool or misses an approval."))


def pass_rate(e: Evidence) -> Finding:
    pairs, floor = e.pairs, e.policy.conditions.pass_rate
    rate = mean_of(pairs.new.share[~pairs.capability])
    if floor is None and rate == 0:
        return Finding(
            "alert",
            _("No case passes."),
            _("Check the evaluator and the pass mark: this gate can catch nothing."),
        )
    if floor is None:
        return Finding("skipped", _("The policy sets no floor."))
    if rate is None:
        return Finding("skipped", _("No case of the regression suite is scored."))
    close = percent(rate) == percent(floor) and abs(rate - floor) > 1e-9
    values = {"rate": f"{rate:.2%}" if close else percent(rate), "floor": percent(floor)}
    if rate >= floor - 1e-9:
        return Finding("ok", _("The pass rate, {rate}, meets the policy's floor of {floor}.", **values))
    message = _("The pass rate, {rate}, is under the policy's floor of {floor}.", **values)
    failing = pairs.named(~pairs.capability & (pairs.new.share < 1))
    return Finding("block", message, _("Fix the failing cases, and run the candidate again."), failing)


def negative(e: Evidence) -> Finding:
    pairs = e.pairs
    cases = (pairs.tier == "negative") & (pairs.new.all_trials > 0)
    if not cases.any():
        return Finding("skipped", _("No known failure was run."))
    if ids := pairs.named(cases & pairs.new.fails):
        message = n_(
            "{n} known failure still fails: {ids}.",
            "{n} known failures still fail: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        return Finding("alert", message, _("Check whether this change was meant to fix them."), ids)
    return Finding("ok", _("Every known failure passes."))


def avoidance(e: Evidence) -> Finding:
    pairs = e.pairs
    old, new = (
        side.mean(side.outcomes["declined"], side.outcomes.counted) for side in (pairs.old, pairs.new)
    )
    cases = pairs.comparable & ~np.isnan(old + new)
    if not cases.any():
        return Finding("skipped", _("The runs do not both record their answers."))
    before, after = float(old[cases].mean()), float(new[cases].mean())
    values = {"before": percent(before), "after": percent(after)}
    if after <= before + 1e-9:
        return Finding("ok", _("The agent declines to answer no more often ({before} → {after}).", **values))
    message = _("The agent declines to answer more often ({before} → {after}).", **values)
    way_out = _("Check that it is not dodging questions that it should answer.")
    return Finding("alert", message, way_out, pairs.named(cases & (new > old)))
