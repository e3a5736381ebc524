"""Business policies and their versions."""

from datetime import datetime, time

import streamlit as st

from casewise.formats.written import validate
from casewise.i18n import _, zone
from casewise.model.base import now
from casewise.model.triage import BusinessPolicy
from casewise.ui import link
from casewise.ui.forms import model_fields, parsed
from casewise.ui.settings.listed import listed
from casewise.ui.widgets import attempt, done, form_key, text, view
from casewise.workbench import business
from casewise.workbench.items import POLICY
from casewise.workbench.workspace import Workspace


def policy_versions(ws: Workspace) -> None:
    left, right = st.columns([1, 3])
    with left:
        chosen = listed(ws, POLICY, _("New policy"), history=False)
    stored = business.business_policies(ws).get(chosen)
    values = stored.model_dump(mode="json") if stored else {"owner": ws.user.name, "versions": []}
    key = form_key(f"business policy {chosen}", str(values))
    with right:
        if chosen and stored:
            outdated = business.outdated_cases(ws, stored)
            view(
                "business.html",
                act=lambda a: business.set_version(ws, chosen, a["label"], a["in_force"]),
                policy=stored,
                current=stored.at(now()),
                outdated=outdated,
                user=ws.user,
            )
        with st.form(key, enter_to_submit=False), attempt():
            name = chosen or st.text_input(_("Name"), placeholder=_("Such as: refund period"))
            entered = model_fields(BusinessPolicy, values, key, 3, skip=["versions"])
            text(_("Add a version"), "strong")
            grid = st.grid(3)
            label = grid.text_input(_("Version"), f"v{len(values['versions']) + 1}")
            here = datetime.combine(datetime.now(zone.get()), time())
            since = grid.datetime_input(
                _("In force from ({zone})", zone=zone.get()), here, step=60, key=f"{key} since"
            )
            words = st.text_area(_("What it says"))
            if st.form_submit_button(_("Save"), type="primary", disabled=not ws.user.may("review")):
                added = {"label": label, "effective_at": since.replace(tzinfo=zone.get()), "text": words}
                versions = [*values["versions"], *[added] * bool(words.strip())]
                policy: BusinessPolicy = validate(
                    BusinessPolicy, parsed(entered) | {"versions": versions}, name
                )
                business.save_business_policy(ws, name, policy, based_on=None if chosen else 0)
                link.update({"name": name.strip()})
                done(_("Saved as a new version."))
