"""The two boosted learners of Table 1.1: whole runs, at the proved parameters."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy

from halfspace_reference.boosting import measure
from halfspace_reference.vectors import exact
from halfspace_spec.claim import Claim
from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_spec.parameters.target import MEDIUM, SMALL, Target
from halfspace_spec.schedules.boosting import proved
from halfspace_verification.checks.guarantees import (
    accuracy_check,
    measured_checks,
    replicability_check,
)
from halfspace_verification.checks.weakened import agreement_check, with_weakened_runs
from halfspace_verification.core.check import Check, under_fault
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    identity_check,
    law_within_bound,
)
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.hard import geometric_simplex, pair, simplex
from halfspace_verification.distributions.placing import embedded
from halfspace_verification.faults.schedules import Altered
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.in_law_boosting import in_law_boosting
from halfspace_verification.runs.literal import Case, literal_runs

LOOSE = Target.of("0.4", "0.7", "0.7", "0.3")
"""Only at such targets can the proved samples be drawn one by one."""

FEW = 3
WALK = 80


@checks_for("boosting-rounds")
def rounds(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("boosting-rounds")
    detail = "the slopes of the potential, of ln M and of γ·sinh γ − cosh γ"
    yield identity_check(claim.id, "algebra", detail, _potential_identities)

    def cases() -> Cases:
        for gamma in map(Fraction, ("9/10", "1/2", "1/4")):
            M = measure(exact(range(-WALK, WALK + 1)), gamma)
            law, visits = exact([0] * WALK + [1] + [0] * WALK), exact([0] * len(M))
            for _ in range(WALK):
                visits += law
                law = ((1 + gamma) * np.roll(law, 1) + (1 - gamma) * np.roll(law, -1)) / 2
            yield {"gamma": gamma}, Fraction((visits * M).sum())

    detail = f"{WALK} weak hypotheses that are each right at random, with probability (1 + γ)/2"
    yield law_within_bound(claim, "random-walk", detail, cases, {"C": Fraction(3, 2)})


def _potential_identities() -> list[Identity]:
    g, gamma = sympy.symbols("g gamma", positive=True)
    M, potential = (1 + gamma * g / 8) ** -8, 8 / (7 * gamma) * (1 + gamma * g / 8) ** -7
    fall = gamma * sympy.sinh(gamma) - sympy.cosh(gamma) + 1
    return [
        (potential.diff(g), -M),
        (-M.diff(g) / M, gamma / (1 + gamma * g / 8)),
        (fall.diff(gamma), gamma * sympy.cosh(gamma)),
    ]


@checks_for("ilps-box", "ilps-foam")
def whole_runs(setting: Setting) -> Iterator[Check]:
    for cells in Cells if setting.full else ():
        claim = setting.claim(f"ilps-{cells}")
        yield from _in_law(claim, cells)
        yield from _literal(claim, cells)


def _case(target: Target, on: Finite, cells: Cells) -> Case:
    return Case(proved(target, on.dimension, cells).parameters, target, on)


def _in_law(claim: Claim, cells: Cells) -> Iterator[Check]:
    plans = [(SMALL, embedded(simplex(SMALL.tau, SMALL.epsilon), 10))]
    plans += [(MEDIUM, simplex(MEDIUM.tau, MEDIUM.epsilon))]
    plans += [(MEDIUM, pair(MEDIUM.tau, 6)), (MEDIUM, geometric_simplex(MEDIUM.tau))]
    plans += [(SMALL, embedded(simplex(SMALL.tau, SMALL.epsilon), 1000))]
    for target, on in plans:
        case = _case(target, on, cells)
        runs = in_law_boosting(claim.id, case, chunk=512 if on.dimension < 100 else 64)
        for check in (
            replicability_check(claim, case, runs, design=float(target.rho) / 200),
            accuracy_check(claim, case, runs, design=0.001),
        ):
            yield replace(check, name=f"in-law/{check.name}", beside={})


def _literal(claim: Claim, cells: Cells) -> Iterator[Check]:
    case = _case(LOOSE, pair(LOOSE.tau, 1), cells)
    weakened = replace(proved(LOOSE, 2, cells).parameters, round_size=FEW)
    runs = with_weakened_runs(claim.id, case, weakened, chunk=4)
    agreement = agreement_check(claim, case, runs, f"on {FEW} samples a round")
    accuracy = accuracy_check(claim, case, runs, design=0.001)
    yield from (agreement, accuracy)
    few = Altered("too-few-samples", lambda p: replace(p, round_size=1))
    yield under_fault(agreement, few, design=0.85)
    yield under_fault(accuracy, Altered("one-coarse-round", _one_coarse_round), design=0.6)

    # No proved size can be run on continuous data, so nothing is claimed here.
    parameters = replace(proved(SMALL, 5, cells).parameters, round_size=4000)
    case = Case(parameters, SMALL, Band(SMALL.tau, 5))
    yield from measured_checks(claim, case, literal_runs(claim.id, case, chunk=8), 512)


def _one_coarse_round(p: BoostingParameters) -> BoostingParameters:
    return replace(p, rounds=1, round_size=1000, side=100 * p.side)
