"""Can these two runs be compared at all?"""

from collections.abc import Iterator
from decimal import Decimal

from casewise.analysis.checks.finding import Finding, joined
from casewise.analysis.evidence import Evidence, Side
from casewise.i18n import _, n_
from casewise.wording import clip, listing, percent, term

NEW_CASES_SHARE = 0.2
USABLE_SHARE = 0.95
ERROR_RISE = 0.05


def same_basis(e: Evidence) -> Finding:
    findings = list(_left_out(e) if e.shared_cases else _different_cases(e))
    if e.evaluator_changes:
        message = _("The runs were graded differently: {changes}.", changes=", ".join(e.evaluator_changes))
        findings.append(Finding("hold", message, _("Grade both runs with one evaluator.")))
    findings += [
        Finding("alert", told, _("Check that the gate was not eased to let this change through."))
        for told in e.loosened
    ]
    if not e.pairs.shared.any():
        message = _("The runs have no case in common.")
        findings.insert(
            0,
            Finding(
                "hold", message, _("Choose a run of the same cases, or check that both use the same ids.")
            ),
        )
    return joined(findings, Finding("ok", _("Both runs have the same cases and were graded alike.")))


def _different_cases(e: Evidence) -> Iterator[Finding]:
    pairs = e.pairs
    way_out = _("Run both on the same cases, or compare the shared cases only.")
    if ids := pairs.named(pairs.removed):
        message = n_(
            "{n} case is missing from the candidate: {ids}.",
            "{n} cases are missing from the candidate: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        yield Finding("hold", message, way_out, ids)
    if ids := pairs.named(pairs.edited):
        message = n_(
            "{n} case was edited between the runs: {ids}.",
            "{n} cases were edited between the runs: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        yield Finding("hold", message, way_out, ids)
    if ids := pairs.named(pairs.added):
        message = n_(
            "{n} case is new, and missing from the baseline: {ids}.",
            "{n} cases are new, and missing from the baseline: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        many = len(ids) > NEW_CASES_SHARE * e.candidate.summary.cases + 1e-9
        yield Finding("hold" if many else "alert", message, way_out, ids)


def _left_out(e: Evidence) -> Iterator[Finding]:
    pairs = e.pairs
    if count := int((~pairs.shared).sum()):
        message = n_(
            "By choice, {n} case that the runs do not share was left out.",
            "By choice, {n} cases that the runs do not share were left out.",
            count,
        )
        yield Finding("alert", message, _("Check that no failure was left out on purpose."))
    if ids := pairs.named(~pairs.shared & (pairs.old.fails | pairs.new.fails)):
        message = n_("{n} of them failed: {ids}.", "{n} of them failed: {ids}.", len(ids), ids=listing(ids))
        yield Finding("alert", message, cases=ids)


def one_change(e: Evidence) -> Finding:
    old, new = e.sides[0].run, e.candidate.run
    names = [change.name for change in e.settings]
    if old.agent and new.agent and old.agent != new.agent:
        message = _("These are different agents: {old} and {new}.", old=old.agent, new=new.agent)
        return Finding("alert", message, _("Check that this is the baseline you meant."))
    if len(names) > 1:
        message = _("{count} settings changed at once: {names}.", count=len(names), names=listing(names, 5))
        return Finding("alert", message, _("Change one thing at a time, to know which had the effect."))
    if names:
        return Finding("ok", _("One setting changed: {change}.", change=e.settings[0].short))
    if (old.model and new.model) or (old.config and new.config):
        return Finding("ok", _("No recorded setting changed."))
    return Finding("skipped", _("The runs do not both record their model or settings."))


def complete(e: Evidence) -> Finding:
    findings, silent = [], []
    way_out = _("Resume the run, or run it again.")
    for side in e.sides:
        run = side.run
        done = (
            side.summary.cases
            if run.completed_cases is None
            else min(run.completed_cases, side.summary.cases)
        )
        if run.status != "success":
            why = term(run.status) + (f", {clip(run.error)}" if run.error else "")
            findings.append(
                Finding("hold", _("{run} did not finish ({why}).", run=run.name, why=why), way_out)
            )
        if run.total_cases is not None and done < run.total_cases:
            message = _(
                "{run} completed {done:,} of {total:,} cases.", run=run.name, done=done, total=run.total_cases
            )
            findings.append(Finding("hold", message, way_out))
        if run.status_assumed and run.total_cases is None:
            silent.append(run.name)
    if silent:
        message = _("Nothing says whether these runs finished: {runs}.", runs=listing(silent))
        findings.append(
            Finding("alert", message, _("State the status or the total of cases when importing."))
        )
    return joined(findings, Finding("ok", _("Each run finished all of its cases.")))


def errors(e: Evidence) -> Finding:
    pairs, findings = e.pairs, []
    way_out = _("Run the cases with errors again, or accept this with a reason.")
    cases = pairs.shared if e.baseline else pairs.new.present
    scored = pairs.comparable if e.baseline else pairs.new.trials > 0
    if cases.any() and not scored.any():
        message = _("No case is scored in both runs.") if e.baseline else _("No case is scored.")
        way_out = _("Check which column was read as the score, or run the cases with errors again.")
        return Finding("hold", message, way_out, pairs.named(cases), firm=True)
    if ids := pairs.named(pairs.shared & (pairs.old.trials > 0) & (pairs.new.trials == 0)):
        message = n_(
            "{n} case that was scored before now has only errors: {ids}.",
            "{n} cases that were scored before now have only errors: {ids}.",
            len(ids),
            ids=listing(ids),
        )
        findings.append(Finding("hold", message, way_out, ids))
    if scored.sum() < USABLE_SHARE * cases.sum() - 1e-9:
        counts = {"scored": scored.sum(), "cases": cases.sum()}
        in_both = _("Only {scored:,} of {cases:,} cases are scored in both runs.", **counts)
        message = in_both if e.baseline else _("Only {scored:,} of {cases:,} cases are scored.", **counts)
        findings.append(Finding("hold", message, way_out, pairs.named(cases & ~scored)))
    before, after = (
        s.errors[cases].sum() / max(1, (s.errors + s.trials)[cases].sum()) for s in (pairs.old, pairs.new)
    )
    if e.baseline and after - before >= ERROR_RISE - 1e-9:
        message = _(
            "Errors rose from {before} to {after} of the trials.",
            before=percent(before),
            after=percent(after),
        )
        findings.append(Finding("hold", message, way_out, pairs.named(cases & (pairs.new.errors > 0))))
    ids = pairs.named(cases & (pairs.old.errors + pairs.new.errors > 0))
    some = n_(
        "{n} case has errors, which are not counted as failures.",
        "{n} cases have errors, which are not counted as failures.",
        len(ids),
    )
    return joined(findings, Finding("ok", some if ids else _("No result has an error."), cases=ids))


def reconciled(e: Evidence) -> Finding:
    way_out = _("Export the run again from its source: results may have been lost or changed.")
    findings = [Finding("hold", message, way_out) for side in e.sides for message in _misstated(side)]
    runs = [side.run for side in e.sides]
    if any(run.totals or run.completed_cases is not None or run.total_cases is not None for run in runs):
        return joined(findings, Finding("ok", _("The stated totals agree with a recount of the results.")))
    return Finding("skipped", _("No run states totals of its own."))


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
        yield _(
            "{run} states {name} {stated:,g}, but its results give {counted:,g}.",
            run=run.name,
            name=name,
            stated=stated,
            counted=counted,
        )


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
