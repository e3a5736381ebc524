"""A run's outcomes as columns, so that a run of any size is counted in a few array operations."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from casewise.model.base import digest
from casewise.model.result import Outcome

Numbers = NDArray[Any]
Mask = NDArray[np.bool_]
TEXT_FIELDS = {name for name, kind in Outcome.__annotations__.items() if kind in (str, str | None)}


@lru_cache(4096)
def decoded(text: str | None) -> Any:
    """A column's JSON text. Few are distinct, so each is parsed once. Never change what this returns."""
    return from_json(text) if text else ()


def _column(values: Numbers, name: str) -> Numbers:
    if name in TEXT_FIELDS:
        return values.copy()
    unknown = len(values) and values[0] is None and values.tolist().count(None) == len(values)
    return _unknown(name, len(values)) if unknown else values.astype(float)


def _unknown(name: str, size: int) -> Numbers:
    return np.full(size, None if name in TEXT_FIELDS else np.nan)


class Outcomes:
    """`outcomes["score"]` is a column, in the order of case id and trial. Unknown is NaN, or None for text."""

    def __init__(self, columns: dict[str, Numbers]) -> None:
        self._columns = columns

    @classmethod
    def of(cls, rows: Iterable[Sequence[Any]], names: Sequence[str] = Outcome._fields) -> Self:
        """Rows are taken a batch at a time, since they need several times the memory of columns."""
        waiting, parts = iter(rows), {name: list[Numbers]() for name in names}
        for batch in chain([[]], iter(lambda: list(islice(waiting, 20_000)), [])):
            table = np.fromiter(chain.from_iterable(batch), object).reshape(len(batch), len(parts))
            for i, name in enumerate(parts):
                parts[name].append(_column(table[:, i], name))
        columns = {name: np.concatenate(parts.pop(name)) for name in names}
        order = np.argsort(columns["trial"], kind="stable")
        order = order[np.argsort(columns["case_id"][order], kind="stable")]
        known = {name: columns.pop(name)[order] for name in names} | {"row": order}  # in which it came
        return cls(
            {name: _unknown(name, len(order)) for name in Outcome._fields if name not in known} | known
        )

    def __len__(self) -> int:
        return len(self["case_id"])

    def __getitem__(self, name: str) -> Numbers:
        return self._columns[name]

    @cached_property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(self["case_id"].tolist()))

    @cached_property
    def usable(self) -> Mask:
        return ~np.isnan(self["passed"])

    @cached_property
    def planned(self) -> Mask:
        """Follow-up trials were picked because their case looked bad, so they would bias every rate."""
        return self["follow_up"] == 0

    @cached_property
    def counted(self) -> Mask:
        return self.usable & self.planned

    def evidence(self, rows: slice = slice(None)) -> str:
        """A hash of what was asked, answered and graded in these rows."""
        names = ("round", "follow_up", "score", "passed", "question_hash", "reference_hash", "response_hash")
        return digest("\0".join(self["case_id"][rows]), *(self[name][rows].tobytes() for name in names))

    def where(self, keep: Mask) -> Self:
        return type(self)({name: column[keep] for name, column in self._columns.items()})
