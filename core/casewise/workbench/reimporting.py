"""A table that replaces a dataset keeps what it has no column for, such as assertions."""

from collections.abc import Collection
from typing import Any

lazy from rapidfuzz.distance import Indel

from casewise.formats.identity import CONTENT_ID
from casewise.model.base import grouped, plain
from casewise.model.case import Case, Dataset

LEAST_LIKENESS = 0.6  # of a question to the one that had its id
NEVER_KEPT = {"id", "question", "reference_answer"}


def completed(table: Dataset, earlier: Dataset, columns: Collection[str]) -> Dataset:
    pairs = _pairs(table.cases, earlier.cases)
    # An id that casewise made up gives way to one that a person chose.
    ids = {old.id: old.id if _is_made_up(new) and not _is_made_up(old) else new.id for new, old in pairs}
    cases = {case.id: case for case in table.cases}
    for new, old in pairs:
        lacking = Case.model_fields.keys() - NEVER_KEPT - {*columns, *new.stated}
        kept: dict[str, Any] = {name: getattr(old, name) for name in lacking}
        for name in (name for name in ("control", "variant_of") if isinstance(kept.get(name), str)):
            kept[name] = ids.get(kept[name], Case.model_fields[name].default)
        cases[new.id] = new.model_copy(update=kept | {"id": ids[old.id]})
    return earlier.model_copy(update={"cases": list(cases.values())})


def left_out(dataset: Dataset, earlier: Dataset) -> list[str]:
    """The earlier cases that it has neither the id nor the question of."""
    ids, questions = {case.id for case in dataset.cases}, {plain(case.question) for case in dataset.cases}
    return [case.id for case in earlier.cases if case.id not in ids and plain(case.question) not in questions]


def _is_made_up(case: Case) -> bool:
    return bool(CONTENT_ID.fullmatch(case.id))


def _pairs(cases: list[Case], earlier: list[Case]) -> list[tuple[Case, Case]]:
    """By a question that is in each once, since rows get renumbered; or else by id, where the question is much the same."""
    now, before = (grouped((plain(case.question), case) for case in side) for side in (cases, earlier))
    once = {question for question, own in now.items() if len(own) == len(before.get(question, ())) == 1}
    pairs = [(now[question][0], before[question][0]) for question in once]
    left = {old.id: old for old in earlier if plain(old.question) not in once}
    for new in (case for case in cases if plain(case.question) not in once and case.id in left):
        old = left[new.id]
        if (
            old.holdout
            or Indel.normalized_similarity(new.question[:2000], old.question[:2000]) >= LEAST_LIKENESS
        ):
            pairs.append((new, old))
    return pairs
