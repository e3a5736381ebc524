"""Trends. A line joins kept runs on the cases that they share; every other run is a point.

They are SVG in the page itself, where each point opens its run. Loading Plotly would double the dashboard's wait.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, floor, log10

from casewise.i18n import N_, _
from casewise.store.tables import RunRow
from casewise.workbench.dashboard.trends import Series
from casewise.workbench.runs import started_at

Points = list[tuple[RunRow, float]]
TRENDS = {
    "share": (N_("Pass rate"), "%", "pass_rate"),
    "score": (N_("Mean score"), "", "mean_score"),
    "latency_mean": (N_("Latency"), "s", "latency_seconds"),
    "estimated_cost": (N_("Cost a case"), "$", "cost_a_result"),
}


@dataclass
class Chart:
    """Places are in percent of the plot, from its top left."""

    title: str
    unit: str
    series: Series
    lines: list[Points]
    others: Points = field(default_factory=list)
    from_zero: bool = True

    @cached_property
    def ticks(self) -> list[float]:
        """A few round values that span all the points. Empty where there are none."""
        if not (values := [value for points in (*self.lines, self.others) for _row, value in points]):
            return []
        low, high = 0 if self.from_zero else min(values), max(values)
        rough = max(high - low, abs(high) / 10) / 4 or 0.25
        step = next(s for times in (1, 2, 5, 10) if (s := times * 10 ** floor(log10(rough))) >= rough)
        top = ceil(high / step - 1e-6) or 1
        return [n * step for n in range(min(floor(low / step + 1e-6), top - 1), top + 1)]

    def x(self, row: RunRow) -> float:
        first, last = started_at(self.series.runs[0]), started_at(self.series.runs[-1])
        return round(3 + 94 * (started_at(row) - first) / (last - first), 2) if last > first else 50

    def y(self, value: float) -> float:
        return round(100 * (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0]), 2)


def trend_chart(series: Series, name: str) -> Chart:
    title, unit, own = TRENDS[name]
    scale = series.runs[0].run.evaluator
    low, size = (scale.score_min, scale.score_max - scale.score_min) if name == "score" else (0, 1)
    stretches = [zip((series.kept[i] for i in s.runs), s.means, strict=True) for s in series.stretches]
    lines = [[(row, low + size * m[name]) for row, m in one if m[name] is not None] for one in stretches]
    joined = {row.id for line in lines for row, _value in line}
    points = (
        (row, low + size * m[name] if m and m[name] is not None else getattr(row.summary, own))
        for row, m in zip(series.runs, series.beside, strict=True)
    )
    others = [(row, value) for row, value in points if value is not None and row.id not in joined]
    return Chart(_(title), unit, series, lines, others, from_zero=unit in ("s", "$"))


def suite_chart(series: Series) -> Chart:
    sizes = (float((~cases["capability"]).sum()) for cases in series.board.cases(series.kept))
    return Chart(_("Regression suite, cases"), "", series, [list(zip(series.kept, sizes, strict=True))])
