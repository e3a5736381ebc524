"""The charts of a comparison. Each returns None where the runs lack its data."""

from html import escape

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from casewise.analysis.comparison import Comparison
from casewise.analysis.figures import Figure
from casewise.analysis.outcomes import Numbers
from casewise.i18n import _
from casewise.ui.widgets import card, note
from casewise.wording import amount, clip, percent

SLICES_SHOWN, POINTS_SHOWN = 12, 2000
BASELINE, CANDIDATE, RED, GREEN = "#98a1b0", "#4a70e4", "#d64550", "#2c9c62"
USAGE = ("token_input", "token_output", "estimated_cost", "tool_calls")


def charts(c: Comparison) -> None:
    if not c.pairs.comparable.any():
        note(_("No case can be compared."))
        return
    figures = {
        _("How the cases moved"): transitions(c),
        _("Change by slice, with its likely range"): slices(c),
        _("Scores, as a share of their range"): _histogram(
            c, c.pairs.old.score * 100, c.pairs.new.score * 100, "%"
        ),
        _("Rubric dimensions"): _pairs_of_bars(c.evidence.dimensions, relative=False),
        _("Latency"): _histogram(c, *_latencies(c), " s"),
        _("Latency of each case"): latency_scatter(c),
        _("Tokens, cost and tool calls"): _pairs_of_bars([c.evidence.figures[key] for key in USAGE]),
    }
    with st.grid(3):
        for title, figure in figures.items():
            if figure:
                plot(title, figure)


def plot(title: str, figure: go.Figure) -> None:
    figure.update_layout(
        margin=dict.fromkeys("lrtb", 8),
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 1, "xanchor": "right"},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        dragmode=False,
    )
    with card(title):
        st.subheader(title, anchor=False)
        st.plotly_chart(figure, config={"displayModeBar": False}, key=f"plot {title}", height=250, alt=title)


def label(words: str, length: int = 40) -> str:
    """Plotly reads HTML and LaTeX in its labels, so users' text is escaped first."""
    return escape(clip(words, length), quote=False).replace("$", "&#36;")


def transitions(c: Comparison) -> go.Figure:
    """With several trials, a case counts as passing where at least half of them pass."""
    old, new = (side.share[c.pairs.comparable] >= 0.5 for side in c.pairs.sides)
    moves = {
        _("pass → fail"): (old & ~new, RED),
        _("fail → pass"): (~old & new, GREEN),
        _("pass → pass"): (old & new, BASELINE),
        _("fail → fail"): (~old & ~new, BASELINE),
    }
    counts = [int(cases.sum()) for cases, _colour in moves.values()]
    colours = [colour for _cases, colour in moves.values()]
    bars = go.Bar(
        y=list(moves),
        x=counts,
        orientation="h",
        marker_color=colours,
        texttemplate="%{x:,}",
        hoverinfo="skip",
    )
    return go.Figure(bars).update_yaxes(autorange="reversed").update_xaxes(title=_("Cases"))


def slices(c: Comparison) -> go.Figure | None:
    worst = sorted(c.evidence.noise.slices.items(), key=lambda entry: entry[1].delta)[:SLICES_SHOWN]
    if not worst:
        return None
    shifts = [shift for _tag, shift in worst]
    points = go.Scatter(
        x=[100 * shift.delta for shift in shifts],
        y=[f"{label(tag, 24)} ({shift.cases:,})" for tag, shift in worst],
        error_x={
            "array": [100 * (shift.likely[1] - shift.delta) for shift in shifts],
            "arrayminus": [100 * (shift.delta - shift.likely[0]) for shift in shifts],
            "color": BASELINE,
            "width": 0,
        },
        mode="markers",
        marker={
            "size": 10,
            "color": [RED if shift.dropped else CANDIDATE for shift in shifts],
            "symbol": ["x" if shift.dropped else "circle" for shift in shifts],
        },
        hovertext=[f"{percent(shift.before)} → {percent(shift.after)}" for shift in shifts],
        hoverinfo="text",
    )
    figure = go.Figure(points).update_yaxes(autorange="reversed", type="category", dtick=1)
    return figure.update_xaxes(title=_("Pass rate, points"), zeroline=True, zerolinecolor=BASELINE)


def latency_scatter(c: Comparison) -> go.Figure | None:
    old, new = _latencies(c)
    known = (c.pairs.comparable & ~np.isnan(old + new))[c.worst_first]
    cases = c.worst_first[known]
    if not len(cases):
        return None
    cases = cases[:: 1 + len(cases) // POINTS_SHOWN]
    top = float(max(old[cases].max(), new[cases].max()))
    figure, dotted = go.Figure(), {"color": BASELINE, "dash": "dot"}
    figure.add_scatter(x=[0, top], y=[0, top], mode="lines", line=dotted, showlegend=False)
    for name, regressed, colour, symbol in (
        (_("Other"), False, CANDIDATE, "circle"),
        (_("Regressed"), True, RED, "x"),
    ):
        some = cases[c.pairs.regressed[cases] == regressed]
        names = [label(c.pairs.ids[i]) for i in some]
        marker = {"color": colour, "symbol": symbol, "opacity": 0.75}
        figure.add_scatter(
            x=old[some], y=new[some], mode="markers", marker=marker, name=name, hovertext=names
        )
    figure.update_xaxes(title=_("Baseline"), ticksuffix=" s")
    return figure.update_yaxes(title=_("Candidate"), ticksuffix=" s")


def _latencies(c: Comparison) -> tuple[Numbers, Numbers]:
    old, new = (side.mean(side.outcomes["latency_seconds"]) for side in c.pairs.sides)
    return old, new


def _sides() -> list[tuple[str, dict[str, object]]]:
    return [(_("Baseline"), {"color": BASELINE}), (_("Candidate"), {"color": CANDIDATE})]


def _histogram(c: Comparison, old: Numbers, new: Numbers, unit: str) -> go.Figure | None:
    values = [side[c.pairs.comparable & ~np.isnan(side)] for side in (old, new)]
    if not any(map(len, values)):
        return None
    edges = np.linspace(-5, 105, 12) if unit == "%" else np.histogram_bin_edges(np.concatenate(values), 16)
    bars = [
        go.Bar(x=(edges[:-1] + edges[1:]) / 2, y=np.histogram(side, edges)[0], name=name, marker=marker)
        for side, (name, marker) in zip(values, _sides(), strict=True)
    ]
    return go.Figure(bars).update_xaxes(ticksuffix=unit).update_yaxes(title=_("Cases"))


def _pairs_of_bars(figures: list[Figure], relative: bool = True) -> go.Figure | None:
    """Relative bars are each drawn against the larger of their pair, since their units differ."""
    figures = [figure for figure in figures if figure.before or figure.after][:SLICES_SHOWN]
    if not figures:
        return None
    chart = go.Figure()
    for side, (name, marker) in zip(("before", "after"), _sides(), strict=True):
        sizes = [
            (getattr(f, side) or 0) / (max(f.before or 0, f.after or 0) if relative else 1) for f in figures
        ]
        texts = [label(amount(getattr(f, side), f.unit)) for f in figures]
        names = [label(figure.label) for figure in figures]
        chart.add_bar(
            y=names, x=sizes, text=texts, name=name, marker=marker, orientation="h", hoverinfo="skip"
        )
    top = 1 if relative else max(max(f.before or 0, f.after or 0) for f in figures)
    chart.update_traces(textposition="outside", cliponaxis=False)
    chart.update_yaxes(autorange="reversed", type="category")
    return chart.update_xaxes(visible=not relative, autorangeoptions={"include": 1.3 * top})
