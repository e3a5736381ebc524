"""Reading draft cases, and approving them."""

from typing import Any

import streamlit as st

from casewise.grading.judge import Judge
from casewise.i18n import _
from casewise.model.case import Dataset
from casewise.ui import link
from casewise.ui.datasets.editing import case_fields, entered_case
from casewise.ui.forms import names_field
from casewise.ui.widgets import attempt, done, empty, text, view
from casewise.wording import clip
from casewise.workbench import datasets, drafts, grading, library
from casewise.workbench.drafts import Companion, Pending
from casewise.workbench.workspace import Workspace


def draft_cases(ws: Workspace) -> None:
    def act(action: dict[str, Any]) -> None:
        if "discard" in action:
            drafts.discard(ws, action["item"], action["discard"])
        else:
            drafts.correct_replies(ws, action["item"])

    waiting = drafts.waiting(ws)
    if not waiting:
        advice = _(
            "A reproducible failure or a stale answer becomes a draft case, which waits here for a person to read."
        )
        empty(_("No drafts to approve"), advice)
        return
    item_id = next((item_id for item_id in waiting if item_id >= link.number("item")), min(waiting))
    pending = drafts.pending(ws, item_id)
    if editing := next((draft for draft in pending.drafts if draft.id == link.number("edit")), None):
        with st.form(f"draft {editing.id}", enter_to_submit=False), attempt():
            entered = case_fields(editing.case, Dataset(cases=[editing.case]), f"draft {editing.id}")
            mask = not st.checkbox(_("Do not mask this: it holds nobody's data"))
            buttons = st.container(horizontal=True)
            save = buttons.form_submit_button(_("Save"), type="primary")
            buttons.form_submit_button(_("Cancel"), on_click=link.update, args=[{"edit": None}])
            if save:
                masked = drafts.edit_draft(ws, item_id, editing.id, entered_case(entered), mask)
                link.update({"edit": None})
                done(
                    _("Some of what you typed was masked. If it is nobody's data, edit it again and say so.")
                    * masked
                )
        return
    left, right = st.columns([7, 4])
    with left:
        st.selectbox(
            _("Draft"),
            waiting,
            format_func=lambda i: f"{clip(waiting[i])} (#{i})",
            label_visibility="collapsed",
            **link.bound("item", item_id),
        )
        view("drafts.html", act=act, pending=pending, waiting=list(waiting))
    with right:
        _approve(ws, pending)
        _helpers(ws, pending)


def _approve(ws: Workspace, pending: Pending) -> None:
    """One form with the companions, so that one which is typed and not yet added is approved too."""
    names = library.names(ws, datasets.KIND)
    chosen: dict[str, str | None] = st.session_state.setdefault("approve into", {})
    likely = chosen.get(pending.item.agent) or drafts.likely_dataset(ws, pending.item.agent)
    key = f"approve {pending.item.id} {[draft.id for draft in pending.drafts]}"
    seen = f"{key} {[draft.case.fingerprint for draft in pending.drafts]}"  # a click on older text approves nothing
    with st.form(key, enter_to_submit=False), attempt():
        name = st.selectbox(
            _("Into the dataset"),
            list(dict.fromkeys([likely, *names])),
            accept_new_options=True,
            key=f"{key} into",
        )
        text(_("Approving says that you have read the masked text, and found nobody in it."), "small muted")
        approved = st.form_submit_button(
            _("Approve these cases"), type="primary", shortcut="Ctrl+Enter", key=seen
        )
        typed = [_companion(pending, kind, key) for kind in drafts.COMPANIONS]
        if approved or any(added for added, _entered in typed):
            companions = [entered for added, entered in typed if added or entered.question.strip()]
            chosen[pending.item.agent] = name
            ids = drafts.finish(ws, pending.item.id, companions, (name or "") if approved else None)
            done(_("Approved into {dataset}: {ids}.", dataset=name, ids=", ".join(ids)) if ids else "")


def _companion(pending: Pending, kind: Companion, key: str) -> tuple[bool, drafts.Typed]:
    """Whether its button was pressed, and what was entered."""
    title, prompt = {
        "control": (_("Add a control"), _("A question where the new behaviour must not happen")),
        "variant": (_("Add a variant"), _("The same question in other words")),
        "holdout": (_("Add a holdout"), _("Another wording, which only reviewers and leads will see")),
    }[kind]
    with st.expander(title, expanded=[kind] == pending.lacks[:1]):
        question, is_control = st.text_input(prompt, key=f"{key} {kind}"), kind == "control"
        answer = st.text_input(
            _("Its reference answer"),
            placeholder="" if is_control else _("The same"),
            key=f"{key} {kind} answer",
        )
        tools = [tool.get("name", "") for tool in getattr(pending.drafts[0].case.environment, "tools", [])]
        label = _("Tools that must never be called")
        forbidden = names_field(st, label, [], tools, f"{key} tools") if is_control else []
        added = st.form_submit_button(_("Add"), key=f"{key} {kind} add")
    return added, drafts.Typed(kind, question, answer, tuple(forbidden))


def _helpers(ws: Workspace, pending: Pending) -> None:
    item_id, key = pending.item.id, f"{pending.item.id} {len(pending.drafts)}"
    with st.expander(_("Borrow from a good trace")), st.form(f"borrow {key}", border=False), attempt():
        trace_id = st.text_input(_("The id of a trace whose replies and steps are right"))
        if st.form_submit_button(_("Borrow")):
            drafts.borrow(ws, item_id, trace_id)
            done()
    if grading.stored_graders(ws, Judge) and st.button(_("Have the judge's model draft variants")):
        with attempt(), st.spinner(_("Drafting")):
            drafts.draft_variants(ws, item_id)
            done()
