"""A run to a file. JSON and JSON Lines keep everything; a table keeps each result, with its calls by name."""

import gzip
from collections.abc import Callable, Iterable
from typing import Any

from casewise.errors import CasewiseError
from casewise.formats.envelope import FORMAT_VERSION
from casewise.formats.sheets import write_sheet
from casewise.model.event import calls_of
from casewise.model.result import Result
from casewise.model.run import Run
from casewise.wording import unknown

KINDS = ("json", "jsonl", "csv", "tsv", "xlsx")


def write_run(
    run: Run, results: Iterable[Result], file_name: str, passes: Callable[[Result], bool | None]
) -> bytes:
    """The run in the form that the name's extension asks for. A table's `passed` is what `passes` says."""
    kind = file_name.lower().removesuffix(".gz").rpartition(".")[2]
    if kind not in KINDS:
        raise CasewiseError(unknown(kind, KINDS, "export"))
    head = f'{{"casewise": {FORMAT_VERSION}, "run": {run.model_dump_json()}'
    if kind == "json":
        data = (head + ', "results": [\n' + ",\n".join(map(_json, results)) + "\n]}\n").encode()
    elif kind == "jsonl":
        data = "\n".join([head + "}", *map(_json, results), ""]).encode()
    else:
        rows = [flat(result) | {"passed": passes(result)} for result in results]
        stated = {key: None for row in rows for key, value in row.items() if value is not None}
        columns = [key for key in Result.model_fields if key in stated]
        columns += [key for key in stated if key not in columns]
        data = write_sheet(columns, ([row.get(key) for key in columns] for row in rows), kind)
    return gzip.compress(data) if file_name.lower().endswith(".gz") else data


def _json(result: Result) -> str:
    return result.model_dump_json(exclude_none=True)


def flat(result: Result) -> dict[str, Any]:
    """A result as one row of a table."""
    row = result.model_dump(mode="json", exclude={"events", "assertions"}, exclude_defaults=True)
    row["trial"] = result.trial
    if result.events is not None:
        row["tool_calls"] = [call.name for call in calls_of(result.events)]
    metadata: dict[str, Any] = row.pop("metadata", {})
    return row | {f"metadata.{key}" if key in row else key: value for key, value in metadata.items()}
