"""The gate policy."""

import streamlit as st

from casewise.formats.written import validate
from casewise.i18n import _
from casewise.model.policy import Budget, Conditions, Notifications, Policy
from casewise.ui.forms import model_fields, parsed
from casewise.ui.settings.listed import listed
from casewise.ui.widgets import attempt, done, form_key, text
from casewise.workbench import policies, runs
from casewise.workbench.workspace import Workspace


def policy(ws: Workspace) -> None:
    agents = sorted({row.run.agent for row in runs.list_runs(ws) if row.run.agent})
    left, right = st.columns([1, 3])
    with left:
        agent = listed(ws, policies.KIND, _("Every agent"), agents)
    stored = policies.stored_policy(ws, agent)
    values, key = stored.value.model_dump(exclude_none=True), form_key(f"policy {agent}", stored.label)
    with right, st.form(key, enter_to_submit=False), attempt():
        conditions = model_fields(Conditions, values["conditions"], key, 3, skip=["budget"])
        text(_("Budget: a number limits the candidate's figure, and +20% bounds its rise."), "strong")
        budget = model_fields(Budget, values["conditions"]["budget"], key, 5)
        text(_("Triggers and notifications"), "strong")
        top = model_fields(Policy, values, key, 1, skip=["conditions", "notifications"])
        notifications = model_fields(Notifications, values["notifications"], key)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reason = st.text_input(_("Why this change?"))
            save = st.form_submit_button(_("Save"), type="primary", disabled=not ws.user.may("lead"))
        if save:
            entered = {
                "conditions": parsed(conditions) | {"budget": parsed(budget)},
                "notifications": parsed(notifications),
            }
            policies.save_policy(ws, validate(Policy, top | entered, _("The policy")), agent, reason)
            done(_("Saved as a new version."))
