"""Triage: from a user's correction to a case."""

import streamlit as st

from casewise.i18n import _
from casewise.ui import link
from casewise.ui.triage import queue, traces
from casewise.ui.triage.drafts import draft_cases
from casewise.ui.widgets import tabs, workspace
from casewise.workbench import triage

ws = workspace()
if not ws.user.may("review"):
    if link.get("trace"):
        traces.one_trace(ws, link.get("trace"))
    else:
        ws.require("review" if link.get("item") or link.get("tab") else "send_traces")
        traces.importer(ws)
    st.stop()

counts = triage.counts(ws)
titles = {
    "queue": _("Queue ({count:,})", count=counts["open"]),
    "conflicts": _("Conflicts ({count:,})", count=counts["conflict"] + counts["disputed"]),
    "drafts": _("Drafts ({count:,})", count=counts["drafts"]),
    **({"security": _("Security ({count:,})", count=counts["security"])} if ws.user.may("lead") else {}),
    "traces": _("All traces"),
    "import": _("Import"),
}
with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
    tab = tabs(titles, clears=["item", "trace", "edit"])
    traces.redactor(ws)

if tab == "queue":
    queue.queue(ws, counts)
else:
    parts = {
        "conflicts": queue.rulings,
        "drafts": draft_cases,
        "security": queue.security,
        "traces": traces.all_traces,
    }
    parts.get(tab, traces.importer)(ws)
