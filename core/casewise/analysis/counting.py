"""From outcomes to a tally for each case, and to a run's figures."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from casewise.analysis.outcomes import Mask, Numbers, Outcomes, decoded
from casewise.model.base import digest, grouped
from casewise.model.run import GradedBy, Summary, Timing
from casewise.model.triage import TARGET_TRIALS

TOTALLED = ("tokens", "token_input", "token_output", "estimated_cost")
TIMES = ("latency_seconds", "time_to_first_token_ms")


class Tally:
    """A run's figures for each of `ids`, which are sorted and may include cases that the run lacks."""

    def __init__(self, outcomes: Outcomes, graded_by: GradedBy, ids: Sequence[str] | None = None) -> None:
        self.outcomes = outcomes
        self.ids = outcomes.ids if ids is None else ids
        index = {case_id: i for i, case_id in enumerate(self.ids)}
        self.case = np.array([index[case_id] for case_id in outcomes["case_id"].tolist()], int)
        self.scaled = (outcomes["score"] - graded_by.score_min) / (graded_by.score_max - graded_by.score_min)
        passed = outcomes["passed"] == 1
        self.present: Mask = np.bincount(self.case, minlength=len(self.ids)) > 0
        self.trials = self.count(outcomes.counted)
        self.passes = self.count(outcomes.planned & passed)
        self.errors = self.count(outcomes.planned & ~outcomes.usable)
        self.all_trials = self.count(outcomes.usable)
        self.all_passes = self.count(passed)
        self.share = self.mean(outcomes["passed"])
        self.score = self.mean(self.scaled, outcomes.counted)  # from 0 to 1, whatever the range

    def count(self, rows: Mask) -> Numbers:
        return np.bincount(self.case[rows], minlength=len(self.ids))

    def mean(self, values: Numbers, rows: Mask | None = None) -> Numbers:
        """Each case's mean over its planned trials that have a value; NaN where none has."""
        known = (self.outcomes.planned if rows is None else rows) & ~np.isnan(values)
        total, count = np.bincount(self.case[known], values[known], len(self.ids)), self.count(known)
        return np.divide(total, count, out=np.full(len(self.ids), np.nan), where=count > 0)

    def stated(self, name: str) -> Numbers:
        """For each case, the hash that its trials give in this column; NaN where none does."""
        values = np.full(len(self.ids), np.nan)
        known = ~np.isnan(self.outcomes[name])
        values[self.case[known]] = self.outcomes[name][known]
        return values

    def has(self, name: str, value: str) -> Mask:
        return self.count(self.outcomes[name] == value) > 0

    def rows_of(self, case: int) -> slice:
        return slice(*self._starts[case : case + 2])

    @cached_property
    def _starts(self) -> list[int]:
        return np.searchsorted(self.case, np.arange(len(self.ids) + 1)).tolist()

    def members(self, name: str, rows: Mask | None = None) -> dict[str, Numbers]:
        """For each tag or tool in this column of lists, the case of each time that it occurs."""
        texts = self.outcomes[name]
        keep = texts.astype(bool) if rows is None else rows & texts.astype(bool)
        by_text = grouped(zip(texts[keep].tolist(), self.case[keep].tolist(), strict=True))
        by_member: dict[str, list[int]] = {}
        for text, cases in by_text.items():
            for member in decoded(text):
                by_member.setdefault(member, []).extend(cases)
        return {member: np.array(cases) for member, cases in by_member.items()}

    @property
    def fails(self) -> Mask:
        """Failed in any trial, follow-ups included."""
        return self.all_passes < self.all_trials

    @property
    def steady(self) -> Mask:
        """Passed every trial, of as many as a fix needs."""
        return ~self.fails & (self.all_trials >= TARGET_TRIALS)

    @property
    def unstable(self) -> Mask:
        return self.fails & (self.all_passes > 0)


def mean_of(values: Numbers) -> float | None:
    known = values[~np.isnan(values)]
    return round(float(known.mean()), 12) if len(known) else None


def total_of(values: Numbers) -> Any:
    """None, not 0, where nothing is known."""
    known = values[~np.isnan(values)]
    return round(float(known.sum()), 9) if len(known) else None


def summarize(outcomes: Outcomes, graded_by: GradedBy) -> Summary:
    tally, planned = Tally(outcomes, graded_by), outcomes.planned
    hat, at = _pass_k(tally)
    broken = Counter({key: len(set(cases)) for key, cases in tally.members("broken", planned).items()})
    return Summary(
        cases=len(tally.ids),
        results=len(outcomes),
        usable=tally.trials.sum(),
        passed=tally.passes.sum(),
        errors=tally.errors.sum(),
        follow_ups=(~planned).sum(),
        pass_rate=mean_of(tally.share),
        mean_score=mean_of(tally.mean(outcomes["score"], outcomes.counted)),
        pass_hat_k=hat,
        pass_at_k=at,
        unstable_cases=tally.unstable.sum(),
        declined=(outcomes.counted & (outcomes["declined"] == 1)).sum(),
        tool_calls=total_of(outcomes["calls"][planned]),
        **{name: total_of(outcomes[name][planned]) for name in TOTALLED},
        **{name: mean_of(outcomes[name][planned]) for name in TIMES},
        timing=_timing(outcomes),
        judge_cost=total_of(outcomes["judge_cost"]),
        broken=dict(broken.most_common(20)),
        case_set=digest("\0".join(tally.ids)),
        evidence=outcomes.evidence(),
    )


def _timing(outcomes: Outcomes) -> Timing:
    latency, first = (outcomes[name][outcomes.planned] for name in TIMES)
    either = np.where(np.isnan(first), latency * 1000, first)
    timed, told, own = (int((~np.isnan(values)).sum()) for values in (latency, either, first))
    return Timing(latencies=timed, first_tokens=told, from_latency=told - own, first_token_ms=mean_of(either))


def _pass_k(tally: Tally) -> tuple[list[float], list[float]]:
    """pass^k and pass@k, each over the cases with k usable trials, for every k that half of them reach."""
    scored = tally.trials > 0
    kinds = Counter(zip(tally.passes[scored].tolist(), tally.trials[scored].tolist(), strict=True))
    hat, at = [], []
    for k in range(1, min(int(tally.trials.max(initial=0)), 100) + 1):
        enough = [(passes, trials, n) for (passes, trials), n in kinds.items() if trials >= k]
        cases = sum(n for _passes, _trials, n in enough)
        if cases * 2 < kinds.total():
            break
        hat.append(round(sum(comb(p, k) / comb(t, k) * n for p, t, n in enough) / cases, 12))
        at.append(round(1 - sum(comb(t - p, k) / comb(t, k) * n for p, t, n in enough) / cases, 12))
    return hat, at


def builder_counts(outcomes: Outcomes, graded_by: GradedBy) -> tuple[int, int]:
    """The passes that Deep Agent Builder shows: in its result filter, and on its dashboard."""
    scores = outcomes["score"][outcomes.planned]
    return int((scores >= 1).sum()), int((scores == graded_by.score_max).sum())
