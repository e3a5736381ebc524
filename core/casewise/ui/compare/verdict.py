"""The first screenful: which runs, and the answer."""

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.compare.cases import UNFILTERED
from casewise.ui.widgets import view
from casewise.workbench.comparing import Compared

TABS = ("cases", "charts", "tools", "settings", "checklist")
CLEAR = UNFILTERED | {"tab": None}


def pickers(names: list[str], compared: Compared) -> None:
    baseline, candidate = (run.run.name for run in compared.runs)
    clears = [*UNFILTERED, "shared"]
    swapped = dict.fromkeys(clears) | {"baseline": candidate, "candidate": baseline}
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(_("Baseline run"), names, width=350, **link.bound("baseline", baseline, clears))
        st.button(_("⇄ Swap"), on_click=link.update, args=[swapped], key="swap")
        st.selectbox(_("Candidate run"), names, width=350, **link.bound("candidate", candidate, clears))
        view("compare_sides.html", comparison=compared.comparison)


def answer(compared: Compared) -> str:
    """Draw the verdict, the figures and the tabs. Returns the open tab."""
    tab = link.get("tab") if link.get("tab") in TABS else TABS[0]
    worst = compared.comparison.worst_case
    view("compare_top.html", compared=compared, tab=tab, worst=worst, clear=CLEAR, change=link.get("change"))
    return tab
