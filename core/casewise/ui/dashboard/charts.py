"""Trends. A line joins kept runs on the cases that they share; every other run is a point, on its own cases."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import plotly.graph_objects as go
import streamlit as st

from casewise.i18n import N_, _
from casewise.model.run import Summary
from casewise.store.tables import RunRow
from casewise.ui.plots import BASELINE, CANDIDATE, label, plot
from casewise.ui.widgets import zone
from casewise.wording import term
from casewise.workbench.dashboard.trends import Series
from casewise.workbench.runs import started_at

MARKS_LABELLED = 6
FIXED = {"automargin": False}  # fitting margins to labels draws a chart again, which doubles the wait


class Trend(NamedTuple):
    title: str
    axis: dict[str, str]
    own: Callable[[Summary], float | None]


def _cost_a_result(summary: Summary) -> float | None:
    return summary.estimated_cost and summary.estimated_cost / (summary.usable + summary.errors)


TRENDS = {
    "share": Trend(N_("Pass rate"), {"tickformat": ".0%", "hoverformat": ".1%"}, lambda s: s.pass_rate),
    "score": Trend(N_("Mean score"), {"hoverformat": ".3g"}, lambda s: s.mean_score),
    "latency_mean": Trend(
        N_("Latency"), {"ticksuffix": " s", "rangemode": "tozero"}, lambda s: s.latency_seconds
    ),
    "estimated_cost": Trend(
        N_("Cost a case"), {"tickprefix": "$", "rangemode": "tozero", "tickformat": ".2~g"}, _cost_a_result
    ),
}


def trend_charts(series: Series) -> None:
    with st.grid(4):
        for name, trend in TRENDS.items():
            plot(_(trend.title), trend_chart(series, name), 210)


def _local(row: RunRow) -> datetime:
    return started_at(row).astimezone(zone()).replace(tzinfo=None)


def _points(rows: list[RunRow], values: list[float | None], **style: object) -> dict[str, object]:
    names = [label(row.name) for row in rows]
    return {"type": "scatter", "x": list(map(_local, rows)), "y": values, "text": names} | style


def trend_chart(series: Series, name: str) -> go.Figure:
    scale, traces, on_line = series.runs[0].run.evaluator, [], set[int]()
    for stretch in series.stretches:
        rows, values = [series.kept[i] for i in stretch.runs], [means[name] for means in stretch.means]
        if name == "score":
            values = [scale.score_min + value * (scale.score_max - scale.score_min) for value in values]
        style = {
            "mode": "lines+markers",
            "line": {"color": CANDIDATE},
            "marker": {"size": 8 if len(rows) < 40 else 4},
        }
        traces.append(_points(rows, values, name=term("keep"), **style))
        on_line |= {row.id for row in rows}
    for reverted, symbol in ((False, "circle-open"), (True, "x-thin-open")):
        rows = [
            r for r in series.runs if r.id not in on_line and (series.board.choice(r) == "revert") == reverted
        ]
        values, marker = (
            [TRENDS[name].own(row.summary) for row in rows],
            {"symbol": symbol, "color": BASELINE, "size": 8},
        )
        traces.append(
            _points(rows, values, name=term("revert") if reverted else "", mode="markers", marker=marker)
        )
    return _over_time(series, traces, TRENDS[name].axis, labelled=name == "share")


def suite_chart(series: Series) -> go.Figure:
    sizes: list[float | None] = [
        int((~cases["capability"]).sum()) for cases in series.board.cases(series.kept)
    ]
    line = _points(
        series.kept, sizes, name="", mode="lines+markers", line={"color": CANDIDATE, "shape": "hv"}
    )
    return _over_time(series, [line], {"rangemode": "tozero"}, labelled=False)


def _over_time(
    series: Series, traces: list[dict[str, object]], axis: dict[str, str], labelled: bool
) -> go.Figure:
    marks, line = series.changes[-50:], {"color": BASELINE, "dash": "dot", "width": 1}
    shapes = [
        {
            "type": "line",
            "x0": _local(row),
            "x1": _local(row),
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": line,
        }
        for row, _note in marks
    ]
    placed = {
        "yref": "paper",
        "y": 0.1,
        "yanchor": "bottom",
        "xanchor": "right",
        "showarrow": False,
        "textangle": -90,
    }
    notes = [
        {"x": _local(row), "text": label(note), "font": {"size": 11}} | placed
        for row, note in marks[-MARKS_LABELLED:]
    ]
    layout = {
        "showlegend": False,
        "yaxis": axis | FIXED,
        "margin": {"l": 66, "b": 28},
        "xaxis": {"tickformat": "%m-%d", "nticks": 5, "hoverformat": "%Y-%m-%d %H:%M"} | FIXED,
    }
    return go.Figure(traces, layout | {"shapes": shapes, "annotations": notes if labelled else []})
