"""Widgets for a model's settings. A field with a title gets one; the others go in one YAML box."""

from collections.abc import Collection, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import streamlit as st
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from casewise.errors import CasewiseError
from casewise.formats.written import from_yaml, to_yaml
from casewise.i18n import _


class Yaml(str):
    """Typed into a box, and parsed only when the form is used."""


def model_fields(
    kind: type[BaseModel],
    values: dict[str, Any],
    key: str,
    columns: int = 2,
    skip: Collection[str] = (),
    choices: Sequence[str] = (),
) -> dict[str, Any]:
    """What the person entered, for `parsed`. `choices` are offered for lists of names."""
    fields = {field.alias or name: field for name, field in kind.model_fields.items() if name not in skip}
    titled = [name for name, field in fields.items() if field.title]
    titled.sort(key=lambda name: not fields[name].is_required())
    grid, entered = st.grid(columns), {}
    for name in titled:
        field = fields[name]
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        value = values.get(name, to_jsonable_python(default))
        entered[name] = _widget(grid, field, value, f"{key} {name}", choices)
    if others := [name for name in fields if name not in titled]:
        stated = {name: values[name] for name in others if name in values}
        with st.expander(_("More settings, in YAML")):
            label = _("Keys: {keys}", keys=", ".join(f"`{name}`" for name in others))
            entered[""] = Yaml(st.text_area(label, to_yaml(stated) if stated else "", key=f"{key} more"))
    return entered


def parsed(entered: dict[str, Any]) -> dict[str, Any]:
    """The settings, without what was left empty."""
    values = {
        name: from_yaml(value, name or "YAML") if isinstance(value, Yaml) else value
        for name, value in entered.items()
    }
    more = values.pop("", None) or {}
    if not isinstance(more, dict):
        raise CasewiseError(_("“{value}” is not a mapping of keys to values.", value=more))
    return {name: value for name, value in (more | values).items() if value not in (None, "", [])}


def names_field(where: Any, label: str, value: Sequence[str], choices: Sequence[str], key: str) -> list[str]:
    options = list(dict.fromkeys([*value, *choices]))
    placeholder = _("Choose, or type and press Enter")
    return where.multiselect(
        label,
        options,
        list(value),
        accept_new_options=True,
        placeholder=placeholder,
        key=key,
        select_all=False,
    )


def _bare(annotation: Any) -> Any:
    """The type without `Annotated` and `| None`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def _widget(grid: Any, field: FieldInfo, value: Any, key: str, choices: Sequence[str]) -> Any:
    kind, label = _bare(field.annotation), _(str(field.title))
    hint = _(field.description) if field.description else None
    if kind is bool:
        return grid.checkbox(label, bool(value), key=key, help=hint)
    if get_origin(kind) is Literal:
        return grid.selectbox(label, get_args(kind), get_args(kind).index(value), key=key, help=hint)
    if kind is str and field.json_schema_extra:
        return st.text_area(label, value or "", key=key, help=hint)
    if kind in (str, int, float):
        shown = "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
        return grid.text_input(label, shown, key=key, help=hint).strip()
    if get_args(kind)[:1] == (str,) and get_origin(kind) in (tuple, list):
        if len(set(value)) == len(value):
            return names_field(grid, label, value, choices, key)
        # An order that repeats a name.
        return Yaml(grid.text_input(label, to_yaml(value, inline=True), key=key))
    text = to_yaml(value) if value else ""
    return Yaml(st.text_area(label, text, min(320, 90 + 20 * text.count("\n")), key=key, placeholder=hint))
