"""Tables of people's labels."""

from collections.abc import Callable

from casewise.formats import cells
from casewise.formats.columns import Column, Fields, read_rows, tables_with
from casewise.formats.run_table import CASE_FIELDS
from casewise.formats.source import Record, Source, unpack
from casewise.formats.verdicts import PARTLY
from casewise.i18n import _

GRADES = dict.fromkeys(cells.TRUE, "correct") | dict.fromkeys(cells.FALSE, "incorrect")
GRADES |= dict.fromkeys([*PARTLY, "0.5", "0,5"], "partial") | {"wrong": "incorrect"}
HUMAN = "human_label human gold_label 라벨 레이블 판정"

LABELS = {
    "case_id": CASE_FIELDS["case_id"],
    "trial": Column(cells.as_count),
    "label": Column(cells.one_of("correct", "partial", "incorrect", **GRADES), HUMAN),
    "reason": Column(cells.as_stated, "comment note 사유 이유"),
    "by": Column(cells.as_id, "reviewer labeler annotator 검토자"),
}
SIDE_BY_SIDE = {
    "human": Column(cells.as_id, f"{HUMAN} label"),
    "judge": Column(cells.as_id, "judge_verdict judge_label verdict prediction"),
}


def read_labels[T](source: Source, chosen: dict[str, str], build: Callable[[Record], T]) -> list[T]:
    """A row with no label is one that nobody has labelled yet."""
    return _read(source, LABELS, chosen, ("case_id", "label"), build)


def read_pairs(source: Source, chosen: dict[str, str]) -> list[tuple[str, str]]:
    """What a person and a judge said of each item, in any categories. `partial` counts as failing."""

    def build(values: Record) -> tuple[str, str] | None:
        return (values["human"].lower(), values["judge"].lower()) if "judge" in values else None

    pairs = [pair for pair in _read(source, SIDE_BY_SIDE, chosen, ("judge", "human"), build) if pair]
    kinds = {word: GRADES.get(word, word) for pair in pairs for word in pair}
    if set(kinds.values()) <= {"correct", "partial", "incorrect"}:
        kinds = {word: "pass" if kind == "correct" else "fail" for word, kind in kinds.items()}
        return [(kinds[person], kinds[judge]) for person, judge in pairs]
    return pairs


def _read[T](
    packed: Source,
    fields: Fields,
    chosen: dict[str, str],
    needed: tuple[str, str],
    build: Callable[[Record], T],
) -> list[T]:
    found: list[T | None] = []
    for source in unpack([packed]):
        for table, mapping in tables_with(source, fields, chosen, *needed):
            found += read_rows(
                table, fields, mapping, lambda row, _others: build(row) if needed[1] in row else None
            )
    if not any(found):
        raise packed.fault(_("There are no labels in this file."))
    return [item for item in found if item]
