"""Latency, tokens, cost, tool calls and rubric dimensions, compared on the same cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from casewise.analysis.counting import Tally, mean_of
from casewise.analysis.outcomes import Mask, Numbers, decoded
from casewise.analysis.pairs import Pairs
from casewise.analysis.statistics import sign_flip_p
from casewise.i18n import N_, _
from casewise.wording import amount, percent

TELLING_RISE = 0.05


def _total(side: Tally, values: Numbers, cases: Mask) -> float:
    """For one pass over the cases, so that runs with different numbers of trials compare."""
    return float(side.mean(values)[cases].sum())


def _mean(side: Tally, values: Numbers, cases: Mask) -> float:
    return float(side.mean(values)[cases].mean())


def _percentile(at: int, side: Tally, values: Numbers, cases: Mask) -> float:
    return float(np.nanpercentile(values[side.outcomes.planned & cases[side.case]], at))


class Measure(NamedTuple):
    label: str
    unit: str
    column: str
    reduce: Callable[[Tally, Numbers, Mask], float]
    watched: bool = False  # alerts at +20% when the policy sets no limit


MEASURES = {
    "latency_mean": Measure(N_("mean latency"), "s", "latency_seconds", _mean, True),
    "latency_p50": Measure(N_("median latency"), "s", "latency_seconds", partial(_percentile, 50)),
    "latency_p95": Measure(
        N_("95th-percentile latency"), "s", "latency_seconds", partial(_percentile, 95), True
    ),
    "time_to_first_token_ms": Measure(N_("time to first token"), "ms", "time_to_first_token_ms", _mean, True),
    "tokens": Measure(N_("tokens"), "", "tokens", _total, True),
    "token_input": Measure(N_("input tokens"), "", "token_input", _total),
    "token_output": Measure(N_("output tokens"), "", "token_output", _total),
    "estimated_cost": Measure(N_("cost"), "$", "estimated_cost", _total, True),
    "tool_calls": Measure(N_("tool calls"), "", "calls", _total, True),
}


@dataclass(frozen=True)
class Figure:
    """`before` and `after` cover the shared cases that both runs measured; `own` all of the candidate's."""

    label: str
    unit: str
    before: float | None
    after: float | None
    own: float | None = None
    whole: bool = True  # every usable result of the candidate was measured
    p_moved: float = 1  # of a named score: the chance of so large a move its way, had nothing changed
    moved: Sequence[str] = ()  # and the cases that moved that way

    @property
    def rise(self) -> float | None:
        if self.before is None or self.after is None:
            return None
        return self.after / self.before - 1 if self.before else float("inf") if self.after else 0.0

    @property
    def rise_text(self) -> str:
        if self.rise in (None, float("inf")):
            return ""
        return f"{self.rise:+z.0%}".replace("-", "−").replace("+0%", "0%")

    @property
    def values_text(self) -> str:
        return f"{amount(self.before, self.unit)} → {amount(self.after, self.unit)}"

    @property
    def text(self) -> str:
        return f"{self.label} {self.values_text}" + (f" ({self.rise_text})" if self.rise_text else "")


def compare_figure(pairs: Pairs, measure: Measure) -> Figure:
    old, new, column = pairs.old, pairs.new, measure.column
    in_old, in_new = (s.count(s.outcomes.planned & ~np.isnan(s.outcomes[column])) > 0 for s in pairs.sides)

    def over(side: Tally, cases: Mask) -> float | None:
        return round(measure.reduce(side, side.outcomes[column], cases), 9) if cases.any() else None

    both = pairs.shared & in_old & in_new
    return Figure(
        label=_(measure.label),
        unit=measure.unit,
        before=over(old, both if in_new.any() else in_old),
        after=over(new, both if both.any() else in_new),
        own=over(new, in_new),
        whole=not np.isnan(new.outcomes[column][new.outcomes.counted]).any(),
    )


def compare_dimensions(pairs: Pairs) -> list[Figure]:
    """The mean of each named score, over the comparable cases that have it in both runs."""
    sides = pairs.sides
    texts = [side.outcomes["scores"].tolist() for side in sides]
    parsed = {text: decoded(text) or {} for text in dict.fromkeys(texts[0] + texts[1])}
    figures = []
    for name in dict.fromkeys(*scores for scores in parsed.values()):
        old, new = (
            side.mean(np.array([parsed[text].get(name) for text in column], float), side.outcomes.counted)
            for side, column in zip(sides, texts, strict=True)
        )
        if (both := pairs.comparable & ~np.isnan(old + new)).any():
            before, after = float(old[both].mean()), float(new[both].mean())
            moves = np.where(both & pairs.tested, new - old, 0) * np.sign(before - after)
            moved = pairs.named(moves < -1e-9)
            figures.append(Figure(name, "", before, after, p_moved=sign_flip_p(moves), moved=moved))
    return figures


def empty_line(pairs: Pairs) -> str | None:
    """Empty answers are graded like any other, so they can be behind a change that looks like skill."""
    empty = [
        np.isnan(side.outcomes["response_hash"]) & (side.outcomes["declined"] == 0) for side in pairs.sides
    ]
    before, after = (
        mean_of(s.mean(e * 1.0, s.outcomes.counted)[pairs.comparable]) or 0
        for s, e in zip(pairs.sides, empty, strict=True)
    )
    told = _("Empty answers: {before} → {after}.", before=percent(before), after=percent(after))
    return told if abs(after - before) >= 0.05 else None


def dimension_line(dimensions: list[Figure]) -> str | None:
    """The named score that moved most, if by a twentieth or more."""
    most = max(dimensions, key=lambda figure: abs(figure.rise or 0), default=None)
    if not most or abs(most.rise or 0) < TELLING_RISE:
        return None
    return _("Of the named scores, {name} moved most: {values}.", name=most.label, values=most.values_text)
