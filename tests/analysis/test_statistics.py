from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casewise.analysis import statistics


def flips(regress, improve, same=0):
    a = np.array([1] * regress + [0] * improve + [1] * same)
    b = np.array([0] * regress + [1] * improve + [1] * same)
    return a, np.ones_like(a), b, np.ones_like(a)


def test_one_trial_each_is_the_sign_test():
    assert statistics.drop_p(*flips(33, 6, 58)) == pytest.approx(7.1496e-6, rel=1e-4)
    delta, low, high = statistics.rerun_interval(*flips(33, 6, 58))
    assert (delta, high - delta, delta - low) == pytest.approx((-0.27835, 0.12780, 0.12780), abs=1e-5)


def test_several_trials():
    four = np.full(4, 4)
    assert statistics.drop_p(np.array([4, 3, 4, 2]), four, np.array([1, 2, 4, 0]), four) == pytest.approx(
        0.017128, rel=1e-4
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((1, 1, 0, 1), 3.61),
        ((1, 1, 1, 2), 0.3046),
        ((3, 3, 0, 3), 47.05),
        ((7, 7, 0, 7), 7990),
        ((5, 5, 0, 12), 12414),
    ],
)
def test_evidence_that_one_case_broke(counts, expected):
    assert statistics.broken_evidence(*np.array(counts)[:, None])[0] == pytest.approx(expected, rel=2e-4)


def test_the_normal_curve_takes_over_smoothly():
    exact = sum(comb(5000, k) for k in range(2421)) / 2**5000
    assert statistics.drop_p(*flips(2580, 2420)) == pytest.approx(exact, rel=0.01)


@given(
    st.lists(
        st.tuples(
            st.lists(st.booleans(), min_size=1, max_size=3), st.lists(st.booleans(), min_size=1, max_size=2)
        ),
        min_size=1,
        max_size=3,
    )
)
def test_the_exact_p_equals_a_count_of_every_reshuffle(cases):
    from itertools import combinations

    a, ka, b, kb = np.array([(sum(old), len(old), sum(new), len(new)) for old, new in cases]).T
    draws = [[sum(pick) for pick in combinations(old + new, len(new))] for old, new in cases]
    sums = [sum(draw) for draw in product(*draws)]
    assert statistics.drop_p(a, ka, b, kb) == pytest.approx(
        sum(total <= b.sum() for total in sums) / len(sums)
    )


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=8))
def test_the_sign_flip_p_equals_a_count_of_every_flip(steps):
    sums = [
        sum(s * d for s, d in zip(signs, steps, strict=True)) for signs in product((1, -1), repeat=len(steps))
    ]
    assert statistics.sign_flip_p(np.array(steps) / 4) == pytest.approx(
        sum(s <= sum(steps) for s in sums) / len(sums)
    )
