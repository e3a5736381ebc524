"""How well a judge agrees with people."""

from collections import Counter
from collections.abc import Sequence

from casewise.analysis.statistics import wilson_interval
from casewise.model.label import Agreement

ENOUGH_LABELS = 30


def agreement_of(pairs: Sequence[tuple[str, str]]) -> Agreement:
    """Cohen's kappa over (person, judge) pairs. It is undefined where both always say one and the same thing.

    The interval is Wilson's for the share agreed, put on kappa's scale, so it is never empty on perfect agreement.
    """
    counts, n = Counter(pairs), len(pairs)
    people, judge = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    kinds = sorted(people | judge)
    agreed = sum(counts[kind, kind] for kind in kinds)
    by_chance = sum(people[kind] * judge[kind] for kind in kinds) / n**2 if n else 1
    kappa = interval = None
    if by_chance < 1:
        kappa, low, high = (
            max(-1, (p - by_chance) / (1 - by_chance)) for p in (agreed / n, *wilson_interval(agreed / n, n))
        )
        interval = (low, high)
    confusion = {person: {kind: counts[person, kind] for kind in kinds} for person in kinds}
    return Agreement(labels=n, agreed=agreed, kappa=kappa, interval=interval, confusion=confusion)
