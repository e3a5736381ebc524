"""Dropping files, seeing and changing how they are read, and importing them."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from casewise.errors import CasewiseError
from casewise.formats.columns import ROW_NUMBER
from casewise.formats.run_part import Reading
from casewise.formats.run_table import FIELDS
from casewise.grading.evaluators import WITHOUT_SETTINGS
from casewise.i18n import _, n_
from casewise.ui import link
from casewise.ui.uploads import FIELD_TITLES, clear_uploads, field_title, sources, uploader
from casewise.ui.widgets import attempt, done, note, pick, show, text
from casewise.wording import term
from casewise.workbench.importing import import_into, import_runs
from casewise.workbench.reading import ReadRun, baseline_first, columns_of, read_files
from casewise.workbench.workspace import Workspace

SHARED = ("score_min", "score_max", "pass_at", "better", "grade")


def importer(ws: Workspace) -> None:
    files = uploader(
        _("Drop result files here. Two files go straight to Compare."),
        "import",
        _("JSON, JSON Lines, CSV, TSV or XLSX, or an archive of them. Other tools' results are recognised."),
    )
    together = len(files) > 2 and st.toggle(_("These files are parts of one run"))
    action = st.container(horizontal=True, vertical_alignment="center")
    found = [_preview(ws, group, files[0]) for group in ([files] if together else [[file] for file in files])]
    ready = [*group for group in found]
    if len(ready) == 2:
        ready = baseline_first(ready)
    label = n_("Import {n} run", "Import {n} runs", len(ready)) if ready else _("Import")
    pressed = files and action.button(label, type="primary", disabled=not all(found))
    if len(ready) == 2:
        with action:
            # It must outlast a fault in how a file is read, during which it is not drawn.
            swap = st.toggle(
                _("⇄ Swap"), key=f"swap {files[0].file_id} {files[-1].file_id}", persist_state="page"
            )
            ready = ready[::-1] if swap else ready
            text(_("Baseline: {old}. Candidate: {new}.", old=ready[0].run.name, new=ready[1].run.name))
    if pressed:
        with action, attempt(), st.spinner(_("Storing the results")):
            imported = import_runs(ws, ready)
            names = list(dict.fromkeys(run.row.name for run in imported))
            clear_uploads()
            if len(names) == 2:
                link.go("compare", {"baseline": names[0], "candidate": names[1]})
            notices = [*run.notices for run in imported]
            done(_("Stored: {names}.", names=", ".join(names)), *notices)


def add_trials(ws: Workspace, name: str) -> None:
    files = uploader(_("Results of running its cases again"), "into", _("They are added as further trials."))
    grade = _grader()
    if st.button(_("Add the trials"), disabled=not files):
        with attempt():
            imported = import_into(ws, name, sources(files), Reading(grade=grade))
            clear_uploads()
            done(*imported.notices)


def _grader(key: str | None = None) -> str | None:
    hint = _("No: use the scores in the file")
    return st.selectbox(_("Grade the answers"), WITHOUT_SETTINGS, None, placeholder=hint, key=key)


def _preview(ws: Workspace, files: list[UploadedFile], first: UploadedFile) -> list[ReadRun]:
    key = files[0].file_id
    with st.container(border=True, key=f"card {key}"):
        shown, options = st.container(), st.container()
        reading = _like(_reading(key), files[0], first)
        found, fault = _read(ws, files, reading)
        with shown:
            if fault:
                note(_on_screen(fault), "block")
            else:
                show("preview.html", found=found, on_screen=_on_screen, titles=FIELD_TITLES)
            if found and not any(one.side.summary.usable for one in found):
                _ways_to_score(key, found[0])
        with options, st.expander(_("Change how it is read"), expanded=bool(fault), key=f"{key} options"):
            _options(key, files, reading, found)
    return found


def _ways_to_score(key: str, one: ReadRun) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if metrics := one.file and one.file.unread_metrics:
            with st.container(width=280):
                _column_picker(key, "score", metrics, None, _("Metric that decides"))
        if any(result.reference_answer for result in one.results[:100]):
            exact = partial(st.session_state.update, {f"{key} grade": "exact"})
            st.button(_("Grade by exact match with the reference"), f"{key} exact", on_click=exact)


def _read(ws: Workspace, files: list[UploadedFile], reading: Reading) -> tuple[list[ReadRun], str]:
    """A file is read again only when its options change."""
    read: dict[str, Any] = st.session_state.setdefault("read", {})
    key, asked = files[0].file_id, (reading, [file.file_id for file in files])
    if key not in read or read[key][0] != asked:
        try:
            with st.spinner(_("Reading the file")):
                read[key] = (asked, read_files(ws, sources(files), reading), "")
        except CasewiseError as error:
            read[key] = (asked, [], str(error))
    return read[key][1], read[key][2]


def _reading(key: str) -> Reading:
    state = st.session_state
    given: dict[str, Any] = {name: state.get(f"{key} {name}") for name in Reading.__dataclass_fields__}
    given["map"] = dict(state.get(f"{key} columns", {}))
    return Reading(**{name: value for name, value in given.items() if value not in (None, "")})


def _like(reading: Reading, file: UploadedFile, first: UploadedFile) -> Reading:
    """What is said of the first file holds for the others too, its columns where they have the same."""
    lead, known = _reading(first.file_id), st.session_state.setdefault("columns", {})
    for one in (file, first) if lead.map else ():
        if one.file_id not in known:
            known[one.file_id] = columns_of(sources([one]), Reading())[0]
    columns = lead.map if known.get(file.file_id) == known.get(first.file_id) else {}
    shared = {name: getattr(lead, name) for name in SHARED if getattr(reading, name) is None}
    return replace(reading, **shared, map=columns | reading.map)


def _on_screen(message: str) -> str:
    """With this screen's fields in place of the command line's options."""
    fields = {
        r"--score-max \(score_max\)": _("Highest score"),
        "--map score=METRIC": _("Metric that decides"),
        "--better": _("Better scores are"),
        "--pass-at": _("Pass mark"),
        "--grade exact": _("Grade the answers"),
        r"--map \w+=((.+?) (or|또는) --map \w+=\2|COLUMN|[^\s,.)]*)": _("Change how it is read"),
    }
    for option, title in fields.items():
        message = re.sub(option, f"“{title}”", message)
    return message


def _options(key: str, files: list[UploadedFile], reading: Reading, found: list[ReadRun]) -> None:
    file = found[0].file if found else None
    columns, mapping = (file.columns, file.mapping) if file else columns_of(sources(files), reading)
    with st.grid(5):
        scale = {"score_min": _("Lowest score"), "score_max": _("Highest score"), "pass_at": _("Pass mark")}
        for name, title in scale.items():
            st.number_input(title, value=None, format="%g", key=f"{key} {name}")
        ways = {"higher": _("Higher"), "lower": _("Lower")}
        pick(_("Better scores are"), ways, index=None, placeholder="–", key=f"{key} better")
        _grader(key=f"{key} grade")
    if columns and file and file.format != "table":
        _column_picker(key, "score", columns, mapping.get("score"))
    elif columns:
        in_turn = dict.fromkeys(["score", "passed", *FIELDS])
        every = st.toggle(_("Show every field"), key=f"{key} every")
        with st.grid(4):
            for field in (name for name in in_turn if every or name in FIELD_TITLES or name in mapping):
                _column_picker(key, field, columns, mapping.get(field))
    text(_("What the file does not say"), "strong")
    with st.grid(4):
        facts = {
            "name": _("Name"),
            "agent": _("Agent"),
            "model": _("Model"),
            "dataset": _("Dataset"),
            "evaluator": _("Evaluator"),
        }
        for name, title in facts.items():
            st.text_input(title, key=f"{key} {name}")
        endings = ["success", "error", "cancelled", "timeout"]
        st.selectbox(
            _("How the run ended"), endings, None, term, placeholder=_("Not stated"), key=f"{key} status"
        )
        st.number_input(_("Cases it was meant to have"), 1, value=None, key=f"{key} total_cases")
        st.checkbox(_("The model in the file is the judge's"), key=f"{key} model_is_judge")


def _column_picker(key: str, field: str, columns: list[str], current: str | None, label: str = "") -> None:
    widget = f"{key} column {field}{label}"

    def choose() -> None:
        st.session_state.setdefault(f"{key} columns", {})[field] = st.session_state[widget] or ""

    st.session_state[widget] = current
    options = [*columns, *([ROW_NUMBER] if field == "case_id" else [])]
    label = label or field_title(field)
    names = {ROW_NUMBER: _("the row number")}
    st.selectbox(
        label, options, None, lambda c: names.get(c, c), key=widget, on_change=choose, placeholder="–"
    )
