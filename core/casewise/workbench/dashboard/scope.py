"""Which runs a dashboard is about, and a figure that can name the runs behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from casewise.analysis.trends import Cases
from casewise.i18n import n_
from casewise.model.base import digest
from casewise.model.run import GradedBy
from casewise.store import decisions
from casewise.store import runs as stored
from casewise.store.tables import DecisionRow, RunRow
from casewise.workbench import agents, library
from casewise.workbench.runs import case_figures_of, list_runs, started_at
from casewise.workbench.workspace import Workspace


@dataclass(frozen=True)
class Scope:
    """`mine` is the agents that this user owns or has runs of. `until` is the first moment that is left out."""

    mine: bool = False
    agent: str | None = None
    dataset: str | None = None
    evaluator: str | None = None  # an `evaluator_key`
    since: datetime | None = None
    until: datetime | None = None

    def covers(self, time: datetime) -> bool:
        return (not self.since or time >= self.since) and (not self.until or time < self.until)


@dataclass(frozen=True)
class Statistic:
    """`value` is None where it is unknown. `left_out` are finished runs in scope that could not give it."""

    title: str
    value: float | None
    unit: str  # as for `amount`, or `%` for a share
    basis: str
    runs: Sequence[RunRow] = ()
    left_out: Sequence[RunRow] = ()


def evaluator_key(evaluator: GradedBy) -> str:
    scale = f"{evaluator.score_min} {evaluator.score_max} {evaluator.pass_mark}"
    return digest(evaluator.identity or scale)[:8]


@dataclass
class Board:
    """The runs in a scope, the oldest first, and what was decided of them."""

    ws: Workspace
    scope: Scope
    every_run: list[RunRow]
    every_decision: list[DecisionRow]  # the latest first
    my_agents: set[str]
    _ids: dict[int, list[str]] = field(default_factory=dict)
    _cases: dict[int, Cases] = field(default_factory=dict)

    @classmethod
    def of(cls, ws: Workspace, scope: Scope) -> Board:
        rows = sorted(list_runs(ws), key=lambda row: (started_at(row), row.id))
        owned = [entry.name for entry in library.entries(ws, agents.KIND) if entry.owner == ws.user.name]
        mine = {agents.open_agent(ws, name).value.name or name for name in owned if scope.mine}
        mine |= {row.run.agent or "" for row in rows if row.owner == ws.user.name}
        with ws.reading() as db:
            hidden = set(stored.run_keys(db)) - {row.key for row in rows}
            said = [
                row for row in decisions.decisions(db) if not hidden & {row.baseline_key, row.candidate_key}
            ]
        return cls(ws, scope, rows, said, mine)

    def between(self, since: datetime | None, until: datetime | None) -> Board:
        return replace(self, scope=replace(self.scope, since=since, until=until))

    def has_agent(self, agent: str | None) -> bool:
        return self.scope.agent in (None, agent) and (not self.scope.mine or (agent or "") in self.my_agents)

    def has(self, row: RunRow) -> bool:
        """Whatever its date."""
        run, scope = row.run, self.scope
        same_evaluator = not scope.evaluator or scope.evaluator == evaluator_key(run.evaluator)
        return self.has_agent(run.agent) and scope.dataset in (None, run.dataset) and same_evaluator

    @cached_property
    def in_scope(self) -> list[RunRow]:
        return [row for row in self.every_run if self.has(row) and self.scope.covers(started_at(row))]

    @cached_property
    def runs(self) -> list[RunRow]:
        """Those that finished with all their cases. No figure reads any other."""
        return [row for row in self.in_scope if is_finished(row)]

    @property
    def unfinished(self) -> list[RunRow]:
        return [row for row in self.in_scope if not is_finished(row)]

    @cached_property
    def by_key(self) -> dict[str, RunRow]:
        return {row.key: row for row in self.every_run}

    @cached_property
    def last_word(self) -> dict[str, DecisionRow]:
        """By the key of the candidate."""
        return {row.candidate_key: row for row in reversed(self.every_decision)}

    def choice(self, row: RunRow) -> str | None:
        return self.last_word[row.key].decision.choice if row.key in self.last_word else None

    @cached_property
    def decisions(self) -> list[DecisionRow]:
        """By their own dates. One whose runs are gone knows its agent alone."""

        def has(row: DecisionRow) -> bool:
            if run := self.by_key.get(row.candidate_key) or self.by_key.get(row.baseline_key):
                return self.has(run)
            return self.has_agent(row.decision.agent) and not (self.scope.dataset or self.scope.evaluator)

        found = (row for row in self.every_decision if self.scope.covers(row.decision.at) and has(row))
        return sorted(found, key=lambda row: row.decision.at, reverse=True)

    def is_stale(self, row: DecisionRow) -> bool:
        runs = (self.by_key.get(key) for key in (row.baseline_key, row.candidate_key))
        return any(
            run and run.summary.evidence != seen
            for run, seen in zip(runs, row.decision.evidence, strict=True)
        )

    def cases(self, rows: Sequence[RunRow]) -> list[Cases]:
        if missing := [row for row in rows if row.id not in self._cases]:
            self._cases |= case_figures_of(self.ws, missing)
        return [self._cases[row.id] for row in rows]

    def case_id(self, row: RunRow, at: int) -> str:
        """Of the case at this place in `cases`."""
        if row.id not in self._ids:
            with self.ws.reading() as db:
                self._ids[row.id] = sorted(stored.case_ids(db, row.id))
        return self._ids[row.id][at]

    @cached_property
    def evaluators(self) -> dict[str, str]:
        """A title for each key, told apart where two have one name."""
        found = {evaluator_key(row.run.evaluator): row.run.evaluator for row in self.every_run}
        titles = {
            key: " ".join(filter(None, [e.label, e.model and f"({e.model})"])) for key, e in found.items()
        }
        taken = list(titles.values())
        return {
            key: f"{title} #{key[:4]}" if taken.count(title) > 1 else title for key, title in titles.items()
        }

    def mean(
        self, title: str, unit: str, parts: Sequence[tuple[float | None, int]], note: str = ""
    ) -> Statistic:
        """Over results, from each run's own mean and the number of results behind it."""
        known = [mean is not None and count > 0 for mean, count in parts]
        total = sum(count for (_mean, count), has in zip(parts, known, strict=True) if has)
        value = sum((mean or 0) * count for mean, count in parts) / total if total else None
        return self.figure(title, value, unit, n_("over {n} result", "over {n} results", total) + note, known)

    def figure(
        self, title: str, value: float | None, unit: str, basis: str, used: Sequence[bool]
    ) -> Statistic:
        runs = [row for row, has in zip(self.runs, used, strict=True) if has]
        left_out = [row for row, has in zip(self.runs, used, strict=True) if not has]
        return Statistic(title, value, unit, basis, runs, left_out)


def is_finished(row: RunRow) -> bool:
    run, cases = row.run, row.summary.cases
    return run.status == "success" and cases > 0 and run.cases_done(cases) >= (run.total_cases or 0)
