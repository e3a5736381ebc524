"""Files from the browser, and asking which column holds a field where the headings do not tell."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from casewise.formats.columns import NoColumnError
from casewise.formats.source import Source
from casewise.i18n import N_, _
from casewise.ui.widgets import attempt

FIELD_TITLES = {"case_id": N_("Id"), "question": N_("Question"), "reference_answer": N_("Reference answer")}
FIELD_TITLES |= {"agent_answer": N_("Answer"), "score": N_("Score"), "passed": N_("Passed")}
FIELD_TITLES |= {"error": N_("Error"), "tags": N_("Tags"), "latency_seconds": N_("Latency")}


def field_title(field: str) -> str:
    return _(FIELD_TITLES[field]) if field in FIELD_TITLES else f"`{field}`"


def uploader(label: str, name: str, help_text: str | None = None) -> list[UploadedFile]:
    key = f"{name} {st.session_state.get('uploads', 0)}"
    return st.file_uploader(label, accept_multiple_files=True, help=help_text, key=key)


def clear_uploads() -> None:
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    st.session_state.pop("read", None)


def sources(files: list[UploadedFile]) -> list[Source]:
    return [Source(file.name, file.getvalue()) for file in files]


@contextmanager
def columns_asked(files: list[UploadedFile], *along: str) -> Iterator[dict[str, str]]:
    """The columns chosen so far. An import inside that lacks one adds a picker for it, and for the fields `along`."""
    key = f"columns {[file.file_id for file in files]}"
    asked: dict[str, list[str]] = st.session_state.setdefault(key, {})
    chosen = {}
    for field, columns in asked.items():
        label = _("Which column is this? {field}", field=field_title(field))
        chosen[field] = st.selectbox(label, columns, None, placeholder=_("Choose"), key=f"{key} {field}")
    with attempt():
        try:
            yield {field: column for field, column in chosen.items() if column}
        except NoColumnError as error:
            if error.field in asked:
                raise
            asked |= dict.fromkeys([error.field, *along], error.columns)
            st.rerun()
