"""The hard distributions, from plain numbers.

Each is turned at random by `seed`, so that no learner profits from the axes. Its rows have length
1 and its labels are fair coins. Its name holds its arguments, since a name is part of a check's id.
"""

from dataclasses import replace

from halfspace_spec.parameters.numbers import read_open_unit
from halfspace_verification.core.arguments import whole
from halfspace_verification.distributions import axes as family_of_axes
from halfspace_verification.distributions import hard
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import Known
from halfspace_verification.distributions.finite import require_narrow
from halfspace_verification.distributions.named import placed
from halfspace_verification.distributions.sphere import Sphere


def pair(tau: float, batch_size: int = 16, *, seed: int = 0) -> Known:
    """Two points with margin `tau`. The rarer one is in half of all batches of `batch_size` rows.

    So a batch's SVM is a coin flip between two vectors. `examples(rng, n)` draws X and y.
    """
    found = hard.pair(read_open_unit("tau", tau), whole("batch_size", batch_size))
    return _named(found, seed, "pair", tau, batch_size)


def star(tau: float, batch_size: int = 16, *, seed: int = 0) -> Known:
    """A heavy point and nine rare ones, with margin `tau` in 10 dimensions. Hard to replicate.

    A rare point is in up to 30% of batches of `batch_size` rows. `examples(rng, n)` draws X and y.
    """
    found = hard.star(read_open_unit("tau", tau), whole("batch_size", batch_size))
    return _named(found, seed, "star", tau, batch_size)


def simplex(tau: float, epsilon: float, *, seed: int = 0) -> Known:
    """About 1/`epsilon` points of equal mass, each at margin `tau`. Hard to learn.

    For ε < ½, a mistake on one of them is an error over ε. `examples(rng, n)` draws X and y.
    """
    error = read_open_unit("epsilon", epsilon)
    require_narrow("simplex", hard.simplex_size(error))
    found = hard.simplex(read_open_unit("tau", tau), error)
    return _named(found, seed, "simplex", tau, epsilon)


def geometric_simplex(tau: float, atoms: int = 40, ratio: float = 0.9, *, seed: int = 0) -> Known:
    """So many points at margin `tau`, each `ratio` times as heavy as the last.

    Hypotheses then have errors of every size. `examples(rng, n)` draws X and y.
    """
    fall, count = float(read_open_unit("ratio", ratio)), whole("atoms", atoms, 2)
    require_narrow("geometric_simplex", count)
    found = hard.geometric_simplex(read_open_unit("tau", tau), count, fall)
    return _named(found, seed, "geometric-simplex", tau, atoms, ratio)


def axes(tau: float, epsilon: float, *, seed: int = 0) -> Known:
    """A heavy point and about 1/`tau`² perpendicular ones, which share a mass of 9·`epsilon`.

    `seed` draws their masses and labels. On average over it, no replicable learner does with fewer
    samples than the claim "axes-floor" gives. `examples(rng, n)` draws X and y.
    """
    dimension = family_of_axes.widest_dimension(read_open_unit("tau", tau))
    found = family_of_axes.axes(dimension, read_open_unit("epsilon", epsilon), seed)
    return _named(found, seed, "axes", tau, epsilon)


def band(tau: float, dimension: int, *, seed: int = 0) -> Known:
    """A continuous distribution whose mass crowds against the margin `tau`.

    No two samples have the same SVM. `examples(rng, n)` draws X and y.
    """
    found = Band(read_open_unit("tau", tau), whole("dimension", dimension, 3))
    return _named(found, seed, "band", tau, dimension)


def noise(dimension: int, *, seed: int = 0) -> Known:
    """Perpendicular axes whose labels are coin flips. `examples(rng, n)` draws X and y.

    It has no margin, so a learner owes no accuracy on it. It must still replicate.
    """
    require_narrow("noise", d := whole("dimension", dimension))
    return _named(hard.noise(d), seed, "noise", dimension)


def sphere(dimension: int) -> Known:
    """Uniform directions whose labels are coin flips. `examples(rng, n)` draws X and y.

    Like `noise` it has no margin, and it is continuous.
    """
    return _named(Sphere(whole("dimension", dimension, 2)), 0, "sphere", dimension)


def _named(distribution: Known, seed: int, family: str, *arguments: float) -> Known:
    values = ",".join(map(str, arguments)).replace("/", ":")
    return replace(placed(distribution, seed), name=f"{family}-{values},seed={seed}")
