"""The margin of a file, against closed forms and SciPy's solvers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

from halfspace_verification.fast import margin
from halfspace_verification.fast.margin import margin_of


def distance_of_the_hull(rows):
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    weights, _ = nnls(np.vstack([units.T, np.ones(len(rows))]), np.eye(rows.shape[1] + 1)[-1])
    return np.linalg.norm(weights @ units) / weights.sum()


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 6), st.sampled_from([0, 2, 5]))
def test_a_working_set_finds_the_margin_of_all_the_rows(seed, d, shift):
    rows = np.random.default_rng(seed).standard_normal((300, d)) + shift
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(margin, "WORKING_ROWS", 4)
        found = margin_of(rows)
    assert (found.value or 0) == pytest.approx(distance_of_the_hull(rows), abs=1e-9)
    assert (found.value or 0) == pytest.approx(distance_of_the_hull(rows[found.support]), abs=1e-9)


def test_one_row_among_many_decides():
    rows = np.tile([1.0, 0.0], (20_000, 1))
    rows[12_345] = 0, 1e-200
    assert margin_of(rows).value == pytest.approx(0.5**0.5)
    rows[12_345] = -3, 0
    found = margin_of(rows)
    assert (found.value, found.exact, 12_345 in found.support) == (None, True, True)


def test_a_margin_that_is_too_long_to_solve_exactly_says_so():
    found = margin_of(np.eye(225))
    assert (found.value, found.exact) == (pytest.approx(1 / 15), False)


def test_signs_may_be_given_apart_from_the_features():
    rng = np.random.default_rng(0)
    angles, signs = rng.uniform(-1, 1, 20_000), rng.choice([-1.0, 1.0], 20_000)
    features = np.asfortranarray(np.c_[np.cos(angles), np.sin(angles)] * signs[:, None])
    found = margin_of(features, signs)
    assert found.value == pytest.approx(np.cos(np.ptp(angles) / 2), abs=1e-12)
    assert found.support == sorted([angles.argmin(), angles.argmax()])
