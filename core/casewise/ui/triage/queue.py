"""The queue: one item at a time, from the keyboard. Keys pick in the browser, and only Enter goes to the server."""

import time
from collections.abc import Mapping
from typing import Any, get_args

import streamlit as st

from casewise.formats.written import validate
from casewise.i18n import _
from casewise.model.triage import Class, RootCause, Symptom, Triage
from casewise.ui import link
from casewise.ui.widgets import flash, view
from casewise.wording import listing
from casewise.workbench import conflicts, triage
from casewise.workbench.workspace import Workspace


def queue(ws: Workspace, counts: Mapping[str, int]) -> None:
    saved: list[list[int]] = st.session_state.setdefault("triaged", [])
    skipped: list[int] = st.session_state.setdefault("skipped", [])
    shown_at: dict[int, float] = st.session_state.setdefault("shown at", {})

    def act(action: dict[str, Any]) -> None:
        link.update({"item": None})
        if action.get("undo") and saved:
            triage.undo_triage(ws, saved[-1])
            link.update({"item": saved.pop()[0]})
        elif "skip" in action:
            skipped.append(action["skip"])
            if counts["open"] == 1 + len(action["alike"]):  # no other group, so go on within this one
                link.update({"item": next((i for i in action["alike"] if i > action["skip"]), None)})
        elif "flag" in action:
            told = conflicts.flag(ws, action["flag"])
            flash("\n".join([_("Both wait for a ruling, under Conflicts."), *told]))
        elif "item" in action:
            ids = [action["item"], *(action["alike"] if action.get("together") else [])]
            said = {name: action[name] for name in Triage.model_fields if name in action}
            seconds = time.monotonic() - shown_at.pop(ids[0], time.monotonic())
            view_of_it: Triage = validate(Triage, said | {"seconds": seconds}, _("Choose a class first"))
            saved.extend([ids] if ids not in saved else [])
            triage.save_triage(ws, ids, view_of_it, action.get("repeats", ""))

    ahead = triage.next_items(ws, len(skipped))
    if all(item_id in skipped for item_id in ahead):
        skipped.clear()
    item_id = link.number("item") or next((item_id for item_id in ahead if item_id not in skipped), None)
    if opened := triage.open_item(ws, item_id) if item_id else None:
        shown_at.setdefault(opened.item.id, time.monotonic())
    view(
        "triage.html",
        act=act,
        opened=opened,
        rivals=conflicts.rivals_of(ws, opened.item, opened.subject) if opened else [],
        done=sum(map(len, saved)),
        waiting=counts["open"],
        counts=counts,
        choices={"kind": get_args(Class), "symptoms": get_args(Symptom), "root_cause": get_args(RootCause)},
    )


def rulings(ws: Workspace) -> None:
    ruled: list[conflicts.Ruling] = st.session_state.setdefault("ruled", [])

    def act(action: dict[str, Any]) -> None:
        if action.get("undo") and ruled:
            conflicts.undo_ruling(ws, ruled.pop())
        elif "triage" in action:
            triage.settle_dispute(ws, action["item"], action["triage"])
        elif "conflict" in action:
            reason = action.get(f"reason {action['conflict']}", "")
            ruled.append(conflicts.rule(ws, action["item"], reason, action["right"]))
            told = _("Ruled. What is right is back in the queue to be classified, and the rest is closed.")
            flash(_("Ruled. All of them are closed.") if action["right"] == "none" else told)
            if cases := listing(ruled[-1].cases):
                flash(
                    _(
                        "Ruled. These cases came of what was ruled out, so edit or remove them: {ids}.",
                        ids=cases,
                    ),
                    "hold",
                )

    view(
        "conflicts.html",
        act=act,
        conflicts=conflicts.open_conflicts(ws),
        disputes=triage.items_in(ws, "disputed"),
        undoable=bool(ruled),
        user=ws.user,
    )


def security(ws: Workspace) -> None:
    def act(action: dict[str, Any]) -> None:
        triage.end_security_review(ws, action["item"], action["cleared"])

    reviews = [opened for opened in triage.items_in(ws, "security") if opened.item.kind == "security"]
    view("security.html", act=act, reviews=reviews)
