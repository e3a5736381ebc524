"""Two runs aligned by case id: what changed in each case, and the likely cause."""

from functools import cached_property

import numpy as np

from casewise.analysis.counting import Tally
from casewise.analysis.outcome import FAILED_REPLY, NO_REPLY
from casewise.analysis.outcomes import Mask, Numbers, Outcomes, decoded
from casewise.analysis.statistics import broken_evidence
from casewise.i18n import N_
from casewise.model.base import digest
from casewise.model.run import GradedBy

CHANGES = ("regressed", "improved", "same", "not_comparable")
CAUSES = ("agent", "dependency", "evaluator", "unstable", "missing", "case_edited", "error")
TIERS = ("golden", "negative", "edge")  # the strictest first
CASE_PARTS = {
    "question_hash": N_("Question"),
    "reference_hash": N_("Reference answer"),
    "context_hash": N_("Environment"),
    "assertions_hash": N_("Assertions"),
}
SCORE_STEP = 0.1 - 1e-9
HALF_RANGE = 0.5 - 1e-9


class Pairs:
    """Arrays over `ids`, the cases of either run. `old` is the baseline's tally and `new` the candidate's."""

    def __init__(self, baseline: tuple[Outcomes, GradedBy], candidate: tuple[Outcomes, GradedBy]) -> None:
        self.ids = sorted(dict.fromkeys(baseline[0].ids + candidate[0].ids))
        self.old = old = Tally(*baseline, self.ids)
        self.new = new = Tally(*candidate, self.ids)

        self.removed: Mask = old.present & ~new.present
        self.added: Mask = new.present & ~old.present
        self.edits = {part: abs(old.stated(name) - new.stated(name)) > 0 for name, part in CASE_PARTS.items()}
        had, has = (~np.isnan(side.stated("assertions_hash")) for side in self.sides)
        if had.any() and has.any():  # then a case that shows its question and no assertions has none
            shown = ~np.isnan(old.stated("question_hash") + new.stated("question_hash"))
            self.edits[CASE_PARTS["assertions_hash"]] |= shown & (had != has)
        self.edited: Mask = np.logical_or.reduce(list(self.edits.values()))
        self.shared: Mask = old.present & new.present & ~self.edited
        self.comparable: Mask = self.shared & (old.trials > 0) & (new.trials > 0)

        self.share_change: Numbers = np.where(self.comparable, new.share - old.share, 0)
        self.score_change: Numbers = np.where(self.comparable, new.score - old.score, 0)
        moved = np.where(abs(self.score_change) >= SCORE_STEP, self.score_change, 0)
        direction = np.where(self.share_change != 0, self.share_change, moved)
        self.regressed: Mask = direction < 0
        self.improved: Mask = direction > 0
        self.change = np.select(
            [self.regressed, self.improved, self.comparable], CHANGES[:3], default="not_comparable"
        )
        self.regraded: Mask = (direction != 0) & (_responses(old) == _responses(new))
        self.tested: Mask = self.comparable & ~self.regraded

        self.tier = np.select([old.has("tier", t) | new.has("tier", t) for t in TIERS], TIERS, default="")
        relaxed = [side.has("suite", "capability") | ~side.present for side in (old, new)]
        self.capability: Mask = relaxed[0] & relaxed[1]

    def named(self, mask: Mask) -> list[str]:
        return [self.ids[i] for i in np.flatnonzero(mask).tolist()]

    def mask(self, cases: list[int] | Numbers) -> Mask:
        """True at these places among `ids`."""
        mask = np.zeros(len(self.ids), bool)
        mask[cases] = True
        return mask

    @property
    def sides(self) -> tuple[Tally, Tally]:
        return self.old, self.new

    @cached_property
    def index(self) -> dict[str, int]:
        return {case_id: i for i, case_id in enumerate(self.ids)}

    @cached_property
    def slices(self) -> dict[str, Numbers]:
        """The cases of each tag, in either run."""
        old, new = self.old.members("tags"), self.new.members("tags")
        none = np.zeros(0, int)
        return {tag: np.union1d(old.get(tag, none), new.get(tag, none)) for tag in sorted(old | new)}

    @cached_property
    def brokenness(self) -> Numbers:
        """E over all trials. For a case that lost half its range and no pass, the mark is midway."""
        old, new = self.old, self.new
        fell = (self.share_change == 0) & (self.score_change <= -HALF_RANGE)
        mark = (old.score + new.score) / 2
        reached = (side.count(side.outcomes.usable & (side.scaled >= mark[side.case])) for side in self.sides)
        a, b = np.where(fell, list(reached), [old.all_passes, new.all_passes])
        return np.where(self.tested, broken_evidence(a, old.all_trials, b, new.all_trials), 0)

    @cached_property
    def changed_reply(self) -> dict[int, str]:
        """For each case where, before the paths part, the same call got another reply: that tool."""
        old, new = self.old.outcomes, self.new.outcomes
        called = [side.count(side.outcomes["path"].astype(bool)) > 0 for side in self.sides]
        found = {}
        for case in np.flatnonzero(self.comparable & called[0] & called[1]).tolist():
            before, after = (row or 0 for row in self.telling_rows(case))
            path, other = new["path"][after] or "", old["path"][before] or ""
            if path != other and (step := _first_changed_reply(path, other)) is not None:
                found[case] = decoded(new["tools"][after])[step]
        return found

    @cached_property
    def cause(self) -> Numbers:
        old, new = self.old, self.new
        mended = broken_evidence(new.all_passes, new.all_trials, old.all_passes, old.all_trials)
        noise = np.where(self.regressed, self.brokenness, mended) <= 1
        causes = {
            "missing": self.removed | self.added,
            "case_edited": self.edited,
            "error": ~self.comparable,
            "": ~(self.regressed | self.improved),
            "evaluator": self.regraded,
            "dependency": self.mask(list(self.changed_reply)),
            "unstable": (old.unstable | new.unstable) & noise,
        }
        return np.select(list(causes.values()), list(causes), default="agent")

    def telling_rows(self, case: int) -> tuple[int | None, int | None]:
        """The trial of each side that shows the change best: for a regression, a pass beside a failure."""
        improved = self.improved[case]
        return _best_row(self.old, case, not improved), _best_row(self.new, case, improved)

    def evidence(self, case: int) -> str:
        return digest(*(side.outcomes.evidence(side.rows_of(case)) for side in self.sides))


def _responses(side: Tally) -> Numbers:
    """Equal on two sides where they gave the same responses in the same proportions. NaN if any is absent."""
    hashes, counted = side.outcomes["response_hash"] // 1024, side.outcomes.counted  # so that sums stay exact
    return np.where(side.count(counted & np.isnan(hashes)) > 0, np.nan, side.mean(hashes, counted))


def _best_row(side: Tally, case: int, highest: bool) -> int | None:
    rows, outcomes = side.rows_of(case), side.outcomes
    if rows.stop - rows.start <= 1:
        return rows.start if rows.stop > rows.start else None
    merit = (outcomes["passed"][rows] * 2 + side.scaled[rows]) * (1 if highest else -1)
    return int(rows.start + np.argmax(np.nan_to_num(merit, nan=-np.inf)))


def _first_changed_reply(path: str, other: str) -> int | None:
    for step, (ours, theirs) in enumerate(zip(path.split(), other.split(), strict=False)):
        (call, reply), (other_call, other_reply) = ours.split(":"), theirs.split(":")
        if call != other_call:
            break
        recorded = NO_REPLY not in (reply, other_reply) or FAILED_REPLY in reply + other_reply
        if reply != other_reply and recorded:
            return step
    return None
