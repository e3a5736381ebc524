"""The arithmetic that tells a regression from noise. docs/verdict.md explains it.

A case has `a` passes in `ka` baseline trials and `b` in `kb` candidate trials; each is an array over cases.
"""

from collections import Counter
from functools import lru_cache
from math import comb, erfc, sqrt

import numpy as np

from casewise.analysis.outcomes import Numbers

Z_95 = 1.96
EXACT_UP_TO = 4000  # possible values of a sum; past it the normal curve is as good, and quicker


def drop_p(a: Numbers, ka: Numbers, b: Numbers, kb: Numbers) -> float:
    """The chance of so few candidate passes or fewer, had nothing changed, given each case's total."""
    mixed = (a + b > 0) & (a + b < ka + kb)
    kinds = Counter(zip(ka[mixed].tolist(), kb[mixed].tolist(), (a + b)[mixed].tolist(), strict=True))
    return _lower_tail([(_hypergeometric(*kind), n) for kind, n in kinds.items()], int(b[mixed].sum()))


def sign_flip_p(differences: Numbers) -> float:
    """The chance of so low a sum, were each difference as likely to have the other sign."""
    largest = np.abs(differences).max(initial=0)
    if largest < 1e-9:
        return 1.0
    steps = np.rint(differences / largest * 120).astype(int)
    steps = steps[steps != 0] // np.gcd.reduce(steps)
    coins = [(np.bincount([0, size]) / 2, n) for size, n in Counter(np.abs(steps).tolist()).items()]
    return _lower_tail(coins, int(steps[steps > 0].sum()))


def rerun_interval(a: Numbers, ka: Numbers, b: Numbers, kb: Numbers) -> tuple[float, float, float]:
    """The mean change in pass share, and where it would fall were the same cases run again."""
    total, trials = a + b, ka + kb
    variance = (total * (trials - total) / (ka * kb * (trials - 1))).sum() + 1 / (ka.min() * kb.min())
    return _around(float(np.mean(b / kb - a / ka)), sqrt(variance) / len(a))


def uneven_reach(a: Numbers, ka: Numbers, b: Numbers, kb: Numbers) -> float:
    """Half of a 95% interval where the runs have different numbers of trials; 0 where they have not.

    `rerun_interval` supposes no change, so it lends the steadiness of the run with more trials to the other. Here
    each side has its own variance; where a single trial shows none, the case's squared change stands in.
    """
    old, new = a / ka, b / kb
    own = old * (1 - old) / np.maximum(ka - 1, 1) + new * (1 - new) / np.maximum(kb - 1, 1)
    spread = np.where((ka == 1) | (kb == 1), (new - old) ** 2, own).sum() + 1 / min(ka.min(), kb.min()) ** 2
    return Z_95 * sqrt(spread) / len(a) * (2 * int((ka != kb).sum()) > len(a))


def paired_interval(differences: Numbers) -> tuple[float, float, float]:
    spread = float(differences.std(ddof=1)) if len(differences) > 1 else 1.0
    return _around(float(differences.mean()), spread / sqrt(len(differences)))


def wilson_interval(share: float, n: int) -> tuple[float, float]:
    middle, size = share + Z_95**2 / (2 * n), 1 + Z_95**2 / n
    reach = Z_95 * sqrt(share * (1 - share) / n + Z_95**2 / (4 * n * n))
    return max(0, (middle - reach) / size), min(1, (middle + reach) / size)


def broken_evidence(a: Numbers, ka: Numbers, b: Numbers, kb: Numbers) -> Numbers:
    """E: the likelihood of "passed 95% of the time, now 5%" over that of one pass chance for both runs."""
    agree, trials, passes = a + kb - b, ka + kb, a + b
    steady = _xlog_share(passes, trials) + _xlog_share(trials - passes, trials)
    return np.exp(np.minimum(agree * np.log(0.95) + (trials - agree) * np.log(0.05) - steady, 700))


def _xlog_share(part: Numbers, whole: Numbers) -> Numbers:
    return part * np.log(np.maximum(part, 1) / np.maximum(whole, 1))


def _around(mean: float, error: float) -> tuple[float, float, float]:
    return round(mean, 12), round(mean - Z_95 * error, 12), round(mean + Z_95 * error, 12)


@lru_cache(4096)
def _hypergeometric(ka: int, kb: int, total: int) -> Numbers:
    ways = comb(ka + kb, total)
    return np.array([comb(kb, j) * comb(ka, total - j) / ways for j in range(min(kb, total) + 1)])


def _lower_tail(kinds: list[tuple[Numbers, int]], observed: int) -> float:
    """P(sum <= observed), for `n` independent draws from each of these distributions over 0, 1, 2, …"""
    if sum((len(chances) - 1) * n for chances, n in kinds) > EXACT_UP_TO:
        mean = variance = 0.0
        for chances, n in kinds:
            values = np.arange(len(chances))
            mean += n * float(chances @ values)
            variance += n * float(chances @ (values - chances @ values) ** 2)
        return erfc((mean - observed - 0.5) / sqrt(2 * variance)) / 2
    total = np.ones(1)
    for chances, n in kinds:
        while n:  # by squaring
            if n & 1:
                total = np.convolve(total, chances)
            if n := n >> 1:
                chances = np.convolve(chances, chances)
    return min(1.0, float(total[: observed + 1].sum()))
