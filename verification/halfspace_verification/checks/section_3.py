"""The paper's own steps from the batch vectors to the output of Algorithm 1."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import sympy

from halfspace_reference.lemmas.section_3 import lemma_3_1, lemma_b_2, mass_below, pigeonhole_step
from halfspace_reference.projection import JLMatrix
from halfspace_reference.rounding import Grid
from halfspace_reference.vectors import Array, exact
from halfspace_spec.claim import Claim
from halfspace_spec.intervals import upper
from halfspace_spec.laws.pair import pair_disagreement
from halfspace_spec.parameters.rounding import MatrixKind, Rounding
from halfspace_verification.checks.rounded_images import Stage, errors, fan, two_averages
from halfspace_verification.core.check import (
    Canary,
    Check,
    Counterexample,
    SampledCheck,
    bound_check,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    bound_in,
    identity_check,
    law_within_bound,
)
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.statistics.assertions import AtMost


@checks_for("lemma-3.1")
def accuracy(setting: Setting) -> Iterator[Check]:
    claim, epsilon = setting.claim("lemma-3.1"), Fraction(49, 100)
    detail = "the worst case of polarisation, and the gap to the exponent of Lemma B.3"
    yield identity_check(claim.id, "algebra", detail, _polarisation_identities)

    def lemma(z: Array, points: Array, A: JLMatrix, grid: Grid) -> bool:
        return lemma_3_1(z, points, exact([1]), epsilon, A, grid)

    for kind in MatrixKind:
        stage = Stage(144, Fraction(1, 4), kind)
        z, points = fan([0.95])  # z is shortened below, as a mean of unit vectors is.
        experiment = errors("lemma-3.1", stage, 0.95 * z, points, 2 * epsilon, lemma, coarser=64)
        bound = claim.value(**stage.at, s=Fraction(9, 20), epsilon=epsilon)
        # No run fails where the bound is under 1, so the canary changes the grid, not a constant.
        coarse = AtMost("coarse", min(bound, 0.3), design=0.44)
        canary = Canary("the same bound on a grid 64 times as coarse", coarse)
        assertion = AtMost("inaccurate", bound, design=0.01)
        yield SampledCheck(claim.id, f"bound/{kind}", experiment, assertion, canary)


@checks_for("lemma-3.2")
def replicability(setting: Setting) -> Iterator[Check]:
    claim, B = setting.claim("lemma-3.2"), 1 << 23
    detail = "r = ρβ/(40√k) and B = 204800k(ln(20/ρ) + ¼)/(ρβ)² spend ρ/10 each"
    yield identity_check(claim.id, "algebra", detail, partial(_shares, claim))
    for kind in MatrixKind if setting.full else [MatrixKind.GAUSSIAN]:
        stage = Stage(64, Fraction(1, 2), kind)
        at = {**stage.at, "B": B, "s": Fraction(2, 3), "r": Fraction(1, 140)}
        law = pair_disagreement(Fraction(0), B, Rounding(stage.k, stage.pitch))
        gaussian = kind is MatrixKind.GAUSSIAN
        yield bound_check(
            claim,
            f"bound/{kind}",
            two_averages("paper", stage, B),
            "apart",
            at=at,
            design=law if gaussian else 0.88 * law,
            too_tight={"c": Fraction(1, 2000)},
            law=law if gaussian else None,
        )


@checks_for("lemma-b.2")
def vector_bernstein(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("lemma-b.2")
    detail = "the best Chernoff exponent, and the step that centres it at 0"
    yield identity_check(claim.id, "algebra", detail, partial(_bernstein_identities, claim))
    detail = "walks of up to 128 steps on a line and of 12 in the plane, over every end point"
    yield law_within_bound(claim, "enumeration", detail, _walks, {"c": Fraction(3, 2)})


@checks_for("pigeonhole-step")
def pigeonhole(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("pigeonhole-step")
    detail = "the number of vectors that must fail together"
    yield identity_check(claim.id, "algebra", detail, partial(_pigeonhole_identities, claim))
    detail = "B vectors that each get one point of their own wholly wrong, for B from 7 to 23"
    cases = partial(_pigeonholes, claim)
    yield law_within_bound(claim, "worst-case", detail, cases, {"c": Fraction(3, 2)})


def _walks() -> Cases:
    """Each coordinate of a step is ±size, so that every step has the same norm σ = μ."""
    for sizes, sigma, B in (((1,), 1, 8), ((1,), 1, 32), ((1,), 1, 128), ((3, 4), 5, 12)):
        ends = list(product(range(B + 1), repeat=len(sizes)))
        walks = [np.where(np.arange(B)[:, None] < ups, 1, -1) * sizes for ups in ends]
        ways = [math.prod(math.comb(B, up) for up in ups) for ups in ends]
        for eighths in range(1, 8):
            t = Fraction(sigma * eighths, 8)
            far = sum(w for w, X in zip(ways, walks, strict=True) if lemma_b_2(X.astype(object), t))
            yield {"t": t, "B": B, "sigma": sigma}, Fraction(far, sum(ways))


def _pigeonholes(claim: Claim) -> Cases:
    """w_i = (a, b·e_i) and x_i = (a, −b·e_i), with a² = τ/4 = 1 − b². The other mass is at e₀."""
    for u in range(4, 8):
        a, b = Fraction(2 * u, u * u + 1), Fraction(u * u - 1, u * u + 1)
        tau = 4 * a * a
        B = math.ceil(8 / tau - 2) - 1
        spokes = np.eye(B, dtype=object) * b
        w = np.column_stack([[a] * B, spokes])
        points = np.vstack([np.column_stack([[a] * B, -spokes]), exact([1] + [0] * B)])
        masses = exact([Fraction(1, 100)] * B + [1 - Fraction(B, 100)])
        at = {"p": max(mass_below(each, points, masses, tau / 4) for each in w), "tau": tau}
        if pigeonhole_step(w, points, masses, tau, upper(claim.enclose(**at))):
            raise Counterexample("too much mass has a thin margin", {**at, "B": B})
        yield at, mass_below(w.sum(axis=0) / B, points, masses, tau / 8)


def _polarisation_identities() -> list[Identity]:
    s, zx, zz, xx = sympy.symbols("s zx zz xx", positive=True)
    worst = ((1 - s) * (zz + xx + 2 * zx) - (1 + s) * (zz + xx - 2 * zx)) / 4
    return [(worst, zx - s * (zz + xx) / 2), ((s**2 - 2 * s**3 / 3) - (s**2 - s**3), s**3 / 3)]


def _shares(claim: Claim) -> list[Identity]:
    k, beta, rho, s = sympy.symbols("k beta rho s", positive=True)
    r = rho * beta / (40 * sympy.sqrt(k))
    B = 204800 * k * (sympy.log(20 / rho) + sympy.Rational(1, 4)) / (rho * beta) ** 2
    stretched = sympy.exp(-k * (s**2 - s**3) / 4)
    return [(bound_in(claim, k=k, beta=beta, s=s, r=r, B=B), rho / 5 + stretched)]


def _bernstein_identities(claim: Claim) -> list[Identity]:
    rate, r, t, B, sigma = sympy.symbols("rate r t B sigma", positive=True)
    V = B * sigma**2
    exponent = rate**2 * V - rate * r
    (best,) = sympy.solve(exponent.diff(rate), rate)
    stated = sympy.expand_log(sympy.log(bound_in(claim, t=t, B=B, sigma=sigma)), force=True)
    proved = exponent.subs(rate, best).subs(r, B * t - sympy.sqrt(V))
    return [(best, r / (2 * V)), (stated - proved, (B * t - 2 * sympy.sqrt(V)) ** 2 / (8 * V))]


def _pigeonhole_identities(claim: Claim) -> list[Identity]:
    part, tau, p = sympy.symbols("part tau p", positive=True)
    (failing,) = sympy.solve(-part + (1 - part) * tau / 4 - tau / 8, part)
    return [(p / failing, bound_in(claim, p=p, tau=tau))]
