"""Is each agent getting better or worse, and what did its runs take?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

from casewise.analysis import trends
from casewise.analysis.outcomes import Numbers
from casewise.analysis.settings import setting_changes
from casewise.i18n import _, n_
from casewise.memory import Memory
from casewise.model.base import digest, grouped
from casewise.store import runs as stored
from casewise.store.tables import DecisionRow, RunRow
from casewise.workbench.dashboard.scope import Board, Statistic, evaluator_key
from casewise.workbench.runs import started_at

CASES_LISTED = 10

_by_series = Memory(2000)  # small values, so a new run has only its own series worked out again


class TroubledCase(NamedTuple):
    case_id: str
    times: int
    run: RunRow
    question: str | None = None


@dataclass
class Series:
    """The runs of one agent on one dataset under one evaluator. Nothing is ever averaged across two."""

    board: Board
    runs: list[RunRow]

    @cached_property
    def key(self) -> str:
        return digest(repr(_key(self.runs[0])))[:8]

    @property
    def agent(self) -> str:
        return self.runs[0].run.agent or ""

    @property
    def basis(self) -> str:
        run = self.runs[-1].run
        return " · ".join(filter(None, [run.dataset, run.evaluator.identity and run.evaluator.label]))

    @property
    def title(self) -> str:
        return " · ".join(filter(None, dict.fromkeys([self.agent, self.basis])))

    @cached_property
    def kept(self) -> list[RunRow]:
        """The kept runs, from the baseline that the first of them replaced."""
        board = self.board
        replaced = {row.baseline_key for row in board.last_word.values() if row.decision.choice == "keep"}
        kept = [row for row in self.runs if board.choice(row) == "keep"]
        first = next((row for row in self.runs if row.key in replaced and not board.choice(row)), None)
        return [row for row in self.runs if board.choice(row) == "keep" or (kept and row is first)]

    @cached_property
    def stretches(self) -> list[trends.Stretch]:
        return _by_series(("stretches", self._state), lambda: trends.stretches(self.board.cases(self.kept)))

    @cached_property
    def beside(self) -> list[dict[str, Any] | None]:
        """Each run's figures on the cases of a line, where it has them all."""
        figures = partial(trends.beside, self.stretches)
        return _by_series(("beside", self._state), lambda: list(map(figures, self.board.cases(self.runs))))

    @cached_property
    def troubled(self) -> dict[str, tuple[int, list[tuple[str, int, int]]]]:
        """For each kind of trouble: how many cases have it, and the id, times and last run of the worst."""
        return _by_series(("troubled", self._state), self._troubled)

    def _troubled(self) -> dict[str, tuple[int, list[tuple[str, int, int]]]]:
        every, start = self._earlier + self.runs, len(self._earlier)
        found = trends.troubled(self.board.cases(every), list(map(self.board.choice, every)), start)

        def named(case: trends.Troubled) -> tuple[str, int, int]:
            return self.board.case_id(every[case.run], case.case), case.times, case.run - start

        return {name: (len(cases), list(map(named, cases[:CASES_LISTED]))) for name, cases in found.items()}

    @cached_property
    def _earlier(self) -> list[RunRow]:
        """A case that comes back within the dates may have been fixed before them."""
        since, key = self.board.scope.since, _key(self.runs[0])
        return [row for row in self.board.between(None, since).runs if _key(row) == key] if since else []

    @cached_property
    def _state(self) -> str:
        kept, every = {row.id for row in self.kept}, self._earlier + self.runs
        each = (f"{r.key} {r.summary.evidence} {self.board.choice(r)} {r.id in kept}" for r in every)
        return digest(self.runs[0].key, *each)

    @property
    def standing(self) -> RunRow | None:
        """The latest run that was not reverted."""
        return next((row for row in reversed(self.runs) if self.board.choice(row) != "revert"), None)

    @property
    def trend(self) -> trends.Stretch | None:
        """The latest stretch of two runs or more."""
        return next((stretch for stretch in reversed(self.stretches) if len(stretch.runs) > 1), None)

    @property
    def changes(self) -> list[tuple[RunRow, str]]:
        """Where a kept run has another model, or other cases, than the one before."""
        found = []
        for old, new in pairwise(self.kept):
            edited = (
                old.run.dataset_version != new.run.dataset_version
                or old.summary.case_set != new.summary.case_set
            )
            notes = [_("model {name}", name=new.run.model or "?")] * (old.run.model != new.run.model)
            notes += [_("dataset changed")] * edited
            found += [(new, ", ".join(notes))] if notes else []
        return found


def _key(row: RunRow) -> tuple[str | None, str | None, str]:
    return row.run.agent, row.run.dataset, evaluator_key(row.run.evaluator)


def series_of(board: Board) -> list[Series]:
    """Those with kept runs first, then the most recently run."""
    groups = grouped((_key(row), row) for row in reversed(board.runs))
    return sorted(
        (Series(board, rows[::-1]) for rows in groups.values()), key=lambda series: len(series.kept) < 2
    )


def leading(series: list[Series], chosen: Series | None) -> list[Series]:
    """Those with a trend, and the first of each agent."""
    firsts = {one.agent: one for one in reversed(series)}
    return [one for one in series if one.trend or one is firsts[one.agent] or one is chosen]


class Since(NamedTuple):
    """How the cases that a kept run `fixed` or `broke` did in a later one."""

    moved: str
    run: RunRow
    cases: int
    failing: list[str]
    unscored: int


def since_kept(board: Board, decided: list[DecisionRow]) -> dict[int, list[Since]]:
    """By a keep's id: in the latest run that stands, and the last that stands or was reverted in which a fix failed."""
    of_series = grouped((_key(row), row) for row in reversed(board.runs))
    found = {}
    for row in (row for row in decided if row.decision.choice == "keep"):
        old, new = board.by_key.get(row.baseline_key), board.by_key.get(row.candidate_key)
        if old and new:
            later = [run for run in of_series.get(_key(new), []) if started_at(run) > started_at(new)]
            later = [run for run in later if not _is_sibling(board, run, row)]
            standing = [run for run in later if board.choice(run) != "revert"]
            # One that was tried against the same baseline never had the fix.
            with_the_fix = {run.key for run in (new, *standing)}
            reverted = [run for run in later if run.key not in with_the_fix]
            reverted = [run for run in reverted if board.last_word[run.key].baseline_key in with_the_fix]
            moved = trends.moved_by(*board.cases([old, new]))
            found[row.id] = [
                *_since(board, "fixed", moved["fixed"], standing),
                *(one for one in _since(board, "fixed", moved["fixed"], reverted) if one.failing),
                *_since(board, "broke", moved["broke"], standing[:1]),
            ]
    return found


def _is_sibling(board: Board, row: RunRow, keep: DecisionRow) -> bool:
    """An undecided run from before the keep, which still has the baseline's value of each setting that was changed."""
    if board.choice(row) or started_at(row) > keep.decision.at:
        return False
    old, new = (board.by_key[key].run for key in (keep.baseline_key, keep.candidate_key))
    fix, own, lacked = (
        {s.name for s in setting_changes(*pair)} for pair in ((old, new), (old, row.run), (new, row.run))
    )
    return bool(fix) and fix <= lacked and fix.isdisjoint(own)


def _since(board: Board, moved: str, keys: Numbers, latest_first: list[RunRow]) -> Iterator[Since]:
    """In the first of these runs that scored any of the cases, and in the first in which any fails."""
    is_first = True
    for run, cases in zip(latest_first, board.cases(latest_first), strict=True) if len(keys) else ():
        count, failing = trends.failing_among(keys, cases)
        if failing or (count and is_first):
            yield Since(moved, run, count, [board.case_id(run, at) for at in failing], len(keys) - count)
            is_first = False
        if failing:
            return


def troubled_cases(series: list[Series]) -> dict[str, tuple[int, list[TroubledCase]]]:
    """For `unstable` and `recurring`: how many cases are, and the worst of them."""
    found = {}
    for name in ("unstable", "recurring"):
        cases = [
            TroubledCase(i, times, one.runs[run]) for one in series for i, times, run in one.troubled[name][1]
        ]
        worst = sorted(cases, key=lambda case: -case.times)[:CASES_LISTED]
        count = sum(one.troubled[name][0] for one in series)
        found[name] = count, [_asked(series[0].board, case) for case in worst]
    return found


def _asked(board: Board, case: TroubledCase) -> TroubledCase:
    with board.ws.reading() as db:
        questions = stored.question_starts(db, case.run.id, [case.case_id], holdout=False)
    return case._replace(question=questions.get(case.case_id))


def totals(board: Board) -> dict[str, Statistic]:
    """What does not depend on the evaluator, over every finished run."""
    summaries = [row.summary for row in board.runs]
    fallbacks = sum(summary.timing.from_latency for summary in summaries)
    note = n_(
        ", with the latency standing in for {n}", ", with the latency standing in for {n} of them", fallbacks
    )

    def total(title: str, values: list[float | None]) -> Statistic:
        known = [value for value in values if value is not None]
        basis = n_("over {n} run", "over {n} runs", len(known))
        return board.figure(
            title, sum(known) if known else None, "$", basis, [value is not None for value in values]
        )

    results = n_("{n} result", "{n} results", sum(summary.results for summary in summaries))
    return {
        "runs": Statistic(_("Finished runs"), len(board.runs), "", results, board.runs),
        "latency": board.mean(
            _("Mean latency"), "s", [(s.latency_seconds, s.timing.latencies) for s in summaries]
        ),
        "first_token": board.mean(
            _("Mean time to first token"),
            "ms",
            [(s.timing.first_token_ms, s.timing.first_tokens) for s in summaries],
            note * bool(fallbacks),
        ),
        "cost": total(_("Cost"), [summary.estimated_cost for summary in summaries]),
        "judge_cost": total(_("Judge's cost"), [summary.judge_cost for summary in summaries]),
    }
