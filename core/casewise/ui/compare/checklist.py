"""The checklist, and what a person says of it."""

import streamlit as st

from casewise.i18n import _
from casewise.reports.html import html_report
from casewise.ui.compare.verdict import CLEAR
from casewise.ui.widgets import attempt, done, download, note, view
from casewise.workbench import deciding
from casewise.workbench.comparing import Compared

CASES_OFFERED = 1000


def checklist(compared: Compared) -> None:
    comparison, may = compared.comparison, compared.candidate.ws.user.may("analyse")
    holds = {check.id: check.title for check in comparison.checks.values() if check.acceptable}
    accepting = may and comparison.verdict == "hold" and bool(holds)
    left, *middle, right = st.columns([2, 1, 1] if accepting else [7, 4])
    with left:
        view("checklist.html", comparison=comparison, clear=CLEAR)
    for column in middle:
        with column.expander(_("Accept with a reason")) if compared.is_decided else column:
            _accept(compared, holds)
    with right:
        if compared.decisions:
            view("decisions.html", compared=compared)
        if may:
            _decide(compared)
        name = f"{compared.candidate.run.name}.html"
        download(_("Download the report"), name, lambda: html_report(compared), mime="text/html")


def _accept(compared: Compared, holds: dict[str, str]) -> None:
    comparison = compared.comparison
    cases = deciding.acceptable_cases(comparison)[:CASES_OFFERED]
    with st.form(f"accept {compared.evidence} {list(holds)} {len(cases)}"), attempt():
        st.subheader(_("Accept with a reason"), anchor=False)
        ids = cases and st.multiselect(
            _("Regressed cases"), cases, cases[: len(cases) == 1], placeholder=_("Choose")
        )
        checks = [
            key
            for key, title in holds.items()
            if st.checkbox(_("Everything that “{check}” holds back", check=title))
        ]
        reason = st.text_input(_("Why is this acceptable?"))
        if st.form_submit_button(_("Accept")):
            deciding.accept(compared.candidate.ws, compared, reason, ids, checks)
            done(_("Accepted, for this evidence only."))


def _decide(compared: Compared) -> None:
    """No form, so that the reason outlasts a look at another tab. The buttons are named for what was on screen."""
    comparison, about = compared.comparison, f"{compared.evidence} {len(compared.decisions)}"
    passed, seen = comparison.verdict == "pass", f"{about} {comparison.verdict}"
    may_keep, blocked = passed or compared.candidate.ws.user.may("lead"), comparison.verdict == "block"
    stands = compared.is_decided
    with (
        st.expander(_("Decide again")) if stands else st.container(border=True, key="card decide"),
        attempt(),
    ):
        if not stands:
            st.subheader(_("Decide"), anchor=False)
        if not passed:
            as_lead = _(
                "Keeping goes against the verdict. As a lead you may; it stays marked as an override."
            )
            note(as_lead if may_keep else _("Keeping goes against the verdict, so only a lead may."), "hold")
        ticks = {
            _("I have read the alert under “{name}”", name=item.title)
            + f" ({', '.join(c.title for c in item.alerts)})": [item]
            for item in comparison.items
            if item.alerts
        }
        if unchecked := [item for item in comparison.items if item.status == "skipped"]:
            names = ", ".join(f"“{item.title}”" for item in unchecked)
            ticks[_("I know that there was nothing to check for {names}", names=names)] = unchecked
        ticked = []
        for label, items in ticks.items():
            key = f"tick {about} {[(item.id, item.note) for item in items]}"
            if st.checkbox(label, items[0].is_accepted, key=key, persist_state="session"):
                ticked += [item.id for item in items]
        reason = st.text_input(_("Reason"), key=f"reason {about}", persist_state="session")
        with st.container(horizontal=True):
            keep = st.button(
                _("Keep the change"),
                f"keep {seen}",
                type="primary" if passed else "secondary",
                disabled=not may_keep,
            )
            revert = st.button(_("Revert it"), f"revert {seen}", type="primary" if blocked else "secondary")
        if keep or revert:
            deciding.decide(compared.candidate.ws, compared, "keep" if keep else "revert", reason, ticked)
            done(_("The decision is on record."))
