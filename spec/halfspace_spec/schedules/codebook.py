"""The proved schedule of the learner `codebook` (codebook.md)."""

import math
from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache

from halfspace_spec.claims import codebook as claims
from halfspace_spec.disagreement import HEIGHT_SURCHARGE, books_differ, disagreement, fewest_batches
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import Interval, at_most, lower, upper
from halfspace_spec.laws.maximum import maximum
from halfspace_spec.parameters.codebook import (
    DEFAULT_WORDS,
    LARGEST_RADIUS,
    Codebook,
    CodebookParameters,
)
from halfspace_spec.parameters.numbers import GAUSSIAN_BITS
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import precision, svm_batches
from halfspace_spec.schedules.averaging import HINGE_SHARE
from halfspace_spec.schedules.schedule import BudgetLine, Schedule
from halfspace_spec.schedules.search import least

RADII = range(1001, 1000 * LARGEST_RADIUS + 1)
"""In thousandths."""


@lru_cache(maxsize=1024)
def sharp(
    target: Target, dimension: int = precision.DEFAULT_DIMENSION, words: int = DEFAULT_WORDS
) -> Schedule[CodebookParameters]:
    """Of the two fewest numbers of books that are accurate, the one that needs fewer batches."""
    t = svm_batches.level(target, dimension)
    steps = _accurate_steps(target.epsilon, t, target.delta * 99 / 100, dimension, words)
    B, step = min(((_batches(step, target.rho), step) for step in steps), key=lambda each: each[0])
    n, lines = svm_batches.batch_size(target, dimension, B, "codebook-margin")
    failure = upper(_failure(step, target.epsilon, t, dimension))
    budget = (
        *lines,
        BudgetLine("delta", "codebook-margin", "the last step loses too many points", failure),
        BudgetLine("rho", "codebook-agreement", "a book's winners differ", disagreement(step, B)),
    )
    return Schedule("sharp", target, dimension, CodebookParameters(B, n, step), budget)


def _batches(step: Codebook, rho: Fraction) -> int:
    truncated = books_differ(step, HEIGHT_SURCHARGE)
    cause = "rho is too small for the disagreement that a height of 64 bits adds"
    precision.require_affordable(truncated, rho / 2, cause)
    return least(lambda B: disagreement(step, B), rho, start=fewest_batches(step))


@lru_cache(maxsize=1024)
def _accurate_steps(
    epsilon: Fraction, t: Fraction, delta: Fraction, dimension: int, words: int
) -> tuple[Codebook, Codebook]:
    """The fewest books, and one more, each with its largest radius. ρ plays no part."""

    def step(books: int, radius: int = RADII[0]) -> Codebook:
        return Codebook(books, words, Fraction(radius, 1000))

    def widest(books: int) -> Codebook:
        def fails(radius: int) -> bool:
            return not at_most(_failure(step(books, radius), epsilon, t, dimension), delta)

        return step(books, RADII[bisect_left(RADII, True, lo=1, key=fails) - 1])

    cause = f"tau is too small for the margin that rounded words lose in {dimension} dimensions"
    precision.require_affordable(_shift(step(1), dimension), t / 4, cause)
    convex = math.ceil(3 / lower(maximum(words).median) ** 2)
    m = least(lambda m: _failure(step(m), epsilon, t, dimension), delta, start=convex)
    return widest(m), widest(m + 1)


def _failure(step: Codebook, epsilon: Fraction, t: Fraction, dimension: int) -> Interval:
    if (gamma := _shift(step, dimension)) >= t / 2:
        return math.inf
    best = maximum(step.words)
    at = {"m": step.books, "R": step.radius, "a": best.median, "sigma": best.spread}
    at |= {"gamma": gamma, "t": t, "h": HINGE_SHARE * epsilon, "epsilon": epsilon}
    return enclose(claims.FAILURE, {**at, "C": Fraction(1, 2)})


def _shift(step: Codebook, dimension: int) -> Fraction:
    """γ: the margin that rounding the winners to 2⁻²⁰ may take from a point."""
    each_word = precision.truncation(dimension, GAUSSIAN_BITS + 1)
    return step.radius * each_word / lower(maximum(step.words).median)
