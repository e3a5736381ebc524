"""Give every result its case and trial. Each step mends the results in place, and returns notices of it."""

import re

from casewise.i18n import n_
from casewise.model.base import fingerprint, grouped, plain
from casewise.model.result import Result
from casewise.wording import listing, n_listed

CONTENT_ID = re.compile(r"\bq-[0-9a-f]{12}\b(?!~)")


def content_id(question: str | None, reference_answer: str | None) -> str:
    return f"q-{fingerprint([question, reference_answer]):012x}"


def drop_copies(results: list[Result]) -> list[str]:
    """Within one file, identical rows count once where they state the same trial."""
    for result in results:
        if not result.case_id:
            result.case_id = content_id(result.question, result.reference_answer)
    copies: dict[int, str] = {}
    for case_id, rows in _repeated(results).items():
        by_trial = grouped((row.trial, row) for row in rows if "trial" in row.model_fields_set)
        for alike in (alike for alike in by_trial.values() if len(alike) > 1):
            firsts: dict[str, Result] = {}
            copies |= {id(r): case_id for r in alike if firsts.setdefault(r.model_dump_json(), r) is not r}
    if not copies:
        return []
    results[:] = [result for result in results if id(result) not in copies]
    message = n_(
        "{n} row repeats another exactly, trial and all, and counts once: {ids}.",
        "{n} rows repeat others exactly, trial and all, and count once: {ids}.",
        len(copies),
        ids=listing(list(dict.fromkeys(copies.values())), 10),
    )
    return [message]


def split_by_content(results: list[Result]) -> list[str]:
    """An id that covers different questions or reference answers becomes one id for each."""
    split = []
    for case_id, rows in _repeated(results).items():
        questions = {plain(text) for text in {row.question for row in rows} if text}
        references = {plain(text) for text in {row.reference_answer for row in rows} if text}
        if len(questions) > 1 or len(references) > 1:
            split.append(case_id)
            for row in rows:
                row.case_id += f"~{content_id(row.question, row.reference_answer)[-8:]}"
    if not split:
        return []
    message = n_listed(
        "{n} repeated id stands for different questions or reference answers, and was split: {ids}.",
        "{n} repeated ids stand for different questions or reference answers, and were split: {ids}.",
        split,
        10,
    )
    return [message]


def number_trials(results: list[Result]) -> list[str]:
    """Rows that repeat a case are its trials. A stated number is kept unless an earlier row has it."""
    clashes = []
    for case_id, rows in _repeated(results).items():
        stated: dict[int, Result] = {}
        for row in rows:
            if "trial" in row.model_fields_set and stated.setdefault(row.trial, row) is not row:
                clashes.append(case_id)
        others = [row for row in rows if stated.get(row.trial) is not row]
        for trial, row in enumerate(others, max(stated, default=-1) + 1):
            row.trial = trial
    if not (ids := list(dict.fromkeys(clashes))):
        return []
    message = n_listed(
        "{n} case has different results under one trial number; each counts as a trial: {ids}.",
        "{n} cases have different results under one trial number; each counts as a trial: {ids}.",
        ids,
        10,
    )
    return [message]


def _repeated(results: list[Result]) -> dict[str, list[Result]]:
    if len({result.case_id for result in results}) == len(results):
        return {}
    return {case_id: rows for case_id, rows in grouped((r.case_id, r) for r in results).items() if rows[1:]}
