"""The paper's steps on floats, to build learners with. X, y and rng are as a learner gets them.

What a step takes from `rng` never depends on the data, so the two runs of a pair stay in step.
"""

import math
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from halfspace_reference import projection, rounding
from halfspace_reference.vectors import exact
from halfspace_spec.errors import BadInput, InvalidExample, TooFewExamples
from halfspace_spec.parameters.rounding import Rounding
from halfspace_verification.arrays import Floats
from halfspace_verification.core.arguments import generator, positive, whole
from halfspace_verification.core.check import fresh_seed
from halfspace_verification.fast.project_round_lift import from_estimate
from halfspace_verification.fast.shared import FastShared, FloatShared
from halfspace_verification.fast.svm import batch_vectors


def svm(X: ArrayLike, y: ArrayLike) -> Floats:
    """The hard-margin SVM: the unit vector w that makes the least y⟨w, x⟩/‖x‖ largest.

    X has a row for each example, and y their labels, −1 or 1. The halfspace passes through the
    origin. If none separates the rows, the answer is the zero vector.
    """
    rows = _signed_rows(X, y)
    w: Floats = _svms(rows, len(rows))[0]
    return w


def batch_svms(X: ArrayLike, y: ArrayLike, batch_size: int) -> Floats:
    """`svm` on each run of `batch_size` consecutive rows, with a row of the answer for each.

    Rows that are left over are not used. The mean of the answer's rows is the z of Algorithm 1.
    """
    return _svms(_signed_rows(X, y), whole("batch_size", batch_size))


def jl_matrix(k: int, d: int, rng: Generator) -> Floats:
    """A Johnson–Lindenstrauss matrix A: k × d independent Gaussians of variance 1/k.

    `A @ z` projects z to k dimensions and nearly keeps inner products. `A.T @ b` lifts b back.
    """
    A = projection.jl_matrix(FastShared(_seed(rng)), whole("k", k), whole("d", d))
    return A.entries.astype(np.float64) * math.sqrt(A.scale_squared)


def ak_round(z: ArrayLike, beta: float, rng: Generator) -> Floats:
    """Alon–Klartag rounding: z moves to a corner of its cell, in a random grid of side `beta`.

    The mean of the answer is z. With equal generators, z and z′ round apart with probability at
    most ‖z − z′‖₁/β (Lemma 2.1). Otherwise the two answers are equal number for number.
    """
    point = _vector(z)
    grid = rounding.draw_grid(FloatShared(_seed(rng)), len(point), positive("beta", beta))
    return rounding.ak_round(point, grid)


def project_round_lift(z: ArrayLike, k: int, beta: float, rng: Generator) -> Floats:
    """The last step of Algorithms 1 and 2: the unit vector along Aᵀ·ak_round(A·z, beta).

    A is a `jl_matrix` with k rows. The lift is made in whole numbers, so two runs that reach the
    same grid point are equal number for number, even on different machines.
    """
    point, k = _vector(z), whole("k", k)
    step = Rounding(k, Fraction(positive("beta", beta) * math.sqrt(k)))
    output = from_estimate(point, 0.0, partial(exact, point), step, FastShared(_seed(rng)))
    return np.array(output.weights)


def _svms(rows: Floats, size: int) -> Floats:
    if len(rows) < size:
        raise TooFewExamples(f"a batch needs {size} examples, and X has {len(rows)}")
    return batch_vectors(rows, np.arange(len(rows) // size * size).reshape(-1, size))[0]


def _signed_rows(X: ArrayLike, y: ArrayLike) -> Floats:
    rows, labels = np.asarray(X, np.float64), np.asarray(y, np.float64)
    if rows.ndim != 2 or not rows.size or labels.shape != rows.shape[:1]:
        raise InvalidExample(
            f"X must have shape (n, d) and y shape (n,), not {rows.shape} and {labels.shape}"
        )
    if (wrong := labels[np.abs(labels) != 1]).size:
        raise InvalidExample(f"a label must be -1 or 1, not {wrong[0]:g}")
    if not np.isfinite(rows).all():
        raise InvalidExample("an example holds NaN or infinity")
    if not rows.any(axis=1).all():
        raise InvalidExample("an example is the zero vector, which Definition 1.2 excludes")
    return rows * labels[:, None]


def _vector(z: ArrayLike) -> Floats:
    point = np.asarray(z, np.float64)
    if point.ndim != 1 or not point.size:
        raise BadInput(f"z must be one vector, and its shape is {point.shape}")
    if not np.isfinite(point).all():
        raise BadInput("z holds NaN or infinity")
    return point


def _seed(rng: Generator) -> str:
    return fresh_seed(generator(rng))
