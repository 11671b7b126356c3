"""Theorem 1.6: replicability and accuracy of whole runs, at the sharp schedule."""

from collections.abc import Iterator
from dataclasses import replace

from halfspace_spec.claim import Claim
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.target import MEDIUM, SMALL, Target
from halfspace_spec.schedules.algorithm_3 import sharp
from halfspace_verification.checks.guarantees import (
    MEASURED_TRIALS,
    accuracy_check,
    on_population,
    real_populations,
)
from halfspace_verification.checks.weakened import agreement_check, with_weakened_runs
from halfspace_verification.core.check import Check, Experiment, SampledCheck, under_fault
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.hard import geometric_simplex
from halfspace_verification.faults.searches import (
    TOO_FEW_FOR_THE_THRESHOLDS,
    TOO_FEW_SAMPLES,
    BestForFirst,
)
from halfspace_verification.learners.net_search import on_samples
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.cut_short import counted_as_failure
from halfspace_verification.runs.literal import Case, literal_runs

ID = "theorem-1.6"

LOG2_DRAWS = {SMALL: 14, MEDIUM: 18}
"""Where a search is cut short. Until then it is the proved search, draw for draw."""


def parameters_for(target: Target) -> Algorithm3Parameters:
    return replace(sharp(target).parameters, log2_draws=LOG2_DRAWS[target])


def case_of(target: Target, distribution: Distribution) -> Case:
    return Case(parameters_for(target), target, distribution)


def weakened_parameters(case: Case) -> tuple[str, Algorithm3Parameters]:
    """What the canary runs, and its description."""
    parameters = parameters_for(case.target)
    if case.distribution.name == "dust":  # a few samples show only its heavy atom
        return "with a fixed threshold of 0", replace(parameters, window=Window(0, 0))
    return "on 4 samples", on_samples(parameters, 4)


def searches(case: Case, chunk: int) -> Experiment:
    """Pairs of literal runs. One that was cut short counts against both guarantees."""
    return counted_as_failure(with_weakened_runs(ID, case, weakened_parameters(case)[1], chunk))


def agreement(claim: Claim, case: Case, experiment: Experiment) -> SampledCheck:
    return agreement_check(
        claim, case, experiment, weakened_parameters(case)[0], weakened_rate=0.13
    )


@checks_for(ID)
def literal(setting: Setting) -> Iterator[Check]:
    if not setting.full:
        return
    claim, tau = setting.claim(ID), SMALL.tau
    wide = replace(geometric_simplex(tau, 999, 0.997), name="geometric-simplex-1000")
    plans = [(case_of(SMALL, geometric_simplex(tau)), 32)]
    plans += [(case_of(SMALL, each), 64) for each in (dust(SMALL), wide)]
    plans += [(case_of(SMALL, Band(tau, d)), 4) for d in (10, 100)]
    plans += [(case_of(SMALL, Band(tau, 1000)), 1)]
    plans += [(case_of(MEDIUM, geometric_simplex(MEDIUM.tau)), 4)]
    for case, chunk in plans:
        experiment = searches(case, chunk)
        yield agreement(claim, case, experiment)
        if case.distribution.name == "geometric-simplex":
            yield accuracy_check(claim, case, experiment, design=float(case.target.delta) / 10)
    yield from seeded_faults(claim)


@checks_for(ID)
def real_data(setting: Setting) -> Iterator[Check]:
    """These margins are far below the τ of the schedule, so nothing is claimed."""
    for population in real_populations(setting):
        case = case_of(SMALL, population)
        trials = MEASURED_TRIALS if setting.population else 128
        yield from on_population(setting.claim(ID), case, setting, 2, trials)


def seeded_faults(claim: Claim) -> Iterator[SampledCheck]:
    case, dusty = case_of(SMALL, geometric_simplex(SMALL.tau)), case_of(SMALL, dust(SMALL))
    for on, fault, rate in ((case, TOO_FEW_SAMPLES, 0.42), (dusty, BestForFirst(), 0.5)):
        yield under_fault(agreement(claim, on, searches(on, 16)), fault, design=rate)
    accuracy = accuracy_check(claim, case, literal_runs(ID, case, 16, runs=1), design=0.01)
    yield under_fault(accuracy, TOO_FEW_FOR_THE_THRESHOLDS, design=0.25)


def dust(target: Target) -> Finite:
    """One heavy atom, and 99 that a run sees about ten of. Which point is best depends on those."""
    atoms, n = geometric_simplex(target.tau, 100).atoms, parameters_for(target).samples
    return Finite.of("dust", atoms, [10 * n] + [1] * 99)
