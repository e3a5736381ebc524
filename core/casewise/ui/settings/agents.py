"""Setting up an agent, and testing it."""

from typing import Any

import streamlit as st

from casewise.agents import KINDS
from casewise.i18n import _
from casewise.ui import link
from casewise.ui.forms import model_fields, parsed
from casewise.ui.settings.listed import kind_and_name, listed
from casewise.ui.settings.people import sharing_form
from casewise.ui.widgets import attempt, done, view
from casewise.workbench import agents
from casewise.workbench.workspace import Workspace


def agent_settings(ws: Workspace) -> None:
    left, right = st.columns([1, 3])
    with left:
        chosen = listed(ws, agents.KIND, _("New agent"))
        sharing_form(ws, agents.KIND, chosen or "")
    stored = agents.open_agent(ws, chosen) if chosen else None
    values: dict[str, Any] = (
        stored.value.model_dump(mode="json", exclude_defaults=True) | {"kind": stored.value.kind}
        if stored
        else {}
    )
    key, config = f"agent {stored and stored.label}", dict(values.pop("config", {}))
    with right, st.container(border=True, key="card agent"):
        name, kind = kind_and_name(chosen, values.get("kind"), {k: _(v.title) for k, v in KINDS.items()}, key)
        prompt = st.text_area(
            _("Prompt"),
            config.pop("prompt", ""),
            key=f"{key} prompt",
            placeholder=_("Sent as config.prompt; the system prompt of a model"),
        )
        same = values | ({"config": config} if config else {}) if kind == values.get("kind") else {}
        entered = model_fields(KINDS[kind], same, f"{key} {kind}", 3, skip=("kind", "name")) | {"kind": kind}
        with st.container(horizontal=True, vertical_alignment="bottom"):
            question = st.text_input(_("A question to test it with"), _("Hello, what can you do?"))
            tested = st.button(_("Test"), disabled=not ws.user.may("lead"))
            reason = st.text_input(_("Why this change?"), key=f"{key} reason")
            save = st.button(_("Save"), type="primary", disabled=not ws.user.may("lead"))
        if tested or save:
            with attempt():
                agent = agents.agent_from(ws, parsed(entered), name or _("The agent"))
                agent.config |= {"prompt": prompt} if prompt else {}
                if save:
                    number = agents.save_agent(ws, name, agent, reason, stored.number if stored else 0)
                    link.update({"name": name})
                    done(_("Saved as {name}, version {number}.", name=name, number=number))
                with st.spinner(_("Calling the agent")):
                    view("reply.html", reply=agents.test_agent(ws, agent, question))
