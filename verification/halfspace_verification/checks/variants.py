"""Centre rounding and no projection: the step alone, and whole runs at their schedules."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_reference.lemmas.rounding import lemma_2_1
from halfspace_reference.rounding import centre_grid, centre_round
from halfspace_reference.vectors import exact
from halfspace_spec.claim import Claim
from halfspace_spec.laws.pair import pair_disagreement
from halfspace_spec.laws.rounding import error_tail, rounded_apart
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.rounding import Scheme
from halfspace_spec.parameters.target import LARGE, MEDIUM, SMALL
from halfspace_spec.schedules.algorithm_1 import sharp
from halfspace_spec.schedules.variants import centre_rounding, no_projection
from halfspace_verification.checks.biting import biting_checks
from halfspace_verification.checks.guarantees import accuracy_check, replicability_check
from halfspace_verification.core.check import (
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    bound_check,
    law_check,
    under_fault,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.hard import pair, simplex, star
from halfspace_verification.faults.schedules import TOO_COARSE_A_GRID, TOO_FEW_BATCHES
from halfspace_verification.learners.averaging import ALGORITHM_1
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.literal import Case, disagree, literal_runs

CENTRE, UNPROJECTED = "centre-rounding", "no-projection"

BETA = Fraction(3, 8)
STEPS = 12
"""An enumeration takes every offset that is a multiple of β/STEPS."""


@checks_for(CENTRE)
def centre(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(CENTRE)
    detail = "the uniform law's generating function and variance; the exponent is −6α²/β²"
    yield identity_check(CENTRE, "algebra", detail, _uniform_identities)
    canary = ExactCanary("a grid twice as coarse", lambda _: _enumerate(2 * BETA))
    yield ExactCheck(CENTRE, "enumeration", lambda _: _enumerate(BETA), canary=canary)
    detail = "x flat in k = 4 to 400 coordinates, α from β/8 to 2β"
    yield law_within_bound(claim, "law-within-bound", detail, _tail_grid, {"c": 7})
    canary = ExactCanary("a saving of 3", lambda _: _saves(3))
    yield ExactCheck(CENTRE, "half-the-batches", lambda _: _saves(2), canary=canary)

    # Sixteen uniform errors have the law of eight triangular ones.
    alpha = BETA / 2
    experiment, law = _deviations(16, alpha), float(error_tail(8, 4 * alpha / BETA))
    at = {"alpha": alpha, "beta": BETA}
    yield bound_check(
        claim, "bound/k=16", experiment, "moved", at=at, design=law, too_tight={"c": 16}, law=law
    )
    yield law_check(CENTRE, "law/k=16", experiment, "moved", law)

    parameters = centre_rounding(SMALL).parameters
    yield from biting_checks(claim, ALGORITHM_1, centre_rounding)
    if setting.full:
        yield from _whole_runs(claim, lambda _: parameters, disagreement=0.14)
    few = Case(replace(parameters, batches=20), SMALL, pair(SMALL.tau, parameters.batch_size))
    law = pair_disagreement(SMALL.tau, 20, parameters.rounding)
    experiment = literal_runs(f"{CENTRE}/law", few, chunk=128, scores={"disagree": disagree})
    yield law_check(CENTRE, "pair-law", experiment, "disagree", law, 0.06 if setting.full else 0.25)


@checks_for(UNPROJECTED)
def unprojected(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(UNPROJECTED)
    detail = "w = ±(1, …, 1)/√d, for d up to 16 and B up to 8"
    yield law_within_bound(
        claim, "law-within-bound", detail, _two_point_grid, {"C": 1 + Fraction(1, 10)}
    )
    yield from biting_checks(claim, ALGORITHM_1, no_projection)
    if setting.full:
        yield from _whole_runs(claim, lambda d: no_projection(SMALL, d).parameters, 0.09)
        for check in _whole_runs(
            claim,
            lambda d: no_projection(SMALL, d, Scheme.ALON_KLARTAG).parameters,
            0.08,
            "/AKround",
        ):
            yield replace(check, name=f"AKround/{check.name}")


def _whole_runs(
    claim: Claim,
    schedule: Callable[[int], Algorithm1Parameters],
    disagreement: float,
    suffix: str = "",
) -> Iterator[Check]:
    """`schedule` gives the parameters for a dimension. The rates only set the trial caps."""
    name = claim.id + suffix
    parameters = schedule(star(SMALL.tau, 1).dimension)
    case = Case(parameters, SMALL, star(SMALL.tau, parameters.batch_size))
    agreement = replicability_check(claim, case, literal_runs(name, case, chunk=32), disagreement)
    yield agreement
    atoms = simplex(SMALL.tau, SMALL.epsilon)
    case = Case(schedule(atoms.dimension), SMALL, atoms)
    accuracy = accuracy_check(claim, case, literal_runs(name, case, chunk=32, runs=1), 0.01)
    yield accuracy
    if not suffix:
        yield under_fault(agreement, TOO_FEW_BATCHES, design=0.42)
        yield under_fault(accuracy, TOO_COARSE_A_GRID, design=0.3)
        case = Case(schedule(20), SMALL, Band(SMALL.tau, 20))
        experiment = literal_runs(name, case, chunk=4)
        yield replicability_check(claim, case, experiment, design=0.04, too_tight=1 / 50)


def _deviations(k: int, alpha: Fraction) -> Experiment:
    """The reference's own source, on floats. z lies on the unshifted grid, and below zero."""
    beta = float(BETA)
    z = -beta * np.arange(k)

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        errors = centre_round(z, beta, beta * rng.random((trials, k))) - z
        return {"moved": np.abs(errors.sum(axis=1)) / math.sqrt(k) > float(alpha)}

    return Experiment(f"{CENTRE}/deviations/k={k}", draw, 1 << 14, {"β": BETA, "α": alpha, "k": k})


def _uniform_identities() -> list[Identity]:
    s, e, alpha = sympy.symbols("s e alpha", positive=True)
    cell = (e, -sympy.S.Half, sympy.S.Half)
    variance = sympy.integrate(e**2, cell)
    best = alpha / variance
    return [
        (sympy.integrate(sympy.exp(s * e), cell), (sympy.exp(s / 2) - sympy.exp(-s / 2)) / s),
        (variance, sympy.Rational(1, 12)),
        (variance * best**2 / 2 - best * alpha, -6 * alpha**2),
    ]


def _enumerate(side: Fraction) -> Finding:
    """The laws for β, against the rounding on a grid of this side."""
    step = BETA / STEPS
    offsets = [exact([side * i / STEPS]) for i in range(STEPS)]
    uniform = Counter(range(-STEPS // 2, STEPS // 2))
    pairs = list(product((-17, -1, 0, 5), (0, 1, 7, STEPS, STEPS + 2)))
    for start, gap in pairs:
        z, z_prime = exact([start * step]), exact([(start + gap) * step])
        errors = Counter((centre_round(z, side, o) - z)[0] / step for o in offsets)
        apart = Fraction(sum(lemma_2_1(z, z_prime, centre_grid(side, o)) for o in offsets), STEPS)
        if errors != uniform or apart != rounded_apart(z - z_prime, BETA):
            witness = {"z": z[0], "z′": z_prime[0], "apart": apart, "errors": sorted(errors)}
            return Finding(False, "the errors or the collisions break their law", witness=witness)
    detail = f"errors are uniform, and collisions AKround's, over all {STEPS} offsets"
    return Finding(True, detail, instances=len(pairs))


def _tail_grid() -> Cases:
    for root, eighths in product((2, 4, 10, 20), (1, 2, 4, 6, 8, 12, 16)):
        size = Fraction(eighths, 8)
        yield {"alpha": size * BETA, "beta": BETA}, error_tail(root**2 // 2, size * root)


def _saves(factor: int) -> Finding:
    """To within the rounding of the two pitches and of B."""
    targets = SMALL, MEDIUM, LARGE
    for target in targets:
        ours, usual = centre_rounding(target).parameters.batches, sharp(target).parameters.batches
        if ours > math.ceil(Fraction(usual, factor) * Fraction(1001, 1000)):
            witness = {"target": target, "batches": ours, "with AKround": usual}
            return Finding(False, f"the batches are not 1/{factor} of AKround's", witness=witness)
    detail = f"B is at most 1.001/{factor} of the sharp schedule's"
    return Finding(True, detail, instances=len(targets))


def _two_point_grid() -> Cases:
    """z − z′ is 2(N − B)/(B√d) in each coordinate, where N is Binomial(2B, ½)."""
    for root, B, beta in product((1, 2, 4), (1, 2, 8), (Fraction(1), Fraction(8), Fraction(256))):
        law = sum(
            Fraction(math.comb(2 * B, N), 4**B)
            * rounded_apart([Fraction(2 * (N - B), B * root)] * root**2, beta)
            for N in range(2 * B + 1)
        )
        yield {"d": root**2, "s2": 1, "B": B, "beta": beta}, Fraction(law)
