"""Lemmas B.6 and 5.2. Their τ/100 needs k near 500,000, so A is drawn through its Gram matrix."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import chdtr, chdtrc

from halfspace_reference.lemmas.net import KEPT_MARGIN, lemma_5_2, lemma_b_6
from halfspace_reference.projection import JLMatrix
from halfspace_reference.vectors import exact
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.redecide import redecide
from halfspace_verification.core.check import Check, Experiment, Outcomes, bound_check, law_check
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.verdicts import Evidence

TAU, EPSILON_PRIME = Fraction(3, 5), Fraction(6, 25)
TOO_FAST = {"c": Fraction(1, 2)}
BITS = 40


def triangular_factors(rng: Generator, trials: int, k: int, d: int) -> Floats:
    """R of G = QR for a k × d Gaussian G (Bartlett). It has every ⟨Gu, Gv⟩ as ⟨Ru, Rv⟩."""
    R = np.triu(rng.standard_normal((trials, d, d)), 1)
    R[:, range(d), range(d)] = np.sqrt(rng.chisquare(k - np.arange(d), (trials, d)))
    return R


def distortions(d: int, root: int) -> tuple[Experiment, int]:
    """Equal atoms τe₀ + √(1 − τ²)e_j under k = d·root² rows, so that R's scale is rational."""
    k = d * root**2
    atoms = np.column_stack([np.full(d - 1, 3.0), 4 * np.eye(d - 1)])
    w, points = exact(np.eye(d)[0]), [exact(atom) for atom in atoms]
    population = [(x, Fraction(1, d - 1)) for x in points]

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        R = triangular_factors(rng, trials, k, d)
        w_squared, images = R[:, 0, 0] ** 2 / k, R @ atoms.T / 5
        lengths = np.linalg.norm(images, axis=1)
        outside = np.abs(lengths**2 / k - 1) > float(TAU / 100)
        outside |= images[:, 0] < float(KEPT_MARGIN * TAU) * lengths
        fails = outside.mean(axis=1) > float(EPSILON_PRIME)
        fails |= np.abs(w_squared - 1) > float(TAU / 100)
        _redecide(outside[:, 0], partial(lemma_b_6, w, points[0], TAU), R, root)
        _redecide(fails, partial(lemma_5_2, w, population, TAU, EPSILON_PRIME), R, root)
        return {"outside": outside[:, 0], "fails": fails}

    instance = {"τ": TAU, "k": k, "atoms": d - 1}
    return Experiment(f"distortions/{d}/{k}", draw, 1 << 14, instance, Evidence.IN_LAW), k


@checks_for("lemma-b.6")
def one_point(setting: Setting) -> Iterator[Check]:
    claim, (runs, k) = setting.claim("lemma-b.6"), distortions(2, 490)
    at = {"k": Fraction(k), "tau": TAU}
    yield bound_check(claim, "bound", runs, "outside", at=at, design=0.0033, too_tight=TOO_FAST)
    # Here the margin is over 10 standard deviations from failing, so the length decides alone.
    runs, k = distortions(2, 200)
    # This is `norm_distortion` in floats. Its sum of k/2 intervals would take over a second.
    law = chdtr(k, float(k * (1 - TAU / 100))) + chdtrc(k, float(k * (1 + TAU / 100)))
    yield law_check(claim.id, "law", runs, "outside", float(law))


@checks_for("lemma-5.2")
def population(setting: Setting) -> Iterator[Check]:
    """Each atom is just heavier than ε′, which is where Markov's inequality loses least."""
    claim, (runs, k) = setting.claim("lemma-5.2"), distortions(5, 310)
    at = {"k": Fraction(k), "tau": TAU, "epsilon_prime": EPSILON_PRIME}
    yield bound_check(claim, "bound", runs, "fails", at=at, design=0.015, too_tight=TOO_FAST)


def _redecide(
    events: NDArray[np.bool_], lemma: Callable[[JLMatrix], bool], R: Floats, root: int
) -> None:
    """Bad trials are rare, so look for one in the whole chunk. R stands in for the matrix."""
    ends = [events.argmin(), events.argmax()]
    entries, unit = np.rint(R[ends] * 2.0**BITS).astype(np.int64), Fraction(1, root << BITS)
    redecide(events[ends], lambda end: lemma(JLMatrix(entries[end], unit)), "none: drawn in law")
