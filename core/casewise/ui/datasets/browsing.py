"""Choosing a dataset, bringing one in, and reading its cases and versions."""

import streamlit as st

from casewise.formats.datasets import FIELDS
from casewise.formats.source import zipped
from casewise.i18n import _, n_
from casewise.model.case import Dataset
from casewise.ui import link
from casewise.ui.uploads import clear_uploads, column_pickers, sources, uploader
from casewise.ui.widgets import Page, card, done, download, downloads, pick, text, view
from casewise.wording import term
from casewise.workbench import datasets, library, runs
from casewise.workbench.library import Version
from casewise.workbench.trail import trail_of
from casewise.workbench.workspace import Workspace

MARKS = ("golden", "negative", "edge", "capability", "control", "variant_of", "holdout")
CHOSEN = ("case", "page", "edit")


@card("import")
def importer(ws: Workspace, then: str = "datasets") -> None:
    files = uploader(
        _("A table with question and answer, or a YAML or JSON dataset"), "dataset", several=False
    )
    columns = column_pickers(
        files,
        FIELDS,
        "question",
        "reference_answer",
        "case_id",
        "tags",
        "tier",
        "must_pass",
        "expected_tools",
    )
    run = (
        None if files else st.selectbox(_("Or the cases of a run"), runs.run_names(ws), None, placeholder="–")
    )
    name = st.text_input(_("Name"), placeholder=_("An existing name makes its next version"))
    name = name or (sources(files)[0].stem if files else run or "")
    exists = name in library.names(ws, datasets.KIND)
    reason = st.text_input(_("Why this change?"), key="import reason") if exists else ""
    ways = {
        None: _("Stop, and show me"),
        "mask": _("Mask it"),
        "keep": _("Keep it: it is made up, or our own"),
    }
    personal = pick(_("If it holds personal data"), ways)
    if st.button(_("Import") if files or run else _("Start an empty dataset"), type="primary"):
        if source := sources(files)[0] if files else run:
            dataset, notices = datasets.import_dataset(ws, source, name, reason, columns, personal)
        else:
            dataset, notices = datasets.new_dataset(ws, name), []
        clear_uploads()
        count = len(dataset.value.cases)
        told = n_("{name} has {n} case.", "{name} has {n} cases.", count, name=dataset.label)
        link.go(then, {"dataset": dataset.name, "tab": then == "runs" and "start"})
        done(told, *notices)


def exporter(ws: Workspace, dataset: Version[Dataset]) -> None:
    def parts() -> bytes:
        found = datasets.export_dataset(ws, dataset.label, "", split=True)
        return zipped({f"part-{number}.csv": part for number, part in enumerate(found, 1)})

    text(_("YAML and JSON keep everything. A table has the question and the answer."))
    downloads(
        dataset.name,
        ("yaml", "json", "csv", "xlsx"),
        lambda file: datasets.export_dataset(ws, dataset.label, file)[0],
    )
    download(_("CSV parts for Deep Agent Builder"), f"{dataset.name}.zip", parts)


def cases(ws: Workspace, dataset: Version[Dataset], editable: bool) -> None:
    with st.container(horizontal=True, wrap=False):
        mark = link.choice(_("Kind"), "mark", MARKS, term, CHOSEN)
        tag = link.choice(_("Tag"), "tag", dataset.value.tags, clears=CHOSEN)
        found = datasets.matching_cases(
            dataset.value, link.search(_("Search ids, questions and answers"), CHOSEN), mark, tag
        )
        if editable:
            st.button(
                _("Add a case"),
                type="primary",
                on_click=link.update,
                args=[{"edit": "new", "version": dataset.number}],
            )
    page = Page(len(found))
    listed = found[page.rows]
    chosen = next((case for case in found if case.id == link.get("case")), listed[0] if listed else None)
    histories = datasets.case_histories(ws, dataset.name, [*listed, *filter(None, [chosen])])
    view(
        "dataset.html",
        dataset=dataset,
        cases=listed,
        chosen=chosen,
        histories=histories,
        found_trail=chosen and trail_of(ws, chosen.id, dataset.name),
        page=page,
        editable=editable,
    )


def versions(ws: Workspace, dataset: Version[Dataset]) -> None:
    number = dataset.number or 1
    before = datasets.open_dataset(ws, f"{dataset.name}@{number - 1}").value if number > 1 else Dataset()
    edits = datasets.differences(before, dataset.value)
    page = Page(len(edits))
    view(
        "versions.html",
        changes=library.history(ws, datasets.KIND, dataset.name),
        number=number,
        edits=edits[page.rows],
        page=page,
    )
