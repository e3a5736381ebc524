"""Setting up an agent, and testing it."""

import streamlit as st

from casewise.agents import KINDS
from casewise.agents.agent import Agent
from casewise.i18n import _
from casewise.ui import link
from casewise.ui.forms import parsed
from casewise.ui.settings.listed import Editor, listed
from casewise.ui.settings.people import sharing_form
from casewise.ui.widgets import card, view
from casewise.workbench import agents
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace


def agent_settings(ws: Workspace) -> None:
    left, right = st.columns([1, 3])
    with left:
        chosen = listed(ws, agents.KIND, _("New agent"))
        sharing_form(ws, agents.KIND, chosen)
        if chosen and ws.user.may("analyse"):
            st.button(_("Run an agent"), on_click=link.go, args=["runs", {"tab": "start", "agent": chosen}])
    with right:
        agent_form(ws, agents.open_agent(ws, chosen) if chosen else None)


@card("agent")
def agent_form(ws: Workspace, stored: Version[Agent] | None) -> None:
    editor, locked = Editor(stored, "kind", KINDS), not ws.user.may("lead")
    if config := {k: v for k, v in editor.values.pop("config", {}).items() if k != "prompt"}:
        editor.values["config"] = config
    entered = editor.fields()
    hint = _("Sent as config.prompt; the system prompt of a model")
    was = stored and stored.value.config.get("prompt")
    prompt = st.text_area(_("Prompt"), was or "", key=f"{editor.key} prompt", placeholder=hint)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        question = st.text_input(_("A question to test it with"), _("Hello, what can you do?"))
        tested = st.button(_("Test"), disabled=locked)
        reason = st.text_input(_("Why this change?"), key=f"{editor.key} reason") if stored else ""
        save = st.button(_("Save"), type="primary", disabled=locked)
    if tested or save:
        agent = agents.agent_from(ws, parsed(entered), editor.name or _("The agent"))
        agent.config |= {"prompt": prompt} if prompt else {}
        if save:
            editor.save(ws, agents.save_agent, agent, reason)
        with st.spinner(_("Calling the agent")):
            view("reply.html", reply=agents.test_agent(ws, agent, question))
