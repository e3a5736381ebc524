"""What waits for a person."""

from collections import Counter
from dataclasses import dataclass

from casewise.model.decision import Verdict
from casewise.store import loop, traces
from casewise.store.tables import DecisionRow, RunRow
from casewise.workbench import runs
from casewise.workbench.baselines import likely_baseline
from casewise.workbench.comparing import compare
from casewise.workbench.dashboard.scope import Board
from casewise.workbench.dashboard.trends import Series

COMPARED_AT_MOST, RESULTS_COMPARED_AT_MOST = 5, 20_000


@dataclass(frozen=True)
class Waiting:
    # The baseline, the candidate and the verdict of the latest undecided runs.
    verdicts: list[tuple[RunRow, RunRow, Verdict]]
    undecided: list[RunRow]
    stale: list[DecisionRow]
    # A series' latest run that stands, and its known failures that still fail.
    negative: list[tuple[RunRow, int]]
    items: dict[str, int]  # of triage, by state


def undecided_in(board: Board, series: list[Series]) -> list[RunRow]:
    """The runs that are newer than their series' last decision, and are not its first. The latest first."""
    found = []
    for one in series:
        decided = [i for i, row in enumerate(one.runs) if board.choice(row)]
        found += one.runs[max(decided, default=0) + 1 :]
    return sorted(found, key=runs.started_at, reverse=True)


def waiting_in(board: Board, series: list[Series]) -> Waiting:
    undecided, negative = undecided_in(board, series), []
    for one in series:
        if latest := one.standing:
            [cases] = board.cases([latest])
            failing = int((cases["negative"] & (cases["share"] < 1)).sum())
            negative += [(latest, failing)] if failing else []
    items = Counter[str]()
    with board.ws.reading() as db:
        counts = [row for row in loop.count_by_agent(db) if board.has_agent(row.agent)]
        for _agent, state, count in counts:
            items[state] += count
        agents = {row.agent for row in counts} if board.ws.user.may("review") else ()
        items["drafts"] = sum(len(traces.items_with_drafts(db, agent)) for agent in agents)
    stale = [
        row for row in board.decisions if board.last_word[row.candidate_key] is row and board.is_stale(row)
    ]
    return Waiting(_verdicts(board, undecided), undecided, stale, negative, items)


def _verdicts(board: Board, undecided: list[RunRow]) -> list[tuple[RunRow, RunRow, Verdict]]:
    """A verdict is computed and never stored, so only as many are given as can be in a moment."""
    ws, found, results = board.ws, [], 0
    decided = {key: row.decision for key, row in board.last_word.items()}
    for row in undecided[:COMPARED_AT_MOST]:
        baseline = likely_baseline(ws, row, board.every_run, decided)
        if (results := results + baseline.summary.results + row.summary.results) > RESULTS_COMPARED_AT_MOST:
            break
        compared = compare(ws, runs.open_run(ws, baseline.name), runs.open_run(ws, row.name))
        found.append((baseline, row, compared.comparison.verdict))
    return found
