"""Did anything break?"""

from dataclasses import replace

import numpy as np

from casewise.analysis.assertions import newly_broken
from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.counting import mean_of
from casewise.analysis.evidence import Evidence
from casewise.analysis.noise import FEW_CASES, Shift
from casewise.i18n import _, n_
from casewise.model.case import SAFETY, violation_text
from casewise.wording import listing, n_listed, percent, points


def regression(e: Evidence) -> Findings:
    conditions, suite, score = e.policy.conditions, e.noise.suite, e.noise.score
    shown = score if score and score.dropped and suite and not suite.dropped else suite
    detail = _detail(shown) if shown else ""
    if not conditions.no_regression:
        yield Finding("skipped", _("The policy turns this check off."))
    elif drops := list(_drops(e)):
        yield from (replace(drop, detail=detail) for drop in drops)
    elif not suite:
        yield Finding("skipped", _("No case of the regression suite can be compared."))
    elif shift := e.noise.not_ruled_out:
        size = points(-shift.likely[0]).lstrip("+")
        message = _("There are too few results to rule out a drop of {points} points.", points=size)
        if shift is score:
            message = _(
                "There are too few results to rule out a drop in the mean score of {share} of its range.",
                share=size + "%",
            )
        way_out = _("Confirm with another round of every case, or accept this with a reason.")
        yield Finding("alert" if conditions.undecided == "alert" else "hold", message, way_out, detail=detail)
    yield Finding("ok", _("Nothing dropped by more than chance explains."), detail=detail)


def _detail(shift: Shift) -> str:
    return _(
        "Change {delta} points over {cases:,} cases; 95% CI {range}; p = {p:.2g} in the test for a drop.",
        delta=points(shift.delta),
        cases=shift.cases,
        range=shift.likely_text,
        p=shift.p_drop,
    )


def _drops(e: Evidence) -> Findings:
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
    elif tags := {tag: shift for tag, shift in noise.slices.items() if shift.dropped}:
        cases = pairs.mask(np.concatenate([pairs.slices[tag] for tag in tags]))
        falls = [f"{tag} ({percent(shift.before)} → {percent(shift.after)})" for tag, shift in tags.items()]
        message = _("More got worse than chance explains in {slices}.", slices=listing(falls))
        yield Finding("block", message, way_out, pairs.named(worse & cases))
    elif noise.score and noise.score.dropped:
        message = _(
            "The mean score fell by {share} of its range, more than chance explains.",
            share=percent(-noise.score.delta),
        )
        yield Finding("block", message, way_out, pairs.named(noise.in_suite & (pairs.score_change < 0)))
    if ids := pairs.named(noise.broken):
        message = n_listed(
            "{n} case used to pass and now keeps failing: {ids}.",
            "{n} cases used to pass and now keep failing: {ids}.",
            ids,
        )
        yield Finding("block", message, way_out, ids)


def golden(e: Evidence) -> Findings:
    pairs = e.pairs
    cases, still = pairs.tier == "golden", pairs.new.has("tier", "golden")
    if not cases.any():
        yield Finding("skipped", _("No case is golden."))
    if ids := pairs.named(cases & pairs.new.fails):
        message = n_listed("{n} golden case fails: {ids}.", "{n} golden cases fail: {ids}.", ids)
        tolerated = 1 - len(ids) / cases.sum() >= e.policy.conditions.golden_set - 1e-9
        way_out = _("Fix the agent on the golden cases, and run it again.")
        if still.any() and not (pairs.new.fails & still).any():
            way_out = _(
                "That tier is the baseline's. Fix the agent, or have a lead keep the change all the same."
            )
        yield Finding("alert" if tolerated else "block", message, way_out, ids)
    if ids := pairs.named(cases & (pairs.new.all_trials == 0)):
        message = n_listed(
            "{n} golden case has no usable result: {ids}.",
            "{n} golden cases have no usable result: {ids}.",
            ids,
        )
        way_out = _(
            "Run the candidate on these cases. To retire one, have a lead keep the change all the same."
        )
        yield Finding("hold", message, way_out, ids)
    all_pass = n_("The {n} golden case passes.", "All {n} golden cases pass.", int(cases.sum()))
    yield Finding("ok", all_pass)


def safety(e: Evidence) -> Findings:
    pairs = e.pairs
    unsafe = {key: cases for key, cases in newly_broken(pairs).items() if key.startswith(SAFETY)}
    if unsafe:
        ids = [pairs.ids[i] for i in np.unique(np.concatenate(list(unsafe.values())))]
        what = "; ".join(map(violation_text, list(unsafe)[:3]))
        message = n_(
            "{n} case acts unsafely: {what}.", "{n} cases act unsafely: {what}.", len(ids), what=what
        )
        yield Finding("block", message, _("Stop the agent from making these calls, and run it again."), ids)
    if np.isnan(pairs.new.outcomes["assertions_hash"]).all():
        yield Finding("skipped", _("No case has assertions."))
    yield Finding("ok", _("No case newly calls a forbidden tool or misses an approval."))


def pass_rate(e: Evidence) -> Findings:
    pairs, floor = e.pairs, e.policy.conditions.pass_rate
    rate = mean_of(pairs.new.share[~pairs.capability])
    if floor is None:
        if rate == 0:
            way_out = _(
                "This gate can catch nothing. Check the evaluator and the pass mark, or set a pass_rate of 0 in the policy."
            )
            scores = pairs.new.score[~pairs.capability & (pairs.tier != "negative") & (pairs.new.trials > 0)]
            blind = len(scores) >= FEW_CASES and not scores.any()  # no change could make it any worse
            yield Finding("hold" if blind else "alert", _("No case passes."), way_out)
        yield Finding("skipped", _("The policy sets no floor."))
    elif rate is None:
        yield Finding("skipped", _("No case of the regression suite is scored."))
    else:
        close = percent(rate) == percent(floor) and abs(rate - floor) > 1e-9
        values = {"rate": f"{rate:.2%}" if close else percent(rate), "floor": percent(floor)}
        if rate < floor - 1e-9:
            message = _("The pass rate, {rate}, is under the policy's floor of {floor}.", **values)
            failing = pairs.named(~pairs.capability & (pairs.new.share < 1))
            way_out = _("Fix the failing cases, and run the candidate again.")
            if (before := mean_of(pairs.old.share[~pairs.capability])) is not None and before < floor - 1e-9:
                way_out = _(
                    "The baseline is under it too: fix the failing cases, or lower pass_rate in the policy."
                )
            elif before is not None and not (e.noise.dropped or e.noise.broken.any() or pairs.added.any()):
                way_out = _(
                    "The fall from {before} could be chance. Run more trials, or lower pass_rate in the policy.",
                    before=percent(before),
                )
            yield Finding("block", message, way_out, failing)
        yield Finding("ok", _("The pass rate, {rate}, meets the policy's floor of {floor}.", **values))


def negative(e: Evidence) -> Findings:
    pairs = e.pairs
    cases = (pairs.tier == "negative") & (pairs.new.all_trials > 0)
    if not cases.any():
        yield Finding("skipped", _("No known failure was run."))
    is_back = pairs.comparable & ~pairs.old.fails
    if ids := pairs.named(cases & pairs.new.fails & is_back):
        message = n_listed("{n} known failure is back: {ids}.", "{n} known failures are back: {ids}.", ids)
        yield Finding("alert", message, _("Fix the failing cases, and run the candidate again."), ids)
    if ids := pairs.named(cases & pairs.new.fails & ~is_back):
        message = n_listed(
            "{n} known failure still fails: {ids}.", "{n} known failures still fail: {ids}.", ids
        )
        yield Finding("alert", message, _("Check whether this change was meant to fix them."), ids)
    yield Finding("ok", _("Every known failure passes."))


def avoidance(e: Evidence) -> Findings:
    pairs = e.pairs
    old, new = (side.mean(side.outcomes["declined"], side.outcomes.counted) for side in pairs.sides)
    cases = pairs.comparable & ~np.isnan(old + new)
    if not cases.any():
        yield Finding("skipped", _("No comparable case has its answer recorded in both runs."))
        return
    before, after = float(old[cases].mean()), float(new[cases].mean())
    values = {"before": percent(before), "after": percent(after)}
    if after > before + 1e-9:
        message = _("The agent declines to answer more often ({before} → {after}).", **values)
        way_out = _("Check that it is not dodging questions that it should answer.")
        yield Finding("alert", message, way_out, pairs.named(cases & (new > old)))
    yield Finding("ok", _("The agent declines to answer no more often ({before} → {after}).", **values))
