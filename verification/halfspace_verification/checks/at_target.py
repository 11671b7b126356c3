"""Literal runs of our learners at a user's target, or on a user's distribution."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from numpy.random import Generator

from halfspace_reference.algorithm_3 import OutOfDraws
from halfspace_reference.correlated_sampling import SearchGivenUp
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.schedule import Schedule
from halfspace_verification.checks.guarantees import (
    MEASURED_TRIALS,
    both_guarantees,
    on_population,
    replicability_check,
    unshared_canary,
)
from halfspace_verification.core.check import Experiment, Outcomes, SampledCheck, Undecided
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.hard import simplex, simplex_size
from halfspace_verification.learners.record import Learner
from halfspace_verification.registry import Setting
from halfspace_verification.runs.literal import (
    GUARANTEES,
    OPPOSITE,
    UNSHARED,
    Case,
    Trial,
    literal_runs,
    opposite,
    unshared,
)
from halfspace_verification.statistics.budget import LEAST_SLACK

CHUNK_SAMPLES = 1 << 21

LOG2_DRAWS_WITHOUT_MARGIN = 12
"""With no margin a search of the net may never end, so it is followed only this far."""


def on_our_distributions(
    learner: Learner[Any], target: Target, setting: Setting
) -> Iterator[SampledCheck]:
    """Replicability on the hardest that we know for the learner, and accuracy on the simplex."""
    claim, tau, epsilon = setting.claim(learner.claim), target.tau, target.epsilon
    if population := setting.population:
        case, label = _case(learner, target, population, population.dimension, setting)
        checks = on_population(claim, case, setting, _chunk(case), MEASURED_TRIALS)
        yield from (_labelled(each, label) for each in _owed(learner, checks))
        return
    size = simplex_size(epsilon)
    widest = size if learner.rounds_every_coordinate else max(40, size)
    tight, label = _case(learner, target, simplex(tau, epsilon), widest, setting)
    if learner.replicable:
        on = learner.hard_to_replicate(tight.parameters, tau)
        d = on.dimension if learner.rounds_every_coordinate else widest
        case, _ = _case(learner, target, on, d, setting)
        runs = literal_runs(claim.id, case, _chunk(case))
        agreement = replicability_check(claim, case, runs, float(target.rho) / LEAST_SLACK)
        yield _labelled(replace(agreement, canary=unshared_canary(case)), label)
    runs = literal_runs(claim.id, tight, _chunk(tight), 1, {**GUARANTEES, OPPOSITE: opposite})
    _, accuracy = both_guarantees(claim, tight, runs, canary=None)
    yield _labelled(accuracy, label)


def on_users_distribution(
    learner: Learner[Any], target: Target, distribution: Distribution, setting: Setting
) -> Iterator[SampledCheck]:
    claim = setting.claim(learner.claim)
    case, label = _case(learner, target, distribution, distribution.dimension, setting)
    scores = {**GUARANTEES, UNSHARED: unshared, OPPOSITE: opposite, "searches": _searches_end}
    if hasattr(case.parameters, "log2_draws") and not distribution.has_margin(target.tau):
        draws = min(case.parameters.log2_draws, LOG2_DRAWS_WITHOUT_MARGIN)
        case = replace(case, parameters=replace(case.parameters, log2_draws=draws))  # type: ignore[type-var]
    runs = literal_runs(claim.id, case, _chunk(case), scores=scores)
    checks = both_guarantees(claim, case, _undecided_if_given_up(runs), unshared_canary(case))
    return (_labelled(each, label) for each in _owed(learner, checks))


def _case(
    learner: Learner[Any], target: Target, on: Distribution, dimension: int, setting: Setting
) -> tuple[Case, str]:
    schedule: Schedule[Any] = learner.scheduler(setting.schedule)(target, dimension)
    if learner.cost:
        learner.cost.require_feasible(schedule.parameters, dimension, tau=target.tau)
    label = schedule.name if schedule.proved else f"{schedule.name} (not proved)"
    return Case(schedule.parameters, target, on), label


def _chunk(case: Case) -> int:
    return 2 * min(16, math.ceil(Fraction(CHUNK_SAMPLES, 2 * case.parameters.samples)))


def _owed(learner: Learner[Any], checks: Iterator[SampledCheck]) -> Iterator[SampledCheck]:
    return (each for each in checks if learner.replicable or each.name.startswith("accuracy/"))


def _labelled(check: SampledCheck, schedule: str) -> SampledCheck:
    instance = {"schedule": schedule, **check.experiment.instance}
    return replace(check, experiment=replace(check.experiment, instance=instance))


def _searches_end(case: Case, trials: Sequence[Trial], _: Generator) -> list[float]:
    """A search that we cut short shows nothing about the learner, whose own goes on."""
    ran_out = any(isinstance(output, OutOfDraws) for each in trials for output in each.outputs)
    if ran_out and not case.distribution.has_margin(case.target.tau):
        raise SearchGivenUp(LOG2_DRAWS_WITHOUT_MARGIN)
    return []


def _undecided_if_given_up(runs: Experiment) -> Experiment:
    def draw(implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        try:
            return runs.draw(implementation, rng, trials)
        except SearchGivenUp:
            raise Undecided("on this data the search of the net is too long to follow") from None

    return replace(runs, draw=draw, redraw=None)
