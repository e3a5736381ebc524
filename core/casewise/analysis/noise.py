"""Is a drop more than chance? The tests of the suite, of each slice, of the mean score and of each case."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from casewise.analysis import statistics
from casewise.analysis.outcomes import Mask, Numbers
from casewise.analysis.pairs import Pairs
from casewise.i18n import _
from casewise.wording import points

SUITE_LEVEL, SLICES_LEVEL, CASES_LEVEL = 0.02, 0.01, 0.01
LATER_LOOKS = 0.1  # each further round is another chance of a false alarm, so the levels tighten
SMALLEST_SLICE = 10
FEW_CASES = 10
MOST_TRIALS = 20  # of a case, after which more would show nothing new


@dataclass(frozen=True)
class Shift:
    """How the pass rate, or the mean score as a share of its range, moved over some cases."""

    cases: int
    before: float
    after: float
    delta: float
    low: float
    high: float
    p_drop: float
    dropped: bool
    least_reach: float = 0

    @property
    def likely(self) -> tuple[float, float]:
        """The range that people are told, which never takes the figure below nothing or above all."""
        reach = max(self.high - self.delta, self.least_reach)
        # Against no change, the narrow interval is the right one.
        most = 0 if self.high < 0 else 1 - self.before
        return max(self.delta - reach, -self.before), min(self.delta + reach, most)

    @property
    def likely_text(self) -> str:
        """In points. A gain to the very top would otherwise seem to lie on the edge of its own range."""
        low, high = map(points, self.likely)
        is_top = self.delta > 0 and high == points(self.delta)
        return _("{low} or better", low=low) if is_top else _("{low} to {high}", low=low, high=high)


class Noise:
    def __init__(self, pairs: Pairs, margin: float, same_scale: bool) -> None:
        self.pairs = pairs
        self.in_suite: Mask = pairs.tested & ~pairs.capability
        has_rounds = any((s.outcomes["round"][s.outcomes.planned] > 0).any() for s in pairs.sides)
        self._look = LATER_LOOKS if has_rounds else 1
        self._graded = same_scale and any(
            ((s.scaled > 0) & (s.scaled < 1))[s.outcomes.counted].any() for s in pairs.sides
        )
        self.margin = max(margin, 3 / max(1, int(self.in_suite.sum())))
        self.broken_at = max(1, int(pairs.tested.sum())) / CASES_LEVEL
        self.broken: Mask = pairs.brokenness >= self.broken_at
        self.undecided: Mask = (pairs.brokenness > 1) & ~self.broken
        self.suite = self._pass_shift(np.flatnonzero(self.in_suite), SUITE_LEVEL * self._look)

    @cached_property
    def better(self) -> bool:
        a, ka, b, kb = self._counts(np.flatnonzero(self.in_suite))
        return b.sum() > 0 and statistics.drop_p(b, kb, a, ka) <= SUITE_LEVEL * self._look

    @cached_property
    def slices(self) -> dict[str, Shift]:
        """Every tag with a case in the suite. Only those that are large enough can be found to drop."""
        shifts = {
            tag: self._pass_shift(cases, self._shared_level if len(cases) >= SMALLEST_SLICE else -1)
            for tag, cases in self._members.items()
        }
        return {tag: shift for tag, shift in shifts.items() if shift}

    @cached_property
    def score(self) -> Shift | None:
        """Only where scores are graded: otherwise it says what the suite's test says."""
        if not self._graded or not self.suite:
            return None
        pairs, cases = self.pairs, self.in_suite
        p = statistics.sign_flip_p(pairs.score_change[cases])
        before, after = (float(side.score[cases].mean()) for side in pairs.sides)
        interval = statistics.paired_interval(pairs.score_change[cases])
        return Shift(self.suite.cases, before, after, *interval, p, p <= self._shared_level)

    @property
    def dropped(self) -> bool:
        return any(shift and shift.dropped for shift in (self.suite, self.score, *self.slices.values()))

    @property
    def not_ruled_out(self) -> Shift | None:
        """The pass rate or the mean score, where a drop of the margin could be hiding in it."""
        return next(
            (shift for shift in (self.suite, self.score) if shift and shift.low <= -self.margin), None
        )

    @cached_property
    def _members(self) -> dict[str, Numbers]:
        return {tag: cases[self.in_suite[cases]] for tag, cases in self.pairs.slices.items()}

    @cached_property
    def _shared_level(self) -> float:
        tests = sum(len(cases) >= SMALLEST_SLICE for cases in self._members.values()) + self._graded
        return SLICES_LEVEL * self._look / max(1, tests)

    def _counts(self, cases: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers]:
        old, new = self.pairs.old, self.pairs.new
        return old.passes[cases], old.trials[cases], new.passes[cases], new.trials[cases]

    def _pass_shift(self, cases: Numbers, level: float) -> Shift | None:
        if not len(cases):
            return None
        a, ka, b, kb = counts = self._counts(cases)
        p = statistics.drop_p(*counts)
        before, after = float(np.mean(a / ka)), float(np.mean(b / kb))
        interval = statistics.rerun_interval(*counts)
        return Shift(len(cases), before, after, *interval, p, p <= level, statistics.uneven_reach(*counts))
