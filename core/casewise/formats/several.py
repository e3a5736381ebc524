"""A table that holds several runs, told apart by a column such as `model`; and a run on several sheets."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, starmap

from casewise.errors import CasewiseError
from casewise.formats.run_part import RunPart
from casewise.i18n import _
from casewise.model.base import grouped, key_of, known
from casewise.model.result import Result
from casewise.wording import listing

_OF_A_MODEL = ("model", "modelname", "모델", "모델명")
_OF_A_RUN = (*_OF_A_MODEL, "run", "runname", "experiment", "variant", "promptversion", "metric", "지표")
_OF_THE_WHOLE = ("totals", "total_cases", "completed_cases")
_A_NUMBER = re.compile(r"(?i)(run|trial)?[ _#-]?\d*(\.0)?(회차?|차)?")


def join_sheets(parts: list[RunPart]) -> list[RunPart]:
    """Sheets of different cases are one run, each a slice of it. Sheets of the same cases are a run each."""
    if len(parts) < 2:
        return parts
    parts = _without_spares(parts)
    if len(parts) < 2 or any(starmap(_share_cases, combinations(parts, 2))):
        return parts
    sheets = [part.run.pop("name") for part in parts]
    if len({repr(part.run["evaluator"]) for part in parts}) > 1:
        raise CasewiseError(_("The sheets {names} state different score ranges.", names=listing(sheets)))
    for sheet, part in zip(sheets, parts, strict=True):
        for result in part.results:
            result.tags = tuple(dict.fromkeys([*result.tags, sheet]))
    notice = _("These sheets were read as one run, each as a tag: {names}.", names=listing(sheets, 10))
    results, notices = [*part.results for part in parts], [*part.notices for part in parts]
    return [replace(parts[0], results=results, notices=[*notices, notice])]


def _without_spares(parts: list[RunPart]) -> list[RunPart]:
    """Those that are not filled in yet, or only copy a few rows of another."""
    told = ({(r.case_id, r.question, r.score, r.passed, r.error) for r in part.results} for part in parts)
    graded = [{row for row in rows if row[2:] != (None, None, None)} for rows in told]
    is_spare = [any(own < other and 2 * len(own) < len(other) for other in graded) for own in graded]
    spare, kept = (
        [part for part, found in zip(parts, is_spare, strict=True) if found == wanted]
        for wanted in (True, False)
    )
    if spare:
        kept[0].notices.append(
            _("These sheets were not read: {names}.", names=listing([part.run["name"] for part in spare]))
        )
    if len(kept) == 1:
        del kept[0].run["name"]
    return kept


def _share_cases(one: RunPart, other: RunPart) -> bool:
    """Half of their ids or questions, or more; or nothing to tell them apart by."""
    names = [name for name in ("case_id", "question") if name in one.mapping and name in other.mapping]
    sides = ([{getattr(r, name) for r in part.results} for part in (one, other)] for name in names)
    return not names or any(2 * len(ours & theirs) >= min(len(ours), len(theirs)) for ours, theirs in sides)


def run_labels(columns: list[str], results: list[Result]) -> dict[str, list[str]]:
    """Each result's value in each column that could tell runs apart. A number is no name of a run or a metric."""
    labels = {c: [_label(result, c) for result in results] for c in columns if key_of(c) in _OF_A_RUN}
    numeric = {
        c for c in labels if key_of(c) in ("run", "metric") and all(map(_A_NUMBER.fullmatch, labels[c]))
    }
    return {column: own for column, own in labels.items() if column not in numeric}


def split_runs(part: RunPart, stem: str) -> list[RunPart]:
    """A run for each value, where rows repeat a case with another. An agent that routes each case to a model stays one."""
    labels = run_labels(part.columns, part.results)
    kinds = {column: _kinds_in_repeats(part.results, own) for column, own in labels.items()}
    models = {*own for column, own in labels.items() if key_of(column) in _OF_A_MODEL}
    if len(models) == 1 and all(models):
        part.run.setdefault("model", models.pop())
    labels = {column: own for column, own in labels.items() if _tells_apart(kinds[column], own)}
    if not labels:
        for column in (column for column, counts in kinds.items() if max(counts, default=0) > 1):
            message = _(
                "Rows of one case differ in “{column}”, and were read as its trials. Else split the file by it.",
                column=column,
            )
            part.notices.append(message)
        return [part]
    notice = _(
        "Rows of one case differ in “{column}”, so each value was read as a run. If they are trials, rename that column.",
        column=", ".join(labels),
    )
    shared = {key: value for key, value in part.run.items() if key not in _OF_THE_WHOLE}
    model = next((column for column in labels if key_of(column) in _OF_A_MODEL), None)
    runs = []
    of_each_result = zip(*labels.values(), strict=True)
    for values, results in grouped(zip(of_each_result, part.results, strict=True)).items():
        run = shared | {"name": "-".join(filter(None, [shared.get("name") or stem, *values]))}
        run |= known(model=model and _label(results[0], model))
        runs.append(replace(part, run=run, results=results, notices=[*part.notices, notice]))
    return runs


def _label(result: Result, column: str) -> str:
    return str((result.metadata or {}).get(column, "")).strip()


def _kinds_in_repeats(results: list[Result], labels: list[str]) -> list[int]:
    """For each trial of a case that has several rows, how many labels those have."""
    trials = ((r.case_id or (r.question, r.reference_answer), r.trial) for r in results)
    by_trial = grouped((trial, label) for trial, label in zip(trials, labels, strict=True) if label)
    return [len(set(own)) for own in by_trial.values() if own[1:]]


def _tells_apart(kinds: list[int], labels: list[str]) -> bool:
    """Not where it differs now and then, as when one call falls back to another model, nor where each row has its own."""
    rows = Counter(filter(None, labels)).values()
    is_each_rows_own = len(kinds) > 2 and 2 * sum(count == 1 for count in rows) > len(rows)
    return 2 * sum(count > 1 for count in kinds) > len(kinds) and not is_each_rows_own
