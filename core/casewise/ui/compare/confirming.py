"""On a hold: what settling it would take, and one button that does."""

import streamlit as st

from casewise.i18n import _
from casewise.model.run import ACTIVE
from casewise.model.triage import TARGET_TRIALS
from casewise.ui.runs.starting import resume_buttons, watch
from casewise.ui.widgets import attempt, done, live, text
from casewise.wording import amount
from casewise.workbench import confirming, running
from casewise.workbench.comparing import Compared


def confirm_bar(compared: Compared) -> None:
    ws = compared.candidate.ws
    may = ws.user.may("analyse")
    last, offer = confirming.latest(ws, compared), confirming.offer(ws, compared)
    candidate, reasons = compared.candidate, [check.id for check in compared.comparison.reasons]
    if last and last.active:
        _watch(compared)
    elif candidate.run.status in ACTIVE and running.progress(ws, candidate.run.name)[1]:
        watch(ws, candidate.run)
    elif may and reasons[:1] in (["complete"], ["errors"]) and resume_buttons(ws, candidate):
        return
    elif may and offer and offer.callable:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            label = _(
                "Confirm: about {calls:,} calls, cost {cost}",
                calls=offer.likely_calls,
                cost=amount(offer.likely_cost, "$"),
            )
            if st.button(label.replace("$", r"\$"), type="secondary" if compared.is_decided else "primary"):
                with attempt():
                    confirming.confirm_in_background(ws, compared)
                    done()
            text(last.outcome if last and last.outcome else _terms(offer, compared))
    elif last and last.outcome and compared.comparison.verdict == "hold":
        text(last.outcome)


def _terms(offer: confirming.Offer, compared: Compared) -> str:
    terms = _(
        "It runs only what is undecided, and stops once that is settled. The limit is {calls:,} calls.",
        calls=offer.most_calls,
    )
    terms = f"{offer.caution} {terms}".strip()
    if offer.baseline_is_live or compared.comparison.pairs.old.all_trials.max() >= TARGET_TRIALS:
        return terms
    return f"{terms} " + _(
        "The baseline has few trials and cannot be called again, so a case that keeps failing will stay on hold."
    )


@live
def _watch(compared: Compared) -> None:
    ws = compared.candidate.ws
    row = confirming.latest(ws, compared)
    if not row or not row.active:
        done(_("Confirming has ended, after {calls:,} calls.", calls=row.calls if row else 0))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(
            min(0.95, row.calls / max(1, row.likely_calls)),
            _("Confirming: {calls:,} calls so far. You can close this tab.", calls=row.calls),
        )
        if row.by == ws.user.name and st.button(_("Stop")):
            confirming.stop(ws, row.id)
            done()
