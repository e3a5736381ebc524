"""What the settings of agents and of evaluators share."""

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.widgets import view
from casewise.workbench import library
from casewise.workbench.workspace import Workspace


def listed(ws: Workspace, kind: str, new: str, with_history: bool = True) -> str | None:
    """Draw the list, with the chosen one's versions. Returns its name."""
    names = [entry.name for entry in library.entries(ws, kind)]
    chosen = link.get("name") if link.get("name") in names else None
    view(
        "library.html",
        names=names,
        chosen=chosen,
        new=new,
        changes=library.history(ws, kind, chosen) if chosen and with_history else [],
    )
    return chosen


def kind_and_name(name: str | None, kind: str | None, titles: dict[str, str], key: str) -> tuple[str, str]:
    """Python code is named only on the command line, so that kind is shown and never offered."""
    kinds = list(dict.fromkeys([*filter(None, [kind]), *(other for other in titles if other != "python")]))
    grid = st.grid(2)
    entered = grid.text_input(_("Name"), name or "", disabled=bool(name), key=f"{key} title")
    return entered, grid.selectbox(_("Type"), kinds, format_func=titles.__getitem__, key=f"{key} type")
