"""People and their roles, tokens, the audit log, and who has a dataset or an agent."""

import time

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.widgets import Page, attempt, done, note, text, view
from casewise.wording import term
from casewise.workbench import audit, library, people, sharing
from casewise.workbench.team import Team
from casewise.workbench.workspace import Workspace

DOUBLE_CLICK_SECONDS = 1


def people_settings(ws: Workspace) -> None:
    if not Team.from_environment():
        note(
            _(
                "Sign-in is off, so whoever opens casewise on this machine is its lead. Roles count once it is on."
            )
        )
    everyone = people.everyone(ws)
    chosen = next((user for user in everyone if user.name == link.get("name")), None)
    left, right = st.columns([3, 2])
    with left:
        view("people.html", everyone=everyone, chosen=chosen)
    with right, st.form(f"roles {chosen}"), attempt():
        name = st.text_input(_("E-mail address"), chosen.name if chosen else "")
        abilities = {
            "viewer": _("reads runs, comparisons and the dashboard"),
            "reviewer": _("also reads traces, triages, labels and approves cases"),
            "analyst": _("also imports, edits datasets, starts runs and decides"),
            "lead": _("does all of it, and sets agents, policy and roles"),
        }
        held = chosen.roles if chosen else ()
        roles = [
            role for role, able in abilities.items() if st.checkbox(f"**{term(role)}**: {able}", role in held)
        ]
        if st.form_submit_button(_("Save"), type="primary"):
            people.set_roles(ws, name, roles)
            done(_("The roles were saved."))


def token_settings(ws: Workspace) -> None:
    left, right = st.columns([3, 2])
    with right, st.form("token", clear_on_submit=True), attempt():
        label = st.text_input(_("What is it for?"))
        traces_only = ws.user.may("send_traces") and st.checkbox(_("Only for sending traces and corrections"))
        if st.form_submit_button(_("Make a token"), type="primary"):
            # The second click of a double click comes with an empty form.
            if label or time.monotonic() > st.session_state.get("made", ("", 0))[1] + DOUBLE_CLICK_SECONDS:
                st.session_state["made"] = people.make_token(ws, label, traces_only), time.monotonic()
            st.code(st.session_state["made"][0], None, wrap_lines=True)
            note(_("Copy it now. It is not shown again."), "hold")
    with left:
        view(
            "tokens.html", act=lambda asked: people.revoke_token(ws, asked["token"]), tokens=people.tokens(ws)
        )


def audit_log(ws: Workspace) -> None:
    words = link.search(_("Search people, actions and names"), ["page"])
    entries, page = Page.read(lambda rows: audit.entries(ws, rows, words))
    view("audit.html", entries=entries, ACTIONS=audit.ACTIONS, page=page)


def sharing_form(ws: Workspace, kind: str, name: str) -> None:
    """On a team's server only."""
    entry = next((entry for entry in library.entries(ws, kind) if entry.name == name), None)
    if not entry or not Team.from_environment():
        return
    with st.popover(_("Shared") if entry.shared else _("Private")):
        text(_("Owner: {who}", who=entry.owner))
        locked, key = not sharing.may_manage(ws, entry), f"{kind} {name} {entry.shared} {entry.runners}"
        shared = st.toggle(
            _("Everyone sees it, and its runs"), entry.shared, disabled=locked, key=f"shared {key}"
        )
        names = sorted({*entry.runners, *(user.name for user in people.everyone(ws))} - {entry.owner})
        runners = st.multiselect(
            _("Who else may run it"), names, entry.runners, disabled=locked, placeholder=_("Choose"), key=key
        )
        if st.button(_("Save"), disabled=locked, key=f"save {key}"):
            with attempt():
                sharing.share(ws, kind, name, shared, runners)
                done(_("Saved."))
