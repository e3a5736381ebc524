"""Is every difference between the runs explained?"""

import numpy as np

from casewise.analysis.agreement import ENOUGH_LABELS
from casewise.analysis.assertions import broken_too_often
from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.evidence import Evidence
from casewise.analysis.figures import TELLING_RISE
from casewise.analysis.noise import MOST_TRIALS, SLICES_LEVEL
from casewise.analysis.tools import traced
from casewise.i18n import _, n_
from casewise.model.case import violation_text
from casewise.model.decision import CheckStatus
from casewise.model.result import NO_SURE_MERIT, counts_faults
from casewise.wording import clip, listing, n_listed

TOOL_CASES, TOOL_SHARE = 3, 0.2
REGRADED_SHARE = 0.05


def explained(e: Evidence) -> Findings:
    pairs, noise = e.pairs, e.noise
    status = e.policy.conditions.undecided
    accepted = noise.undecided & e.accepted & (status != "block")
    if ids := pairs.named((noise.undecided | noise.broken) & ~accepted):
        ids.sort(key=lambda case_id: -pairs.brokenness[pairs.index[case_id]])
        message = n_listed(
            "{n} case got worse, and is not shown to be noise: {ids}.",
            "{n} cases got worse, and are not shown to be noise: {ids}.",
            ids,
        )
        if (others := pairs.regressed & ~noise.undecided & ~noise.broken).any():
            lower = _("{count:,} more scored lower, and lost no pass.", count=others.sum())
            by_noise = _("{count:,} more got worse by noise or grading alone.", count=others.sum())
            message += " " + (by_noise if pairs.share_change[others].any() else lower)
        fix = _("Fix these cases: the policy allows no flips.")
        review = _("Look at what got worse, then confirm it with more trials, or accept it with a reason.")
        open_cases = noise.undecided & ~accepted
        hopeless = (pairs.new.all_trials >= MOST_TRIALS) & (pairs.new.all_passes == 0)
        if open_cases.any() and hopeless[open_cases].all():
            review = _("Every new trial has failed. Fix what got worse, or accept it with a reason.")
        if not open_cases.any():
            message = _("These got worse by more than noise: {ids}.", ids=listing(ids))
            review = _("Fix the failing cases, and run the candidate again.")
        yield Finding(status, message, fix if status == "block" else review, ids)
    elif ids := pairs.named(accepted):
        message = n_listed(
            "{n} regressed case was accepted: {ids}.", "{n} regressed cases were accepted: {ids}.", ids
        )
        yield Finding("alert", message, _("Check that the reasons given still hold."), ids)
    yield from _taken_together(e)
    if not pairs.tested.any():
        yield Finding("skipped", _("No case can be compared."))
    yield Finding("ok", _("No case got worse by more than its own noise."))


def _taken_together(e: Evidence) -> Findings:
    """What no single case shows: an assertion that breaks now and then, and a worse score that does not decide."""
    pairs, noise, status = e.pairs, e.noise, e.policy.conditions.undecided
    way_out = _("Fix the agent, or accept this with a reason.")
    flipping = pairs.regressed & pairs.tested & ~noise.undecided & ~noise.broken & ~e.accepted
    if often := broken_too_often(pairs, flipping):
        message = _(
            "Taken together, the cases that flip break an assertion more often than chance explains: {what}.",
            what="; ".join(map(violation_text, list(often)[:3])),
        )
        yield Finding(status, message, way_out, pairs.named(pairs.mask(np.concatenate(list(often.values())))))
    at_most_a_hold: CheckStatus = "alert" if status == "alert" else "hold"
    named = [] if noise.dropped or e.evaluator_changes else e.dimensions
    for figure in (figure for figure in named if figure.p_moved <= SLICES_LEVEL / len(named)):
        before, after = figure.before or 0, figure.after or 0
        values = {"name": clip(figure.label, 40), "values": figure.values_text}
        if abs(after - before) < TELLING_RISE * max(1, abs(before)):
            continue
        decides = figure.label in (e.candidate.run.evaluator.name or "")  # then it may have been turned over
        if after > before and counts_faults(figure.label) and not decides:
            message = _(
                "{name}, which does not decide what passes, rose by more than chance explains: {values}.",
                **values,
            )
            yield Finding(at_most_a_hold, message, way_out, list(figure.moved))
        elif NO_SURE_MERIT.search(figure.label):
            message = _("{name} moved by more than chance explains: {values}.", **values)
            yield Finding("alert", message, _("Check which way is the better one."), list(figure.moved))
        elif after < before:
            message = _(
                "{name}, which does not decide what passes, fell by more than chance explains: {values}.",
                **values,
            )
            yield Finding(at_most_a_hold, message, way_out, list(figure.moved))


def tools(e: Evidence) -> Findings:
    if not (cases := traced(e.pairs).sum()):
        yield Finding("skipped", _("The runs do not both record their tool calls."))
    called = e.pairs.new.members("tools")
    enough = max(TOOL_CASES, TOOL_SHARE * cases - 1e-9)
    gone = [tool for tool in e.tools if tool.name not in called and tool.baseline_cases >= enough]
    if gone:
        ids = list(dict.fromkeys(*tool.dropped for tool in gone))
        message = n_(
            "{tools} is never called now; {cases:,} cases used to call it.",
            "{tools} are never called now; {cases:,} cases used to call them.",
            len(gone),
            tools=listing([tool.name for tool in gone]),
            cases=len(ids),
        )
        way_out = _("Restore the calls, or accept this with a reason if it is meant.")
        yield Finding("hold", message, way_out, ids)
    yield Finding("ok", _("Every tool in common use is still called."))


def judge(e: Evidence) -> Findings:
    pairs, agreement = e.pairs, e.agreement
    if ids := pairs.named(pairs.regraded):
        message = n_listed(
            "{n} case has the same answer as before, with another grade: {ids}.",
            "{n} cases have the same answer as before, with another grade: {ids}.",
            ids,
        )
        many = len(ids) > REGRADED_SHARE * pairs.comparable.sum() + 1e-9
        yield Finding("hold" if many else "alert", message, _("Check the evaluator on these cases."), ids)
    if agreement and agreement.interval and agreement.labels >= ENOUGH_LABELS:
        high, values, detail = agreement.interval[1], vars(agreement), agreement.kappa_text
        if high < e.policy.conditions.judge_kappa:
            message = _(
                "The evaluator agrees with people too seldom: on {agreed:,} of {labels:,} labels.", **values
            )
            way_out = _("Read the disagreements on Labels, and tune the rubric.")
            yield Finding("hold", message, way_out, detail=detail)
        message = _("The evaluator agrees with people on {agreed:,} of {labels:,} labels.", **values)
        yield Finding("ok", message, detail=detail)
    elif e.candidate.run.evaluator.is_judge:
        message = _("The judge has not been measured against people's labels.")
        yield Finding("alert", message, _("Have reviewers label 30 or more of its results, good and bad."))
    if not pairs.comparable.any():
        yield Finding("skipped", _("No case can be compared."))
    yield Finding("ok", _("No answer kept its words and changed its grade."))
