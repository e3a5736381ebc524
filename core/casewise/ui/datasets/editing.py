"""Forms for a case and for assertions. Nobody needs YAML to fill them in."""

from typing import Any, get_args

import streamlit as st

from casewise.formats import lines
from casewise.formats.written import to_yaml
from casewise.i18n import _
from casewise.model.case import ARGUMENT_FORMATS, Assertions, Case, Dataset, Suite, Tier
from casewise.model.result import MARKS
from casewise.ui import link
from casewise.ui.forms import Yaml, model_fields, names_field, parsed
from casewise.ui.widgets import attempt, done, form_key, note
from casewise.wording import term
from casewise.workbench import datasets
from casewise.workbench.library import Version
from casewise.workbench.workspace import Workspace

ON_THE_FORM = {"id", "question", "reference_answer", "expected_tools", "assertions", *MARKS}


def assertion_fields(assertions: Assertions, dataset: Dataset, key: str) -> dict[str, Any]:
    left, right = st.columns(2)
    calls = left.text_area(
        _("Calls that must be made, one a line"),
        lines.calls_to_lines(assertions.expected_calls),
        placeholder='refund order="A-17", amount=30',
        key=f"{key} calls",
    )
    formats = right.text_area(
        _("Formats of arguments, one tool a line"),
        lines.formats_to_lines(assertions.arguments),
        placeholder="refund amount=number, user_id=uuid",
        help=", ".join(ARGUMENT_FORMATS),
        key=f"{key} formats",
    )
    skip = ("expected_calls", "arguments", "asks")
    entered = model_fields(Assertions, assertions.stated, key, 3, skip, dataset.tool_names)
    asks = st.checkbox(_("It must ask a clarifying question"), bool(assertions.asks), key=f"{key} asks")
    return entered | {
        "expected_calls": calls,
        "arguments": formats,
        "asks": asks and (assertions.asks or True),
    }


def entered_assertions(entered: dict[str, Any]) -> dict[str, Any]:
    calls = lines.calls_from_lines(entered["expected_calls"])
    formats = lines.formats_from_lines(entered["arguments"])
    return parsed(
        entered | {"expected_calls": calls, "arguments": formats or None, "asks": entered["asks"] or None}
    )


def case_fields(
    case: Case | None, dataset: Dataset, key: str, suggested: Assertions | None = None
) -> dict[str, Any]:
    """What was entered, for `entered_case`."""
    stated = case.stated if case else {}
    left, right = st.columns(2)
    entered: dict[str, Any] = {
        "question": left.text_area(_("Question"), stated.get("question", ""), key=f"{key} question"),
        "reference_answer": right.text_area(
            _("Reference answer"), stated.get("reference_answer", ""), key=f"{key} reference"
        ),
    }
    grid = st.grid(4)
    entered["id"] = grid.text_input(
        _("Id"),
        stated.get("id", ""),
        disabled=bool(case),
        placeholder=_("Made for you if empty"),
        key=f"{key} id",
    )
    for name, label, options in (
        ("tier", _("Tier"), [None, *get_args(Tier)]),
        ("suite", _("Suite"), get_args(Suite)),
    ):
        at = options.index(stated[name]) if name in stated else 0
        entered[name] = grid.selectbox(
            label, options, at, lambda option: term(option) or "–", key=f"{key} {name}"
        )
    entered["tags"] = names_field(grid, _("Tags"), stated.get("tags", []), dataset.tags, f"{key} tags")
    for name, label in {"control": _("Control for the case"), "variant_of": _("Variant of the case")}.items():
        other = stated.get(name)
        typed = grid.text_input(label, other if isinstance(other, str) else "", key=f"{key} {name}")
        entered[name] = typed or other is True or None
    entered["holdout"] = grid.checkbox(_("Holdout"), stated.get("holdout", False), key=f"{key} holdout")
    own = (Dataset().assertions_for(case) if case else None) or Assertions()
    with st.expander(_("Assertions"), expanded=bool(suggested or own.stated or not case)):
        entered["assertions"] = assertion_fields(
            suggested | own if suggested else own, dataset, f"{key} {bool(suggested)}"
        )
    rest = {name: value for name, value in stated.items() if name not in ON_THE_FORM}
    with st.expander(_("Tool replies, environment, earlier turns and labels, in YAML")):
        entered[""] = Yaml(
            st.text_area(
                "history, environment, labels", to_yaml(rest) if rest else "", 200, key=f"{key} more"
            )
        )
    return entered


def entered_case(entered: dict[str, Any]) -> dict[str, Any]:
    assertions = entered_assertions(entered["assertions"])
    calls = assertions.pop("expected_calls", None)
    return parsed(entered | {"expected_tools": calls, "assertions": assertions or None})


def case_form(ws: Workspace, dataset: Version[Dataset], case: Case | None) -> None:
    suggested = None
    if case and link.get("edit") == "suggest":
        suggested, count = datasets.suggested_assertions(ws, dataset.name, case)
        told = _(
            "Suggested from {count:,} passing trajectories. Change what you like, then save to accept.",
            count=count,
        )
        note(told if count else _("No run has a passing trajectory of this case to suggest from."))
    key = form_key(f"case {dataset.name} {case and case.id}", dataset.number)
    with st.form(key, enter_to_submit=False):
        entered = case_fields(case, dataset.value, key, suggested)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            reason = st.text_input(_("Why this change?"))
            save = st.form_submit_button(_("Save as a new version"), type="primary")
            remove = case and st.form_submit_button(_("Remove the case"))
            st.form_submit_button(_("Cancel"), on_click=link.update, args=[{"edit": None, "version": None}])
        with attempt():
            if remove and case:
                datasets.remove_case(ws, dataset, case.id, reason)
                _saved(None)
            elif save:
                _saved(datasets.save_case(ws, dataset, entered_case(entered), reason, is_new=not case).id)


def shared_assertions(ws: Workspace, dataset: Version[Dataset]) -> None:
    tag = link.choice(_("For every case"), "tag", dataset.value.tags, width=300)
    current = dataset.value.tag_assertions.get(tag) if tag else dataset.value.assertions
    key = form_key(f"assertions {dataset.name} {tag}", dataset.number)
    with st.form(key, enter_to_submit=False), attempt():
        entered = assertion_fields(current or Assertions(), dataset.value, key)
        reason = st.text_input(_("Why this change?"))
        locked = not ws.user.may("analyse")
        if st.form_submit_button(_("Save as a new version"), type="primary", disabled=locked):
            datasets.save_assertions(ws, dataset, tag, entered_assertions(entered), reason)
            _saved(None)


def _saved(case_id: str | None) -> None:
    link.update({"edit": None, "version": None, "case": case_id})
    done(_("Saved as a new version."))
