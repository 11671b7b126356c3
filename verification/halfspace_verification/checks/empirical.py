"""The empirical schedules, which were fitted on models, held to runs of the algorithms."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from halfspace_spec.claim import Claim
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.empirical import MEASURED, SLACK, empirical
from halfspace_verification.checks.algorithm_3 import dust
from halfspace_verification.checks.biting import biting_checks
from halfspace_verification.checks.guarantees import (
    accuracy_check,
    real_populations,
    replicability_check,
    unshared_canary,
)
from halfspace_verification.core.check import Check, Experiment, SampledCheck
from halfspace_verification.distributions import adversaries
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.hard import geometric_simplex, noise, pair, simplex, star
from halfspace_verification.learners import learner_named
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.in_law import in_law_runs
from halfspace_verification.runs.literal import Case, literal_runs
from halfspace_verification.statistics.assertions import AtMost

ID = "empirical-schedules"
TARGET = MEASURED[1].easiest


@checks_for(ID)
def literal(setting: Setting) -> Iterator[Check]:
    claim, tau, epsilon = setting.claim(ID), TARGET.tau, TARGET.epsilon
    for algorithm in MEASURED:
        learner = learner_named(algorithm)
        for check in biting_checks(claim, learner, learner.scheduler("empirical"), learner.id):
            yield _named(learner.id, check)
        if not setting.full:
            continue
        parameters = empirical(algorithm, TARGET).parameters
        n = getattr(parameters, "batch_size", 10)
        both: list[Distribution] = [simplex(tau, epsilon), geometric_simplex(tau)]
        accuracy, agreement = _hardest(algorithm)
        agreement += [pair(tau, n), star(tau, n), Band(tau, 10), dust(TARGET)]
        agreement += real_populations(setting)
        for distribution in (*both, *accuracy, *agreement):
            case = Case(parameters, TARGET, distribution)
            runs = literal_runs(f"{ID}/{algorithm}", case, 32, 1 if distribution in accuracy else 2)
            if distribution not in accuracy:
                yield _named(f"algorithm-{algorithm}", _replicable(claim, case, runs))
            if distribution not in agreement:
                yield _named(f"algorithm-{algorithm}", _accurate(claim, case, runs))


@checks_for(ID)
def in_law(setting: Setting) -> Iterator[Check]:
    """Algorithm 1 alone can be followed to the far corner of its range."""
    if not setting.full:
        return
    claim, target = setting.claim(ID), MEASURED[1].hardest
    parameters = empirical(1, target).parameters
    assert isinstance(parameters, Algorithm1Parameters)
    on_star = Case(parameters, target, star(target.tau, parameters.batch_size))
    runs = in_law_runs(ID, on_star, 256)
    design = float(target.rho / SLACK)
    yield _named("algorithm-1/in-law", replicability_check(claim, on_star, runs, design))
    on_pair = Case(parameters, target, adversaries.lopsided_pair(target.tau, target.epsilon))
    yield _named("algorithm-1/in-law", _accurate(claim, on_pair, in_law_runs(ID, on_pair, 256)))


@checks_for(ID)
def slack(setting: Setting) -> Iterator[Check]:
    """Between the corners of the range, the rates are held to their limits ÷ the slack."""
    if not setting.full:
        return
    claim = setting.claim(ID)
    target = Target.of("0.199", "0.3", "0.3", "0.1")
    case = Case(empirical(1, target).parameters, target, simplex(target.tau, target.epsilon))
    accurate = _accurate(claim, case, in_law_runs(ID, case, 256))
    yield _named("algorithm-1/slack", _with_slack(accurate, "inaccurate", target.delta, 0.9))
    target = Target.of("0.144", "0.7", "0.1", "0.05")
    noisy = adversaries.mixture(Fraction(4, 5), Fraction(95, 1000), 48)
    case = Case(empirical(3, target).parameters, target, noisy)
    replicable = _replicable(claim, case, literal_runs(f"{ID}/3", case, 32))
    yield _named("algorithm-3/slack", _with_slack(replicable, "disagree", target.rho, 0.75))


def _with_slack(check: SampledCheck, outcome: str, limit: Fraction, design: float) -> SampledCheck:
    """It has trials enough for a rate that is the part `design` of its bound."""
    bound = float(limit / SLACK)
    return replace(check, assertion=AtMost(outcome, bound, design=design * bound))


def _hardest(algorithm: int) -> tuple[list[Distribution], list[Distribution]]:
    """The adversaries that come nearest to δ, and those that come nearest to ρ."""
    tau, epsilon = TARGET.tau, TARGET.epsilon
    if algorithm == 3:
        return [*adversaries.against_thresholds(TARGET)], [*adversaries.nearly_learnable(TARGET)]
    tight = adversaries.lopsided_pair(tau, epsilon), adversaries.tight_simplex(tau, epsilon)
    fan = adversaries.fan(tau, Fraction(9, 10), 2 * epsilon)
    # Inseparable batches are slow to solve, and these axes make an SVM vary nearly as much.
    return [*tight, fan], [Finite.of("axes-80", np.eye(80)) if algorithm == 1 else noise(32)]


def _replicable(claim: Claim, case: Case, runs: Experiment) -> SampledCheck:
    """Some of these runs never disagree, so no smaller ρ would serve as the canary."""
    check = replicability_check(claim, case, runs, float(case.target.rho) / SLACK)
    return replace(check, canary=unshared_canary(case))


def _accurate(claim: Claim, case: Case, runs: Experiment) -> SampledCheck:
    return accuracy_check(claim, case, runs, design=float(case.target.delta / SLACK))


def _named(prefix: str, check: SampledCheck) -> SampledCheck:
    return replace(check, name=f"{prefix}/{check.name}")
