"""How often is each rule right, and at what cost? Usage: python benchmarks/gate.py [COMPARISONS_A_CELL]

Simulated agents pass each case with a known chance. The `confirm` rows run casewise's own steps and checks.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from math import comb

import numpy as np

from casewise.analysis import statistics
from casewise.analysis.comparison import Comparison
from casewise.analysis.confirming import most_calls, next_batch
from casewise.analysis.evidence import Evidence, Side
from casewise.analysis.outcomes import TEXT_FIELDS, Outcomes
from casewise.model.result import Outcome
from casewise.model.run import Run

# Cases, pass^1 and pass^2. The first two are tau-bench's published figures; the last is made up.
SUITES = {"airline": (50, 0.420, 0.273), "retail": (115, 0.692, 0.576), "mature": (300, 0.94, 0.915)}
SCENARIOS = ("unchanged", "one broken", "10 points")
RUN = Run(name="simulated")


def joined(first: Outcomes, later: Outcomes) -> Outcomes:
    order = np.argsort(np.concatenate([first["case_id"], later["case_id"]]), kind="stable")
    return Outcomes({name: np.concatenate([first[name], later[name]])[order] for name in Outcome._fields})


def agents(rng, suite, scenario):
    """Each case's chance to pass, before and after, from the beta distribution with the suite's two moments."""
    cases, first, second = SUITES[suite]
    weight = (first - second) / (second - first**2)
    old = rng.beta(first * weight, (1 - first) * weight, cases)
    new = old.copy()
    if scenario == "one broken":  # and masked: the weakest case gains as much
        ends = [old.argmax(), old.argmin()]
        old[ends], new[ends] = (0.98, 0.02), (0.02, 0.98)
    return old, new * (1 - 0.1 / old.mean()) if scenario == "10 points" else new


def any_flip(rng, old, new):
    lost = (rng.random(len(old)) < old) & (rng.random(len(old)) >= new)
    return "block" if lost.any() else "pass", 2 * len(old)


def mean_falls(rng, old, new):
    before, after = ((rng.random(len(old)) < chances).mean() for chances in (old, new))
    return "block" if before - after > 0.02 else "pass", 2 * len(old)


def eight_trials(rng, old, new):
    """The suite's exact test and Fisher's for each case, at 0.025 each, counting only cases that could reach it."""
    a, b, eight = rng.binomial(8, old), rng.binomial(8, new), np.full(len(old), 8)

    def fisher(total, most):
        return sum(comb(8, j) * comb(8, total - j) for j in range(min(most, total) + 1)) / comb(16, total)

    least = np.array([fisher(total, max(0, total - 8)) for total in a + b])
    tests = next(m for m in range(1, len(old) + 1) if (least <= 0.025 / m).sum() <= m)
    blocked = (
        statistics.drop_p(a, eight, b, eight) <= 0.025
        or min(map(fisher, a + b, b, strict=True)) <= 0.025 / tests
    )
    return "block" if blocked else "pass", 16 * len(old)


def trials(rng, chances, cases, slices, round_=0, follow_up=False):
    cases = np.sort(np.array(cases, int))
    passed = (rng.random(len(cases)) < chances[cases]).astype(float)
    columns = {name: np.full(len(cases), None if name in TEXT_FIELDS else np.nan) for name in Outcome._fields}
    columns |= {"case_id": np.array([f"{i:04d}" for i in cases], object), "score": passed, "passed": passed}
    columns |= {
        "round": np.full(len(cases), float(round_)),
        "follow_up": np.full(len(cases), float(follow_up)),
    }
    tags = {"tags": np.array([f'["{i % slices}"]' for i in cases], object)} if slices else {}
    return Outcomes(columns | tags)


def confirm(rng, old, new, stored=0, slices=0):
    """With `stored`, the baseline has that many trials, already paid for, and cannot be called."""
    every = list(range(len(old)))
    sides = [trials(rng, old, every * (stored or 1), slices), trials(rng, new, every, slices)]
    summaries = [Side.of(RUN, side).summary for side in sides]  # the steps read only the outcomes
    calls = 0
    while True:
        evidence = Evidence(*(Side(RUN, *parts) for parts in zip(sides, summaries, strict=True)))
        if not (step := next_batch(evidence, not stored, most_calls(evidence) - calls)):
            verdict = Comparison(Evidence(*(Side.of(RUN, side) for side in sides))).verdict
            return verdict, calls + len(old) * (1 if stored else 2)
        for side, (chances, ids) in enumerate(((old, step.baseline), (new, step.candidate))):
            if ids:
                sides[side] = joined(
                    sides[side], trials(rng, chances, ids, slices, step.round or 0, step.round is None)
                )
        calls += step.calls


RULES = {
    "block on any flip": (any_flip, {}),
    "block if the mean falls 2 points": (mean_falls, {}),
    "8 trials of everything": (eight_trials, {}),
    "`confirm`": (confirm, {}),
    "`confirm`, ten slices": (confirm, {"slices": 10}),
    "`confirm`, stored baseline of 5 trials": (confirm, {"stored": 5}),
    "`confirm`, stored baseline of 1 trial": (confirm, {"stored": 1}),
}


def cell(rule, suite, scenario, repeats):
    rng, (decide, options) = np.random.default_rng(2027), RULES[rule]
    verdicts, calls = zip(
        *(decide(rng, *agents(rng, suite, scenario), **options) for _n in range(repeats)), strict=True
    )
    return {verdict: 100 * verdicts.count(verdict) / repeats for verdict in ("pass", "block")} | {
        "calls": np.mean(calls)
    }


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if sys.argv[1:] else 1000
    figures = [
        ("unchanged", "block"),
        ("unchanged", "pass"),
        ("one broken", "pass"),
        ("10 points", "pass"),
        ("unchanged", "calls"),
    ]
    print(
        "| Rule | Unchanged: blocked, % | Unchanged: passed, % | One broken case passed, % |"
        " 10-point drop passed, % | Calls |"
    )
    print("|---" * 6 + "|")
    with ProcessPoolExecutor() as pool:
        cells = {key: pool.submit(cell, *key, repeats) for key in product(RULES, SUITES, SCENARIOS)}
        for rule in RULES:
            shown = [
                " / ".join(
                    format(cells[rule, suite, scenario].result()[what], ",.0f" if what == "calls" else ".1f")
                    for suite in SUITES
                )
                for scenario, what in figures
            ]
            print(f"| {rule} | {' | '.join(shown)} |", flush=True)
