"""The dashboard's tabs, and the list of the runs behind a figure."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from casewise.i18n import _, zone
from casewise.ui import link
from casewise.ui.dashboard.charts import TRENDS, suite_chart, trend_chart
from casewise.ui.widgets import Page, view
from casewise.workbench import runs
from casewise.workbench.dashboard.loop import Loop
from casewise.workbench.dashboard.scope import Board, Statistic
from casewise.workbench.dashboard.trends import Series, leading, series_of, since_kept, totals, troubled_cases
from casewise.workbench.dashboard.waiting import undecided_in, waiting_in


def overview(board: Board) -> None:
    series, figures = series_of(board), totals(board)
    chosen, undecided = _chosen(series), undecided_in(board, series)
    lists = {"undecided": Statistic(_("Runs that await a decision"), len(undecided), "", "", undecided[::-1])}
    if chosen:
        kept = {row.id for row in chosen.kept}
        others = [row for row in chosen.runs if row.id not in kept]
        lists["trend"] = Statistic(_("Runs on the line"), len(chosen.kept), "", "", chosen.kept, others)
    if _behind(board, figures | lists):
        return
    troubled = troubled_cases(series)
    charts = [trend_chart(chosen, name) for name in TRENDS] if chosen else []
    found: dict[str, Any] = {"waiting": waiting_in(board, series), "recurrences": Loop(board).recurrences}
    found["listed"] = series if link.get("every") else leading(series, chosen)
    view(
        "overview.html", board=board, series=series, chosen=chosen, troubled=troubled, charts=charts, **found
    )
    view("totals.html", figures=figures, troubled=troubled)


def _chosen(series: list[Series]) -> Series | None:
    return next((one for one in series if one.key == link.get("series")), series[0] if series else None)


def loop_health(board: Board) -> None:
    loop = Loop(board)
    if link.get("sides") == "fixes":
        titles = {"ad_hoc": _("Found ad hoc"), "loop": _("Found by this loop")}
        sides = {title: loop.fixes(board, label) for label, title in titles.items()}
    else:
        sides = {_dates(period): loop.health(period) for period in loop.periods()}
    numbered = {
        f"{name}-{i}": figure for i, side in enumerate(sides.values()) for name, figure in side.items()
    }
    if _behind(board, numbered):
        return
    left, right = st.columns(2)
    with left:
        view("health.html", sides=sides, by_label=link.get("sides") == "fixes")
    with right:
        charts = [suite_chart(one) for one in series_of(board) if one.kept]
        view("recurrence.html", recurrences=loop.recurrences, charts=charts[:4])


def _dates(board: Board) -> str:
    return " – ".join(
        f"{time.astimezone(zone.get()):%Y-%m-%d %H:%M}"
        for time in (board.scope.since, board.scope.until)
        if time
    )


def decisions(board: Board) -> None:
    if not _behind(board, {}):
        page, ever = Page(len(board.decisions)), board.between(None, None)
        since, loop = since_kept(ever, board.decisions[page.rows]), Loop(ever)
        view(
            "history.html",
            board=board,
            page=page,
            recurrences=loop.recurrences,
            proposals=loop.proposals,
            since=since,
        )


def _behind(board: Board, figures: Mapping[str, Statistic]) -> bool:
    unfinished = Statistic(
        _("Unfinished runs, which no figure reads"), len(board.unfinished), "", "", board.unfinished
    )
    if figure := {**figures, "unfinished": unfinished}.get(link.get("behind")):
        page, decided = Page(len(figure.runs)), runs.latest_decisions(board.ws)
        rows = figure.runs[::-1][page.rows]
        view("behind.html", figure=figure, rows=rows, page=page, decisions=decided)
    return bool(figure)
