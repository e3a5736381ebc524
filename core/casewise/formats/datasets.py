"""Datasets from tables, from YAML or JSON in full, and from a run's results; and back to files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_core import to_json

from casewise.errors import CasewiseError, FileError
from casewise.formats import cells, functionchat
from casewise.formats.columns import Column, match_columns, read_rows, tables_with
from casewise.formats.identity import content_id
from casewise.formats.messages import content_of
from casewise.formats.run_table import CASE_FIELDS, settle_tier
from casewise.formats.sheets import csv_line, write_sheet
from casewise.formats.source import Record, Source, unpack
from casewise.formats.written import read_document, to_yaml, validate
from casewise.i18n import _
from casewise.model.base import key_of
from casewise.model.case import Case, Dataset
from casewise.model.result import OF_THE_CASE, Result
from casewise.model.values import json_or_text
from casewise.wording import listing, unknown

BUILDER_ROWS, BUILDER_BYTES = 1000, 5 * 1024**2
KINDS = ("yaml", "yml", "json", "csv", "tsv", "xlsx")


def _as_calls(value: Any, _habits: cells.Habits) -> Any:
    if cells.is_blank(value):
        return None
    return found if isinstance(found := json_or_text(value), list) else cells.as_names(value)


def _as_flag_or_id(value: Any, _habits: cells.Habits) -> bool | str | None:
    try:
        return cells.as_flag(value)
    except ValueError:
        return cells.as_id(value)


_REFERENCE = CASE_FIELDS["reference_answer"]
FIELDS = CASE_FIELDS | {
    "reference_answer": replace(
        _REFERENCE, spellings=f"{_REFERENCE.spellings} answer 답변 답 output", like=f"{_REFERENCE.like} a"
    ),
    "expected_tools": Column(_as_calls),
    "history": Column(cells.as_structure),
    "environment": Column(cells.as_structure),
    "assertions": Column(cells.as_structure),
    "holdout": Column(cells.as_flag),
    "control": Column(_as_flag_or_id),
    "variant_of": Column(cells.as_id),
    "source": Column(cells.as_stated),
}


class DatasetFile(NamedTuple):
    dataset: Dataset
    notices: list[str]
    fields: set[str]  # that a table has a column for; empty for a file that can state everything


def read_dataset(packed: Source, chosen: dict[str, str] | None = None) -> DatasetFile:
    """Every case has an id of its own."""
    source, *others = unpack([packed]) or [packed]
    if others:
        raise packed.fault(_("A dataset is one file, and this holds several."))
    if not _is_yaml(source) and functionchat.recognises(source):
        document = {"cases": functionchat.cases(source)}
    else:
        document = _in_full(source)
    if document is None:
        read = _from_tables(source, chosen or {})
    else:
        read = DatasetFile(validate(Dataset, document, source.name), [], set())
    if not read.dataset.cases:
        raise source.fault(_("There are no cases in this file."))
    read.notices.extend(_identify(read.dataset, source.name))
    return read


def _from_tables(source: Source, chosen: dict[str, str]) -> DatasetFile:
    cases, notices, fields = list[Case](), list[str](), set[str]()
    for table, mapping in tables_with(source, FIELDS, chosen, "question"):
        has_choices = {"a", "b"} <= set(map(key_of, table.columns))
        if has_choices and key_of(mapping.get("reference_answer")) == "a":
            mapping = match_columns(table, FIELDS, {"reference_answer": ""} | chosen)
        cases += read_rows(table, FIELDS, mapping, _case, ["reference_answer"])
        notices += [*table.notices, *_told_of_unread(table.unread(mapping), mapping)]
        fields |= {*mapping, *["tier"] * ("must_pass" in mapping)}
    return DatasetFile(Dataset(cases=cases), list(dict.fromkeys(notices)), fields)


def _told_of_unread(unread: list[str], mapping: dict[str, str]) -> Iterator[str]:
    if not unread:
        return
    if "reference_answer" not in mapping:
        yield _("No column was read as the reference answer. Not read: {columns}.", columns=listing(unread))
        return
    yield _("Kept as other columns: {columns}.", columns=listing(unread, 12))
    if mapping.keys().isdisjoint(["tier", "must_pass"]):
        yield _("To mark golden cases, add a column must_pass.")


def _is_yaml(source: Source) -> bool:
    if source.is_spreadsheet:
        return False
    name = source.name.lower().removesuffix(".gz")
    return name.endswith((".yaml", ".yml")) or (
        not source.is_json and "\ncases:" in f"\n{source.text[:100_000]}"
    )


def _in_full(source: Source) -> Any:
    """The document, if it is YAML or has a `cases` key. There, unlike in a table, an unknown key is a fault."""
    is_yaml = _is_yaml(source)
    document = read_document(source) if is_yaml else source.document
    if is_yaml and isinstance(document, list):
        document = {"cases": document}
    keys = {key_of(key): key for key in document} if isinstance(document, dict) else {}
    if "cases" not in keys:
        return document if is_yaml else None
    if isinstance(cases := document[keys["cases"]], list):
        document[keys["cases"]] = list(map(_spelled_out, cases))
    return document


def _spelled_out(case: Any) -> Any:
    if not isinstance(case, dict):
        return case
    other_names = {"answer": "reference_answer", "caseid": "id"}
    case = {other_names.get(key_of(key), key): value for key, value in case.items()}
    texts = ("id", "question", "reference_answer")
    return case | {key: cells.as_text(case[key]) for key in texts if case.get(key) is not None}


def _case(values: Record, others: Record) -> Case:
    settle_tier(values)
    talk = json_or_text(values.get("question"))
    if isinstance(talk, list) and talk and isinstance(talk[-1], dict) and talk[-1].get("role") == "user":
        values["question"] = content_of(talk[-1].get("content"))
        values["history"] = [*values.get("history", []), *talk[:-1]]
    return Case(id=values.pop("case_id", ""), **values, metadata=others or None)


def _identify(dataset: Dataset, file: str) -> list[str]:
    by_id: dict[str, Case] = {}
    faults = []
    for number, case in enumerate(dataset.cases, 1):
        case.id = case.id.strip() or content_id(case.question, case.reference_answer)
        if by_id.setdefault(case.id, case) != case:
            faults.append(
                _("case {number}: An earlier case has the id “{name}” too.", number=number, name=case.id)
            )
    for case in by_id.values():
        for other in (case.variant_of, case.control):
            if isinstance(other, str) and other not in by_id:
                faults.append(f"{case.id}: " + unknown(other, by_id, "case"))
    if faults:
        raise FileError(file, faults)
    copies, dataset.cases = len(dataset.cases) - len(by_id), list(by_id.values())
    if not copies:
        return []
    return [_("Cases that repeat another exactly, and count once: {count:,}.", count=copies)]


def dataset_of(results: Iterable[Result], source: str) -> DatasetFile:
    """The cases of a run, as its results record them."""
    cases: dict[str, Case] = {}
    for result in results:
        if result.question and result.case_id not in cases:
            stated = result.model_dump(include={*OF_THE_CASE, "assertions"}, exclude_none=True)
            cases[result.case_id] = validate(Case, stated | {"id": result.case_id, "source": source}, source)
    if not cases:
        raise CasewiseError(_("{name} records no questions.", name=source))
    return DatasetFile(Dataset(cases=list(cases.values())), [], set())


def write_dataset(dataset: Dataset, file_name: str) -> bytes:
    """YAML and JSON keep everything. A table has `question` and `answer` alone."""
    kind = file_name.lower().rpartition(".")[2]
    if kind not in KINDS:
        raise CasewiseError(unknown(kind, KINDS, "export"))
    if kind in ("csv", "tsv", "xlsx"):
        return write_sheet(["question", "answer"], map(_row, dataset.cases), kind)
    return to_json(dataset.stated, indent=2) if kind == "json" else to_yaml(dataset.stated).encode()


def builder_parts(dataset: Dataset) -> list[bytes]:
    """CSV files that each fit Deep Agent Builder's limits."""
    header = write_sheet(["question", "answer"], [], "csv")
    parts, size = [[header]], len(header)
    for case in dataset.cases:
        line = csv_line(_row(case))
        if len(header + line) > BUILDER_BYTES:
            raise CasewiseError(_("The case “{name}” alone is larger than a part may be.", name=case.id))
        if len(parts[-1]) > BUILDER_ROWS or size + len(line) > BUILDER_BYTES:
            parts.append([header])
            size = len(header)
        parts[-1].append(line)
        size += len(line)
    return [b"".join(part) for part in parts]


def _row(case: Case) -> list[str | None]:
    """A table has no environment, so the time at which the case is asked goes into its question."""
    as_of = case.environment and case.environment.as_of
    return [f"(as of {as_of}) {case.question}" if as_of else case.question, case.reference_answer]
