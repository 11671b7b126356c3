"""Codebook rounding: each step of the proofs in spec/codebook.md."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_spec.claim import Claim, Constant
from halfspace_spec.claims import codebook as claims
from halfspace_spec.intervals import Interval, at_most, context, interval, upper
from halfspace_spec.laws.maximum import maximum
from halfspace_spec.laws.normal import normal_cdf
from halfspace_spec.parameters.codebook import Codebook, CodebookParameters
from halfspace_verification.core.check import (
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    bound_check,
    law_check,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    Point,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.codebook_laws import (
    Books,
    on_coin_flips,
    point_lost,
    winners_differ,
)
from halfspace_verification.verdicts import Evidence

WINNERS, AGREEMENT, MARGIN = "codebook-winners", "codebook-agreement", "codebook-margin"

STEP = Codebook(2, 16, Fraction(11, 10))
"""Small enough to draw every word of."""

SLIGHTLY_LESS = {"C": Fraction(11, 20)}
"""Than 1/√π, by 2.5%."""


@checks_for(WINNERS)
def winners(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(WINNERS)
    detail = "the density of a tie, and the integration by parts that gives μ"
    yield identity_check(WINNERS, "algebra", detail, _crossing_identities)
    detail = "the law, by quadrature in floats, for M = 3 to 2⁶⁴ and θ = 0.01 to 2"
    yield _in_floats(claim, detail, _winner_grid, SLIGHTLY_LESS)

    theta = Fraction(1, 10)
    turn = np.array([[1, math.cos(theta)], [0, math.sin(theta)]])

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        best = (rng.standard_normal((trials, STEP.books, STEP.words, 2)) @ turn).argmax(axis=2)
        return {"differ": (best[..., 0] != best[..., 1]).any(axis=1)}

    trials = Experiment(f"{WINNERS}/plane", draw, 1 << 13, {"step": STEP, "θ": theta})
    law, at = float(winners_differ(np.array(float(theta)), STEP)), {**_at(STEP), "theta": theta}
    half = {"C": Fraction(2, 5)}
    yield bound_check(claim, "bound", trials, "differ", at=at, design=law, too_tight=half, law=law)
    yield law_check(WINNERS, "law", trials, "differ", law)


@checks_for(AGREEMENT)
def agreement(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(AGREEMENT)
    detail = "leaving one vector out, the stretch of u, and the slope of the bound in ŝ"
    yield identity_check(AGREEMENT, "algebra", detail, _variance_identities)
    chord = replace(
        claim.as_stated,
        bound=claims.C * claims.SQUARED_CHORD,
        constants={"C": Constant(sympy.S.One)},
    )
    detail = "q² for two opposite atoms, over every count, for B up to 120"
    check = law_within_bound(chord, "chord", detail, _chord_grid, {"C": Fraction(19, 20)})
    yield replace(check, step="two averages lie close on the sphere: E‖u − u′‖²/R² ≤ q²")
    detail = "the exact law for one book of two words, on two opposite atoms, for B up to 120"
    yield law_within_bound(claim, "two-words", detail, _two_words, {"C": Fraction(2, 5)})
    detail = "the law in floats on two opposite atoms, and an approximate law on coin flips"
    yield _in_floats(claim, detail, _agreement_grid, SLIGHTLY_LESS)


@checks_for(MARGIN)
def margin(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(MARGIN)
    detail = "the third derivative of ln Φ, the slope at its zeros, and the curvature of Q"
    yield identity_check(MARGIN, "algebra", detail, _margin_identities)
    canary = ExactCanary("σ less a hundredth", lambda _: _dominates(Fraction(99, 100)))
    step = "the largest of M normals is over a normal about its median: Φ(x)^M ≤ Φ((x − a)/σ)"
    yield ExactCheck(MARGIN, "over-a-normal", lambda _: _dominates(1), canary=canary, step=step)
    detail = "the law, by quadrature in floats, for up to 3 books of up to 2⁶⁴ words"
    yield _in_floats(claim, detail, _margin_grid, {"C": Fraction(12, 25)})

    g = Fraction(1, 2)
    c = float(g / STEP.radius)

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        words = rng.standard_normal((trials, STEP.books, STEP.words, 2))
        best = (words @ [c, math.sqrt(1 - c * c)]).argmax(axis=2)
        return {"lost": np.take_along_axis(words[..., 0], best[..., None], 2).sum(axis=(1, 2)) <= 0}

    trials = Experiment(f"{MARGIN}/plane", draw, 1 << 13, {"step": STEP, "g": g})
    law, at, half = point_lost(STEP, float(g)), {**_at(STEP), "g": g}, {"C": Fraction(1, 4)}
    yield bound_check(claim, "bound", trials, "lost", at=at, design=law, too_tight=half, law=law)
    yield law_check(MARGIN, "law", trials, "lost", law)


def _in_floats(claim: Claim, detail: str, cases: Callable[[], Cases], too_tight: Point) -> Check:
    check = law_within_bound(claim, "law-within-bound", detail, cases, too_tight)
    return replace(check, evidence=Evidence.FLOATS)


def _at(step: Codebook) -> Point:
    best = maximum(step.words)
    values = {"mu": best.mean, "a": best.median, "sigma": best.spread}
    nearest = {name: upper(value).limit_denominator(10**6) for name, value in values.items()}
    return {"M": step.words, "m": step.books, "R": step.radius, **nearest}


def _winner_grid() -> Cases:
    for M, m, hundredths in product((3, 16, 4096, 2**64), (1, 5), (1, 5, 20, 200)):
        step, theta = Codebook(m, M, Fraction(2)), Fraction(hundredths, 100)
        law = winners_differ(np.array(float(theta)), step)
        # A law of 1 in floats cannot be told from the bound of 1.
        if law < 0.999:
            yield {**_at(step), "theta": theta}, Fraction(float(law))


def _two_atoms() -> Iterator[tuple[int, Fraction, Fraction]]:
    """B, R and the mass of one atom. The first R is about the least that B allows."""
    for B in (3, 12, 120):
        for R in (1 + Fraction(2, B - 1), Fraction(3)):
            yield from ((B, R, p) for p in (Fraction(1, 2), Fraction(13, 10 * B)))


def _chord_grid() -> Cases:
    """E‖u − u′‖² = 2(R² − ‖Eu‖²)."""
    for B, R, p in _two_atoms():
        height: Interval = sum(
            context().sqrt(R**2 - Fraction(2 * k - B, B) ** 2)
            * (math.comb(B, k) * p**k * (1 - p) ** (B - k))
            for k in range(B + 1)
        )
        yield {"B": B, "R": R, "p": p}, 2 * (1 - (height**2 + (2 * p - 1) ** 2) / R**2)


def _two_words() -> Cases:
    """Two words split directions at an angle θ with probability θ/π. Their μ is over 0.564."""
    iv = context()
    for B, R, p in _two_atoms():
        below, mean_angle = Fraction(0), interval(0)
        for k in range(B + 1):
            mass = math.comb(B, k) * p**k * (1 - p) ** (B - k)
            # θ is a difference of latitudes. This one is added if it is the higher of the two.
            latitude = iv.arcsin(Fraction(2 * k - B, B) / R)
            mean_angle += 2 * mass * (below - (1 - below - mass)) * latitude
            below += mass
        yield {"m": 1, "mu": Fraction(564, 1000), "B": B, "R": R, "p": p}, mean_angle / iv.pi


def _agreement_grid() -> Cases:
    for (B, R, p), M in product(_two_atoms(), (2, 4096)):
        step, z = Codebook(2, M, R), np.linspace(-1, 1, B + 1)
        mass = np.array([math.comb(B, j) * p**j * (1 - p) ** (B - j) for j in range(B + 1)], float)
        first, second = (each.reshape(-1, 1) for each in np.meshgrid(z, z))
        apart = Books(step).apart(first, second - first).reshape(B + 1, B + 1)
        yield {**_at(step), "B": B, "p": p}, Fraction(mass @ apart @ mass)
    for B, d in product((100, 10**6), (10, 1000)):
        yield (
            {**_at(STEP), "B": B, "d": d},
            Fraction(on_coin_flips(CodebookParameters(B, 1, STEP), d)),
        )


def _dominates(share: Fraction | int) -> Finding:
    """Φ(x)^M ≤ Φ((x − a)/σ), with σ times this share."""
    cases = list(product((2, 3, 16, 4096, 2**64), (1, 8, 64, 512, 2048), (-1, 1)))
    for M, steps, side in cases:
        best, n = maximum(M), Fraction(side * steps, 256)
        x = best.median + share * best.spread * n
        if not at_most(normal_cdf(x, 256) ** M, normal_cdf(n, 256)):
            return Finding(False, "the maximum is not over the normal", witness={"M": M, "n": n})
    return Finding(True, "up to 8σ from the median, for M = 2 to 2⁶⁴", instances=len(cases))


def _margin_grid() -> Cases:
    for M, m, tenths in product((2, 16, 4096, 2**64), (1, 2, 3), (1, 3, 5)):
        step, g = Codebook(m, M, STEP.radius), Fraction(tenths, 10)
        yield {**_at(step), "g": g}, Fraction(point_lost(step, float(g)))


def _normal(x: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """φ and Φ."""
    return sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi), (1 + sympy.erf(x / sympy.sqrt(2))) / 2


def _crossing_identities() -> list[Identity]:
    x, M = sympy.symbols("x M", positive=True)
    phi, power = _normal(x)[0], sympy.Function("Phi")(x)
    slope = sympy.diff(phi * power ** (M - 1), x).subs(power.diff(x), phi)
    return [
        (sympy.sqrt(2) * _normal(sympy.sqrt(2) * x)[0], 2 * sympy.sqrt(sympy.pi) * phi**2),
        (slope, (M - 1) * phi**2 * power ** (M - 2) - x * phi * power ** (M - 1)),
    ]


def _variance_identities() -> list[Identity]:
    B, R, z, w, y, s, room = sympy.symbols("B R z w y s room", positive=True)
    return [
        ((B * z - w) / (B - 1) - z, (z - w) / (B - 1)),
        (1 + sympy.diff(sympy.sqrt(R**2 - y**2), y) ** 2, R**2 / (R**2 - y**2)),
        (sympy.diff(s / (s + room), s), room / (s + room) ** 2),
    ]


def _margin_identities() -> list[Identity]:
    x, r, y, b, c, A = sympy.symbols("x r y b c A", positive=True)

    def slope(f: sympy.Expr) -> sympy.Expr:
        return f.diff(r) * -r * y + f.diff(y) * (1 - r * y)

    (phi, Phi), h = _normal(x), y * (y + r) - 1
    t = c / sympy.sqrt(1 - b * c**2)
    return [
        (sympy.diff(phi / Phi, x), -phi / Phi * (x + phi / Phi)),
        (slope(slope(r)), r * h),
        (slope(h).subs(r, 1 / y - y), 2 * y**3),
        (
            (A**2 * t * t.diff(c) ** 2 - t.diff(c, 2)) * (1 - b * c**2) ** sympy.Rational(7, 2),
            c * (A**2 - 3 * b * (1 - b * c**2)),
        ),
    ]
