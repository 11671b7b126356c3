"""What is proved about a given run."""

from dataclasses import dataclass

from halfspace_spec.disagreement import disagreement
from halfspace_spec.intervals import rounded_up
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.labs.training import Run

FRESH_RUNS = (
    ". With these parameters, two fresh samples and a fresh seed would disagree with probability "
    "at most {:g}; that does not cover this digest"
)


@dataclass(frozen=True)
class Guarantee:
    applies: bool
    """Whether both theorems' conditions hold, as far as a file can show them."""
    disagreement_at_most: float | None
    """Proved for two fresh samples of this size, from any distribution, and a fresh seed.

    It does not cover a tuned recipe's own seed, or the sample that the recipe was tuned on.
    """
    explanation: str


def guarantee(run: Run, margin: float | None) -> Guarantee:
    """`margin` is that of the file's points in the recipe's space, if the recipe has a target."""
    recipe, parameters = run.model.recipe, run.parameters
    bound = 1.0
    if not isinstance(parameters, Algorithm3Parameters):
        bound = float(rounded_up(disagreement(parameters.rounding, parameters.batches), 3))
    rho = bound if bound < 1 else None
    alone = FRESH_RUNS.format(rho) if rho else ""
    if recipe.target is None:
        return Guarantee(False, rho, f"none applies, as the recipe has no proved schedule{alone}")
    from halfspace_verification.labs.proved import covered

    target = Target.of(*recipe.target)
    if not covered(parameters, target, recipe.space.dimension):
        return Guarantee(False, rho, f"none applies: this is not the schedule for {target}{alone}")
    if margin is None or margin < target.tau:
        return Guarantee(False, rho, f"none applies, as the file lacks the margin τ{alone}")
    return Guarantee(
        True,
        rho or float(target.rho),
        f"(ε, τ, ρ, δ) = {target} is proved for independent rows and a seed drawn at random, if "
        "the population has the margin τ, as this file does",
    )
