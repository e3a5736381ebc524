"""Can these two runs be compared at all?"""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from casewise.analysis.checks.finding import Finding, Findings
from casewise.analysis.evidence import Evidence, Side
from casewise.analysis.outcomes import Mask
from casewise.i18n import _, n_
from casewise.wording import clip, listing, n_listed, percent, term

NEW_CASES_SHARE = 0.2
USABLE_SHARE = 0.95
ERROR_RISE = 0.05


def same_basis(e: Evidence) -> Findings:
    if not e.pairs.shared.any():
        way_out = _("Choose a run of the same cases, or check that both use the same ids.")
        yield Finding("hold", _("The runs have no case in common."), way_out)
    yield from _left_out(e) if e.shared_cases else _different_cases(e)
    if e.evaluator_changes:
        message = _("The runs were graded differently: {changes}.", changes=", ".join(e.evaluator_changes))
        yield Finding("hold", message, _("Grade both runs with one evaluator."))
    for told in e.loosened:
        yield Finding("alert", told, _("Check that the gate was not eased to let this change through."))
    yield Finding("ok", _("Both runs have the same cases, and state no difference in grading."))


def _moved(e: Evidence) -> tuple[Mask, Mask]:
    """The cases of each run whose question the other has under another id."""
    pairs = e.pairs
    before, after = (side.stated("question_hash") for side in pairs.sides)
    moved_from, moved_to = np.isin(before, after[pairs.added]), np.isin(after, before[pairs.removed])
    return pairs.removed & moved_from, pairs.added & moved_to


def _different_cases(e: Evidence) -> Findings:
    pairs = e.pairs
    way_out = _("Run both on the same cases, or compare the shared cases only.")
    moved_from, moved_to = _moved(e)
    if ids := pairs.named(moved_from):
        message = n_listed(
            "{n} question is in both runs, with another id or reference answer: {ids}.",
            "{n} questions are in both runs, with another id or reference answer: {ids}.",
            ids,
        )
        yield Finding("hold", message, way_out, ids + pairs.named(moved_to))
    if ids := pairs.named(pairs.removed & ~moved_from):
        message = n_listed(
            "{n} case is missing from the candidate: {ids}.",
            "{n} cases are missing from the candidate: {ids}.",
            ids,
        )
        yield Finding("hold", message, way_out, ids)
    if ids := pairs.named(pairs.edited):
        message = n_listed(
            "{n} case was edited between the runs: {ids}.",
            "{n} cases were edited between the runs: {ids}.",
            ids,
        )
        parts = ", ".join(_(part).lower() for part, edited in pairs.edits.items() if edited.any())
        message += " " + _("What differs: {parts}.", parts=parts)
        yield Finding("hold", message, way_out, ids)
    if ids := pairs.named(pairs.added & ~moved_to):
        message = n_listed(
            "{n} case is new, and missing from the baseline: {ids}.",
            "{n} cases are new, and missing from the baseline: {ids}.",
            ids,
        )
        if failing := int((pairs.added & ~moved_to & pairs.new.fails).sum()):
            message += " " + n_("{n} new case fails.", "{n} new cases fail.", failing)
        many = len(ids) > NEW_CASES_SHARE * e.candidate.summary.cases + 1e-9
        yield Finding("hold" if many else "alert", message, way_out, ids)


def _left_out(e: Evidence) -> Findings:
    pairs = e.pairs
    if count := int((~pairs.shared & ~_moved(e)[1]).sum()):
        message = n_(
            "By choice, {n} case that the runs do not share was left out.",
            "By choice, {n} cases that the runs do not share were left out.",
            count,
        )
        yield Finding("alert", message, _("Check that no failure was left out on purpose."))
    if ids := pairs.named(~pairs.shared & (pairs.old.fails | pairs.new.fails)):
        message = n_listed(
            "{n} of them failed in either run: {ids}.", "{n} of them failed in either run: {ids}.", ids
        )
        yield Finding("alert", message, cases=ids)


def one_change(e: Evidence) -> Findings:
    old, new = e.sides[0].run, e.candidate.run
    names = [change.name for change in e.settings]
    if old.agent and new.agent and old.agent != new.agent:
        message = _("These are different agents: {old} and {new}.", old=old.agent, new=new.agent)
        yield Finding("alert", message, _("Check that this is the baseline you meant."))
    elif len(names) > 1:
        message = _("{count} settings changed at once: {names}.", count=len(names), names=listing(names, 5))
        yield Finding("alert", message, _("Change one thing at a time, to know which had the effect."))
    elif names:
        yield Finding("ok", _("One setting changed: {change}.", change=e.settings[0].short.removesuffix(".")))
    elif (old.model and new.model) or (old.config and new.config):
        yield Finding("ok", _("No recorded setting changed."))
    yield Finding("skipped", _("The runs do not both record their model or settings."))


def complete(e: Evidence) -> Findings:
    way_out = _("Resume the run, or run it again.")
    for side in e.sides:
        run, done, total = side.run, side.run.cases_done(side.summary.cases), side.run.total_cases or 0
        if run.status != "success":
            why = term(run.status) + (f": {clip(run.error).removesuffix('.')}" if run.error else "")
            yield Finding("hold", _("{run} did not finish ({why}).", run=run.name, why=why), way_out)
        if done < total:
            message = _("{run} completed {done:,} of {total:,} cases.", run=run.name, done=done, total=total)
            yield Finding("hold", message, way_out)
    if silent := [side.run.name for side in e.sides if side.run.ending_unknown]:
        message = _("Nothing says whether these runs finished: {runs}.", runs=listing(silent))
        yield Finding("alert", message, _("Check in their source that they ran to the end."))
    yield Finding("ok", _("Each run finished all of its cases."))


def errors(e: Evidence) -> Findings:
    pairs = e.pairs
    way_out = _("Run the cases with errors again, or accept this with a reason.")
    cases = pairs.shared if e.baseline else pairs.new.present
    scored = pairs.comparable if e.baseline else pairs.new.trials > 0
    if cases.any() and not scored.any():
        message = _("No case is scored in both runs.") if e.baseline else _("No case is scored.")
        way_out = _("Grade the answers, check which column was read as the score, or run the errors again.")
        yield Finding("hold", message, way_out, pairs.named(cases), firm=True)
        return
    if ids := pairs.named(pairs.shared & (pairs.old.trials > 0) & (pairs.new.trials == 0)):
        message = n_listed(
            "{n} case that was scored before now has an error or no score: {ids}.",
            "{n} cases that were scored before now have an error or no score: {ids}.",
            ids,
        )
        failed_too = pairs.new.count(~pairs.new.outcomes.usable & (pairs.new.scaled == 0)) > 0
        if (failed_too & (pairs.new.trials == 0) & (pairs.old.passes > 0)).any():
            way_out = _(
                "The file marks these as failed too. If the errors are the agent's own mistakes, "
                "import both runs without their error column. If not, run them again."
            )
        yield Finding("hold", message, way_out, ids)
    if scored.sum() < USABLE_SHARE * cases.sum() - 1e-9:
        counts = {"scored": scored.sum(), "cases": cases.sum()}
        in_both = _("Only {scored:,} of {cases:,} cases are scored in both runs.", **counts)
        message = in_both if e.baseline else _("Only {scored:,} of {cases:,} cases are scored.", **counts)
        of_the_baseline = _("The errors are the baseline's: run it again, or accept this with a reason.")
        is_the_baseline = pairs.new.trials[cases].all()
        yield Finding(
            "hold", message, of_the_baseline if is_the_baseline else way_out, pairs.named(cases & ~scored)
        )
    before, after = (s.errors[cases].sum() / max(1, (s.errors + s.trials)[cases].sum()) for s in pairs.sides)
    if e.baseline and after - before >= ERROR_RISE - 1e-9:
        message = _(
            "Errors rose from {before} to {after} of the trials.",
            before=percent(before),
            after=percent(after),
        )
        yield Finding("hold", message, way_out, pairs.named(cases & (pairs.new.errors > 0)))
    again = [
        side.count(side.outcomes.counted & (side.outcomes["retried"] == 1)) * cases for side in pairs.sides
    ]
    before, after = (n.sum() / max(1, s.trials[cases].sum()) for n, s in zip(again, pairs.sides, strict=True))
    if after - before >= ERROR_RISE - 1e-9:
        message = _(
            "{share} of the trials failed at first, and answered when tried again.", share=percent(after)
        )
        way_out = _("Check that the agent has not become less reliable.")
        yield Finding("alert", message, way_out, pairs.named(again[1] > 0))
    ids = pairs.named(cases & (pairs.old.errors + pairs.new.errors > 0))
    some = n_(
        "{n} case has errors, which are not counted as failures.",
        "{n} cases have errors, which are not counted as failures.",
        len(ids),
    )
    yield Finding("ok", some if ids else _("No result has an error."), cases=ids)


def reconciled(e: Evidence) -> Findings:
    way_out = _("Export the run again from its source: results may have been lost or changed.")
    for side in e.sides:
        yield from (Finding("hold", message, way_out) for message in _misstated(side))
        if side.run.totals or (side.run.completed_cases, side.run.total_cases) != (None, None):
            yield Finding("ok", _("The stated totals agree with a recount of the results."))
    yield Finding("skipped", _("No run states totals of its own."))


def _misstated(side: Side) -> Iterator[str]:
    """Totals speak of the run as it first ended, so later rounds stay out of the recount."""
    run, outcomes = side.run, side.outcomes
    first = outcomes.planned & (outcomes["round"] == 0)
    summary = (side if first.all() else Side.of(run, outcomes.where(first))).summary
    recount = summary.model_dump()
    wrong = {
        name: (stated, recount[name])
        for name, stated in run.totals.items()
        if isinstance(recount.get(name), int | float) and not _rounds_to(recount[name], stated, name)
    }
    if run.completed_cases not in (None, summary.cases, summary.results, summary.usable):
        wrong["completed_cases"] = (run.completed_cases or 0, summary.cases)
    if run.total_cases is not None and summary.cases > run.total_cases:
        wrong["total_cases"] = (run.total_cases, summary.cases)
    for name, (stated, counted) in wrong.items():
        values = {"run": run.name, "name": name, "stated": stated, "counted": counted}
        yield _("{run} states {name} {stated:,g}, but its results give {counted:,g}.", **values)


def _rounds_to(counted: float, stated: float, name: str) -> bool:
    """Equal to the digits stated. A rate may be stated in percent."""
    if name == "pass_rate" and stated > 1:
        counted *= 100
    digits = -int(Decimal(str(stated)).as_tuple().exponent)
    if name == "pass_rate" and stated > 1 and stated.is_integer():
        digits = 0
    elif stated <= 1:
        digits = max(digits, 2)
    return abs(counted - stated) <= 0.5 * 10**-digits + 1e-9
