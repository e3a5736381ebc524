"""The checklist, and what a person says of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from casewise.i18n import _
from casewise.reports.html import html_report
from casewise.ui import link
from casewise.ui.compare.verdict import CLEAR
from casewise.ui.widgets import attempt, done, download, form_key, kept, note, view
from casewise.workbench import deciding, proposals
from casewise.workbench.comparing import Compared

CASES_OFFERED = 1000


def checklist(compared: Compared) -> None:
    """No forms, so that a reason outlasts a look at another tab. The buttons are named for what was on screen."""
    comparison, may = compared.comparison, compared.candidate.ws.user.may("analyse")
    holds = {check.id: check.title for check in comparison.checks.values() if check.acceptable}
    accepting = may and comparison.verdict == "hold" and bool(holds)
    pair = " ".join(run.key for run in compared.runs)
    state = (compared.evidence, len(compared.decisions), comparison.verdict)
    seen = form_key(f"{pair} {comparison.evidence.shared_cases} {link.get('proposal')}", state) if may else ""
    left, *middle, right = st.columns([2, 1, 1] if accepting else [7, 4])
    with left:
        if may and (names := proposals.open_to(compared.candidate)):
            link.choice(_("Does this change carry out a proposal?"), "proposal", names, width=360)
        view("checklist.html", comparison=comparison, clear=CLEAR)
    for column in middle:
        with column, _card(_("Accept with a reason"), folded=compared.is_decided):
            _accept(compared, holds, pair, seen)
    with right:
        if compared.decisions:
            view("decisions.html", compared=compared)
        if may:
            with _card(_("Decide again") if compared.is_decided else _("Decide"), folded=compared.is_decided):
                _decide(compared, f"{pair} {len(compared.decisions)}", seen)
        name = f"{compared.candidate.run.name}.html"
        download(_("Download the report"), name, lambda: html_report(compared), mime="text/html")


@contextmanager
def _card(title: str, folded: bool) -> Iterator[None]:
    with st.expander(title) if folded else st.container(border=True, key=f"card {title}"), attempt():
        if not folded:
            st.subheader(title, anchor=False)
        yield


def _accept(compared: Compared, holds: dict[str, str], pair: str, seen: str) -> None:
    cases = deciding.acceptable_cases(compared.comparison)[:CASES_OFFERED]
    key = f"accept {seen} {list(holds)} {len(cases)}"
    ids = cases and st.multiselect(
        _("Regressed cases"), cases, cases[: len(cases) == 1], placeholder=_("Choose"), **kept(f"{key} cases")
    )
    is_sole = len(holds) == 1 and not cases
    checks = [
        check
        for check, title in holds.items()
        if st.checkbox(
            _("Everything that “{check}” holds back", check=title), is_sole, **kept(f"{key} {check}")
        )
    ]
    reason = st.text_input(
        _("Why is this acceptable?"), **kept(f"why {pair} {len(compared.comparison.evidence.remarks)}")
    )
    if st.button(_("Accept"), key):
        deciding.accept(compared.candidate.ws, compared, reason, ids, checks)
        done(_("Accepted, for this evidence only."))


def _decide(compared: Compared, about: str, seen: str) -> None:
    comparison = compared.comparison
    passed, blocked = comparison.verdict == "pass", comparison.verdict == "block"
    may_keep = passed or compared.candidate.ws.user.may("lead")
    if not passed:
        as_lead = _("Keeping goes against the verdict. As a lead you may; it stays marked as an override.")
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
        key = f"tick {about} {compared.evidence} {[(item.id, item.note) for item in items]}"
        if st.checkbox(label, items[0].is_accepted, **kept(key)):
            ticked += [item.id for item in items]
    reason = st.text_input(_("Reason"), **kept(f"reason {about}"))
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
