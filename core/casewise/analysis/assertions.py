"""Broken assertions, totalled across cases."""

import numpy as np

from casewise.analysis.noise import CASES_LEVEL
from casewise.analysis.outcomes import Mask, Numbers
from casewise.analysis.pairs import Pairs
from casewise.analysis.statistics import drop_p
from casewise.i18n import _, n_
from casewise.model.case import violation_text

SHOWN = 4


def newly_broken(pairs: Pairs) -> dict[str, Numbers]:
    """For each violation, the cases that have it in any trial now and in none before; the commonest first."""
    old, new = pairs.old.members("broken"), pairs.new.members("broken")
    fresh = {key: np.setdiff1d(cases, old.get(key, [])) for key, cases in new.items()}
    keys = sorted(fresh, key=lambda key: -len(fresh[key]))
    return {key: fresh[key] for key in keys if len(fresh[key])}


def broken_too_often(pairs: Pairs, among: Mask) -> dict[str, Numbers]:
    """Violations of these cases that the baseline never has, and that are now too many, all together, to be chance."""
    old, new = (
        side.members("broken", side.outcomes.usable & pairs.tested[side.case]) for side in pairs.sides
    )
    keys, found = [key for key, cases in new.items() if key not in old and among[cases].any()], {}
    for key in keys:
        cases, times = np.unique(new[key], return_counts=True)
        ka, kb = (side.all_trials[cases] for side in pairs.sides)
        if drop_p(ka, ka, kb - times, kb) <= CASES_LEVEL / len(keys):
            found[key] = cases[among[cases]]
    return found


def broken_line(pairs: Pairs, pass_mark: float) -> str | None:
    fresh = {key: cases[pairs.comparable[cases]] for key, cases in newly_broken(pairs).items()}
    keys = [key for key, cases in fresh.items() if len(cases)]
    if not keys:
        return None
    cases = np.unique(np.concatenate(list(fresh.values())))
    scores = pairs.new.mean(pairs.new.outcomes["score"], pairs.new.outcomes.counted)
    what = "; ".join(map(violation_text, keys[:SHOWN])) + ("; " + _("and more") if keys[SHOWN:] else "")
    right = int((scores[cases] >= pass_mark - 1e-9).sum())
    values = {"cases": n_("{n} case", "{n} cases", len(cases)), "right": right, "what": what}
    if right:
        return _("Assertions now fail in {cases}, {right:,} of them with the right answer: {what}.", **values)
    return _("Assertions now fail in {cases}: {what}.", **values)
