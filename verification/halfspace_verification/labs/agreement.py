"""How often an independent sample would give the same digest. Approximate (docs/agreement.md)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.codebook import Codebook
from halfspace_spec.parameters.rounding import Rounding
from halfspace_verification.arrays import Floats
from halfspace_verification.fast.shared import FloatShared
from halfspace_verification.labs.training import Run, batch_average, batch_solutions, fingerprint
from halfspace_verification.runs.last_step import laws_of

LEAST_BATCHES = 30
"""With fewer, the difference of two averages is too far from normal."""

GOAL, EVEN_ODDS = 0.9, 0.5
CONFIDENCE = 0.95
ALLOWANCE = 0.02
"""Added to each side of the interval for the normal approximation, and less near 0 and 1."""

LEAST_DRAWS, DRAWS, MOST_CELLS = 128, 1024, 1 << 20
"""The estimate reads about so many numbers at most, and draws as many."""


@dataclass(frozen=True)
class Agreement:
    estimate: float
    """Averaged over seeds, as in Definition 1.1."""
    low: float
    high: float
    with_this_seed: float
    """That the other sample gives this very digest, given where z lies in the seed's own cell."""
    batches_for_goal: int
    batches_for_even_odds: int


def estimate_agreement(run: Run) -> tuple[Agreement | None, str | None]:
    """The estimate, or why there is none. It leaves out the batches that the tuner studied."""
    parameters, tuned_on = run.parameters, run.model.recipe.tuned_on
    if isinstance(parameters, Algorithm3Parameters):
        return None, "Algorithm 3 has no batches to estimate it from"
    if parameters.batches < LEAST_BATCHES:
        return None, f"it needs {LEAST_BATCHES} batches, and this run has {parameters.batches}"
    n, rows = parameters.batch_size, run.training
    if tuned_on and fingerprint(rows[: tuned_on.rows]) == tuned_on.sha256:
        rows = rows[tuned_on.rows :]
    if len(rows) // n < LEAST_BATCHES // 2:
        return None, "too few batches are left that the tuner has not seen"
    rows = rows[: max(4 * LEAST_BATCHES * n, MOST_CELLS // rows.shape[1])]
    vectors, z = batch_solutions(rows, parameters), batch_average(run.sample, parameters)
    seed = run.model.recipe.seed
    return estimate(vectors, z, parameters.batches, parameters.rounding, seed), None


def estimate(
    vectors: Floats, z: Floats, batches: int, rounding: Rounding | Codebook, seed: str
) -> Agreement:
    """For a run that averaged `batches` batches to z, from solutions that no choice was based on.

    The gap z − z′ is taken to be normal, with 2/B times the solutions' covariance. The chance that
    the last step keeps a given gap together is exact.
    """
    m = len(vectors)
    deviations = (vectors - vectors.mean(axis=0)) / math.sqrt(m - 1)
    gaps = _normal_draws(deviations)
    together = _together(z, gaps, rounding)
    spread = math.sqrt(2 / batches)

    squares = np.einsum("ij,ij->i", deviations, deviations)
    relative_error = float(squares.std(ddof=1) / (squares.mean() or 1)) / math.sqrt(m)
    doubt = math.exp(float(stdtrit(m - 1, (1 + CONFIDENCE) / 2)) * relative_error / 2)
    middle, low, high = (together(spread * factor) for factor in (1, doubt, 1 / doubt))
    # A kind of batch that none of the m showed may still have a chance of 3/m.
    unseen = 3 / m if not squares.any() else 0.0
    allowance = 2 * ALLOWANCE * math.sqrt(middle * (1 - middle))

    low, high = max(0.0, low - allowance - unseen), min(1.0, high + allowance)
    own = _in_the_same_cell(z, gaps * spread, rounding, FloatShared(seed))
    needed = (_batches_for(goal, together, spread) for goal in (GOAL, EVEN_ODDS))
    return Agreement(middle, low, high, own, *needed)


def _batches_for(goal: float, together: Callable[[float], float], spread: float) -> int:
    """The logarithm of the agreement is nearly proportional to the spread, which is √(2/B)."""
    for _ in range(32):
        factor = math.log(goal) / math.log(min(max(together(spread), 1e-12), 1 - 1e-12))
        spread, before = min(spread * factor, math.sqrt(2 / LEAST_BATCHES)), spread
        if abs(spread / before - 1) < 0.002:
            break
    return round(2 / spread**2)


def _normal_draws(deviations: Floats) -> Floats:
    """Rows with mean 0 and the covariance deviationsᵀ·deviations."""
    m, d = deviations.shape
    factor = np.linalg.qr(deviations, "r") if m > d else deviations
    draws = max(LEAST_DRAWS, min(DRAWS, MOST_CELLS // d))
    return np.random.default_rng(0).standard_normal((draws, len(factor))) @ factor


def _in_the_same_cell(
    z: Floats, gaps: Floats, rounding: Rounding | Codebook, shared: FloatShared
) -> float:
    width = rounding.k if isinstance(rounding, Rounding) else rounding.books * rounding.words
    points = np.vstack([z, z + gaps[: max(LEAST_DRAWS, MOST_CELLS // width)]])
    cells = laws_of(rounding).cells(points, shared)
    return float((cells[1:] == cells[0]).all(axis=1).mean())


def _together(z: Floats, gaps: Floats, rounding: Rounding | Codebook) -> Callable[[float], float]:
    """The chance over seeds of the same output, if the gap is this multiple of one of `gaps`."""
    return lambda size: 1 - float(laws_of(rounding).apart(z, size * gaps).mean())
