"""The part of a schedule that Algorithms 1 and 2 share: k, the pitch and B (schedules.md)."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from halfspace_spec.claims import section_3
from halfspace_spec.claims.averaging import (
    HINGE_TO_ERROR,
)
from halfspace_spec.claims.finite_precision import FINITE_PRECISION, ROW_SURCHARGE, SHIFT_FAILS
from halfspace_spec.disagreement import beta_of, disagreement, rows_differ
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import Interval, context, interval, lower, upper
from halfspace_spec.parameters.rounding import Rounding
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import precision
from halfspace_spec.schedules.schedule import BudgetLine
from halfspace_spec.schedules.search import least

PITCH_BITS = 20

SHARP_PITCH = Fraction(math.isqrt(6 << 2 * PITCH_BITS), 1 << PITCH_BITS)
"""√6, rounded down: rounding then adds as much variance as projecting does."""

HINGE_SHARE = Fraction(2, 5)
"""The hinge risk that `sharp` allows the average, as a share of ε."""


@dataclass(frozen=True)
class Averaging:
    """What to do with the batch vectors, and what their learner owes in return.

    The vectors must be i.i.d. with norm at most 1. Their mean must have risk at most `risk` on the
    exact unit examples, except with probability `confidence`. The learner adds its own budget lines
    for both. Any larger number of batches keeps `budget` valid.
    """

    rounding: Rounding
    batches: int
    risk: Fraction
    confidence: Fraction
    budget: tuple[BudgetLine, ...]


@lru_cache(maxsize=1024)
def sharp(target: Target, level: Fraction) -> Averaging:
    """The risk is the hinge risk E(1 − ⟨z, x⟩/level)₊. It spends twice its size of ε."""
    # ρ plays no part in k, so a search over ρ finds k in the cache.
    rounding, accuracy = _sharp_rounding(replace(target, rho=Fraction(0)), level)
    precision.require_grid(rounding.k, target.rho)
    batches = least(lambda B: disagreement(rounding, B), target.rho)
    budget = accuracy + agreement_lines(rounding, batches)
    return Averaging(rounding, batches, HINGE_SHARE * target.epsilon, target.delta / 100, budget)


def agreement_lines(rounding: Rounding, batches: int) -> tuple[BudgetLine, ...]:
    """The sharp budget of ρ for any rounding with a Gaussian matrix, on every distribution."""
    ideal = rows_differ(rounding, batches, finite_precision=False)
    real = disagreement(rounding, batches)
    return (
        BudgetLine("rho", "average-agreement", "the two averages round apart", ideal),
        BudgetLine("rho", "finite-precision", "rounded Gaussians, 64-bit offsets", real - ideal),
    )


@lru_cache(maxsize=1024)
def _sharp_rounding(target: Target, level: Fraction) -> tuple[Rounding, tuple[BudgetLine, ...]]:
    epsilon, q = target.epsilon, precision.shift_level(target)
    h = HINGE_SHARE * epsilon
    precision.require_margin(precision.margin_shift(Rounding(2**64, SHARP_PITCH), q), level)

    def at(k: int) -> dict[str, Interval]:
        beta = beta_of(Rounding(k, SHARP_PITCH))
        return {"k": k, "beta": beta, "t": level, "h": h, "epsilon": epsilon}

    def failure(k: int) -> Interval:
        gamma = precision.margin_shift(Rounding(k, SHARP_PITCH), q)
        return FINITE_PRECISION.enclose(**at(k), gamma=gamma, q=q) if gamma < level / 2 else 1

    k = least(failure, target.delta * 99 / 100, start=2)
    ideal, real = upper(HINGE_TO_ERROR.enclose(**at(k))), upper(failure(k))
    return Rounding(k, SHARP_PITCH), (
        BudgetLine("epsilon", "hinge-to-error", "points lost to A and the grid", epsilon - 2 * h),
        BudgetLine("delta", "hinge-to-error", "A and the grid lose too many points", ideal),
        BudgetLine("delta", "finite-precision", "rounded Gaussians, 64-bit grid", real - ideal),
    )


@lru_cache(maxsize=1024)
def paper(target: Target, margin: Fraction) -> Averaging:
    """The risk is Pr[⟨z, x⟩ < margin]. Each step of the paper's proof gets a tenth."""
    epsilon, rho, delta = target.epsilon / 10, target.rho / 10, target.delta / 10
    s, point_lost = margin / 4, epsilon * delta
    iv = context()

    k = least(lambda k: enclose(section_3.ONE_SIDED_JL, {"k": k, "s": s}), min(point_lost / 6, rho))
    pitch = lower(interval(s) * iv.sqrt(k / iv.log(interval(4 / point_lost))))
    rounding = Rounding(k, Fraction(math.floor(pitch * 2**PITCH_BITS), 2**PITCH_BITS))
    q = precision.shift_level(target)
    precision.require_margin(precision.margin_shift(rounding, q), margin)
    precision.require_grid(k, target.rho)

    r = rho * rounding.pitch / (4 * k)
    at = {"k": k, "beta": beta_of(rounding), "s": s, "r": r, "q": q, "epsilon": epsilon}
    at["B"] = batches = least(lambda B: enclose(section_3.AVERAGES_APART, {"r": r, "B": B}), rho)
    apart, stretched, separated, surcharge, shifted, inaccurate = (
        upper(enclose(term, at))
        for term in (
            section_3.AVERAGES_APART,
            section_3.ONE_SIDED_JL,
            section_3.GRID_SEPARATES,
            ROW_SURCHARGE,
            SHIFT_FAILS,
            section_3.LEMMA_3_1.explicit_bound,
        )
    )
    budget = (
        BudgetLine("epsilon", "lemma-3.1", "points lost to A and the grid", epsilon),
        BudgetLine("rho", "lemma-b.2", "the two averages lie far apart", apart),
        BudgetLine("rho", "lemma-b.3", "A stretches their difference", stretched),
        BudgetLine("rho", "lemma-2.1", "the grid separates them", separated),
        BudgetLine("rho", "finite-precision", "rounded Gaussians, 64-bit offsets", k * surcharge),
        BudgetLine("delta", "lemma-3.1", "A and the grid lose too many points", inaccurate),
        BudgetLine(
            "delta", "finite-precision", "rounded Gaussians, 64-bit grid", shifted / epsilon
        ),
    )
    return Averaging(rounding, batches, epsilon, delta, budget)
