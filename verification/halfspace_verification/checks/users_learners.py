"""A user's learner: both guarantees on each distribution, and on the worst that a search finds."""

from collections.abc import Iterator
from dataclasses import replace

from halfspace_spec.claim import Claim
from halfspace_spec.parameters.target import Target
from halfspace_verification.checks.guarantees import both_guarantees
from halfspace_verification.core.check import Canary, SampledCheck
from halfspace_verification.distributions.distribution import Distribution, Known
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.learners.users import UserLearner
from halfspace_verification.runs.literal import (
    FIRST_ROWS,
    GUARANTEES,
    OPPOSITE,
    Case,
    first_rows,
    literal_runs,
    opposite,
    pairs_for,
)
from halfspace_verification.search.hardest import FOUND, GUARANTEE, Outcome
from halfspace_verification.statistics.assertions import AtMost

SCORES = {**GUARANTEES, OPPOSITE: opposite, FIRST_ROWS: first_rows}


def on_distribution(
    claim: Claim,
    learner: UserLearner,
    target: Target,
    distribution: Distribution,
    runs: int = 2,
    found_as: str = "",
) -> Iterator[SampledCheck]:
    case, rho = Case(learner.parameters(target), target, distribution, found_as), float(target.rho)
    assert learner.cost
    learner.cost.require_feasible(case.parameters, distribution.dimension)  # type: ignore[arg-type]
    # Where the labels are coin flips, the first rows always differ. Elsewhere they need not.
    canary = None
    if isinstance(distribution, Known) and not getattr(distribution, "labels", None):
        copier = AtMost(FIRST_ROWS, rho, design=(1 + rho) / 2)
        canary = Canary(
            "a learner that returns its first rows (a test of the scoring only)", copier
        )
    experiment = literal_runs(claim.id, case, pairs_for(case), runs, SCORES)
    return both_guarantees(claim, case, experiment, canary)


def found_id(learner: UserLearner, target: Target, outcome: Outcome) -> str:
    return f"{learner.id}/{GUARANTEE[outcome]}/{FOUND}@{target.label}"


def on_found(
    claim: Claim, learner: UserLearner, target: Target, outcome: Outcome, found: Finite
) -> SampledCheck:
    """Fresh trials, under an id that the search never used."""
    runs = 2 if outcome == "disagree" else 1
    checks = on_distribution(claim, learner, target, replace(found, name=FOUND), runs, found.name)
    (check,) = (each for each in checks if each.id == found_id(learner, target, outcome))
    return check
