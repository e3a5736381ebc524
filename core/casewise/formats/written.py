"""YAML and JSON that people write by hand: policies, and the like."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, TypeAdapter, ValidationError

from casewise.errors import FileError
from casewise.formats.source import Source
from casewise.i18n import _
from casewise.model.base import Written, faults_of
from casewise.model.policy import Policy
from casewise.model.values import storable

MAX_DEPTH = 100
MAX_REPEATED_VALUES = 1_000_000


class _Loader(yaml.CSafeLoader):
    """Keeps as text what YAML would turn into another value: `007`, `1.10`, `no`, `12:30`, a date."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _value in node.value:
            if str(key.value) in seen:
                problem = _("the key “{key}” is given twice", key=key.value)
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9]\d{0,30}",
    "float": r"-?(0|[1-9]\d*)\.(0|\d*[1-9])",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def read_document(source: Source) -> Any:
    if not source.text.strip():
        raise source.fault(_("The file is empty."))
    if source.is_json and source.text.lstrip()[0] in "{[":
        return source.document
    try:
        _check_shape(source)
        return yaml.load(source.text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise source.fault(
            _("line {line}: This is not valid YAML: {cause}.", line=line, cause=error.problem)
        ) from error
    except (yaml.YAMLError, ValueError) as error:
        raise source.fault(_("This is not valid YAML: {cause}.", cause=error)) from error


def _check_shape(source: Source) -> None:
    """Refuse deep nesting, and aliases that multiply, before anything is built."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    count = repeated = 0
    for event in yaml.parse(source.text, _Loader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
            count += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, MAX_REPEATED_VALUES + 1)
            count, repeated = count + size, repeated + size
        count += 1
        if len(opened) > MAX_DEPTH:
            raise source.fault(
                _("line {line}: Nesting passes the limit of {limit}.", line=line, limit=MAX_DEPTH)
            )
        if repeated > MAX_REPEATED_VALUES:
            message = _(
                "line {line}: This alias is unknown, or aliases repeat more than {limit:,} values.",
                line=line,
                limit=MAX_REPEATED_VALUES,
            )
            raise source.fault(message)


def validate[T](kind: type[T] | Any, document: Any, file: str, folder: Path | None = None) -> T:
    """Paths in the document are taken from `folder`."""
    try:
        value: T = _adapter(kind).validate_python(storable(document), context={"folder": folder})
    except ValidationError as error:
        raise FileError(file, faults_of(error)) from error
    return value


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class _PolicyFile(Written):
    evaluation: Policy = Field(default_factory=Policy)


def read_policy(source: Source) -> Policy:
    """A policy, with or without the `evaluation` key around it."""
    document = read_document(source) or {}
    if isinstance(document, dict) and document.keys() & Policy.model_fields.keys():
        return validate(Policy, document, source.name)
    file: _PolicyFile = validate(_PolicyFile, document, source.name)
    return file.evaluation


def from_yaml(text: str, place: str) -> Any:
    """What a person typed into a box; None if it is empty."""
    return read_document(Source(place, text.encode())) if text.strip() else None


def to_yaml(document: Any, inline: bool = False) -> str:
    return yaml.dump(
        document,
        Dumper=yaml.CSafeDumper,
        allow_unicode=True,
        sort_keys=False,
        width=100,
        default_flow_style=inline,
    )
