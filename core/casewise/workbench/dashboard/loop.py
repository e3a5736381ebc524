"""The health of the loop from a correction to a fix that holds."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from statistics import fmean, median
from typing import Any

import numpy as np

from casewise.analysis.trends import on_shared
from casewise.i18n import _, n_
from casewise.model.base import grouped, now
from casewise.model.case import Case
from casewise.model.triage import Proposal
from casewise.store import decisions, jobs, loop
from casewise.store import runs as stored
from casewise.store.tables import DecisionRow, RunRow
from casewise.wording import amount
from casewise.workbench import labelling
from casewise.workbench.dashboard.scope import Board, Scope, Statistic
from casewise.workbench.proposals import all_proposals
from casewise.workbench.runs import tally_of
from casewise.workbench.sharing import hidden_from

DEFAULT_PERIOD = timedelta(days=14)


@dataclass(frozen=True)
class Attempt:
    """A proposal, by its latest run."""

    proposal: Proposal
    run: RunRow
    targets: list[str]


@dataclass(frozen=True)
class Spell:
    """A kind of failure in one period. `traffic` is 0 where only selected traces were imported."""

    count: int
    in_traffic: int
    latest: Any  # the item, with its `time` and `trace_id`
    count_traffic: Callable[[], int]  # which is slow, and wanted only for the kinds on screen

    @cached_property
    def traffic(self) -> int:
        return self.count_traffic()

    @property
    def rate(self) -> float | None:
        return self.in_traffic / self.traffic if self.traffic else None


@dataclass(frozen=True)
class Recurrence:
    """The corrections like the one that became this case, before and since its fix was kept."""

    case_id: str
    title: str
    dataset: str
    root_cause: str | None
    tags: list[str]
    fix: DecisionRow | None
    before: Spell | None  # None if the dates start after the fix
    since: Spell | None
    is_watched: bool  # there is a trace like its own from after the fix


class Loop:
    def __init__(self, board: Board) -> None:
        self.board, self.proposals = board, all_proposals(board.ws)
        with board.ws.reading() as db:
            hidden = hidden_from(board.ws, db, "dataset")
            self.every_item = [item for item in loop.item_facts(db) if board.has_agent(item.agent)]
            self.last_heard = loop.last_trace_times(db)
            self.pinned = [
                pin for pin in loop.pinned(db) if board.has_agent(pin.agent) and pin.dataset not in hidden
            ]

    def _attempts(self, rows: list[RunRow]) -> list[Attempt]:
        latest = {row.run.proposal: row for row in rows if row.run.proposal in self.proposals}
        found = []
        with self.board.ws.reading() as db:
            for name, row in latest.items():
                proposal, plan = self.proposals[name or ""], jobs.plan_of(db, row.id)
                in_slice = (
                    stored.goals_tagged(db, row.id, proposal.slice) if proposal.slice and not plan else []
                )
                found.append(Attempt(proposal, row, plan.targets if plan else [*proposal.targets, *in_slice]))
        return found

    @cached_property
    def recurrences(self) -> list[Recurrence]:
        """Those that came back first. A rate is of the traces with the same agent and tags as the first one."""
        board, scope = self.board, self.board.scope
        fixes: dict[str, DecisionRow] = {}
        keeps = decisions.first_keeps(board.every_decision)
        kept = sorted((r for r in board.every_run if r.key in keeps), key=lambda r: keeps[r.key].decision.at)
        for attempt in sorted(
            self._attempts(kept[::-1]), key=lambda a: keeps[a.run.key].decision.at, reverse=True
        ):
            fixes |= dict.fromkeys(attempt.targets, keeps[attempt.run.key])
        failures = (i for i in self.every_item if i.kind in loop.MAY_BE_FAILURES and scope.covers(i.time))
        kinds = grouped((item.likeness, item) for item in failures)
        alike = grouped(
            (pin.likeness, pin) for pin in sorted(self.pinned, key=lambda p: p.case_id not in fixes)
        )
        pins = [pin for pin, *_rest in alike.values() if scope.dataset in (None, pin.dataset)]

        def frequency(pin: Any) -> tuple[int, int]:
            items, fix = kinds.get(pin.likeness, []), fixes.get(pin.case_id)
            return -sum(item.time >= fix.decision.at for item in items) if fix else 0, -len(items)

        found = []
        for pin in sorted(pins, key=frequency):
            items, fix = kinds.get(pin.likeness, []), fixes.get(pin.case_id)
            at = fix.decision.at if fix else None
            before = None if at and scope.since and at <= scope.since else self._spell(pin, items, None, at)
            about = (pin.case_id, _title(pin.case), pin.dataset, pin.root_cause, json.loads(pin.tags))
            since = self._spell(pin, items, at, None) if at else None
            is_watched = at and since and (since.count or self.last_heard[pin.agent, pin.tags] >= at)
            found.append(Recurrence(*about, fix, before, since, bool(is_watched)))
        return found

    def _spell(self, pin: Any, items: list[Any], since: datetime | None, until: datetime | None) -> Spell:
        since = max(filter(None, [since, self.board.scope.since]), default=None)
        until = min(filter(None, [until, self.board.scope.until]), default=None)
        dates = Scope(since=since, until=until)
        items = [item for item in items if dates.covers(item.time)]
        counted = {item.trace_id for item in items if item.all_traffic and item.tags == pin.tags}

        def traffic() -> int:
            with self.board.ws.reading() as db:
                return loop.traffic(db, pin.agent, pin.tags, since, until)

        return Spell(len(items), len(counted), max(items, key=lambda item: item.time, default=None), traffic)

    def periods(self) -> list[Board]:
        """The dates chosen, or the last 14 days; and before them, a period as long."""
        until = self.board.scope.until or now()
        since = self.board.scope.since or until - DEFAULT_PERIOD
        return [self.board.between(since - (until - since), since), self.board.between(since, until)]

    def health(self, board: Board) -> dict[str, Statistic]:
        summaries = [row.summary for row in board.runs]
        declined = [(s.declined / s.usable if s.usable else None, s.usable) for s in summaries]
        return {
            "converted": self._converted(board),
            **self.fixes(board),
            "disagreement": _disagreement(board),
            "declined": board.mean(_("Declined answers"), "%", declined),
            "queue_age": self._queue_age(board),
        }

    def _converted(self, board: Board) -> Statistic:
        failures = [
            item for item in self.every_item if item.kind in loop.FAILURES and board.scope.covers(item.time)
        ]
        by_id = {row.id: row for row in board.every_run}
        kinds = {item.likeness for item in failures}
        pins = [pin for pin in self.pinned if pin.likeness in kinds]
        with board.ws.reading() as db:
            failed = stored.failed_in(db, [pin.case_id for pin in pins])
        reproduced = {
            pin.likeness: by_id[run_id]
            for pin in pins
            for run_id in sorted(by_id.keys() & failed.get(pin.case_id, ()), reverse=True)
            if by_id[run_id].run.dataset in (None, pin.dataset)
        }
        count = sum(item.likeness in reproduced for item in failures)
        runs = list({row.id: row for row in reproduced.values()}.values())
        return _share(_("Failures that became cases, which a run reproduced"), count, len(failures), runs)

    def fixes(self, board: Board, found_by: str | None = None) -> dict[str, Statistic]:
        """Of the proposals that were run in this scope: all, or those with one label."""
        attempts = [a for a in self._attempts(board.runs) if found_by in (None, a.proposal.found_by)]
        names = {attempt.proposal.name for attempt in attempts}
        kept = {
            r.run.proposal: r for r in board.runs if r.run.proposal in names and board.choice(r) == "keep"
        }
        steady = 0
        with board.ws.reading() as db:
            for attempt in attempts:
                steady += int(tally_of(db, attempt.run, attempt.targets).steady.sum())
            seconds = loop.review_seconds(db, list({pin.likeness for pin in self.pinned}))
        minutes = []
        for attempt in attempts:
            kinds = {pin.likeness for pin in self.pinned if pin.case_id in attempt.targets}
            minutes.append((attempt.proposal.minutes or 0) + sum(seconds.get(kind, 0) for kind in kinds) / 60)
        runs = [a.run for a in attempts]
        proposals = n_("over {n} proposal", "over {n} proposals", len(attempts))
        targets = sum(len(attempt.targets) for attempt in attempts)
        mean_minutes = fmean(minutes) if any(minutes) else None
        return {
            "kept": _share(_("Proposals that were kept"), len(kept), len(attempts), runs),
            "targets": _share(_("Targets that pass all of 5 trials"), steady, targets, runs),
            "minutes": Statistic(_("Review time for a fix"), mean_minutes, _("min"), proposals, runs),
            **_before_and_after(board, list(kept.values())),
        }

    def _queue_age(self, board: Board) -> Statistic:
        days = [
            (now() - item.added_at) / timedelta(days=1)
            for item in self.every_item
            if item.state not in ("done", "security") and board.scope.covers(item.time)
        ]
        title = _("Median age of the queue")
        if not days:
            return Statistic(title, None, _("days"), _("Nothing waits."))
        basis = n_(
            "{n} item waits, the oldest {days:.1f} days",
            "{n} items wait, the oldest {days:.1f} days",
            len(days),
            days=max(days),
        )
        return Statistic(title, round(median(days), 1), _("days"), basis)


def _title(case: Case) -> str:
    """What went wrong: in the reviewer's words, or as the argument that was corrected, or else the question."""
    reasons = [label.reason for label in case.labels if label.reason]
    arguments = [
        _("Wrong {argument} in a call of {tool}", argument=", ".join(call.arguments), tool=call.name)
        for call in case.expected_tools
        if call.arguments
    ]
    return "" if case.holdout else next(iter(reasons + arguments), case.question)


def _share(title: str, count: int, total: int, runs: list[RunRow]) -> Statistic:
    basis = _("{done:,} of {total:,}", done=count, total=total)
    return Statistic(title, count / total if total else None, "%", basis, runs)


def _before_and_after(board: Board, kept: list[RunRow]) -> dict[str, Statistic]:
    """Each kept fix beside its baseline, on the cases that they share; then the mean over the fixes."""
    pairs = [(old, new) for new in kept if (old := board.by_key.get(board.last_word[new.key].baseline_key))]
    means = []
    for pair in pairs:
        cases = board.cases(pair)
        means.append(on_shared(cases, np.intersect1d(cases[0]["key"], cases[1]["key"])))
    figures = {}
    titles = {
        "tokens": (_("Tokens a case, after fixes"), ""),
        "latency_mean": (_("Latency, after fixes"), "s"),
        "tool_calls": (_("Tool calls a case, after fixes"), ""),
    }
    for name, (title, unit) in titles.items():
        known = [i for i, sides in enumerate(means) if all(side[name] is not None for side in sides)]
        before, after = (fmean(means[i][side][name] for i in known) if known else None for side in (0, 1))
        basis = _("before: {value}", value=amount(before, unit)) if known else ""
        runs = [*pairs[i] for i in known]
        figures[name] = Statistic(title, after, unit, basis, runs, [row for row in kept if row not in runs])
    return figures


def _disagreement(board: Board) -> Statistic:
    """A count of labels, so evaluators can be added up; kappa cannot, and is on the Labels screen."""
    judged = [row for row in reversed(board.runs) if not row.run.evaluator.is_rule]
    reports = labelling.reports_on(board.ws, judged)
    names = {*report.runs for report in reports if report.agreement.labels}
    labels = sum(report.agreement.labels for report in reports)
    agreed = sum(report.agreement.agreed for report in reports)
    runs = [row for row in board.runs if row.name in names]
    return _share(_("Judge and people disagree"), labels - agreed, labels, runs)
