"""Propositions F.2 and 1.5: whole runs of the private learner, at the proved parameters."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.parameters.target import SMALL, Target
from halfspace_spec.schedules import privacy
from halfspace_verification.checks.biting import FOR_ACCURACY
from halfspace_verification.checks.guarantees import accuracy_check
from halfspace_verification.checks.weakened import agreement_check, with_weakened_runs
from halfspace_verification.core.check import Check, under_fault
from halfspace_verification.core.exact_checks import Cases, law_within_bound
from halfspace_verification.distributions.adversaries import lopsided_pair
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.hard import geometric_simplex, simplex
from halfspace_verification.faults.schedules import Altered
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.cut_short import counted_as_failure
from halfspace_verification.runs.literal import Case, literal_runs

LOOSE = Target.of("0.3", "0.8", "0.5", "0.2")
STAKE = FOR_ACCURACY[0]

LOG2_DRAWS = {LOOSE: 11, SMALL: 14, STAKE: 14}
"""Where a search is given up. Until then it is the proved search, draw for draw."""


@checks_for("proposition-f.2")
def private_learner(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("proposition-f.2")

    def ratios() -> Cases:
        for alpha in map(Fraction, ("0.001", "0.1", "0.3", "1", "2", "10")):
            yield {"alpha": alpha}, privacy.private(SMALL, alpha).parameters.privacy_ratio

    detail = "the schedule's ratio is at most e^α, for α from 0.001 to 10"
    tight = {"C": Fraction(99, 100)}
    ratio = law_within_bound(setting.claim("definition-f.1"), "privacy", detail, ratios, tight)
    yield replace(ratio, claim=claim.id)

    at_stake: tuple[Target, Distribution] = STAKE, lopsided_pair(STAKE.tau, STAKE.epsilon)
    for target, distribution in [at_stake, *_plans(setting)]:
        case = _case(privacy.private(target, Fraction(1)).parameters, target, distribution)
        runs = counted_as_failure(literal_runs(claim.id, case, chunk=32, runs=1))
        check = accuracy_check(claim, case, runs, design=float(target.delta) / 5)
        yield check
        if distribution.name == "simplex":
            blunt = Altered("too-large-a-scale", lambda p: replace(p, scale=100 * p.scale))
            yield under_fault(check, blunt, design=0.35)


@checks_for("proposition-1.5")
def replicable_learner(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("proposition-1.5")
    for target, distribution in _plans(setting):
        case = _case(privacy.replicable(target).parameters, target, distribution)
        weakened = _on_few_samples(privacy.replicable(target).parameters)
        runs = counted_as_failure(with_weakened_runs(claim.id, case, weakened, chunk=16))
        check = agreement_check(claim, case, runs, "on 6 samples at s = 2")
        yield check
        if target == SMALL and distribution.name == "geometric-simplex":
            yield accuracy_check(claim, case, runs, design=float(target.delta) / 5)
            yield under_fault(check, Altered("too-few-samples", _on_few_samples), design=0.37)


def _on_few_samples(parameters: PrivateParameters) -> PrivateParameters:
    return replace(parameters, samples=6, scale=2)


def _plans(setting: Setting) -> list[tuple[Target, Distribution]]:
    if not setting.full:
        return []
    finite = [geometric_simplex(SMALL.tau), simplex(SMALL.tau, SMALL.epsilon)]
    return [*((SMALL, each) for each in finite), *((LOOSE, Band(LOOSE.tau, d)) for d in (10, 100))]


def _case(parameters: PrivateParameters, target: Target, distribution: Distribution) -> Case:
    return Case(replace(parameters, log2_draws=LOG2_DRAWS[target]), target, distribution)
