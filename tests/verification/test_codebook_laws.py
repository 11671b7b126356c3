"""The laws of codebook rounding against closed forms and plain simulation."""

import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, multinomial

from halfspace_spec.claims.codebook import SQUARED_CHORD
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import as_float, upper
from halfspace_spec.parameters.codebook import Codebook, CodebookParameters
from halfspace_spec.parameters.target import LARGE, SMALL
from halfspace_spec.schedules.codebook import sharp
from halfspace_verification.checks import codebook_rounding
from halfspace_verification.runs.codebook_laws import Books, on_coin_flips, winners_differ
from halfspace_verification.verify import verify


@pytest.mark.parametrize(
    ("words", "angle", "law"),
    [
        (2, 0.0, 0),
        (2, 1e-9, 1e-9 / math.pi),
        (2, 3.0, 3 / math.pi),
        (3, 1e-6, 3e-6 / (2 * math.pi)),
        (5, math.pi / 2, 4 / 5),
        (4096, math.pi / 2, 4095 / 4096),
        (2**64, math.pi, 1),
    ],
)
def test_closed_forms(words, angle, law):
    two_books = winners_differ(np.array(angle), Codebook(2, words, F(2)))
    assert two_books == pytest.approx(law * (2 - law), rel=1e-5)


def test_a_model_of_many_books_has_the_mean_and_variance_of_the_sum():
    """The larger of two normals has mean 1/√π and variance 1 − 1/π."""
    laws, z = Books(Codebook(100, 2, F(5, 4))), np.ones((40_000, 1))
    sums = laws.outputs(z, np.random.default_rng(0))
    assert sums.mean() == pytest.approx(0.8 * 100 / math.sqrt(math.pi), rel=0.005)
    assert sums.var() == pytest.approx(100 * (1 - 0.64 / math.pi), rel=0.03)


@pytest.mark.parametrize(
    ("parameters", "d", "separable", "pairs"),
    [
        (sharp(SMALL).parameters, 100, 1, 1000),
        (CodebookParameters(40, 12, Codebook(1, 16, F(2))), 6, 1 / 2, 20_000),
    ],
)
def test_the_law_on_coin_flips_is_that_of_a_walk(parameters, d, separable, pairs):
    rng, B = np.random.default_rng(0), parameters.batches
    steps = rng.standard_normal((2, pairs, B, d), np.float32)
    steps /= np.linalg.norm(steps, axis=-1, keepdims=True)
    z, other = (steps * (rng.random((2, pairs, B, 1)) < separable)).mean(axis=2, dtype=float)
    apart = Books(parameters.rounding).apart(z, other - z)
    assert abs(apart.mean() - on_coin_flips(parameters, d)) < 4 * apart.std() / math.sqrt(pairs)


def test_runs_agree_where_no_batch_is_separable():
    assert on_coin_flips(sharp(LARGE).parameters, 100) == 0


@given(
    st.integers(2, 30),
    st.lists(st.floats(0, 2 * math.pi), min_size=3, max_size=3),
    st.lists(st.floats(0.01, 1), min_size=3, max_size=3),
    st.sampled_from([0, 0.01, 1]),
)
def test_the_chord_of_three_atoms_is_within_its_bound(B, angles, masses, room):
    R = math.sqrt(1 + 4 / (B - 1) + room)
    counts = np.array([(i, j, B - i - j) for i, j in product(range(B + 1), repeat=2) if i + j <= B])
    z = counts @ np.c_[np.cos(angles), np.sin(angles)] / B
    u = np.c_[np.sqrt(R * R - (z * z).sum(axis=1)), z] / R
    mean = multinomial.pmf(counts, B, np.array(masses) / sum(masses)) @ u
    assert 2 * (1 - mean @ mean) <= upper(enclose(SQUARED_CHORD, {"B": B, "R": F(R)}))


def test_the_certified_law_of_two_words_is_the_mean_angle_over_every_pair_of_counts():
    for at, law in codebook_rounding._two_words():
        z, R = np.linspace(-1, 1, at["B"] + 1), float(at["R"])
        u = np.sqrt(R**2 - z**2) + 1j * z
        mass = binom(at["B"], float(at["p"])).pmf(range(len(z)))
        angles = np.abs(np.angle(u[:, None] / u))
        assert as_float(law) == pytest.approx(mass @ angles @ mass / math.pi, rel=1e-9)


def test_a_row_in_floats_says_so_and_has_an_exact_one_beside_it():
    rows = verify(["codebook-agreement"]).results
    assert {each.name: each.word for each in rows if each.speaks} == {
        "two-words": "checked on 12",
        "law-within-bound": "checked on 28 in floats",
    }
