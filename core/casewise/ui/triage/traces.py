"""All traces: bringing them in, finding one, and what can be done with it."""

from datetime import UTC, datetime, time
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from casewise.formats.traces.corrections import FIELDS
from casewise.i18n import _, n_, zone
from casewise.memory import remembered
from casewise.reports.lines import intake_lines
from casewise.ui import link
from casewise.ui.uploads import clear_uploads, column_pickers, sources, uploader
from casewise.ui.widgets import Page, attempt, card, done, text, view
from casewise.wording import listing
from casewise.workbench import drafts, masking, traces, trail, triage
from casewise.workbench.workspace import Workspace


@card("import")
def importer(ws: Workspace) -> None:
    formats = _(
        "Events, chats, OpenTelemetry, OpenInference, the OpenAI Agents SDK, Langfuse, LangSmith and MLflow."
    )
    files = uploader(
        _("Traces, or a table of corrections. They are masked before they are stored."),
        "traces",
        formats,
    )
    text(
        _(
            "Masking cannot be undone. To keep list prices or product names, first list them in Settings, under Masking."
        ),
        "small muted",
    )
    shares = {
        False: _("A selection, such as the failures alone"),
        True: _("All of the traffic, so that rates can be given"),
    }
    all_traffic = st.radio(
        _("These traces are"), list(shares), format_func=shares.__getitem__, horizontal=True
    )
    with st.container(horizontal=True):
        agent = st.text_input(_("Agent"), placeholder=_("As the file says"), width=320)
        zones = {str(one): one for one in (zone.get(), UTC)}
        written_in = zones[st.selectbox(_("Times that name no zone are in"), zones, width=320)]
    columns = column_pickers(files, FIELDS, "trace_id", "question", "old", "new", "time", "comment")
    public = _public(ws, files, columns) if files and ws.user.may("lead") else []
    if st.button(_("Import"), type="primary", disabled=not files):
        with st.spinner(_("Masking and storing")), zone.set(written_in):
            intake = traces.import_traces(ws, sources(files), all_traffic, agent or None, columns, public)
        clear_uploads()
        link.update({"tab": None})
        done(*intake_lines(intake), *intake.notices)


def _public(ws: Workspace, files: list[UploadedFile], columns: dict[str, str]) -> list[str]:
    key = ("public", *(file.file_id for file in files), *columns.items())
    if not (found := remembered(key, lambda: traces.likely_public(ws, sources(files), columns))):
        return []
    above = st.container()
    titles = {
        value: n_("{value}, in {n} trace", "{value}, in {n} traces", n, value=value) + f": “{words}”"
        for value, (n, words) in found.items()
    }
    public = st.multiselect(
        _("Keep any that is a product, a price or a limit"),
        titles,
        None,
        titles.__getitem__,
        placeholder=_("Choose"),
        select_all=False,
    )
    if masked := listing([value for value in found if value not in public], 8):
        with above:
            text(_("Besides people's own data, these will be masked: {values}.", values=masked))
    return public


def all_traces(ws: Workspace) -> None:
    if trace_id := link.get("trace"):
        one_trace(ws, trace_id)
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        words = link.search(_("Search every trace, or give an id"), ["page"])
        failed = st.toggle(_("Failed only"), **link.bound("failed", bool(link.get("failed")), ["page"]))
        if ws.user.may("lead"):
            with st.popover(_("Delete old traces")), attempt():
                day = st.date_input(_("All that are older than"), None)
                if st.button(_("Delete them for good"), type="primary", disabled=not day) and day:
                    count = traces.delete_traces(ws, before=datetime.combine(day, time(), zone.get()))
                    done(n_("{n} trace was deleted.", "{n} traces were deleted.", count))
    rows, page = Page.read(partial(traces.find_traces, ws, words, failed))
    view("traces.html", rows=rows, page=page)


def one_trace(ws: Workspace, trace_id: str) -> None:
    story, items = traces.open_trace(ws, trace_id)
    if ws.user.may("review"):
        with st.container(horizontal=True), attempt():
            st.button(_("‹ All traces"), on_click=link.update, args=[{"trace": None}])
            _actions(ws, trace_id, is_queued=bool(items))
    views = triage.views_of(ws, items) if ws.user.may("review") else {}
    view("trace.html", story=story, items=items, views=views, trails=trail.trails_of_trace(ws, items))


def _actions(ws: Workspace, trace_id: str, is_queued: bool) -> None:
    with (
        st.popover(_("Type a correction")),
        st.form(f"correct {trace_id}", border=False, width=420),
        attempt(),
    ):
        new = st.text_area(_("The right value"))
        field = st.text_input(_("What was wrong"), placeholder=_("The answer; or, say, refund.amount"))
        if st.form_submit_button(_("Add"), type="primary"):
            traces.type_correction(ws, trace_id, new, field)
            done(_("It is in the queue."))
    if not is_queued and st.button(_("Send to triage")):
        link.go("triage", {"item": traces.send_trace(ws, trace_id)})
        done()
    if st.button(_("Draft a golden case")):
        link.go("triage", {"tab": "drafts", "item": drafts.draft_golden(ws, trace_id)})
        done()
    if ws.user.may("lead"):
        with st.popover(_("Delete")):
            if st.button(_("Delete this trace for good"), type="primary", key=f"delete {trace_id}"):
                traces.delete_traces(ws, trace_id)
                link.update({"trace": None})
                done(n_("{n} trace was deleted.", "{n} traces were deleted.", 1))


def redactor(ws: Workspace) -> None:
    with (
        st.popover(_("Mask a missed value")),
        st.form("redact", border=False, width=420, clear_on_submit=True),
        attempt(),
    ):
        value = st.text_input(_("The value, as it is written"), autocomplete="off")
        text(
            _("It is masked everywhere it is stored, and in all that comes later. This cannot be undone."),
            "small muted",
        )
        if st.form_submit_button(_("Mask it everywhere"), type="primary"):
            done(n_("It was masked in {n} place.", "It was masked in {n} places.", masking.redact(ws, value)))
