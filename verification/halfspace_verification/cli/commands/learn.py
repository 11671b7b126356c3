"""`halfspace learn`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from halfspace_spec.errors import BadInput
from halfspace_spec.parameters.target import Target
from halfspace_verification.cli.data_options import reads_data
from halfspace_verification.cli.options import JsonOption
from halfspace_verification.datafiles.options import ReadOptions
from halfspace_verification.files import STANDARD_OUTPUT
from halfspace_verification.labs.options import RecipeOptions, Variant


@reads_data()
def learn(
    data: Annotated[Path, Argument(metavar="DATA", help="A data file, or - for standard input.")],
    seed: Annotated[
        str | None, Option(metavar="TEXT", help="Make a new recipe with this public seed.")
    ] = None,
    recipe: Annotated[
        Path | None, Option(metavar="FILE", help="Follow this recipe, or this model's.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="MODEL", help="The model file.", show_default="a new name")
    ] = None,
    save_recipe: Annotated[
        Path | None, Option(metavar="FILE", help="The recipe file.", show_default="a new name")
    ] = None,
    json: JsonOption = None,
    algorithm: Annotated[
        str | None,
        Option(
            metavar="1|2|3|codebook",
            help="The learner.",
            show_default="auto: the better of 1 and codebook",
        ),
    ] = None,
    variant: Annotated[
        Variant | None, Option(help="How to round; 'none' is the paper's way.", show_default="auto")
    ] = None,
    extra_error: Annotated[
        float | None,
        Option(
            metavar="E",
            help="Tune for agreement, with at most this much more error than a plain SVM.",
            show_default=str(RecipeOptions.extra_error),
        ),
    ] = None,
    error_weight: Annotated[
        float | None, Option(metavar="W", help="Instead, minimise disagreement + W × error.")
    ] = None,
    target: Annotated[
        str | None,
        Option(metavar="E,T,R,D", help="Use the proved parameters for epsilon, tau, rho, delta."),
    ] = None,
    words: Annotated[
        int | None,
        Option(
            metavar="M", help="For codebook with --target: the size of a book.", show_default="4096"
        ),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Learn a halfspace that another lab can reproduce.

    The first lab gives --seed, and gets a model and a recipe: a small file with the seed and the
    parameters. The second lab gives that --recipe with its own data. Equal digests mean equal
    models.
    """
    if (seed is None) == (recipe is None):
        raise BadInput("give either --seed, to make a recipe, or --recipe, to follow one")
    if recipe and (algorithm, variant, extra_error, error_weight, target) != (None,) * 5:
        raise BadInput(
            "a recipe fixes --algorithm, --variant, --extra-error, --error-weight and --target"
        )
    if extra_error is not None and (error_weight is not None or target or algorithm == "3"):
        raise BadInput("--extra-error has no effect with --error-weight, --target or Algorithm 3")
    if STANDARD_OUTPUT in (out, save_recipe):
        raise BadInput("a model or recipe goes to a file; '-' is for --json")
    options = RecipeOptions(
        int(algorithm) if algorithm in ("1", "2", "3") else algorithm or RecipeOptions.algorithm,
        variant or RecipeOptions.variant,
        error_weight,
        None if target is None else Target.parse(target),
        extra_error=RecipeOptions.extra_error if extra_error is None else extra_error,
        words=words,
    )

    from halfspace_verification.labs import documents, learning
    from halfspace_verification.reports.learning import publish_learning
    from halfspace_verification.reports.publisher import Publisher

    publisher = Publisher("learn", reads=(data, recipe), model=out, recipe=save_recipe, json=json)
    plan = documents.load_recipe(recipe) if recipe else seed or ""
    learned = learning.learn(data, plan, reading, options)
    raise Exit(publish_learning(learned, data, publisher))
