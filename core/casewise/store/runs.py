"""Runs and their results."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import batched, compress
from typing import Any

from pydantic_core import from_json
from sqlalchemy import and_, delete, func
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from casewise.model.base import grouped
from casewise.model.result import Outcome, Result
from casewise.store.bulk import IN_LIST_SIZE, among, fetch_rows, holds, insert_rows
from casewise.store.tables import CaseFiguresRow, OutcomeRow, ResultRow, RunRow

QUESTION_START = 400
_OUTCOME = [getattr(OutcomeRow, name) for name in Outcome._fields]
_OWN_COLUMNS = {"question", "agent_answer"}


def all_runs(db: Session) -> list[RunRow]:
    """The latest first."""
    return list(db.exec(select(RunRow).order_by(col(RunRow.id).desc())))


def run_named(db: Session, name: str) -> RunRow | None:
    return db.exec(select(RunRow).where(RunRow.name == name)).first()


def run_names(db: Session) -> list[str]:
    return list(db.exec(select(RunRow.name).order_by(col(RunRow.id).desc())))


def run_keys(db: Session) -> list[str]:
    return list(db.exec(select(RunRow.key)))


def runs_with_content(db: Session, content: str) -> list[RunRow]:
    return list(db.exec(select(RunRow).where(RunRow.content == content).order_by(col(RunRow.id))))


def rest_of(result: Result) -> str:
    """What the wide table keeps of a result beside its question and answer."""
    return result.__pydantic_serializer__.to_json(result, exclude=_OWN_COLUMNS, exclude_none=True).decode()


def add_results(
    db: Session,
    run_id: int,
    results: Sequence[Result],
    outcomes: Sequence[Outcome],
    rests: Iterable[str] = (),
) -> None:
    """`rests` spares working out `rest_of` each result again."""
    last = db.scalar(select(func.max(OutcomeRow.position)).where(OutcomeRow.run_id == run_id))
    start = 0 if last is None else last + 1
    narrow = [(run_id, position, *outcome) for position, outcome in enumerate(outcomes, start)]
    insert_rows(db, OutcomeRow, ("run_id", "position", *Outcome._fields), narrow)
    wide = [
        (run_id, position, r.question, r.agent_answer, rest)
        for position, (r, rest) in enumerate(zip(results, rests or map(rest_of, results), strict=True), start)
    ]
    insert_rows(db, ResultRow, ("run_id", "position", "question", "agent_answer", "rest"), wide)


def copy_results(source: Session, target: Session, run_id: int) -> None:
    """All that the source has, as those of this run."""
    for half in (OutcomeRow, ResultRow):
        names = [name for name in half.model_fields if name != "run_id"]
        rows = source.connection().execute(select_columns(*(getattr(half, name) for name in names)))
        for some in rows.partitions(5000):
            insert_rows(target, half, ["run_id", *names], [(run_id, *row) for row in some])


def outcomes_of(db: Session, run_id: int, case_ids: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    query = select_columns(*_OUTCOME).where(col(OutcomeRow.run_id) == run_id)
    for some in batched(case_ids, IN_LIST_SIZE, strict=False):
        yield from fetch_rows(db, query.where(col(OutcomeRow.case_id).in_(some)))


def known_outcomes(db: Session, run_id: int) -> tuple[Iterator[tuple[Any, ...]], list[str]]:
    """All of a run's, without the fields that none of them has; and the names of those that are left."""
    of_run = col(OutcomeRow.run_id) == run_id
    counts = db.connection().execute(select_columns(*map(func.count, _OUTCOME)).where(of_run)).one()
    known = list(compress(_OUTCOME, counts)) or _OUTCOME
    query = select_columns(*known).where(of_run).order_by(col(OutcomeRow.position))
    return fetch_rows(db, query), [column.key for column in known]


def count_results(db: Session, run_id: int) -> int:
    return db.exec(select(func.count()).select_from(OutcomeRow).where(OutcomeRow.run_id == run_id)).one()


def case_ids(db: Session, run_id: int) -> list[str]:
    return list(db.exec(select(OutcomeRow.case_id).where(OutcomeRow.run_id == run_id).distinct()))


def goals_tagged(db: Session, run_id: int, tag: str) -> list[str]:
    """The capability cases with this tag, or else all that have it."""
    query = select(OutcomeRow.case_id, OutcomeRow.tags, OutcomeRow.suite).where(OutcomeRow.run_id == run_id)
    tagged = {case_id: suite for case_id, tags, suite in db.exec(query) if tags and tag in from_json(tags)}
    return [case_id for case_id, suite in tagged.items() if suite == "capability"] or list(tagged)


def keep_case_figures(db: Session, run_id: int, data: bytes) -> None:
    db.merge(CaseFiguresRow(run_id=run_id, data=data))


def case_figures(db: Session, run_ids: Sequence[int]) -> dict[int, bytes]:
    return dict(among(db, select(CaseFiguresRow.run_id, CaseFiguresRow.data), CaseFiguresRow.run_id, run_ids))


def places(db: Session, run_id: int, case_ids: Sequence[str]) -> dict[tuple[str, int], int]:
    """The position of each stored trial of these cases."""
    query = select(OutcomeRow.case_id, OutcomeRow.trial, OutcomeRow.position)
    rows = among(db, query.where(OutcomeRow.run_id == run_id), OutcomeRow.case_id, case_ids)
    return {(case_id, trial): position for case_id, trial, position in rows}


def number_after(db: Session, run_id: int, results: Sequence[Result]) -> None:
    """Give each result the next free trial number of its case."""
    last = dict(sorted(places(db, run_id, list({result.case_id for result in results}))))
    for result in results:
        result.trial = last[result.case_id] = last.get(result.case_id, -1) + 1


def first_trials(db: Session, run_id: int) -> Iterator[tuple[Any, ...]]:
    """The case, the number, and whether it is usable, of each stored trial but the follow-ups."""
    query = select_columns(
        col(OutcomeRow.case_id), col(OutcomeRow.trial), col(OutcomeRow.passed).is_not(None)
    )
    return fetch_rows(db, query.where(col(OutcomeRow.run_id) == run_id, ~col(OutcomeRow.follow_up)))


def remove_result(db: Session, run_id: int, position: int) -> Result:
    result = Result(**from_json(db.get_one(ResultRow, (run_id, position)).rest))
    for half in (OutcomeRow, ResultRow):
        db.exec(delete(half).where(col(half.run_id) == run_id, col(half.position) == position))
    return result


def mark_holdout(db: Session, run_ids: Sequence[int], case_ids: Sequence[str]) -> None:
    query = _joined(OutcomeRow, ResultRow, holdout=False).where(col(OutcomeRow.run_id).in_(run_ids))
    for narrow, wide in among(db, query, OutcomeRow.case_id, case_ids):
        narrow.holdout, wide.rest = True, wide.rest.removesuffix("}") + ',"holdout":true}'


def failed_in(db: Session, case_ids: Sequence[str]) -> dict[str, list[int]]:
    """For each of these cases, the runs in which it failed."""
    query = select(OutcomeRow.case_id, OutcomeRow.run_id).where(~col(OutcomeRow.passed))
    query = query.where(col(OutcomeRow.run_id).in_(select(RunRow.id)))  # so that the index serves
    return grouped(among(db, query, OutcomeRow.case_id, case_ids))


def runs_with_cases(db: Session, case_ids: Sequence[str], most: int) -> list[RunRow]:
    """The latest runs that have any of the first few thousand of these cases."""
    has = select(OutcomeRow.run_id).where(
        OutcomeRow.run_id == RunRow.id, col(OutcomeRow.case_id).in_(case_ids[:5000])
    )
    return list(db.exec(select(RunRow).where(has.exists()).order_by(col(RunRow.id).desc()).limit(most)))


def results_of(
    db: Session, run_id: int, case_ids: Collection[str] | None = None, rows: slice | None = None
) -> Iterator[Result]:
    """In the order in which they were stored."""
    query = select(ResultRow.question, ResultRow.agent_answer, ResultRow.rest).where(
        ResultRow.run_id == run_id
    )
    if case_ids is not None:
        wanted = and_(col(OutcomeRow.run_id) == run_id, col(OutcomeRow.case_id).in_(case_ids))
        query = query.where(col(ResultRow.position).in_(select(OutcomeRow.position).where(wanted)))
    query = query.order_by(col(ResultRow.position)).execution_options(yield_per=2000)
    for question, answer, rest in db.exec(query.slice(rows.start, rows.stop) if rows else query):
        # It may be nested past pydantic's limit.
        yield Result(question=question, agent_answer=answer, **json.loads(rest))


def question_starts(db: Session, run_id: int, case_ids: Collection[str], holdout: bool) -> dict[str, str]:
    query = _joined(OutcomeRow.case_id, func.substr(ResultRow.question, 1, QUESTION_START), holdout=holdout)
    rows = among(db, query.where(OutcomeRow.run_id == run_id), OutcomeRow.case_id, list(case_ids))
    return {case_id: question for case_id, question in rows if question}


def search(db: Session, run_id: int, words: str, holdout: bool) -> list[str]:
    """The cases whose id, question or answer holds these words, in any letter case."""
    found = holds(db, words, OutcomeRow.case_id, ResultRow.question, ResultRow.agent_answer)
    query = _joined(OutcomeRow.case_id, holdout=holdout).where(OutcomeRow.run_id == run_id, found)
    return list(db.exec(query))


def _joined(*columns: Any, holdout: bool) -> Any:
    """From both halves of the results, with or without those of holdout cases."""
    halves = and_(col(OutcomeRow.run_id) == ResultRow.run_id, col(OutcomeRow.position) == ResultRow.position)
    return select(*columns).join(ResultRow, halves).where(holdout or col(OutcomeRow.holdout).is_not(True))
