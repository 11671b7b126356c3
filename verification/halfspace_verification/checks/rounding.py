"""Lemmas 2.1 and 2.2, as printed and sharpened."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_reference.lemmas.rounding import lemma_2_1, lemma_2_2
from halfspace_reference.rounding import Grid, ak_round
from halfspace_reference.vectors import Array, exact
from halfspace_spec.laws.rounding import error_tail, rounded_apart
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.redecide import grid_of, redecide
from halfspace_verification.core.check import (
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    bound_check,
    fresh_seed,
    law_check,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for

BETA = Fraction(3, 8)

STEPS = 12
"""An enumeration takes every offset and threshold that is a multiple of 1/STEPS."""


def collisions(name: str, z: Floats, z_prime: Floats) -> Experiment:
    """Outcome 'apart': the bad event of Lemma 2.1."""

    def draw(implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        seed = fresh_seed(rng)
        rounded = implementation.round(np.array([z, z_prime]), BETA, seed, trials)
        apart = (rounded[:, 0] != rounded[:, 1]).any(axis=1)
        if implementation.follows_stream:
            points = exact(z), exact(z_prime)
            redecide(apart, lambda t: lemma_2_1(*points, grid_of(seed, t, len(z), BETA)), seed)
        return {"apart": apart}

    instance = {"β": BETA, "z": z.tolist(), "z′": z_prime.tolist()}
    return Experiment(f"collisions/{name}", draw, 1 << 14, instance, operations=("round",))


def deviations(name: str, z: Floats, x: Floats, alpha: Fraction) -> Experiment:
    """Outcome 'moved': the bad event of Lemma 2.2."""

    def draw(implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        seed = fresh_seed(rng)
        rounded = implementation.round(z[None], BETA, seed, trials)[:, 0]
        moved = ~(np.abs((rounded - z) @ x) <= float(alpha))
        if implementation.follows_stream:
            given = exact(z), exact(x), alpha
            redecide(moved, lambda t: lemma_2_2(*given, grid_of(seed, t, len(z), BETA)), seed)
        return {"moved": moved}

    instance = {"β": BETA, "α": alpha, "z": z.tolist(), "x": x.tolist()}
    return Experiment(f"deviations/{name}", draw, 1 << 13, instance, operations=("round",))


@checks_for("lemma-2.1", "lemma-2.1-sharp")
def stability(setting: Setting) -> Iterator[Check]:
    printed, sharp = setting.claim("lemma-2.1"), setting.claim("lemma-2.1-sharp")
    detail = "p(z) solves its defining equation; 1 − (1 − a)(1 − b) is a + b − ab"
    yield identity_check(printed.id, "algebra", detail, _stability_identities)
    canary = ExactCanary("the law times 2", lambda _: _enumerate_collisions(2))
    yield ExactCheck(printed.id, "enumeration", lambda _: _enumerate_collisions(1), canary=canary)
    for claim in (printed, sharp):
        detail = "k up to 16, gaps from β/1024 to β"
        yield law_within_bound(
            claim, "law-within-bound", detail, _gap_grid, {"C": Fraction(99, 100)}
        )

    # The sharp bound is met with equality on one coordinate, so its law is sampled in its place.
    one = np.array([-1 / 32]), np.array([1 / 32])
    yield law_check(sharp.id, "law/k=1", collisions("k=1", *one), "apart", _law(*one))
    z = np.array([0, -0.75, 0.3, -100.1])
    four = z, z + np.array([1, -1, 2, -2]) / 64
    experiment = collisions("k=4", *four)
    at = {"distance": sum(abs(exact(four[0]) - exact(four[1]))), "beta": BETA}
    law, tight = _law(*four), {"C": Fraction(1, 2)}
    yield bound_check(
        printed, "bound/k=4", experiment, "apart", at=at, design=law, too_tight=tight, law=law
    )
    yield law_check(printed.id, "law/k=4", experiment, "apart", law)


@checks_for("lemma-2.2", "lemma-2.2-sharp")
def inner_products(setting: Setting) -> Iterator[Check]:
    printed, sharp = setting.claim("lemma-2.2"), setting.claim("lemma-2.2-sharp")
    detail = "rounding is unbiased; Hoeffding's exponent is −2α²/β²"
    yield identity_check(printed.id, "algebra", detail, _hoeffding_identities)
    detail = "the triangular law's generating function and variance; the exponent is −3α²/β²"
    yield identity_check(sharp.id, "algebra", detail, _triangular_identities)
    canary = ExactCanary("a flat law", lambda _: _enumerate_errors(slope=0))
    yield ExactCheck(printed.id, "enumeration", lambda _: _enumerate_errors(1), canary=canary)

    # Points on the unshifted grid and below zero are where a wrong offset or floor shows.
    z, x, alpha = np.linspace(0, -15 * float(BETA), 16), np.full(16, 1 / 4), BETA * 3 / 4
    experiment = deviations("k=16", z, x, alpha)
    law = float(error_tail(16, 4 * alpha / BETA))
    at = {"alpha": alpha, "beta": BETA}
    for claim in (printed, sharp):
        detail = "x flat in k = 1 to 100 coordinates, α from β/4 to 5β"
        tight = {"c": Fraction(7, 2)}
        yield law_within_bound(claim, "law-within-bound", detail, _deviation_grid, tight)
        yield bound_check(
            claim, "bound/k=16", experiment, "moved", at=at, design=law, too_tight={"c": 7}, law=law
        )
    yield law_check(printed.id, "law/k=16", experiment, "moved", law)
    single = deviations("k=1", np.array([0.1]), np.array([1.0]), BETA / 2)
    yield law_check(printed.id, "law/k=1", single, "moved", float(error_tail(1, Fraction(1, 2))))


def _law(z: Floats, z_prime: Floats) -> float:
    return float(rounded_apart(exact(z) - exact(z_prime), BETA))


def _stability_identities() -> list[Identity]:
    z, corner, beta, p, a, b = sympy.symbols("z corner beta p a b")
    _, solved = sympy.solve_linear(p * corner + (1 - p) * (corner + beta), z, symbols=[p])
    return [(solved, 1 - (z - corner) / beta), (a + b - (1 - (1 - a) * (1 - b)), a * b)]


def _hoeffding_identities() -> list[Identity]:
    z, corner, beta = sympy.symbols("z corner beta", positive=True)
    p = 1 - (z - corner) / beta
    return [(p * corner + (1 - p) * (corner + beta), z), _chernoff(sympy.Rational(1, 4), 2)]


def _triangular_identities() -> list[Identity]:
    s, e = sympy.symbols("s e", positive=True)
    generating = sympy.integrate((1 - e) * (sympy.exp(s * e) + sympy.exp(-s * e)), (e, 0, 1))
    variance = sympy.integrate(2 * (1 - e) * e**2, (e, 0, 1))
    squared_sinh = ((sympy.exp(s / 2) - sympy.exp(-s / 2)) / s) ** 2
    return [(generating, squared_sinh), (variance, sympy.Rational(1, 6)), _chernoff(variance, 3)]


def _chernoff(variance: sympy.Expr, constant: int) -> Identity:
    """The best Chernoff exponent at this variance, in units of β², is −constant·α²/β²."""
    s, alpha, beta = sympy.symbols("s alpha beta", positive=True)
    exponent = variance * beta**2 * s**2 / 2 - s * alpha
    (best,) = sympy.solve(exponent.diff(s), s)
    return exponent.subs(s, best), -constant * alpha**2 / beta**2


def _gap_grid() -> Cases:
    for k, halvings in product((1, 2, 5, 16), range(11)):
        gap = BETA / 2**halvings
        yield {"distance": k * gap, "beta": BETA}, rounded_apart([gap] * k, BETA)


def _deviation_grid() -> Cases:
    for root, quarters in product((1, 2, 3, 4, 6, 10), (1, 2, 3, 4, 6, 8, 12, 20)):
        size = Fraction(quarters, 4)
        yield {"alpha": size * BETA, "beta": BETA}, error_tail(root**2, size * root)


def _every_grid() -> Iterator[Grid]:
    for offset, threshold in product(range(STEPS), range(1, STEPS + 1)):
        yield Grid(BETA, _in_steps(offset), exact([Fraction(threshold, STEPS)]))


def _in_steps(steps: int) -> Array:
    return exact([BETA * steps / STEPS])


def _enumerate_collisions(factor: int) -> Finding:
    grids = list(_every_grid())
    pairs = list(product((-17, -1, 0, 5), (0, 1, 7, STEPS, STEPS + 2)))
    for start, gap in pairs:
        z, z_prime = _in_steps(start), _in_steps(start + gap)
        rate = Fraction(sum(lemma_2_1(z, z_prime, grid) for grid in grids), len(grids))
        law = factor * rounded_apart(z - z_prime, BETA)
        if rate != law:
            witness = {"z": z[0], "z′": z_prime[0], "β": BETA, "rate": rate, "law": law}
            return Finding(False, "the rate over all grids is not the law", witness=witness)
    detail = f"the law holds exactly over all {len(grids)} grids of step 1/{STEPS}"
    return Finding(True, detail, instances=len(pairs))


def _enumerate_errors(slope: int) -> Finding:
    triangle = Counter({j: STEPS - slope * abs(j) for j in range(1 - STEPS, STEPS)})
    starts = -17, -1, 0, 5
    for start in starts:
        z = _in_steps(start)
        errors = Counter((ak_round(z, grid) - z)[0] * STEPS / BETA for grid in _every_grid())
        if errors != triangle:
            witness = {"z": z[0], "β": BETA, "grids by error": sorted(errors.items())}
            return Finding(False, "the errors over all grids are not triangular", witness=witness)
    detail = f"errors are exactly triangular over all grids of step 1/{STEPS}"
    return Finding(True, detail, instances=len(starts))
