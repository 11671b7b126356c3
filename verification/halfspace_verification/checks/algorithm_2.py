"""Theorem 1.4: replicability and accuracy of whole runs, at the sharp schedule."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from halfspace_spec.claim import Claim
from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters
from halfspace_spec.parameters.target import SMALL
from halfspace_spec.schedules.algorithm_2 import sharp
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.guarantees import (
    accuracy_check,
    on_population,
    plain_svm_canary,
    real_populations,
    replicability_check,
)
from halfspace_verification.core.check import Check, SampledCheck, under_fault
from halfspace_verification.core.samples import Sample
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.hard import noise, simplex
from halfspace_verification.faults.schedules import (
    TOO_COARSE_A_GRID,
    TOO_FEW_BATCHES,
    TOO_SMALL_A_K,
    SkippedRounding,
)
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.literal import Case, literal_runs

ID = "theorem-1.4"


NOISE = noise(4)
"""Labels that are coin flips. Replicability is claimed without a margin, and is hardest here."""


def case_on(distribution: Distribution) -> Case:
    return Case(sharp(SMALL, distribution.dimension).parameters, SMALL, distribution)


@checks_for(ID)
def literal(setting: Setting) -> Iterator[Check]:
    if not setting.full:
        return
    claim = setting.claim(ID)
    yield _on_simplex(claim)
    yield _on_noise(claim)
    # Runs disagree too rarely on the band to refute any smaller ρ.
    for case in (case_on(Band(SMALL.tau, d)) for d in (3, 10)):
        agreement = replicability_check(claim, case, literal_runs(ID, case, chunk=1), design=0.01)
        yield replace(agreement, canary=plain_svm_canary(case))
    yield from seeded_faults(claim)


@checks_for(ID)
def real_data(setting: Setting) -> Iterator[Check]:
    """These margins are far below any τ whose schedule can be run, so nothing is claimed."""
    for case in map(case_on, real_populations(setting)):
        # A run takes over a million examples, so it has fewer trials than the other algorithms.
        yield from on_population(setting.claim(ID), case, setting, 1, 96)


def seeded_faults(claim: Claim) -> Iterator[SampledCheck]:
    agreement, accuracy = _on_noise(claim), _on_simplex(claim)
    yield under_fault(agreement, TOO_FEW_BATCHES, design=0.55)
    yield under_fault(agreement, SkippedRounding(_mean), design=0.99)
    yield under_fault(accuracy, TOO_COARSE_A_GRID, design=0.3)
    yield under_fault(accuracy, TOO_SMALL_A_K, design=0.25)


def _on_simplex(claim: Claim) -> SampledCheck:
    case = case_on(simplex(SMALL.tau, SMALL.epsilon))
    return accuracy_check(claim, case, literal_runs(ID, case, chunk=4, runs=1), design=0.007)


def _on_noise(claim: Claim) -> SampledCheck:
    case = case_on(NOISE)
    return replicability_check(claim, case, literal_runs(ID, case, chunk=2), design=0.14)


def _mean(parameters: Algorithm2Parameters, sample: Sample) -> Floats:
    from halfspace_verification.fast.algorithm_2 import exact_mean

    return exact_mean(sample, parameters.sgd, parameters.batches).astype(np.float64)
