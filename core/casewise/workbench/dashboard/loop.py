"""The health of the loop from a correction to a fix that holds."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from statistics import fmean, median
from typing import Any

import numpy as np

from casewise.analysis.counting import Tally
from casewise.analysis.outcomes import Outcomes
from casewise.analysis.trends import on_shared
from casewise.i18n import _, n_
from casewise.model.base import now
from casewise.model.triage import TARGET_TRIALS, Proposal
from casewise.store import jobs, loop
from casewise.store import runs as stored
from casewise.store.tables import RunRow
from casewise.wording import amount
from casewise.workbench import labelling
from casewise.workbench.dashboard.scope import Board, Figure
from casewise.workbench.proposals import all_proposals
from casewise.workbench.sharing import hidden_from

DEFAULT_PERIOD, KINDS_LISTED = timedelta(days=14), 20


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
    traffic: int
    latest: Any  # the item, with its `time` and `trace_id`

    @property
    def rate(self) -> float | None:
        return self.in_traffic / self.traffic if self.traffic else None


@dataclass(frozen=True)
class Recurrence:
    """The corrections like the one that became this case, before and since its fix was kept."""

    case_id: str
    question: str
    dataset: str
    root_cause: str | None
    tags: list[str]
    before: Spell
    since: Spell | None


class Loop:
    def __init__(self, board: Board) -> None:
        self.board, self.proposals = board, all_proposals(board.ws)
        with board.ws.reading() as db:
            hidden = hidden_from(board.ws, db, "dataset")
            self.every_item = [item for item in loop.item_facts(db) if board.has_agent(item.agent)]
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
        board, scope, found = self.board, self.board.scope, []
        fixes: dict[str, datetime] = {}
        for attempt in self._attempts([row for row in board.every_run if board.choice(row) == "keep"]):
            kept = board.last_word[attempt.run.key].decision.at
            fixes |= {target: min(kept, fixes.get(target, kept)) for target in attempt.targets}
        kinds: dict[str, list[Any]] = {}
        for item in self.every_item:
            if item.kind in loop.MAY_BE_FAILURES and scope.covers(item.time):
                kinds.setdefault(item.likeness, []).append(item)
        firsts: dict[str, Any] = {}
        for pin in sorted(self.pinned, key=lambda pin: pin.case_id not in fixes):
            firsts.setdefault(pin.likeness, pin)
        pins = [
            pin for pin in firsts.values() if pin.likeness in kinds and scope.dataset in (None, pin.dataset)
        ]

        def came_back(pin: Any) -> int:
            return (
                sum(item.time >= fixes[pin.case_id] for item in kinds[pin.likeness])
                if pin.case_id in fixes
                else 0
            )

        with board.ws.reading() as db:

            def spell(pin: Any, since: datetime | None, until: datetime | None) -> Spell:
                since = max(filter(None, [since, scope.since]), default=None)
                until = min(filter(None, [until, scope.until]), default=None)
                items = [
                    item
                    for item in kinds[pin.likeness]
                    if board.between(since, until).scope.covers(item.time)
                ]
                counted = {item.trace_id for item in items if item.all_traffic and item.tags == pin.tags}
                return Spell(
                    len(items),
                    len(counted),
                    loop.traffic(db, pin.agent, pin.tags, since, until),
                    max(items, key=lambda item: item.time, default=None),
                )

            for pin in sorted(pins, key=lambda pin: (-came_back(pin), -len(kinds[pin.likeness])))[
                :KINDS_LISTED
            ]:
                at = fixes.get(pin.case_id)
                since = spell(pin, at, None) if at else None
                found.append(
                    Recurrence(
                        pin.case_id,
                        "" if pin.case.holdout else pin.case.question,
                        pin.dataset,
                        pin.root_cause,
                        json.loads(pin.tags),
                        spell(pin, None, at),
                        since,
                    )
                )
        return found

    def periods(self) -> list[Board]:
        """The dates chosen, or the last 14 days; and before them, a period as long."""
        until = self.board.scope.until or now()
        since = self.board.scope.since or until - DEFAULT_PERIOD
        return [self.board.between(since - (until - since), since), self.board.between(since, until)]

    def health(self, board: Board) -> dict[str, Figure]:
        declined = [
            (s.declined / s.usable if s.usable else None, s.usable)
            for s in (row.summary for row in board.runs)
        ]
        return {
            "converted": self._converted(board),
            **self.fixes(board),
            "disagreement": _disagreement(board),
            "declined": board.mean(_("Declined answers"), "%", declined),
            "queue_age": self._queue_age(board),
        }

    def _converted(self, board: Board) -> Figure:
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
            for run_id in sorted(failed.get(pin.case_id, set()) & by_id.keys(), reverse=True)
            if by_id[run_id].run.dataset in (None, pin.dataset)
        }
        count = sum(item.likeness in reproduced for item in failures)
        return _share(
            _("Failures that became cases"),
            count,
            len(failures),
            list({r.id: r for r in reproduced.values()}.values()),
        )

    def fixes(self, board: Board, found_by: str | None = None) -> dict[str, Figure]:
        """Of the proposals that were run in this scope: all, or those with one label."""
        attempts = [a for a in self._attempts(board.runs) if found_by in (None, a.proposal.found_by)]
        kept = [attempt for attempt in attempts if board.choice(attempt.run) == "keep"]
        steady = 0
        with board.ws.reading() as db:
            for attempt in attempts:
                tally = Tally(
                    Outcomes.of(stored.outcomes_of(db, attempt.run.id, attempt.targets)),
                    attempt.run.run.evaluator,
                )
                steady += int((~tally.fails & (tally.all_trials >= TARGET_TRIALS)).sum())
            seconds = loop.review_seconds(db, list({pin.likeness for pin in self.pinned}))
        minutes = []
        for attempt in attempts:
            kinds = {pin.likeness for pin in self.pinned if pin.case_id in attempt.targets}
            minutes.append((attempt.proposal.minutes or 0) + sum(seconds.get(kind, 0) for kind in kinds) / 60)
        runs, proposals = (
            [a.run for a in attempts],
            n_("over {n} proposal", "over {n} proposals", len(attempts)),
        )
        return {
            "kept": _share(_("Proposals that were kept"), len(kept), len(attempts), runs),
            "targets": _share(
                _("Targets that pass all of 5 trials"), steady, sum(len(a.targets) for a in attempts), runs
            ),
            "minutes": Figure(
                _("Review time for a fix"),
                fmean(minutes) if any(minutes) else None,
                _("min"),
                proposals,
                runs,
            ),
            **_before_and_after(board, [attempt.run for attempt in kept]),
        }

    def _queue_age(self, board: Board) -> Figure:
        days = [
            (now() - item.added_at) / timedelta(days=1)
            for item in self.every_item
            if item.state != "done" and board.scope.covers(item.time)
        ]
        basis = n_(
            "{n} item waits, the oldest {days:.1f} days",
            "{n} items wait, the oldest {days:.1f} days",
            len(days),
            days=max(days, default=0),
        )
        return Figure(
            _("Median age of the queue"),
            median(days) if days else None,
            _("days"),
            basis if days else _("Nothing waits."),
        )


def _share(title: str, count: int, total: int, runs: list[RunRow]) -> Figure:
    return Figure(
        title,
        count / total if total else None,
        "%",
        _("{done:,} of {total:,}", done=count, total=total),
        runs,
    )


def _before_and_after(board: Board, kept: list[RunRow]) -> dict[str, Figure]:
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
        runs = [row for i in known for row in pairs[i]]
        figures[name] = Figure(title, after, unit, basis, runs, [row for row in kept if row not in runs])
    return figures


def _disagreement(board: Board) -> Figure:
    """A count of labels, so evaluators can be added up; kappa cannot, and is on the Labels screen."""
    reports = labelling.reports_on(
        board.ws, [row for row in board.runs[::-1] if not row.run.evaluator.is_rule]
    )
    names = {name for report in reports if report.agreement.labels for name in report.runs}
    labels, agreed = (
        sum(getattr(report.agreement, name) for report in reports) for name in ("labels", "agreed")
    )
    return _share(
        _("Judge and people disagree"),
        labels - agreed,
        labels,
        [row for row in board.runs if row.name in names],
    )
