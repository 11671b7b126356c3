"""The compiled Gaussians are NumPy's, number for number, and have the normal law."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import MT19937, PCG64, SFC64, Generator
from scipy import stats

from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import MARGIN_NUDGE
from halfspace_verification.fast.gaussians import gaussian_rows


def test_millions_of_gaussians_are_numpys_and_have_the_normal_law():
    drawn = gaussian_rows(Generator(SFC64(0)), 2000, 1000).ravel()
    expected = Generator(SFC64(0)).standard_normal(len(drawn))
    # The tail takes a logarithm, whose last bit depends on the library.
    core = np.abs(expected) < 3.65
    assert np.array_equal(drawn[core], expected[core])
    assert np.allclose(drawn, expected, rtol=1e-15, atol=0)
    edges = np.r_[-np.inf, np.linspace(-4, 4, 81), np.inf]
    counts = np.histogram(drawn, edges)[0]
    assert stats.chisquare(counts, len(drawn) * np.diff(stats.norm.cdf(edges))).pvalue > 1e-6


@given(
    st.sampled_from([SFC64, PCG64, MT19937]),
    st.integers(0, 2**64),
    st.integers(0, 9),
    st.integers(3, 40),
)
def test_a_seed_keeps_its_rows_of_the_band_and_what_is_drawn_after_them(bits, seed, count, d):
    ours, numpys = Generator(bits(seed)), Generator(bits(seed))
    assert ours.bytes(4) == numpys.bytes(4)  # Half a word is left over, and must be kept.
    tau = 0.25 * MARGIN_NUDGE
    for row in Band(Fraction(1, 4), d).draw(ours, count).atoms:
        across, cosine = numpys.standard_normal(d - 1), tau + (1 - tau) * numpys.random() ** 2
        assert row[1:] == pytest.approx(across, rel=1e-15)
        assert row[0] / math.hypot(*row) == pytest.approx(cosine, rel=1e-13)
    assert ours.bytes(16) == numpys.bytes(16)


def test_the_band_has_the_bits_that_it_was_released_with():
    rows = Band(Fraction(7, 10), 20).draw(Generator(SFC64(1)), 7).atoms
    assert rows[::3, 0].tolist() == [7.117240498502809, 20.51468080748792, 5.614436793684444]
