"""The steps behind the price of finite precision. Its bound is run with `hinge-to-error`."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate, product

import numpy as np
import sympy
from numpy.random import Generator
from scipy.special import ndtri

from halfspace_reference.lemmas.averaging import finite_precision
from halfspace_reference.lemmas.rounding import lemma_2_1
from halfspace_reference.projection import JLMatrix
from halfspace_reference.rounding import Grid, ak_round
from halfspace_reference.vectors import exact
from halfspace_spec.claims.finite_precision import LONGEST, SHORTEST_SQUARED
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import Interval, upper
from halfspace_spec.laws.rounding import error_tail
from halfspace_spec.parameters.rounding import MatrixKind, Rounding
from halfspace_spec.schedules.precision import margin_shift
from halfspace_verification.checks.rounded_images import STAGE, fan
from halfspace_verification.core.check import (
    Canary,
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    SampledCheck,
    fresh_seed,
)
from halfspace_verification.core.exact_checks import Identity, Point, identity_check
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.fast.shared import FloatShared
from halfspace_verification.implementations import Fast
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.statistics.assertions import AtMost

TOY_BITS = 3


@checks_for("finite-precision")
def word_sizes(setting: Setting) -> Iterator[Check]:
    claim = "finite-precision"
    detail = "the score splits into its ideal part and two small ones; R and l meet their exponents"
    yield identity_check(claim, "algebra", detail, _precision_identities)
    canary = ExactCanary("a level of q/100", partial(_norm_tails, Fraction(1, 100)))
    yield ExactCheck(claim, "norm-tails", partial(_norm_tails, Fraction(1)), canary=canary)
    canary = ExactCanary("no charge for the words", partial(_toy_words, Fraction(0)))
    step = Fraction(1, 1 << TOY_BITS)
    yield ExactCheck(claim, "short-words", partial(_toy_words, step), canary=canary)

    q = Fraction(1, 200)
    gamma, limit = margin_shift(Rounding(STAGE.k, STAGE.pitch), q), float(4 * q)
    instance = {**vars(STAGE), "q": q, "γ": f"{float(gamma):.4g}"}
    yield SampledCheck(
        claim,
        "margin-shift",
        Experiment("margin-shift", partial(_shifts, gamma), 2048, instance),
        AtMost("lost", limit, design=limit / 10),
        Canary("a shift of γ/2000", AtMost("lost more", limit, design=0.2)),
    )


def _shifts(gamma: Fraction, _: Implementation, rng: Generator, trials: int) -> Outcomes:
    """The stream's Gaussians, coupled to the normals that they are rounded from."""
    seed, k, (z, (x,)) = fresh_seed(rng), STAGE.k, fan([0.6])
    normals = ndtri(FloatShared(seed).uniforms("matrix", trials * 2 * k)).reshape(trials, 2, k)
    images = Fast().project(np.array([z, x]), k, MatrixKind.GAUSSIAN, seed, trials)
    b = STAGE.round(Fast(), images[:, :1], seed)[:, 0]
    Az, Ax = z @ normals / math.sqrt(k), x @ normals / math.sqrt(k)
    shift = ((Az + b - images[:, 0]) * Ax - b * images[:, 1]).sum(axis=1) / (Ax * Ax).sum(axis=1)

    def lemma(trial: int, A: JLMatrix, grid: Grid) -> bool:
        unrounded = np.array([exact(row) for row in normals[trial].T])
        return finite_precision(exact(z), exact(x), gamma / 2000, A, grid, unrounded)

    smaller = float(gamma) / 2000
    # Floats carry the shift to about 1e-15, so a trial that near the edge is left undecided.
    if np.abs(shift[:64] - smaller).min() > 1e-13:
        STAGE.redecide(shift > smaller, lemma, 2, seed)
    return {"lost": shift > float(gamma), "lost more": shift > smaller}


def _norm_tails(share: Fraction, _: Implementation) -> Finding:
    """χ²_k passes R²k, or stays under lk, with probability at most `share` of q."""
    worst = []
    for k, digits in product((2, 4, 16, 94, 378), (1, 3, 9, 30)):
        at: Point = {"k": k, "q": Fraction(1, 10**digits)}
        long = _chi_squared_tail(k, k * enclose(LONGEST, at) ** 2)
        short = 1 - _chi_squared_tail(k, k * enclose(SHORTEST_SQUARED, at))
        worst.append((max(upper(long), upper(short)) / at["q"], k, digits))
    ratio, k, digits = max(worst)
    detail = "each tail over q, for k from 2 to 378 and q down to 1e-30"
    shown = {"k": k, "q": f"1e-{digits}"}
    return Finding(ratio <= share, detail, float(share), float(ratio), shown, instances=len(worst))


def _chi_squared_tail(k: int, x: Interval) -> Interval:
    """For an even k, a Poisson variable of mean x/2 is under k/2."""
    first = x.ctx.exp(-x / 2)
    return sum(accumulate(range(1, k // 2), lambda term, j: term * x / (2 * j), initial=first))


def _toy_words(charge: Fraction, _: Implementation) -> Finding:
    """Every grid of short words, on points off the words' lattice. `charge` stands for 2⁻⁶⁴."""
    size = 1 << TOY_BITS
    grids = [
        Grid(Fraction(1), exact([Fraction(offset, size)]), exact([Fraction(threshold, size)]))
        for offset, threshold in product(range(size), range(1, size + 1))
    ]
    starts = Fraction(-100, 97), Fraction(0), Fraction(1, 97), Fraction(12, 97)
    gaps = Fraction(1, 50), Fraction(1, 7), Fraction(5, 6)
    for start in starts:
        z = exact([start])
        for gap in gaps:
            rate = Fraction(sum(lemma_2_1(z, z + gap, grid) for grid in grids), len(grids))
            if rate > gap + charge:
                return Finding(False, "a row differs too often", witness={"z": start, "gap": gap})
        # The monotone coupling moves an error by 2·charge at most just when this holds.
        for rank, error in enumerate(sorted((ak_round(z, grid) - z)[0] for grid in grids)):
            low, high = _triangular_cdf(error - 2 * charge), _triangular_cdf(error + 2 * charge)
            if not low * len(grids) <= rank <= high * len(grids) - 1:
                return Finding(False, "an error is too far off", witness={"z": start, "e": error})
    detail = f"both charges hold over all {len(grids)} grids of {TOY_BITS}-bit words"
    return Finding(True, detail, instances=len(starts) * len(gaps))


def _triangular_cdf(e: Fraction) -> Fraction:
    tail = error_tail(1, abs(e)) / 2
    return 1 - tail if e > 0 else tail


def _precision_identities() -> list[Identity]:
    Gz, Gx, Ez, Ex, e, ideal, y, r = sympy.symbols("Gz Gx Ez Ex e ideal y r", positive=True)
    real, rest = (Gz + Ez + e) * (Gx + Ex), (Ez + e - ideal) * Gx + (Gz + Ez + e) * Ex
    by_name = {"k": 1, "q": sympy.exp(-y)}
    R, short = (
        each.xreplace({symbol: by_name[symbol.name] for symbol in each.free_symbols})
        for each in (LONGEST, SHORTEST_SQUARED)
    )
    return [
        (real, (Gz + ideal) * Gx + rest),
        ((R - 1) ** 2 / 2, y),
        ((r**2 - 1 - sympy.log(r**2) - (r - 1) ** 2).diff(r), 2 * (r - 1) / r),
        (sympy.log(short).subs(y, r**2 / 4), -r - r**2 / 2),
    ]
