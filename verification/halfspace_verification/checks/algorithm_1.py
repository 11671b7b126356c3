"""Theorem 1.3: replicability and accuracy of whole runs, at the sharp schedule."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from halfspace_spec.claim import Claim
from halfspace_spec.laws.pair import pair_disagreement
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.target import LARGE, MEDIUM, SMALL, Target
from halfspace_spec.schedules.algorithm_1 import sharp
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.guarantees import (
    MEASURED_TRIALS,
    accuracy_check,
    on_population,
    real_populations,
    replicability_check,
)
from halfspace_verification.core.check import Check, SampledCheck, law_check, under_fault
from halfspace_verification.core.samples import Sample
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.hard import pair, simplex, star
from halfspace_verification.fast.svm import batch_mean
from halfspace_verification.faults.schedules import (
    TOO_COARSE_A_GRID,
    TOO_FEW_BATCHES,
    TOO_SMALL_A_K,
    SkippedRounding,
)
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.in_law import in_law_runs
from halfspace_verification.runs.literal import Case, disagree, literal_runs

ID = "theorem-1.3"


STAR_DISAGREEMENT = {SMALL: 0.14, MEDIUM: 0.055, LARGE: 0.0425}
SIMPLEX_FAILURE = {SMALL: 0.007, MEDIUM: 0.0025, LARGE: 0.0002}
"""The rates that the trial caps are designed for. No verdict depends on them."""


def hard_cases(target: Target) -> tuple[Case, Case, Case]:
    """The pair, the star and the simplex."""
    parameters = sharp(target).parameters
    tau, n = target.tau, parameters.batch_size
    return (
        Case(parameters, target, pair(tau, n)),
        Case(parameters, target, star(tau, n, 0.2 if target == LARGE else 0.3)),
        Case(parameters, target, simplex(tau, target.epsilon)),
    )


@checks_for(ID)
def literal(setting: Setting) -> Iterator[Check]:
    if not setting.full:
        return
    claim = setting.claim(ID)
    on_pair, on_star, on_simplex = hard_cases(SMALL)
    for case, rate in ((on_pair, _pair_law(on_pair)), (on_star, STAR_DISAGREEMENT[SMALL])):
        yield replicability_check(claim, case, literal_runs(ID, case, chunk=32), rate)
    experiment = literal_runs(ID, on_simplex, chunk=32, runs=1)
    yield accuracy_check(claim, on_simplex, experiment, SIMPLEX_FAILURE[SMALL])

    for d in (20, 100, 1000):
        case = replace(on_simplex, distribution=Band(SMALL.tau, d))
        experiment = literal_runs(ID, case, chunk=4 if d < 1000 else 1)
        yield replicability_check(claim, case, experiment, design=0.06, too_tight=1 / 50)

    _, on_star, on_simplex = hard_cases(MEDIUM)
    experiment = literal_runs(ID, on_star, chunk=2)
    yield replicability_check(claim, on_star, experiment, STAR_DISAGREEMENT[MEDIUM])
    experiment = literal_runs(ID, on_simplex, chunk=4, runs=1)
    yield accuracy_check(claim, on_simplex, experiment, SIMPLEX_FAILURE[MEDIUM])
    yield from seeded_faults(claim)


@checks_for(ID)
def in_law(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(ID)
    for target in (MEDIUM, LARGE) if setting.full else ():
        on_pair, on_star, on_simplex = hard_cases(target)
        runs = partial(in_law_runs, ID, chunk=128)
        for check in (
            replicability_check(claim, on_pair, runs(on_pair), _pair_law(on_pair)),
            replicability_check(claim, on_star, runs(on_star), STAR_DISAGREEMENT[target]),
            accuracy_check(claim, on_simplex, runs(on_simplex), SIMPLEX_FAILURE[target]),
        ):
            yield replace(check, name=f"in-law/{check.name}")

    # With few batches the runs disagree often, so both samplers can be held close to the law.
    on_pair = hard_cases(SMALL)[0]
    case = replace(on_pair, parameters=replace(sharp(SMALL).parameters, batches=40))
    for name, experiment in (
        ("literal", literal_runs(f"{ID}/law", case, chunk=128, scores={"disagree": disagree})),
        ("in-law", in_law_runs(f"{ID}/law", case, chunk=512)),
    ):
        tolerance = 0.03 if setting.full else 0.15
        yield law_check(ID, f"pair-law/{name}", experiment, "disagree", _pair_law(case), tolerance)


@checks_for(ID)
def real_data(setting: Setting) -> Iterator[Check]:
    """These margins are far below any τ whose schedule can be run, so nothing is claimed."""
    target = Target.of("0.2", "0.5", "0.3", "0.1") if setting.full else SMALL
    for population in real_populations(setting):
        case = Case(sharp(target).parameters, target, population)
        trials = MEASURED_TRIALS if setting.population else 64
        yield from on_population(setting.claim(ID), case, setting, 2, trials)


def seeded_faults(claim: Claim) -> Iterator[SampledCheck]:
    _, on_star, on_simplex = hard_cases(SMALL)
    agreement = replicability_check(claim, on_star, literal_runs(ID, on_star, 16), design=0.14)
    yield under_fault(agreement, TOO_FEW_BATCHES, design=0.55)
    yield under_fault(agreement, SkippedRounding(_mean), design=0.99)
    accuracy = accuracy_check(claim, on_simplex, literal_runs(ID, on_simplex, 16, 1), design=0.007)
    yield under_fault(accuracy, TOO_COARSE_A_GRID, design=0.3)
    yield under_fault(accuracy, TOO_SMALL_A_K, design=0.3)


def _mean(parameters: Algorithm1Parameters, sample: Sample) -> Floats:
    return batch_mean(sample, parameters.batches, parameters.batch_size)[0]


def _pair_law(case: Case) -> float:
    assert isinstance(case.parameters, Algorithm1Parameters)
    return pair_disagreement(case.target.tau, case.parameters.batches, case.parameters.rounding)
