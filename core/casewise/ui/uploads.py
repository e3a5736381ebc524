"""Files from the browser, and which of their columns holds which field."""

from contextlib import suppress

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from casewise.errors import CasewiseError
from casewise.formats.columns import Fields, tables_with
from casewise.formats.source import Source
from casewise.i18n import N_, _
from casewise.memory import remembered

FIELD_TITLES = {
    "case_id": N_("Id"),
    "question": N_("Question"),
    "reference_answer": N_("Reference answer"),
    "agent_answer": N_("Answer"),
    "score": N_("Score"),
    "passed": N_("Passed"),
    "judge_reasoning": N_("Reasoning"),
    "error": N_("Error"),
    "trial": N_("Trial"),
    "tags": N_("Tags"),
    "latency_seconds": N_("Latency"),
    "estimated_cost": N_("Cost"),
    "token_total": N_("Tokens"),
    "token_input": N_("Input tokens"),
    "token_output": N_("Output tokens"),
    "created_at": N_("Time"),
    "tier": N_("Tier"),
    "suite": N_("Suite"),
    "must_pass": N_("Must pass (yes or no)"),
    "expected_tools": N_("Tools that must be called"),
    "label": N_("Label"),
    "trace_id": N_("Trace id"),
    "time": N_("Time"),
    "old": N_("What was wrong"),
    "comment": N_("Comment"),
    "new": N_("The right value"),
}


def field_title(field: str) -> str:
    return _(FIELD_TITLES[field]) if field in FIELD_TITLES else f"`{field}`"


def uploader(label: str, name: str, help_text: str | None = None, several: bool = True) -> list[UploadedFile]:
    key = f"{name} {st.session_state.get('uploads', 0)}"
    if several:
        return st.file_uploader(label, accept_multiple_files=True, help=help_text, key=key)
    return [file] if (file := st.file_uploader(label, help=help_text, key=key)) else []


def clear_uploads() -> None:
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    st.session_state.pop("read", None)


def sources(files: list[UploadedFile]) -> list[Source]:
    return [Source(file.name, file.getvalue()) for file in files]


def column_pickers(files: list[UploadedFile], fields: Fields, *shown: str) -> dict[str, str]:
    """For the first CSV file or spreadsheet: which column each of these fields is read from. Returns what was changed."""
    file = next(
        (f for f in files if f.name.lower().endswith((".csv", ".tsv", ".xlsx", ".xls", ".ods"))), None
    )
    if not file:
        return {}

    def read() -> tuple[list[str], dict[str, str]]:
        table, mapping = next(tables_with(sources([file])[0], fields, {}))
        return table.columns, mapping

    key, grid, changed = file.file_id, st.grid(4), dict[str, str]()
    with suppress(CasewiseError):  # importing it says what is wrong
        columns, mapping = remembered(key, read)
        for field in shown:
            at = columns.index(mapping[field]) if field in mapping else None
            column = grid.selectbox(
                field_title(field), [*columns, ""], at, placeholder="–", key=f"{key} {field}"
            )
            changed |= {field: column or ""} if column != mapping.get(field) else {}
    return changed
