"""Proved schedules for the variants of Algorithm 1 (variants.md)."""

import math
from fractions import Fraction
from functools import lru_cache

from halfspace_spec.claims.finite_precision import FINITE_PRECISION
from halfspace_spec.claims.variants import UNPROJECTED_FAILURE
from halfspace_spec.disagreement import beta_of, disagreement
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import Interval, context, upper
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.numbers import WORD_BITS
from halfspace_spec.parameters.rounding import Rounding, Scheme
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import precision, svm_batches
from halfspace_spec.schedules.averaging import HINGE_SHARE, PITCH_BITS
from halfspace_spec.schedules.schedule import BudgetLine, Schedule
from halfspace_spec.schedules.search import least

CENTRE_PITCH = Fraction(math.isqrt(12 << 2 * PITCH_BITS), 1 << PITCH_BITS)
"""√12, rounded down: centre rounding then adds as much variance as projecting does."""

TAIL_CONSTANT = {Scheme.ALON_KLARTAG: 3, Scheme.CENTRE: 6}
"""The c of the tail exp(−cα²/β²)."""

STEPS = 1024
"""With no projection, β is STEPS·τ/m for a whole number m ≥ STEPS."""


@lru_cache(maxsize=1024)
def centre_rounding(
    target: Target, dimension: int = precision.DEFAULT_DIMENSION
) -> Schedule[Algorithm1Parameters]:
    """The sharp schedule with a pitch √2 times as large."""
    t, q = svm_batches.level(target, dimension), precision.shift_level(target)
    precision.require_margin(precision.margin_shift(Rounding(2**64, CENTRE_PITCH), q), t)

    def failure(k: int) -> Interval:
        rounding = Rounding(k, CENTRE_PITCH)
        gamma = precision.margin_shift(rounding, q)
        same_variance = beta_of(rounding) / context().sqrt(2)
        at = {"k": k, "beta": same_variance, "gamma": gamma, "q": q, **_accuracy(target, t)}
        return FINITE_PRECISION.enclose(**at) if gamma < t / 2 else 1

    k = least(failure, target.delta * 99 / 100, start=2)
    rounding = Rounding(k, CENTRE_PITCH, scheme=Scheme.CENTRE)
    return _completed(target, dimension, rounding, "centre-rounding", upper(failure(k)))


@lru_cache(maxsize=1024)
def no_projection(
    target: Target, dimension: int, scheme: Scheme = Scheme.CENTRE
) -> Schedule[Algorithm1Parameters]:
    """For data of exactly this dimension."""
    t = svm_batches.level(target, dimension)

    def failure(m: int) -> Interval:
        beta = STEPS * target.tau / m
        at = {"beta": beta, "gamma": 2 * beta * precision.truncation(dimension, WORD_BITS)}
        return enclose(
            UNPROJECTED_FAILURE, {**at, **_accuracy(target, t), "c": TAIL_CONSTANT[scheme]}
        )

    m = least(failure, target.delta * 99 / 100, start=STEPS)
    rounding = Rounding(dimension, STEPS * target.tau / m, scheme=scheme, projected=False)
    return _completed(target, dimension, rounding, "no-projection", upper(failure(m)))


def _accuracy(target: Target, t: Fraction) -> dict[str, Fraction]:
    return {"t": t, "h": HINGE_SHARE * target.epsilon, "epsilon": target.epsilon}


def _completed(
    target: Target, dimension: int, rounding: Rounding, claim: str, failure: Fraction
) -> Schedule[Algorithm1Parameters]:
    """The least B for this rounding, then the least n for that B."""
    precision.require_grid(rounding.k, target.rho)
    B = least(lambda B: disagreement(rounding, B), target.rho)
    n, lines = svm_batches.batch_size(target, dimension, B, claim)
    budget = (
        *lines,
        BudgetLine("delta", claim, "the last step loses too many points", failure),
        BudgetLine("rho", claim, "the two averages round apart", disagreement(rounding, B)),
    )
    return Schedule("sharp", target, dimension, Algorithm1Parameters(B, n, rounding), budget)
