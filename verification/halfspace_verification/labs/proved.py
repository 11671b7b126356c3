"""Recipes from the proved schedules. Those load SymPy, so only a run with a target imports this."""

from dataclasses import asdict

from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.intervals import scientific
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.codebook import DEFAULT_WORDS, CodebookParameters
from halfspace_spec.parameters.rounding import GridVariant, Scheme
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import algorithm_1, algorithm_2, algorithm_3, codebook, variants
from halfspace_verification.arrays import Integers
from halfspace_verification.datafiles.errors import DoesNotFit
from halfspace_verification.labs import spaces
from halfspace_verification.labs.dataset import Dataset
from halfspace_verification.labs.options import RecipeOptions
from halfspace_verification.labs.recipe import Recipe, TunedOn
from halfspace_verification.labs.recipe_learners import (
    CodebookLearner,
    Learner,
    NetLearner,
    SGDLearner,
    SVMLearner,
)
from halfspace_verification.labs.training import AnyParameters, fingerprint, signed_points

MARKED_ROWS = 256


def proved_recipe(
    data: Dataset, seed: str, options: RecipeOptions, training: Integers, order: list[int]
) -> Recipe:
    """The sharp schedule, with the allowed last step that reads the fewest rows."""
    target = options.target
    assert target
    if options.algorithm == 2 and options.variant not in ("auto", "none"):
        raise ParameterOutOfRange("only Algorithm 1 has proved schedules for the variants")
    space = spaces.as_given(data, order)
    d = space.dimension
    choices = [_scheduled(target, d, options.algorithm, ending) for ending in options.endings]
    if options.algorithm == "codebook":
        choices = [_with_books(target, d, options.words or DEFAULT_WORDS)]
    parameters = min(choices, key=lambda each: each.samples)
    if parameters.samples > len(training):
        raise DoesNotFit(
            f"the proved schedule for {target} needs {scientific(parameters.samples, 9)} training "
            f"rows, and the data give {len(training)}; leave out the target to tune a recipe"
        )
    # The order of the coordinates comes from this file, so the recipe is marked as its own.
    first = signed_points(data, space, training[:MARKED_ROWS])
    return Recipe(
        seed=seed,
        label=data.label,
        classes=data.classes,
        space=space,
        layout=data.layout,
        held_out_percent=options.held_out_percent,
        learner=_learner(parameters),
        target=(target.epsilon, target.tau, target.rho, target.delta),
        tuned_on=TunedOn(rows=len(first), sha256=fingerprint(first)),
    )


def covered(p: AnyParameters, target: Target, d: int) -> bool:
    # A stored recipe of Algorithm 2 may take more steps than the schedule, and keeps its proof.
    if isinstance(p, Algorithm2Parameters):
        return algorithm_2.sharp_proof_covers(p, target, d)
    if isinstance(p, CodebookParameters):
        return p == _with_books(target, d, p.rounding.words)
    if isinstance(p, Algorithm3Parameters):
        return p == _scheduled(target, d, 3, GridVariant.NONE)
    return p == _scheduled(target, d, 1, p.rounding.variant)


def _with_books(target: Target, d: int, words: int) -> CodebookParameters:
    return codebook.sharp(target, d, words).parameters


def _scheduled(target: Target, d: int, algorithm: int | str, ending: GridVariant) -> AnyParameters:
    if algorithm == 3:
        return algorithm_3.sharp(target, d).parameters
    if algorithm == 2:
        return algorithm_2.sharp(target, d).parameters
    if not ending.projected:
        return variants.no_projection(target, d, ending.scheme).parameters
    centre = ending.scheme == Scheme.CENTRE
    return (variants.centre_rounding if centre else algorithm_1.sharp)(target, d).parameters


def _learner(p: AnyParameters) -> Learner:
    if isinstance(p, Algorithm3Parameters):
        search = {"j0": p.window.j0, "j1": p.window.j1, "log2_draws": p.log2_draws}
        return NetLearner.model_validate(
            {"samples": p.samples, "k": p.k, "radius": p.net.radius, **search}
        )
    if isinstance(p, CodebookParameters):
        return CodebookLearner(batch_size=p.batch_size, batches=p.batches, **asdict(p.rounding))
    averaging = {
        "batch_size": p.batch_size,
        "batches": p.batches,
        "k": p.rounding.k,
        "pitch": p.rounding.pitch,
        "centre_rounding": p.rounding.scheme == Scheme.CENTRE,
        "no_projection": not p.rounding.projected,
    }
    if isinstance(p, Algorithm1Parameters):
        return SVMLearner.model_validate(averaging)
    sgd = {"level": p.sgd.level, "mu": p.sgd.mu, "bits": p.sgd.bits}
    return SGDLearner.model_validate(averaging | sgd)
