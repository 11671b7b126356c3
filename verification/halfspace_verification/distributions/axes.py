"""The family that is hard for every replicable learner at once (spec/floor.md)."""

import math
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.floor import GAMMA
from halfspace_verification.arrays import Floats
from halfspace_verification.core.streams import trial_stream
from halfspace_verification.distributions.distribution import MARGIN_NUDGE
from halfspace_verification.distributions.finite import Finite, require_narrow


def widest_dimension(tau: Fraction) -> int:
    """The most orthogonal atoms that keep the margin τ, even when turned and rounded."""
    return math.floor(1 / (tau * Fraction(MARGIN_NUDGE)) ** 2)


def axes(dimension: int, epsilon: Fraction, seed: int) -> Finite:
    """A random member, with the mass that the floor takes. Its margin is 1/√dimension."""
    if dimension < 3:
        raise ParameterOutOfRange("axes needs 3 dimensions, so tau must be under 1/√3 = 0.577")
    require_narrow("axes", dimension)
    (a,) = members(dimension - 1, trial_stream(seed, "member/axes", 0), 1)
    return member(a, min(1.0, float(epsilon / GAMMA)))


def member(a: Floats, mass: float) -> Finite:
    """𝒟_a: a heavy atom, and `mass` spread over the axes of the unit vector a."""
    return Finite.of("axes", np.diag([1, *np.sign(a)]), [1 - mass, *(mass * a**2)])


def members(k: int, rng: Generator, count: int) -> Floats:
    """Uniform unit vectors a, one to a row."""
    normals = rng.standard_normal((count, k))
    units: Floats = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return units


def signed_roots(a: Floats, mass: float, samples: int, rng: Generator) -> Floats:
    """All that one sample says about each row of `a`: sign(aᵢ)·√(countᵢ/(samples·mass))."""
    counts = rng.multinomial(rng.binomial(samples, mass, len(a)), a**2)
    roots: Floats = np.sign(a) * np.sqrt(counts / (samples * mass))
    return roots


def share_wrong(a: Floats, w: Floats) -> Floats:
    """For each row, the error of weights `w` on the k axes, as a share of their mass."""
    share: Floats = (a**2 * (a * w <= 0)).sum(axis=1)
    return share
