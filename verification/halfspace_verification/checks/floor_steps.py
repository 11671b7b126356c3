"""The steps of the floor's proof, each alone (spec/floor.md)."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_spec.floor import GAMMA, floor, geometry
from halfspace_spec.intervals import as_float, at_most
from halfspace_spec.laws.axes import accurate_part, cap_ratio
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.check import (
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    law_check,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.axes import members, share_wrong
from halfspace_verification.registry import Setting, checks_for

HALF = Fraction(1, 2)

DIRECTIONS = (3, 4), (-20, 21), (9, -40), (1, 2, 2), (2, -3, 6), (1, -1, 1, 1), (1, 2, -2, 4)
"""Each has a whole length, so that a is rational."""

MOST_TALLIES = {"quick": 10, "full": 15}

FEW_AXES = range(2, 100)
"""The proof of `floor` leaves these to interval arithmetic."""


@checks_for("axes-smoothness")
def smoothness(setting: Setting) -> Iterator[Check]:
    most = MOST_TALLIES[setting.profile]
    detail = f"every event on the counts, for k up to 4 and up to {most} vectors of counts"
    claim, tight = setting.claim("axes-smoothness"), {"C": Fraction(399, 100)}
    yield law_within_bound(claim, "enumeration", detail, lambda: _steepest_events(most), tight)


@checks_for("axes-accurate-part")
def accurate_parts(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("axes-accurate-part")

    def cases() -> Cases:
        for k, gamma in product((2, 3, 10, 99), (Fraction(1, 1000), GAMMA, Fraction(2, 5))):
            yield {"k": k, "gamma": gamma}, accurate_part(k, gamma)

    detail = "k from 2 to 99, γ from 0.001 to 0.4"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": HALF})
    detail = "the generating function at the chosen θ is the bound"
    yield identity_check(claim.id, "algebra", detail, _chernoff)
    for k, gamma in ((3, GAMMA), (12, Fraction(1, 4))):
        law = as_float(accurate_part(k, gamma))
        yield law_check(claim.id, f"law/k={k}", _one_hypothesis(k, gamma), "accurate", law)


@checks_for("cap-ratio")
def cap_ratios(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("cap-ratio")

    def cases() -> Cases:
        for k, base in product((2, 3, 10, 99, 1000), (HALF, Fraction(7, 10), Fraction(9, 10))):
            v = min(base**k, HALF)
            yield {"k": k, "v": v}, cap_ratio(k, v)

    detail = "k from 2 to 1,000, v from 2⁻ᵏ to 1/2"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(21, 20)})
    detail = "a cap's boundary has the slope (k − 2)·cot θ in its measure"
    yield identity_check(claim.id, "algebra", detail, _concavity)


@checks_for("axes-floor")
def levels(_: Setting) -> Iterator[Check]:
    detail = "the two integrals over the levels t, and the ratio of the slopes of W and ψ"
    yield identity_check("axes-floor", "algebra", detail, _level_integrals)


@checks_for("floor")
def closed_form(setting: Setting) -> Iterator[Check]:
    canary = ExactCanary("H ≥ 0.6·(k − 1)", lambda _: _few_axes(Fraction(3, 5)))
    step = "m₀ ≤ 2/5 and H ≥ (k − 1)/2 at γ = 1/9"
    yield ExactCheck("floor", "few-axes", lambda _: _few_axes(HALF), canary=canary, step=step)

    def cases() -> Cases:
        rates = ("1e-6", "1e-6"), ("0.1", "0.05"), ("0.3", "0.1")
        for tau, (rho, delta), d in product(("0.5", "0.1", "0.08", "1e-5"), rates, (20, 10**12)):
            target = Target.of("0.001", tau, rho, delta)
            yield vars(target) | {"d": d}, Fraction(floor(target, d))

    detail = "the floor that `plan` shows, for τ from 0.5 to 10⁻⁵"
    yield law_within_bound(setting.claim("floor"), "plan", detail, cases, {"C": Fraction(1, 690)})


def _steepest_events(most: int) -> Cases:
    for direction, mass, samples in product(DIRECTIONS, (Fraction(1), HALF), range(1, most)):
        length = math.isqrt(sum(x * x for x in direction))
        a = [Fraction(x, length) for x in direction]
        if math.comb(samples + len(a) - (mass == 1), samples) <= most:
            yield {"N": samples, "mass": mass}, _steepest(a, mass, samples)


def _steepest(a: list[Fraction], mass: Fraction, samples: int) -> Fraction:
    """The largest ‖∇f‖²/(f(1 − f)) of any set of count vectors, in whole numbers.

    The order of the examples does not depend on a, so no other event is steeper.
    """
    masses = [mass * x * x for x in a] + [1 - mass] * (mass < 1)
    rows = []
    for drawn in combinations_with_replacement(range(len(masses)), samples):
        counts = Counter(drawn)
        orders = math.factorial(samples) // math.prod(map(math.factorial, counts.values()))
        chance = orders * math.prod(masses[i] for i in drawn)
        slopes = [chance * 2 * counts[i] / x for i, x in enumerate(a)]
        radial = sum(slope * x for slope, x in zip(slopes, a, strict=True))
        rows.append([chance, *(slope - radial * x for slope, x in zip(slopes, a, strict=True))])
    one = math.lcm(*(entry.denominator for row in rows for entry in row))
    events = np.zeros((1, len(a) + 1), object)
    for row in rows:
        events = np.vstack([events, events + np.array([int(e * one) for e in row], object)])
    return max(Fraction(sum(g * g for g in slope), f * (one - f)) for f, *slope in events[1:-1])


def _one_hypothesis(k: int, gamma: Fraction) -> Experiment:
    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        return {"accurate": share_wrong(members(k, rng, trials), np.ones(k)) <= float(gamma)}

    return Experiment(f"axes/one-hypothesis/k={k}", draw, 1 << 14, {"k": k, "γ": gamma})


def _chernoff() -> list[Identity]:
    """x and y stand for the cube roots of γ and 1 − γ, up to a common factor."""
    x, y = sympy.symbols("x y", positive=True)
    cubes = x**3 + y**3
    gamma, theta = x**3 / cubes, (y - x) * cubes / (2 * x**2 * y**2)
    right, wrong = cubes / (y**2 * (x + y)), cubes / (x**2 * (x + y))
    generating = (1 / sympy.sqrt(right) + 1 / sympy.sqrt(wrong)) / 2
    return [
        (1 - 2 * theta * gamma, right),
        (1 + 2 * theta * (1 - gamma), wrong),
        (generating**2, (x + y) ** 3 / (4 * cubes)),
    ]


def _concavity() -> list[Identity]:
    k, theta = sympy.symbols("k theta", positive=True)
    boundary = sympy.sin(theta) ** (k - 2)
    return [(boundary.diff(theta) / boundary, (k - 2) * sympy.cos(theta) / sympy.sin(theta))]


def _level_integrals() -> list[Identity]:
    """With t = (1 + sin x)/2, the weight √(t(1 − t)) is cos(x)/2."""
    x = sympy.Symbol("x", positive=True)
    t, weight = (1 + sympy.sin(x)) / 2, sympy.cos(x) / 2
    psi, levels = 2 * t * (1 - t), (x, 0, sympy.pi / 2)
    return [
        (weight**2, t * (1 - t)),
        (sympy.integrate(weight * t.diff(x), levels), sympy.pi / 16),
        (weight * t.diff(x) / t, 1 - t),
        (sympy.integrate(1 - t, levels), sympy.pi / 4 - sympy.Rational(1, 2)),
        (-weight * t.diff(x) / psi.diff(x), sympy.cos(x) / sympy.sin(x) / 4),
    ]


def _few_axes(slope: Fraction) -> Finding:
    for k in FEW_AXES:
        m, ratio = geometry(k, GAMMA)
        if not (at_most(m, Fraction(2, 5)) and at_most(slope * (k - 1), ratio)):
            witness = {"k": k, "m₀": as_float(m), "H": as_float(ratio)}
            return Finding(False, "m₀ is too large or H too small", witness=witness)
    return Finding(True, f"each k up to {FEW_AXES[-1]}", instances=len(FEW_AXES))
