"""The table of cases beside the chosen one: for a comparison, and for one run alone."""

from typing import Any

import streamlit as st

from casewise.analysis.pairs import CAUSES, CHANGES, TIERS
from casewise.i18n import _, n_
from casewise.ui import link
from casewise.ui.widgets import Page, attempt, done, flash, text, view
from casewise.wording import term
from casewise.workbench import deciding
from casewise.workbench.comparing import CaseFilter, Compared
from casewise.workbench.traces import send_result
from casewise.workbench.trail import trail_of

PREVIEW_LENGTH, FULL_LENGTH = 3_000, 5_000_000
CHOSEN = ("case", "page", "full", "baseline_trial", "candidate_trial")
UNFILTERED = dict.fromkeys([*CaseFilter.__dataclass_fields__, *CHOSEN])


def cases(compared: Compared) -> None:
    def send(action: dict[str, Any]) -> None:
        send_result(ws, compared.candidate, action["case"], action["trial"])
        flash(_("It is in the queue."))

    comparison, ws = compared.comparison, compared.candidate.ws
    bar = st.container(horizontal=True, wrap=False)
    with bar:
        wanted = _filters(compared)
    found = compared.find(wanted)
    page = Page(len(found))
    listed = comparison.cases(found[page.rows])
    asked = link.get("case") if link.get("case") in comparison.pairs.index else None
    chosen = asked or (listed[0].case_id if listed else None)
    detail = chosen and compared.detail(chosen, link.get("baseline_trial"), link.get("candidate_trial"))
    if compared.baseline and chosen and ws.user.may("analyse"):
        with bar:
            _remarks(compared, chosen, deciding.acceptable_cases(comparison, found))
    check = comparison.checks.get(wanted.check or "")
    view(
        "cases.html",
        act=send,
        sendable=ws.user.may("send_traces"),
        found_trail=chosen and trail_of(ws, chosen, compared.candidate.run.dataset),
        compared=compared,
        cases=listed,
        questions=compared.questions(listed),
        page=page,
        chosen=chosen,
        asked=asked and asked == comparison.worst_case,
        detail=detail,
        full=link.get("full"),
        most=FULL_LENGTH if link.get("full") else PREVIEW_LENGTH,
        narrowed=check.title if check else wanted.tool,
        clear=UNFILTERED,
    )


def _filters(compared: Compared) -> CaseFilter:
    pairs = compared.comparison.pairs
    outcomes = {"passed": _("Passed"), "failed": _("Failed"), "error": _("Error"), "unstable": _("Unstable")}
    paired, tiered = compared.baseline is not None, (pairs.tier != "").any()
    return CaseFilter(
        change=link.choice(_("Change"), "change", CHANGES, term, CHOSEN, 170) if paired else None,
        cause=link.choice(_("Cause"), "cause", CAUSES, term, CHOSEN, 170) if paired else None,
        outcome=None
        if paired
        else link.choice(_("Result"), "outcome", outcomes, outcomes.__getitem__, CHOSEN),
        tier=link.choice(_("Tier"), "tier", TIERS, term, CHOSEN) if tiered else None,
        tag=link.choice(_("Tag"), "tag", list(pairs.slices), clears=CHOSEN) if pairs.slices else None,
        search=link.search(_("Search ids, questions and answers"), CHOSEN),
        check=link.get("check"),
        tool=link.get("tool"),
    )


def _remarks(compared: Compared, chosen: str, acceptable: list[str]) -> None:
    """The forms are named for their case and evidence, so a click can only land on what was on screen."""
    ws, seen = compared.candidate.ws, f"{compared.evidence} {chosen}"
    with st.popover(_("Accept"), disabled=not acceptable), st.form(f"accept {seen}", border=False, width=380):
        text(chosen, "strong")
        reason = st.text_input(_("Why is this acceptable?"))
        with st.container(horizontal=True):
            one = st.form_submit_button(
                _("Accept this case"), type="primary", disabled=chosen not in acceptable
            )
            many = st.form_submit_button(_("Accept all {count:,} listed", count=len(acceptable)))
        if one or many:
            with attempt():
                ids = [chosen] if one else acceptable
                deciding.accept(ws, compared, reason, ids)
                done(n_("{n} case was accepted.", "{n} cases were accepted.", len(ids)))
    with st.popover(_("Note a cause")), st.form(f"cause {seen}", border=False, width=380), attempt():
        text(chosen, "strong")
        cause = st.text_input(_("What do you think the cause is?"))
        if st.form_submit_button(_("Save the note")):
            deciding.note_cause(ws, compared, chosen, cause)
            done(_("The note was saved."))
