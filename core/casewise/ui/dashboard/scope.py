"""The dashboard's filters, which live in the address."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import streamlit as st

from casewise.i18n import _, zone
from casewise.ui import link
from casewise.ui.widgets import text
from casewise.workbench.dashboard.scope import Board, Scope
from casewise.workbench.workspace import Workspace

EARLIEST, LATEST = date(2000, 1, 1), date(2100, 1, 1)


def board_in_scope(ws: Workspace) -> Board:
    board = Board.of(ws, Scope(mine=link.get("scope") == "mine"))
    runs, clears = [row.run for row in board.every_run], ["series", "behind", "page"]
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        link.choice(_("Whole workspace"), "scope", ["mine"], lambda _mine: _("My agents"), clears, 165)
        agents, datasets = (
            sorted({name for r in runs if (name := getattr(r, key))}) for key in ("agent", "dataset")
        )
        agent = link.choice(_("All agents"), "agent", agents, str, clears)
        dataset = link.choice(_("All datasets"), "dataset", datasets, str, clears)
        evaluator = link.choice(
            _("All evaluators"), "evaluator", board.evaluators, board.evaluators.__getitem__, clears
        )
        since = _day(_("From"), "from")
        with st.container(width=10):
            text("–")
        last = _day(_("To"), "to")
    if since and last and since > last:
        since, last = last, since
    until = last and last + timedelta(days=1)
    return replace(board, scope=Scope(board.scope.mine, agent, dataset, evaluator, since, until))


def _day(label: str, name: str) -> datetime | None:
    """Its start, in the viewer's zone."""
    day = None
    with suppress(ValueError):
        day = min(max(date.fromisoformat(link.get(name)), EARLIEST), LATEST)
    arguments = link.bound(name, day)
    st.date_input(
        label,
        None,
        EARLIEST,
        LATEST,
        format="YYYY-MM-DD",
        label_visibility="collapsed",
        width=150,
        **arguments,
    )
    return datetime.combine(day, time(), zone.get()) if day else None
