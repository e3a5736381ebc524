"""JMESPath expressions, which pick a value out of JSON."""

from typing import Annotated, Any

from pydantic import AfterValidator
lazy import jmespath

from casewise.errors import CallError


def _is_a_path(path: str) -> str:
    jmespath.compile(path)  # its errors are ValueErrors
    return path


JsonPath = Annotated[str, AfterValidator(_is_a_path)]


def at_path(path: str, value: Any) -> Any:
    try:
        return jmespath.search(path, value)
    except ValueError as error:
        raise CallError(f"{path}: {error}") from error
