"""Across many runs of one agent, dataset and evaluator: the trend, and the cases that will not stay fixed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from casewise.analysis.counting import Tally, mean_of
from casewise.analysis.figures import MEASURES
from casewise.analysis.noise import SUITE_LEVEL
from casewise.analysis.outcomes import Numbers, Outcomes
from casewise.analysis.statistics import drop_p
from casewise.model.base import fingerprint
from casewise.model.run import GradedBy

MEANS = ("latency_mean", "estimated_cost", "tokens", "tool_calls")
MARKS = ("capability", "negative", "unstable")
# Stored as bytes with each run: changing it takes a migration.
CASE = np.dtype(
    [
        ("key", "<u8"),
        ("passes", "<i4"),
        ("trials", "<i4"),
        *((name, "<f4") for name in ("share", "score", *MEANS)),
        *((name, "?") for name in MARKS),
    ]
)
Cases = Numbers


def case_figures(outcomes: Outcomes, graded_by: GradedBy) -> Cases:
    """A few numbers for each case, in the order of the ids. An edited case gets another `key`."""
    tally = Tally(outcomes, graded_by)
    cases = np.zeros(len(tally.ids), CASE)
    cases["key"] = list(map(fingerprint, tally.ids))
    for part in ("question", "reference", "context", "assertions"):
        cases["key"] = cases["key"] * np.uint64(31) + np.nan_to_num(tally.stated(f"{part}_hash")).astype("u8")
    cases["share"], cases["score"], cases["unstable"] = tally.share, tally.score, tally.unstable
    cases["passes"], cases["trials"] = tally.passes, tally.trials
    cases["capability"], cases["negative"] = tally.has("suite", "capability"), tally.has("tier", "negative")
    for name in MEANS:
        cases[name] = tally.mean(outcomes[MEASURES[name].column])
    return cases


def on_shared(runs: Sequence[Cases], keys: Numbers) -> list[dict[str, Any]]:
    """Each run's mean of each figure, over those of these cases for which it is known in every run that has it."""
    rows = [_at(cases, keys) for cases in runs]
    means: list[dict[str, Any]] = [{} for _run in runs]
    for name in ("share", "score", *MEANS):
        values = np.array([row[name] for row in rows], float)
        known = ~np.isnan(values)
        everywhere = known[known.any(axis=1)].all(axis=0)
        for mean, own in zip(means, values, strict=True):
            mean[name] = mean_of(own[everywhere])
    return means


def _at(cases: Cases, keys: Numbers) -> Cases:
    order = np.argsort(cases["key"])
    return cases[order[np.searchsorted(cases["key"], keys, sorter=order)]]


class Stretch(NamedTuple):
    """Runs that follow each other, and their figures on the regression cases that all of them scored."""

    runs: range
    keys: Numbers
    means: list[dict[str, Any]]
    direction: str  # from the first to the last: improved, regressed, or same where chance could explain it


def stretches(runs: Sequence[Cases]) -> list[Stretch]:
    """A new one starts where less than half of the cases would be left. So added cases never move a line."""
    found: list[tuple[int, Numbers]] = []
    at_start = 0
    for i, cases in enumerate(runs):
        own = cases["key"][~cases["capability"] & ~np.isnan(cases["share"])]
        shared = np.intersect1d(found[-1][1], own, assume_unique=True) if found else own[:0]
        if len(shared) and len(shared) * 2 >= at_start:
            found[-1] = (found[-1][0], shared)
        else:
            found.append((i, own))
            at_start = len(own)
    stops = [*(start for start, _keys in found[1:]), len(runs)]
    return [
        Stretch(
            range(start, stop),
            keys,
            on_shared(runs[start:stop], keys),
            _direction(runs[start], runs[stop - 1], keys),
        )
        for (start, keys), stop in zip(found, stops, strict=False)
        if len(keys)
    ]


def beside(stretches: Sequence[Stretch], run: Cases) -> dict[str, Any] | None:
    """Another run's figures on the cases of the latest stretch that it scored all of, so that it can be read against it."""
    scored = run["key"][~np.isnan(run["share"])]
    keys = next((s.keys for s in reversed(stretches) if np.isin(s.keys, scored).all()), None)
    return None if keys is None else on_shared([run], keys)[0]


def _direction(first: Cases, last: Cases, keys: Numbers) -> str:
    """By the test of a comparison, so that the two do not disagree."""
    old, new = ((cases["passes"], cases["trials"]) for cases in (_at(first, keys), _at(last, keys)))
    if drop_p(*old, *new) <= SUITE_LEVEL:
        return "regressed"
    return "improved" if drop_p(*new, *old) <= SUITE_LEVEL else "same"


def hides_a_loss(before: Cases, after: Cases, later: Cases) -> bool:
    """Whether `after` lost more cases than it won, and most of those still fail `later`: beside it, that would not show."""
    moved = moved_by(before, after)
    lost, (_scored, failing) = len(moved["broke"]), failing_among(moved["broke"], later)
    is_as_whole = (before["trials"] > 0).sum() >= 0.9 * (after["trials"] > 0).sum()
    return bool(is_as_whole and lost > len(moved["fixed"]) and 2 * len(failing) >= lost)


class Troubled(NamedTuple):
    times: int
    run: int  # the last in which it was so
    case: int  # its place in that run


def troubled(
    runs: Sequence[Cases], choices: Sequence[str | None], start: int = 0
) -> dict[str, list[Troubled]]:
    """The worst first. `unstable`: it both passed and failed within a run. `recurring`: it failed, then passed every
    trial of a kept run, then failed again. A reverted run counts for neither, nor does one before `start`."""
    keys = np.unique(np.concatenate([cases["key"] for cases in runs]))
    failed, fixed = np.zeros((2, len(keys)), bool)
    counts = {name: np.zeros((len(keys), 3), int) for name in ("unstable", "recurring")}
    for i, cases in enumerate(runs):
        if choices[i] == "revert":
            continue
        at, fails = np.searchsorted(keys, cases["key"]), cases["share"] < 1
        for name, now in (("unstable", cases["unstable"]), ("recurring", fails & fixed[at])):
            counts[name][at[now], 0] += i >= start
            counts[name][at[now], 1], counts[name][at[now], 2] = i, np.flatnonzero(now)
        failed[at[fails]], fixed[at[fails]] = True, False
        fixed[at[(cases["share"] == 1) & failed[at] & (choices[i] == "keep")]] = True
    return {
        name: sorted(
            map(Troubled._make, rows[rows[:, 0] > 0].tolist()), key=lambda t: (-t.times, -t.run, t.case)
        )
        for name, rows in counts.items()
    }


def moved_by(before: Cases, kept: Cases) -> dict[str, Numbers]:
    """The keys of the cases that a kept run `fixed` and `broke`."""
    keys = np.intersect1d(before["key"], kept["key"])
    old, new = (_at(cases, keys)["share"] for cases in (before, kept))
    return {"fixed": keys[(old < 1) & (new == 1)], "broke": keys[(old == 1) & (new < 1)]}


def failing_among(keys: Numbers, run: Cases) -> tuple[int, list[int]]:
    """How many of these cases the run scored, and where in it those fail."""
    scored = np.isin(run["key"], keys) & (run["trials"] > 0)
    return int(scored.sum()), np.flatnonzero(scored & (run["share"] < 1)).tolist()
