"""The checklist, and what a person says of it."""

import streamlit as st

from casewise.i18n import _
from casewise.reports.html import html_report
from casewise.ui.compare.verdict import CLEAR
from casewise.ui.widgets import attempt, done, later, note, text, view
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
        with column:
            _accept(compared, holds)
    with right:
        if compared.decisions:
            view("decisions.html", compared=compared)
        if may:
            _decide(compared)
        name = f"{compared.candidate.run.name}.html"
        st.download_button(
            _("Download the report"), later(html_report, compared), name, "text/html", on_click="ignore"
        )


def _accept(compared: Compared, holds: dict[str, str]) -> None:
    comparison = compared.comparison
    cases = deciding.acceptable_cases(comparison)[:CASES_OFFERED]
    with st.form(f"accept {compared.evidence} {list(holds)} {len(cases)}"):
        st.subheader(_("Accept with a reason"), anchor=False)
        ids = (
            st.multiselect(_("Regressed cases"), cases, cases[: len(cases) == 1], placeholder=_("Choose"))
            if cases
            else []
        )
        checks = [
            key for key, title in holds.items() if st.checkbox(_("The whole hold on: {check}", check=title))
        ]
        reason = st.text_input(_("Why is this acceptable?"))
        if st.form_submit_button(_("Accept")):
            with attempt():
                deciding.accept(compared.candidate.ws, compared, reason, ids, checks)
                done(_("Accepted, for this evidence only."))


def _decide(compared: Compared) -> None:
    comparison = compared.comparison
    with st.form(
        f"decide {compared.evidence} {comparison.verdict} {len(compared.decisions)}", enter_to_submit=False
    ):
        st.subheader(_("Decide"), anchor=False)
        if comparison.verdict != "pass":
            note(
                _("Keeping goes against the verdict. It takes a lead, and stays marked as an override."),
                "hold",
            )
        needed = [item for item in comparison.items if item.needs_tick]
        if needed:
            text(
                _("To keep, tick each item to say that you have read its alert, or know it was not checked."),
                "small muted",
            )
        ticked = [item.id for item in needed if st.checkbox(item.title)]
        reason = st.text_input(_("Reason"))
        passed = comparison.verdict == "pass"
        with st.container(horizontal=True):
            keep = st.form_submit_button(_("Keep the change"), type="primary" if passed else "secondary")
            revert = st.form_submit_button(_("Revert it"), type="secondary" if passed else "primary")
        if keep or revert:
            with attempt():
                deciding.decide(compared.candidate.ws, compared, "keep" if keep else "revert", reason, ticked)
                done(_("The decision is on record."))
