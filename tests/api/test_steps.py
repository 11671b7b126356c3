"""The float steps and the distributions, against closed forms and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng
from scipy.stats import kstest
from sklearn.svm import LinearSVC

import replicable_halfspaces as rh
from halfspace_spec.errors import BadInput


def test_the_svm_is_that_of_scikit_learn_on_unit_rows():
    X, y = rh.band(0.3, 5).examples(default_rng(0), 60)
    theirs = LinearSVC(loss="hinge", C=1e5, fit_intercept=False, tol=1e-9, max_iter=10**6)
    w = theirs.fit(X, y).coef_[0]
    assert rh.svm(X * np.arange(1, 61)[:, None], y) == pytest.approx(w / np.sqrt(w @ w), abs=1e-5)


def test_batches_are_consecutive_and_an_inseparable_one_gives_zero():
    X = [[2, 0], [0, -3], [1, 2], [1, 2], [1, 0], [1, 0], [5, 5]]
    expected = [[0.5**0.5, 0.5**0.5], [0, 0], [-1, 0]]
    assert rh.batch_svms(X, [1, -1, 1, -1, -1, -1, 1], 2) == pytest.approx(np.array(expected))


def test_rows_that_are_nearly_opposite_are_still_separated():
    assert rh.svm([[1, 1e-12], [-1, 1e-12]], [1, 1]) == pytest.approx([0, 1])


def test_rounding_has_no_bias_and_parts_two_points_at_the_rate_of_lemma_2_1():
    here, there = (rh.ak_round(np.full(100_000, z), 0.5, default_rng(1)) for z in (0.3, 0.4))
    assert np.abs(here - 0.3).max() < 0.5 and here.mean() == pytest.approx(0.3, abs=0.004)
    assert (here != there).mean() == pytest.approx(0.1 / 0.5, abs=0.007)


def test_the_matrix_is_gaussian_with_variance_one_over_k():
    A = rh.jl_matrix(25, 2000, default_rng(2))
    assert A.shape == (25, 2000) and kstest(5 * A.ravel(), "norm").pvalue > 1e-6


def test_the_last_step_parts_two_points_at_the_rate_of_its_beta():
    # Each of k coordinates moves by |N(0, gap²/k)|, and parts the runs with that ÷ β.
    k, beta, gap = 4, 0.5, 0.1
    runs = np.array(
        [
            [rh.project_round_lift([1, x, 0], k, beta, default_rng(seed)) for x in (0, gap)]
            for seed in range(1500)
        ]
    )
    law = 1 - (1 - gap * np.sqrt(2 / np.pi / k) / beta) ** k
    assert (runs[:, 0] != runs[:, 1]).any(axis=1).mean() == pytest.approx(law, abs=0.05)
    assert np.linalg.norm(runs, axis=2) == pytest.approx(1) and runs[:, 0, 0].mean() > 0.7


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_the_same_grid_point_gives_the_same_bytes_and_leaves_the_generators_in_step(seed, d):
    z = default_rng([seed, 1]).normal(size=d)
    for step in (rh.ak_round, lambda z, *rest: rh.project_round_lift(z, 7, *rest)):
        one, other = default_rng(seed), default_rng(seed)
        assert step(z, 0.3, one).tobytes() == step(z + 1e-11, 0.3, other).tobytes()
        assert one.random() == other.random()


@pytest.mark.parametrize(
    ("family", "arguments"),
    [("pair", ()), ("star", ()), ("simplex", (0.1,)), ("geometric_simplex", (5,)), ("band", (4,))],
)
def test_a_distribution_has_the_margin_that_was_asked_for(family, arguments):
    made = getattr(rh, family)(0.4, *arguments)
    X, y = made.examples(default_rng(0), 4000)
    assert 0.4 - 1e-9 < (y * (X @ rh.svm(X, y))).min() < 0.41
    assert np.linalg.norm(X, axis=1) == pytest.approx(1) and abs(y.mean()) < 0.1
    assert made.name != getattr(rh, family)(0.5, *arguments).name


@pytest.mark.parametrize("family", ["noise", "sphere"])
def test_noise_has_no_separator(family):
    assert rh.svm(*getattr(rh, family)(3).examples(default_rng(0), 200)).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rh.svm([[1, 0]], [0]), "a label must be -1 or 1, not 0"),
        (lambda: rh.svm([[1, 0]], [[1]]), "shape"),
        (lambda: rh.svm([[np.nan, 0]], [1]), "NaN"),
        (lambda: rh.svm([[0, 0]], [1]), "zero vector"),
        (lambda: rh.batch_svms([[1, 0]], [1], 2), "needs 2 examples"),
        (lambda: rh.batch_svms([[1, 0]], [1], 0.5), "batch_size must be a whole number"),
        (lambda: rh.ak_round([1], 0, default_rng()), "beta must be positive"),
        (lambda: rh.ak_round([[1]], 1, default_rng()), "one vector"),
        (lambda: rh.project_round_lift([np.inf], 2, 1, default_rng()), "infinity"),
        (lambda: rh.jl_matrix(2, 2, 7), "rng must be a generator"),
        (lambda: rh.star(1.5), "tau must lie strictly between 0 and 1"),
        (lambda: rh.band(0.5, 2), "dimension must be a whole number, at least 3"),
        (lambda: rh.band(0.5, 3).examples(0, 10), "rng must be a generator"),
        (lambda: rh.star(0.5).examples(default_rng(), -1), "n must be a whole number"),
        (lambda: rh.sphere(2).examples(default_rng(), n=2.5), "n must be a whole number"),
        (lambda: rh.noise(10**6), "noise would need 1,000,000 dimensions"),
        (lambda: rh.simplex(0.5, 1e-6), "simplex would need 999,999 dimensions"),
        (lambda: rh.geometric_simplex(0.5, 2501), "stops at 2,500"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(BadInput, match=cause):
        call()
