"""Differences between trajectories, totalled across cases."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from casewise.analysis.outcomes import Mask
from casewise.analysis.pairs import Pairs
from casewise.i18n import _, n_
from casewise.model.base import grouped
from casewise.wording import amount, listing

TELLING_CASES = 3


@dataclass(frozen=True)
class ToolChange:
    name: str
    baseline_calls: int
    candidate_calls: int
    calls_text: str  # for one trial of each case, so that runs with different numbers of trials compare
    baseline_cases: int
    dropped: list[str]  # cases that called it, and no longer do
    dropped_passing: list[str]
    added: list[str]
    other_replies: list[str]  # cases where the same call of it was the first to get another reply


def traced(pairs: Pairs) -> Mask:
    """The comparable cases whose trajectories both runs recorded."""
    old, new = (s.count(s.outcomes.counted & s.outcomes["tools"].astype(bool)) > 0 for s in pairs.sides)
    return pairs.comparable & old & new


def tool_changes(pairs: Pairs) -> list[ToolChange]:
    """Each tool of either run, the most changed first."""
    both = traced(pairs)
    old, new = (side.members("tools", side.outcomes.counted & both[side.case]) for side in pairs.sides)
    replies = grouped((tool, pairs.ids[case]) for case, tool in pairs.changed_reply.items())
    changes = []
    for name in old | new:
        before, after = (
            np.bincount(side.get(name, np.zeros(0, int)), minlength=len(both)) for side in (old, new)
        )
        dropped = (before > 0) & (after == 0)
        each = [
            (n / np.maximum(side.trials, 1)).sum()
            for n, side in zip((before, after), pairs.sides, strict=True)
        ]
        change = ToolChange(
            name=name,
            baseline_calls=int(before.sum()),
            candidate_calls=int(after.sum()),
            calls_text=" → ".join(map(amount, each)),
            baseline_cases=int((before > 0).sum()),
            dropped=pairs.named(dropped),
            dropped_passing=pairs.named(dropped & (pairs.new.share == 1)),
            added=pairs.named((before == 0) & (after > 0)),
            other_replies=replies.get(name, []),
        )
        changes.append(change)
    return sorted(changes, key=lambda t: (-len(t.dropped) - len(t.other_replies), -len(t.added), t.name))


def dropped_line(changes: list[ToolChange], pairs: Pairs) -> str | None:
    """The tools that most cases stopped calling, in one sentence."""
    worst = max(changes, key=lambda tool: len(tool.dropped), default=None)
    if not worst or len(worst.dropped) < TELLING_CASES:
        return None
    cases = set(worst.dropped)
    names: list[str] = []
    for tool in changes:  # those that were dropped along with it, in nearly all of its cases
        if len(together := cases.intersection(tool.dropped)) >= 0.9 * len(worst.dropped):
            cases, names = together, [*names, tool.name]
    where = n_("{n} case", "{n} cases", len(cases))
    passing = cases.intersection(worst.dropped_passing)
    values = {"tools": listing(names), "cases": where, "passing": len(passing)}
    if 2 * len(passing.intersection(pairs.named(pairs.old.share == 0))) > len(passing):
        return n_(
            "{tools} is no longer called in {cases}, {passing:,} of which pass now.",
            "{tools} are no longer called in {cases}, {passing:,} of which pass now.",
            len(names),
            **values,
        )
    return n_(
        "{tools} is no longer called in {cases}, {passing:,} of which still pass.",
        "{tools} are no longer called in {cases}, {passing:,} of which still pass.",
        len(names),
        **values,
    )


def replies_line(pairs: Pairs) -> str | None:
    """That tools answered the same calls otherwise, where that lies behind regressions."""
    behind = Counter(tool for case, tool in pairs.changed_reply.items() if pairs.regressed[case])
    if not behind:
        return None
    return _(
        "In {count:,} of the {regressed:,} regressed cases, the same tool call got another reply: {tools}.",
        count=behind.total(),
        regressed=int(pairs.regressed.sum()),
        tools=listing([tool for tool, _count in behind.most_common()]),
    )
