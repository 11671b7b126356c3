"""Claims about every vector that has a margin on its batch, against a spiteful solver."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_reference.lemmas.section_3 import lemma_b_1
from halfspace_reference.lemmas.svm_average import any_solver
from halfspace_reference.vectors import Array, exact
from halfspace_spec.claim import Claim
from halfspace_verification.arrays import Floats
from halfspace_verification.core.check import Check
from halfspace_verification.core.exact_checks import Identity, Point, bound_in, identity_check
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.quantile_checks import quantile_check
from halfspace_verification.registry import Setting, checks_for

TAU, ATOMS, BATCH_SIZE = Fraction(3, 5), 250, 1000
VICTIMS, TILT = 5, Fraction(385, 1000)
"""The spiteful solver sees the atoms τe₀ + (4/5)e_j. It returns e₀/2 − TILT·Σe_j over up to five
atoms that its batch missed: margin τ/2 on the batch, norm under 1, and wrong on those five."""


@checks_for("lemma-b.1", "any-solver")
def generalisation(setting: Setting) -> Iterator[Check]:
    margins, solver = setting.claim("lemma-b.1"), setting.claim("any-solver")
    detail = "each step gains γ²/4, and the bound makes the union over outcomes equal δ"
    yield identity_check(margins.id, "algebra", detail, partial(_compression_identities, margins))
    detail = "the start and the step of an induction for the two sums over the scales γ_j"
    yield identity_check(solver.id, "algebra", detail, _scale_identities)

    at: Point = {"n": BATCH_SIZE, "delta": Fraction(1, 10)}
    instance = {"distribution": f"{ATOMS} atoms of margin {TAU}", "solver": "spiteful"}
    yield quantile_check(
        margins,
        "spiteful-solver",
        partial(_spite, Fraction(1), _thin_margin),
        at={**at, "gamma": TAU / 2},
        too_tight={"c": 0},
        instance=instance,
    )
    yield quantile_check(
        solver,
        "spiteful-solver",
        partial(_spite, TILT * 4 / 5 - TAU / 4, _short_of_margin),
        at={**at, "B": 1, "tau": TAU},
        too_tight={"c": Fraction(1, 20), "c0": 0},
        instance=instance,
    )


def _spite(
    loss: Fraction,
    lemma: Callable[[Array, Array, Array, Fraction], bool],
    _: Implementation,
    rng: Generator,
    trials: int,
) -> tuple[Floats, Callable[[float], bool]]:
    """The spiteful solver's mean loss, when it loses `loss` on each victim."""
    missed = rng.multinomial(BATCH_SIZE, np.full(ATOMS, 1 / ATOMS), trials) == 0
    victims = np.flatnonzero(missed[0])[:VICTIMS]
    # Only the coordinates that w touches matter to the lemma.
    points = np.array(
        [[TAU, *(Fraction(4, 5) * int(j == v) for v in victims)] for j in range(ATOMS)]
    )
    w = exact([Fraction(1, 2)] + [-TILT] * len(victims))
    losses = np.minimum(missed.sum(axis=1), VICTIMS) * float(loss / ATOMS)
    return losses, lambda bound: lemma(w, points[~missed[0]], points, Fraction(bound))


def _thin_margin(w: Array, sample: Array, points: Array, bound: Fraction) -> bool:
    masses = exact([Fraction(1, ATOMS)] * ATOMS)
    return lemma_b_1(w, sample, points, masses, TAU / 2, TAU / 2, bound)


def _short_of_margin(w: Array, _: Array, points: Array, bound: Fraction) -> bool:
    return any_solver(w, points, exact([Fraction(1, ATOMS)] * ATOMS), TAU, bound)


def _compression_identities(claim: Claim) -> list[Identity]:
    gap, gamma, n, delta, rest = sympy.symbols("gap gamma n delta rest", positive=True)
    gain = (gap**2 + rest) - ((gap - gamma / 2) ** 2 + rest)
    steps, p = sympy.floor(4 / gamma**2), bound_in(claim, n=n, gamma=gamma, delta=delta)
    log_union = sympy.log(2) + steps * sympy.log(4 * n + 1) - (n * p - 1) * sympy.log(2)
    return [(gain.subs(gap, gamma / 2), gamma**2 / 4), (log_union, sympy.log(delta))]


def _scale_identities() -> list[Identity]:
    tau = sympy.Symbol("tau", positive=True)
    j = sympy.Symbol("j", nonnegative=True, integer=True)
    gamma = 2**j * tau / 4
    sums = (gamma, 2 * gamma - tau / 4), (4 / gamma, 32 / tau - 4 / gamma)
    starts = [(term.subs(j, 0), total.subs(j, 0)) for term, total in sums]
    return starts + [(total + term.subs(j, j + 1), total.subs(j, j + 1)) for term, total in sums]
