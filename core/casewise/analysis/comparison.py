"""The verdict on a change, the sentences that explain it, and its cases, worst first."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from casewise.analysis.assertions import broken_line
from casewise.analysis.checks import DECISIVE, ITEMS, Check, run_checks
from casewise.analysis.checks.finding import SEVERITY
from casewise.analysis.counting import Tally, mean_of, summarize
from casewise.analysis.evidence import Evidence
from casewise.analysis.figures import dimension_line, empty_line
from casewise.analysis.noise import FEW_CASES
from casewise.analysis.outcomes import Mask, Numbers
from casewise.analysis.pairs import CHANGES
from casewise.analysis.tools import TELLING_CASES, dropped_line, replies_line
from casewise.i18n import _
from casewise.memory import in_bulk
from casewise.model.base import grouped
from casewise.model.decision import CheckStatus, Verdict
from casewise.model.run import Summary
from casewise.wording import clip, n_listed, percent, points

# Among checks that fall equally short, the one that a reader should hear of first.
TELLING = {
    "block": ("safety", "regression", "golden"),
    "hold": ("complete", "same_basis", "errors", "reconciled", "tools", "targeted", "explained"),
}


class Trials(NamedTuple):
    passes: int
    usable: int
    errors: int


class CaseChange(NamedTuple):
    case_id: str
    change: str
    cause: str | None
    tier: str | None
    baseline: Trials | None
    candidate: Trials | None
    score_change: float
    accepted: bool


@dataclass(frozen=True)
class Item:
    id: str
    title: str
    checks: list[Check]

    @property
    def status(self) -> CheckStatus:
        return max((check.status for check in self.checks), key=SEVERITY.__getitem__)

    @property
    def alerts(self) -> list[Check]:
        return [check for check in self.checks if check.status == "alert"]

    @property
    def needs_tick(self) -> bool:
        return self.status == "skipped" or bool(self.alerts)

    @property
    def is_accepted(self) -> bool:
        """Each of its alerts is a hold that someone has accepted."""
        return bool(self.alerts) and all(check.accepted for check in self.alerts)

    @property
    def note(self) -> str:
        """What a person who ticks this item has been told."""
        return " ".join(dict.fromkeys(check.message for check in self.alerts or self.checks))


class Comparison:
    def __init__(self, evidence: Evidence, reword: Callable[[str], str] = str) -> None:
        """`reword` can give the cases in a check's message better names than their ids."""
        self.evidence = evidence
        self.pairs = evidence.pairs
        self.checks = {c.id: replace(c, message=reword(c.message)) for c in run_checks(evidence)}
        firm = {check.status for check in self.checks.values() if not check.provisional}
        self.verdict: Verdict = "block" if "block" in firm else "hold" if "hold" in firm else "pass"
        self.in_scope: Mask = self.pairs.shared | (not evidence.shared_cases or not evidence.baseline)

    @cached_property
    def items(self) -> list[Item]:
        groups = grouped((check.item, check) for check in self.checks.values())
        return [Item(item, _(ITEMS[item]), checks) for item, checks in groups.items()]

    @cached_property
    def reasons(self) -> list[Check]:
        """The checks that made the verdict, the most telling first."""
        found = sorted(
            (c for c in self.checks.values() if c.status == self.verdict and not c.provisional), key=_rank
        )
        errors, worse = self.checks["errors"], self.checks["explained"]
        if worse in found and found[0] is errors and len(worse.cases) > len(errors.cases):
            found.insert(found.index(worse), found.pop(0))  # a stray error should not hide many regressions
        return found

    @property
    def alerts(self) -> list[Check]:
        return [check for check in self.checks.values() if check.status == "alert"]

    @property
    def title(self) -> str:
        better = self.evidence.noise.better and not any(check.provisional for check in self.checks.values())
        if self.verdict == "block":
            return _("Do not keep")
        if self.verdict == "hold":
            return _("Better overall, but not yet safe to keep") if better else _("Not yet safe to keep")
        if not self.evidence.baseline:
            return _("Passes, with no baseline")
        suite, graded = self.evidence.noise.suite, self.evidence.noise.score
        none_passes = not graded and not self.evidence.candidate.summary.passed
        thin = suite and (suite.cases < FEW_CASES or not (suite.after or graded))
        if none_passes or (thin and not better):
            return _("No drop found, on little evidence")
        return _("Better, and safe to keep") if better else _("Safe to keep")

    @property
    def why(self) -> str:
        if self.reasons:
            return " ".join(check.message for check in self.reasons[:2])
        if not self.evidence.baseline:
            return _("No check falls short, but regressions were not looked for.")
        noise, counts = self.evidence.noise, self.counts
        if not noise.suite or not self.evidence.policy.conditions.no_regression:
            return _("No check falls short.")
        told = [_("No score reaches the pass mark.")] * (not noise.suite.after)
        if told and not noise.score:
            return _("No case passes.")
        if counts["regressed"] and self.checks["explained"].status == self.checks["judge"].status == "ok":
            told.append(
                _("{improved:,} improved, and {regressed:,} got worse by no more than noise.", **counts)
            )
        else:
            told.append(_("{improved:,} improved and {regressed:,} got worse.", **counts))
        moves = self.pairs.share_change
        flips = {"up": int((moves > 0).sum()), "down": int((moves < 0).sum())}
        if noise.suite.after and sum(flips.values()) < counts["improved"] + counts["regressed"]:
            told.append(
                _("Passes were won in {up:,} and lost in {down:,}; the rest moved in score alone.", **flips)
            )
        if min(noise.suite.delta, moves.sum()) > 1e-9 and not noise.better and not noise.score:
            told.append(_("The gain could be chance."))
        worst = min(filter(None, (noise.suite, noise.score)), key=lambda shift: shift.likely[0])
        told.append(_hidden_drop(-worst.likely[0], in_passes=worst is noise.suite))
        pairs = self.pairs
        if lost := int((pairs.shared & (pairs.old.passes > 0) & (pairs.new.trials == 0)).sum()):
            told.append(
                _(
                    "That leaves out the cases that passed before, and now have only errors: {count:,}.",
                    count=lost,
                )
            )
        if worst.likely[0] < -noise.margin < worst.low:
            told.append(
                _("That figure is wider than the policy allows only because the runs have unequal trials.")
            )
        return " ".join(told)

    @property
    def alerts_line(self) -> str:
        titles = [check.title for check in self.alerts]
        return n_listed("{n} alert: {ids}.", "{n} alerts: {ids}.", titles, len(titles)) if titles else ""

    @property
    def sentence(self) -> str:
        return f"{self.title}: {self.why} {self.alerts_line}".strip()

    @property
    def next_step(self) -> str:
        if self.reasons:
            return self.reasons[0].next_step
        if not self.evidence.baseline:
            return _("Compare it with a run from before the change. In CI, the next merge records one.")
        return _("Read the alerts, then record your decision.") if self.alerts else _("Record your decision.")

    @cached_property
    def insights(self) -> list[str]:
        """What the trajectories and figures say across cases, beyond the verdict's own reason."""
        e, budget, negative = self.evidence, self.checks["budget"], self.checks["negative"]
        dropped, replies = dropped_line(e.tools, self.pairs), replies_line(self.pairs)
        accepted = [*e.standing("case").values(), *filter(None, (c.accepted for c in self.checks.values()))]
        behind = sorted(
            (c for c in self.checks.values() if c.provisional and c.status in TELLING and c.id != "errors"),
            key=_rank,
        )
        lines = [
            behind and _("Provisionally, on what can be compared: {message}", message=behind[0].message),
            self.verdict == "pass"
            and accepted
            and _(
                "This stands on what {who} accepted: {reason}",
                who=accepted[-1].by,
                reason=clip(accepted[-1].reason, 200),
            ),
            negative.status == "alert"
            and (self.mask(negative.cases) & self.pairs.regressed).any().item()
            and negative.message,
            broken_line(self.pairs, e.candidate.run.evaluator.pass_mark)
            or (dropped if self.checks["tools"].status == "hold" or not replies else None),
            replies,
            self._slice_line,
            empty_line(self.pairs),
            dimension_line([figure for figure in e.dimensions if figure.values_text not in self.why]),
            budget.status == "alert" and self.verdict != "block" and budget.message,
        ]
        return [line for line in lines if isinstance(line, str)][: 2 + bool(accepted)]

    @property
    def _slice_line(self) -> str | None:
        """A slice that most of the regressions are in, though it is a small part of the cases."""
        pairs, noise, worse = self.pairs, self.evidence.noise, int(self.pairs.regressed.sum())
        for tag, shift in noise.slices.items() if worse >= TELLING_CASES else ():
            count = int(pairs.regressed[pairs.slices[tag]].sum())
            is_named = shift.dropped and not (noise.suite and noise.suite.dropped)  # by the regression check
            is_small = (2 if shift.dropped else 3) * shift.cases <= pairs.comparable.sum()
            if count >= 0.75 * worse and is_small and not is_named:
                fall = f"{clip(tag)} ({percent(shift.before)} → {percent(shift.after)})"
                return _(
                    "{count:,} of the {worse:,} regressed cases are in {slice}.",
                    count=count,
                    worse=worse,
                    slice=fall,
                )
        return None

    @cached_property
    def counts(self) -> dict[str, int]:
        found = Counter(self.pairs.change[self.in_scope].tolist())
        return {change: found[change] for change in CHANGES}

    @cached_property
    def summaries(self) -> list[Summary]:
        """Of the baseline, if there is one, and the candidate; on the shared cases if that was chosen."""
        if self.in_scope.all():
            return [side.summary for side in self.evidence.sides]
        tallies = self.pairs.sides
        return [
            summarize(side.outcomes.where(self.in_scope[tally.case]), side.run.evaluator)
            for side, tally in zip(self.evidence.sides, tallies, strict=True)
        ]

    @property
    def pass_rates(self) -> tuple[float | None, float | None]:
        """On the comparable cases alone: rates over different cases say nothing of the change."""
        pairs = self.pairs
        return mean_of(pairs.old.share[pairs.comparable]), mean_of(pairs.new.share[pairs.comparable])

    @cached_property
    def worst_first(self) -> Numbers:
        """Every case: those that block by themselves, then regressions by size, then the rest."""
        return self._ordered(np.array(list(map(len, self.pairs.ids))))

    @cached_property
    def as_listed(self) -> Numbers:
        """The same, but that equals stand as they do in the candidate's file."""
        return self._ordered(self.pairs.new.mean(self.pairs.new.outcomes["row"]))

    def _ordered(self, among_equals: Numbers) -> Numbers:
        pairs = self.pairs
        decisive = [*self.checks[name].cases for name in DECISIVE]
        keys = (
            among_equals,
            np.nan_to_num(pairs.new.share),
            -pairs.brokenness,
            pairs.score_change,
            pairs.share_change,
            self.evidence.accepted,
            ~pairs.improved,
            ~(self.mask(self.checks["explained"].cases) & ~pairs.regressed),  # by a named score
            pairs.comparable,
            ~pairs.regressed,
            ~(self.evidence.noise.broken & ~self.evidence.accepted),
            ~(self.mask(decisive) & pairs.new.present),
        )
        return np.lexsort(keys)

    @property
    def worst_in_scope(self) -> Numbers:
        return self.worst_first[self.in_scope[self.worst_first]]

    @property
    def worst_case(self) -> str | None:
        """The worst of the cases that the verdict names, or else of those that regressed."""
        named = self.mask([*check.cases for check in self.reasons])
        order = self.worst_first
        cases = order[(named if named.any() else self.pairs.regressed)[order]]
        return self.pairs.ids[cases[0]] if len(cases) else None

    @property
    def offers_shared_cases(self) -> bool:
        """Whether leaving out the cases that differ would lift a hold."""
        basis = self.checks["same_basis"]
        differ = basis.status == "hold" and bool(basis.cases) and not self.evidence.shared_cases
        return differ and bool(self.pairs.shared.any()) and self.checks["complete"].status != "hold"

    def mask(self, case_ids: Sequence[str]) -> Mask:
        pairs = self.pairs
        return pairs.mask([pairs.index[case_id] for case_id in case_ids if case_id in pairs.index])

    @in_bulk()
    def cases(self, which: Numbers | Sequence[int] | None = None) -> list[CaseChange]:
        """These cases, or all that are in scope, worst first."""
        pairs = self.pairs
        at = self.worst_in_scope if which is None else np.asarray(which, int)
        columns = (
            [pairs.ids[i] for i in at.tolist()],
            pairs.change[at].tolist(),
            [cause or None for cause in pairs.cause[at].tolist()],
            [tier or None for tier in pairs.tier[at].tolist()],
            _trials(pairs.old, at),
            _trials(pairs.new, at),
            pairs.score_change[at].tolist(),
            self.evidence.accepted[at].tolist(),
        )
        return list(map(CaseChange._make, zip(*columns, strict=True)))


def _hidden_drop(size: float, in_passes: bool) -> str:
    if size <= 0:
        return _("An overall drop is ruled out.")
    if in_passes:
        return _("A drop of up to {points} points could still be hiding.", points=points(size).lstrip("+"))
    return _(
        "A drop in the mean score of up to {share} of its range could still be hiding.", share=percent(size)
    )


def _rank(check: Check) -> tuple[int, float]:
    """That nothing is scored comes second at most."""
    order = (*TELLING.get(check.status, ()), check.id)
    return -SEVERITY[check.status], 0.5 if check.firm else order.index(check.id)


def _trials(side: Tally, at: Numbers) -> list[Trials | None]:
    counts = list(
        zip(side.passes[at].tolist(), side.trials[at].tolist(), side.errors[at].tolist(), strict=True)
    )
    kinds = {kind: Trials(*kind) if any(kind) else None for kind in set(counts)}
    return [kinds[kind] for kind in counts]
