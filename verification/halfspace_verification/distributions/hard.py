"""The hardest finite distributions that we know. None is proved extremal."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
from scipy.linalg import helmert

from halfspace_verification.arrays import Floats
from halfspace_verification.distributions.distribution import MARGIN_NUDGE
from halfspace_verification.distributions.finite import Finite

SPOKES = 9

DUST, DUST_SEEN = 48, 0.1
"""So many rare atoms, each of which a whole sample holds this often on average."""

THIN_MARGIN = 0.05


@cache
def pair(tau: Fraction, batch_size: int) -> Finite:
    """Two atoms, the second in half of all batches. Its disagreement has an exact law."""
    t = float(tau) * MARGIN_NUDGE
    atoms = np.array([[1, 0], [2 * t * t - 1, 2 * t * math.sqrt(1 - t * t)]])
    rare = _mass_seen_in(0.5, batch_size)
    return Finite.of("pair", atoms, [1 - rare, rare])


@cache
def star(tau: Fraction, batch_size: int, seen: float = 0.3) -> Finite:
    """A heavy hub and nine rare spokes, each in the part `seen` of batches. Hard to replicate."""
    t2 = (float(tau) * MARGIN_NUDGE) ** 2
    # The hull's nearest point lies toward the hub for a small τ, and is the spokes' centre beyond.
    lean = (10 * t2 - 1) / (1 + 8 * t2) if t2 <= 1 / 8 else math.sqrt((9 * t2 - 1) / 8)
    atoms = np.diag([1] + [math.sqrt(1 - lean * lean)] * SPOKES)
    atoms[1:, 0] = lean
    spoke = min(_mass_seen_in(seen, batch_size), 1 / (SPOKES + 1))
    return Finite.of("star", atoms, [1 - SPOKES * spoke] + [spoke] * SPOKES)


@cache
def simplex(tau: Fraction, epsilon: Fraction) -> Finite:
    """Equal atoms at the margin, each heavier than ε, so one mistake fails. Hard to learn."""
    return Finite.of("simplex", _simplex_atoms(tau, simplex_size(epsilon)))


def simplex_size(epsilon: Fraction) -> int:
    """The simplex's atoms, and also its dimension."""
    return max(2, math.ceil(1 / epsilon) - 1)


@cache
def geometric_simplex(tau: Fraction, atoms: int = 40, ratio: float = 0.9) -> Finite:
    """Masses that fall geometrically, so that hypotheses have errors of every size."""
    masses = [ratio**j for j in range(atoms)]
    return Finite.of("geometric-simplex", _simplex_atoms(tau, atoms), masses)


@cache
def noise(dimension: int) -> Finite:
    """Axes whose labels are coin flips. It has no margin, and replicability needs none."""
    return Finite.of(f"noise-{dimension}", np.vstack([np.eye(dimension), -np.eye(dimension)]))


@cache
def thin_noise(width: int) -> Finite:
    """`noise`, lifted a little along a further axis. SGD varies as on noise, and an SVM exists."""
    atoms = np.insert(noise(width).atoms, 0, THIN_MARGIN, axis=1)
    return Finite.of(f"thin-noise-{width}", atoms)


@cache
def with_dust(distribution: Finite, samples: int) -> Finite:
    """Adds atoms so rare that a sample holds a few of them, ever farther outside the margin.

    The farthest that a sample holds fixes its SVM, so two plain SVMs agree one time in twenty.
    """
    from halfspace_verification.fast.svm_floats import propose

    units = distribution.units
    normal = propose(units, np.arange(len(units))[None]).vectors[0]
    nearest = units[(units @ normal).argmin()]
    across = nearest - (nearest @ normal) * normal
    cosines = (nearest @ normal) * np.linspace(1, 0, DUST + 2)[1:-1, None]
    dust = cosines * normal + np.sqrt(1 - cosines**2) * across / np.linalg.norm(across)
    masses = [*distribution.probabilities, *[DUST_SEEN / samples] * DUST]
    return Finite.of(f"{distribution.name}-with-dust", np.vstack([units, dust]), masses)


def _mass_seen_in(part: float, batch_size: int) -> float:
    return -math.expm1(math.log1p(-part) / batch_size)


def _simplex_atoms(tau: Fraction, count: int) -> Floats:
    """τ·e₀ + √(1 − τ²)·v for the vertices v of a regular simplex."""
    t = float(tau) * MARGIN_NUDGE
    vertices = helmert(count).T * math.sqrt(count / (count - 1))
    return np.column_stack([np.full(count, t), math.sqrt(1 - t * t) * vertices])
