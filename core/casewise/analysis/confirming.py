"""Which trials would settle a hold, at the least cost?"""

from typing import NamedTuple

import numpy as np

from casewise.analysis.checks import breakage
from casewise.analysis.checks.finding import joined
from casewise.analysis.evidence import Evidence
from casewise.analysis.noise import MOST_TRIALS
from casewise.analysis.statistics import broken_evidence

MOST_ROUNDS = 8
TRIALS_TO_SETTLE = 4  # about what an undecided case takes on average, while the baseline can be called


class Batch(NamedTuple):
    """Cases to run once more on each side: as a whole round with this number, or else as follow-up trials."""

    baseline: list[str]
    candidate: list[str]
    round: int | None = None

    @property
    def calls(self) -> int:
        return len(self.baseline) + len(self.candidate)


def next_batch(e: Evidence, baseline_is_live: bool, calls_left: int) -> Batch | None:
    """None once something has broken, nothing is left undecided, or no more can be afforded."""
    pairs, noise = e.pairs, e.noise
    if any(
        joined(check(e)).status == "block"
        for check in (breakage.regression, breakage.golden, breakage.safety)
    ):
        return None
    old, new = (side.count(~side.outcomes.planned) for side in pairs.sides)
    bounded = pairs.old if baseline_is_live else pairs.new
    tried = bounded.trials + bounded.errors + (old if baseline_is_live else new)
    most = MOST_TRIALS if baseline_is_live else 2 * MOST_TRIALS  # alone, the candidate gets both sides' share
    todo = noise.undecided & ~e.accepted & (tried < most)
    if not baseline_is_live:  # more failures are no use where even all of them could not show it to be broken
        at_best = broken_evidence(pairs.old.all_passes, pairs.old.all_trials, np.array(0), np.array(most))
        todo &= (pairs.new.all_passes > 0) | (tried < MOST_TRIALS) | (at_best >= noise.broken_at)
    if todo.any():
        todo &= np.cumsum(todo) <= calls_left
        baselines_turn = todo & (new > old) & baseline_is_live
        return Batch(pairs.named(baselines_turn), pairs.named(todo & ~baselines_turn)) if todo.any() else None
    rounds = 1 + int(e.candidate.outcomes["round"].max(initial=0))
    if not e.policy.conditions.no_regression or not noise.not_ruled_out or rounds >= MOST_ROUNDS:
        return None
    cases = pairs.named(pairs.comparable)
    step = Batch(cases if baseline_is_live else [], cases, rounds)
    return step if step.calls <= calls_left else None


def likely_calls(e: Evidence, baseline_is_live: bool) -> int:
    """A rough guess, for a person who is about to pay for it: the undecided cases, and two rounds if needed."""
    rounds = 2 * bool(e.noise.not_ruled_out) * (1 + baseline_is_live) * int(e.pairs.comparable.sum())
    each = TRIALS_TO_SETTLE if baseline_is_live else MOST_TRIALS // 2
    return each * int((e.noise.undecided & ~e.accepted).sum()) + rounds


def most_calls(e: Evidence) -> int:
    """The default budget: what 8 trials of everything would cost, and enough to settle one case."""
    return 2 * max(MOST_ROUNDS * int(e.pairs.comparable.sum()), MOST_TRIALS)
