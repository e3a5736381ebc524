"""Regular expressions and JSON Schemas that people write. Neither can run for ever or fetch anything."""

import json
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Annotated, Any

import regex
from pydantic import AfterValidator
lazy from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
lazy from jsonschema.exceptions import best_match
lazy from referencing import Registry
lazy from referencing.exceptions import Unresolvable

from casewise.errors import CallError
from casewise.i18n import _

PATTERN_SECONDS = 1.0
MOST_REPEATS = 1_000_000  # the compiler unrolls counted repeats


def _compiles(pattern: str) -> str:
    repeats = 1
    for count in regex.findall(r"\)\{(\d+)|\{(\d+)[,\d]*\}\)|\{(\d{5,})", pattern):
        repeats *= max(1, int("".join(count)))
    try:
        if repeats > MOST_REPEATS:
            raise regex.error(_("it repeats too often"))
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(_("This is not a regular expression: {cause}.", cause=error)) from error
    return pattern


Pattern = Annotated[str, AfterValidator(_compiles)]


def search(pattern: str, text: str, ignore_case: bool = False) -> bool:
    flags = regex.IGNORECASE if ignore_case else 0
    try:
        return bool(regex.search(pattern, text, flags, timeout=PATTERN_SECONDS))
    except TimeoutError:
        raise CallError(_("The pattern ran for over {seconds:g} s.", seconds=PATTERN_SECONDS)) from None


def checked_schema(schema: dict[str, Any]) -> dict[str, Any]:
    _validator(json.dumps(schema))
    return schema


def schema_fault(schema: dict[str, Any], value: Any) -> str | None:
    """The most telling way in which the value breaks the schema."""
    try:
        fault = best_match(_validator(json.dumps(schema)).iter_errors(value))
    except (Unresolvable, RecursionError) as error:
        raise CallError(_("This is not a usable JSON Schema: {cause}", cause=error)) from error
    return fault and f"{fault.json_path}: {fault.message}".removeprefix("$: ")


@lru_cache(256)
def _validator(text: str) -> Any:
    def pattern(_validator: Any, expression: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not search(expression, value):
            yield ValidationError(f"{value!r} does not match {expression!r}")

    def multiple_of(_validator: Any, step: float, value: Any, _schema: Any) -> Iterator[ValidationError]:
        """In decimals, as they were written: in binary, 19.99 is no multiple of 0.01."""
        if type(value) in (int, float) and (
            not abs(value) < inf or Fraction(str(value)) % Fraction(str(step))
        ):
            yield ValidationError(f"{value!r} is not a multiple of {step}")

    # It would bring the unguarded patterns back.
    def without_dialect(entries: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in entries.items() if key != "$schema"}

    kind = validators.validator_for(json.loads(text), Draft202012Validator)
    schema = json.loads(text, object_hook=without_dialect)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise ValueError(_("This is not a usable JSON Schema: {cause}", cause=error.message)) from error
    if '"patternProperties":' in text:
        raise ValueError(
            _("patternProperties cannot be given a time limit. Use propertyNames with a pattern.")
        )
    guarded = validators.extend(kind, {"pattern": pattern, "multipleOf": multiple_of})  # type: ignore[no-untyped-call]
    return guarded(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
