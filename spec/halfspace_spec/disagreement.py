"""Bounds on the chance that the last step parts two averages of B vectors.

Each formula takes its arithmetic first. A claim passes `SYMBOLS` and gets its expression. A number
is wanted on every run of `learn`, which passes intervals, and so need not load SymPy.
"""

import math
from fractions import Fraction
from typing import Any, TypeAlias

from halfspace_spec.intervals import Interval, context, interval, upper
from halfspace_spec.laws.maximum import maximum
from halfspace_spec.parameters.codebook import Codebook
from halfspace_spec.parameters.numbers import GAUSSIAN_BITS, WORD_BITS
from halfspace_spec.parameters.rounding import Rounding

Arithmetic: TypeAlias = Any
"""It has `pi`, `sqrt` and `min`."""

Real: TypeAlias = Any
"""An expression or an interval."""

ETA = Fraction(1, 2 << GAUSSIAN_BITS)
"""η: the most that rounding moves a Gaussian."""

WORD_STEP = Fraction(1, 1 << WORD_BITS)

HEIGHT_SURCHARGE = Fraction(1, 2**62)
"""What truncating two heights adds to their angle."""


def constants(f: Arithmetic) -> dict[str, Real]:
    """The proved constant of each claim that a formula here states."""
    return {
        "average-agreement": 2 / f.sqrt(f.pi),
        "no-projection": f.sqrt(2),
        "codebook-winners": 1 / f.sqrt(f.pi),
    }


def any_of(f: Arithmetic, chance: Real, tries: Real) -> Real:
    """The chance that some row or book differs, if each does so with this chance."""
    return 1 - (1 - f.min(1, chance)) ** tries


def row_differs(f: Arithmetic, c: Real, k: Real, beta: Real, B: Real, s2: Real) -> Real:
    """One row of `average-agreement`."""
    return c * f.sqrt(s2 / (k * B)) / beta


def row_surcharge(f: Arithmetic, k: Real, beta: Real, B: Real) -> Real:
    """What `finite-precision` adds to that."""
    return ETA * f.sqrt(2 / B) / (beta * f.sqrt(k)) + WORD_STEP


def no_projection(f: Arithmetic, C: Real, d: Real, beta: Real, B: Real, s2: Real) -> Real:
    return C * f.sqrt(d * s2 / B) / beta


def codebook_winners(f: Arithmetic, C: Real, m: Real, mu: Real, angle: Real) -> Real:
    return any_of(f, C * mu * angle, m)


def squared_chord(R: Real, B: Real) -> Real:
    """q² of `codebook-agreement`: a bound on E‖u − u′‖²/R²."""
    return 2 * B / ((B - 1) ** 2 * (R**2 - 4 / (B - 1)))


def mean_angle(f: Arithmetic, R: Real, B: Real) -> Real:
    return f.sqrt(squared_chord(R, B)) + (f.pi - 2) * squared_chord(R, B) / 4


def disagreement(step: Rounding | Codebook, batches: int) -> Fraction:
    """A bound on Pr[two runs differ] for every distribution, with finite precision paid for."""
    iv, B = context(), Fraction(batches)
    if isinstance(step, Codebook):
        if batches < fewest_batches(step):
            return Fraction(1)
        return books_differ(step, mean_angle(iv, step.radius, B) + HEIGHT_SURCHARGE)
    if step.projected:
        return rows_differ(step, batches, finite_precision=True)
    ideal = no_projection(iv, constants(iv)["no-projection"], step.k, step.pitch, B, 1)
    return upper(ideal) + step.k * WORD_STEP


def rows_differ(step: Rounding, batches: int, finite_precision: bool) -> Fraction:
    """For a Gaussian matrix."""
    iv, k, B = context(), step.k, Fraction(batches)
    row = row_differs(iv, constants(iv)["average-agreement"], k, beta_of(step), B, 1)
    if finite_precision:
        row += row_surcharge(iv, k, beta_of(step), B)
    return upper(any_of(iv, row, k))


def books_differ(step: Codebook, angle: Interval) -> Fraction:
    iv, mu = context(), upper(maximum(step.words).mean)
    return upper(codebook_winners(iv, constants(iv)["codebook-winners"], step.books, mu, angle))


def fewest_batches(step: Codebook) -> int:
    """With fewer, `codebook-agreement` says nothing."""
    return 1 + math.ceil(4 / (step.radius**2 - 1))


def beta_of(rounding: Rounding) -> Interval:
    return interval(rounding.pitch) / context().sqrt(rounding.k)
