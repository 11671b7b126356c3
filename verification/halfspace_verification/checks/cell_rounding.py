"""The three roundings of the boosted learners: of a mean, to a box, and to a foam cell."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_reference.cell_rounding import box_round, bump, foam_round
from halfspace_reference.shared import Shared
from halfspace_reference.statistical_query import r_stat
from halfspace_reference.vectors import Array, exact
from halfspace_spec.laws.correlated_sampling import foam_apart
from halfspace_spec.laws.rounding import rounded_apart
from halfspace_verification.checks.correlated_sampling import binomial, one_by_one, tolerance
from halfspace_verification.core.check import Check, Experiment, Outcomes, bound_check, law_check
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    Point,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.in_law_boosting import foams_twice
from halfspace_verification.verdicts import Evidence

SIDE = Fraction(3, 8)


@checks_for("statistical-query")
def statistical_query(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("statistical-query")

    def law(m: int, w: Fraction, p: Fraction) -> Fraction:
        pairs = product(enumerate(binomial(m, p)), repeat=2)
        return sum(
            (a * b * rounded_apart([Fraction(c - e, m)], w) for (c, a), (e, b) in pairs), 0 * p
        )

    def cases() -> Cases:
        halves = Fraction(1, 2), Fraction(1, 10)
        for m, w, p in product((1, 2, 8, 24), (Fraction(1), *halves), halves):
            yield {"m": m, "w": w}, law(m, w, p)

    detail = "the mean of up to 24 coins, over every pair of samples"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(1, 2)})

    m, w = 4, Fraction(1, 2)

    def apart(rng: Generator, shared: Shared) -> bool:
        return (
            len({r_stat(coins, w, shared) for coins in rng.integers(2, size=(2, m)).tolist()}) > 1
        )

    experiment, rate = one_by_one(claim.id, "apart", apart, m=m, w=w), float(law(m, w, w))
    at: Point = {"m": m, "w": w}
    tight = {"C": Fraction(1, 3)}
    yield bound_check(
        claim, "bound", experiment, "apart", at=at, design=rate, too_tight=tight, law=rate
    )
    yield law_check(claim.id, "law", experiment, "apart", rate, tolerance(setting))


@checks_for("box-rounding")
def boxes(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("box-rounding")

    def cases() -> Cases:
        for root, halvings in product((1, 2, 4, 10), range(0, 16, 3)):
            gap, d = SIDE / 2**halvings, root**2
            yield {"d": d, "distance": root * gap, "side": SIDE}, rounded_apart([gap] * d, SIDE)

    detail = "an equal gap in each of up to 100 coordinates"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(99, 100)})

    gap = exact([1, -1, 1, -1]) * SIDE / 5
    experiment, law = _literal(claim.id, box_round, gap), float(rounded_apart(gap, SIDE))
    at: Point = {"d": 4, "distance": 2 * SIDE / 5, "side": SIDE}
    tight = {"C": Fraction(1, 2)}
    yield bound_check(
        claim, "bound/d=4", experiment, "apart", at=at, design=law, too_tight=tight, law=law
    )
    yield law_check(claim.id, "law/d=4", experiment, "apart", law, tolerance(setting))


@checks_for("foam-rounding")
def foams(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("foam-rounding")
    detail = "the bump has mean 8/15 and Fisher information 40 in each coordinate"
    yield identity_check(claim.id, "algebra", detail, _bump_identities)

    def cases() -> Cases:
        for gap in (Fraction(1, 2**halvings) for halvings in range(12)):
            yield {"distance": gap * SIDE, "side": SIDE}, foam_apart(gap)

    detail = "a gap in one coordinate, in any dimension"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(37, 10)})

    step = Fraction(1, 4)
    law, along_one = (
        float(foam_apart(step)),
        _literal(claim.id, foam_round, exact([step * SIDE, 0])),
    )
    yield law_check(claim.id, "law/d=2", along_one, "apart", law, tolerance(setting))
    in_law = _in_law(np.array([float(step), 0]))
    yield law_check(claim.id, "law/in-law/d=2", in_law, "apart", law, 0.03)

    # Spread over many coordinates, a gap is separated most often. A box would do so always.
    for d in (16, 1024):
        distance = Fraction(1, 10)
        experiment = _in_law(np.full(d, float(distance) / math.sqrt(d)))
        at, tight = {"distance": distance, "side": Fraction(1)}, {"C": 2}
        name = f"bound/in-law/d={d}"
        yield bound_check(claim, name, experiment, "apart", at=at, design=0.4, too_tight=tight)


def _literal(
    name: str, rounding: Callable[[Array, Fraction, Shared], Array], gap: Array
) -> Experiment:
    z = exact(np.linspace(-0.7, 0, len(gap)))

    def apart(_: Generator, shared: Shared) -> bool:
        return bool((rounding(z, SIDE, shared) != rounding(z + gap, SIDE, shared)).any())

    return one_by_one(name, "apart", apart, side=SIDE, gap=", ".join(map(str, gap)))


def _in_law(gap: Array) -> Experiment:
    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        z = np.zeros((trials, len(gap)))
        return {"apart": foams_twice(z, z + gap, rng)[1]}

    instance = {"d": len(gap), "side": 1, "distance": round(math.hypot(*gap), 9)}
    chunk = max(64, 8192 // len(gap))
    return Experiment(f"foam-rounding/in-law/d={len(gap)}", draw, chunk, instance, Evidence.IN_LAW)


def _bump_identities() -> list[Identity]:
    e, half = sympy.Symbol("e"), sympy.Rational(1, 2)
    f, mean = bump(np.array([e], object)), sympy.Rational(8, 15)
    information = sympy.integrate(sympy.cancel(f.diff(e) ** 2 / f), (e, -half, half)) / mean
    return [(sympy.integrate(f, (e, -half, half)), mean), (information, sympy.Integer(40))]
