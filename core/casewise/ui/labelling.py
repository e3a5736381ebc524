"""The Labels screen: one result at a time, from the keyboard."""

from typing import Any, get_args

import streamlit as st

from casewise.formats.labels import LABELS
from casewise.i18n import _, n_
from casewise.model.case import Grade
from casewise.model.label import Graded
from casewise.ui import link
from casewise.ui.uploads import clear_uploads, column_pickers, sources, uploader
from casewise.ui.widgets import card, done, view
from casewise.workbench import labelling, runs
from casewise.workbench.workspace import Workspace


def queue(ws: Workspace) -> None:
    """The click carries the item that was on screen, so a label never lands on another."""
    given: list[Graded] = st.session_state.setdefault("labelled", [])

    def act(action: dict[str, Any]) -> None:
        if action.get("undo") and given:
            labelling.undo_label(ws, given[-1])
            link.update({"item": given.pop().subject})
        elif action.get("grade") in get_args(Grade) and (item := Graded(*action["item"])) not in given:
            given.append(item)
            link.update({"item": action["following"]})
            labelling.label_result(ws, item, action["grade"], action.get("reason", ""))

    waiting, size = labelling.queue(ws)
    at = next((i for i, item in enumerate(waiting) if item.subject == link.get("item")), 0)
    item = waiting[at] if waiting else None
    view(
        "label.html",
        act=act,
        item=item,
        result=item and labelling.blind_result(ws, item),
        following=waiting[(at + 1) % len(waiting)].subject if waiting else None,
        done=size - len(waiting),
        size=size,
        undoable=bool(given),
    )


@card("import")
def importer(ws: Workspace) -> None:
    files = uploader(
        _("A table with case_id and label: correct, partial or incorrect"), "labels", several=False
    )
    run = st.selectbox(_("The run whose results were labelled"), runs.run_names(ws), placeholder="–")
    columns = column_pickers(files, LABELS, "case_id", "label")
    if st.button(_("Import"), type="primary", disabled=not files or not run):
        count = labelling.import_labels(ws, run or "", sources(files)[0], columns)
        clear_uploads()
        done(n_("{n} label was stored.", "{n} labels were stored.", count))
