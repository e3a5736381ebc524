"""The first screenful: which runs, and the answer."""

from collections import Counter

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.compare.cases import UNFILTERED
from casewise.ui.compare.confirming import confirm_bar
from casewise.ui.widgets import tabs, view
from casewise.wording import term
from casewise.workbench.baselines import keep_of
from casewise.workbench.comparing import Compared
from casewise.workbench.trail import came_back

CLEAR = UNFILTERED | {"tab": None}


def pickers(names: list[str], compared: Compared) -> None:
    baseline, candidate = (run.run.name for run in compared.runs)
    clears = [*UNFILTERED, "shared", "proposal"]
    swapped = dict.fromkeys(clears) | {"baseline": candidate, "candidate": baseline}
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(_("Baseline run"), names, width=300, **link.bound("baseline", baseline, clears))
        st.button(_("⇄ Swap"), on_click=link.update, args=[swapped], key="swap")
        st.selectbox(_("Candidate run"), names, width=300, **link.bound("candidate", candidate, clears))
        view(
            "compare_sides.html",
            comparison=compared.comparison,
            proposal=compared.proposal,
            kept=keep_of(compared.runs[0]),
        )


def answer(compared: Compared) -> str:
    """Draw the verdict, the figures and the tabs. Returns the open tab."""
    worst = compared.comparison.worst_case
    back = came_back(compared.candidate.ws, compared.proposal if compared.decisions else None)
    view(
        "verdict.html",
        compared=compared,
        worst=worst,
        back=back,
        clear=CLEAR,
        change=link.get("change"),
        tab=link.get("tab"),
    )
    with st.container(key="confirm"):
        confirm_bar(compared)
    statuses = Counter(check.status for check in compared.comparison.checks.values() if not check.provisional)
    short = ", ".join(f"{term(key)} {statuses[key]}" for key in ("block", "hold", "alert") if key in statuses)
    titles = {
        "cases": _("Cases"),
        "charts": _("Charts"),
        "tools": _("Tools"),
        "settings": _("Settings and figures"),
    }
    return tabs(titles | {"checklist": _("Checklist and decision") + (f" ({short})" if short else "")})
