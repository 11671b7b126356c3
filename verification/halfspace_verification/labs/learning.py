"""`halfspace learn`, as a function."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from halfspace_spec.errors import BadInput
from halfspace_verification.datafiles.errors import BadData
from halfspace_verification.datafiles.options import ReadOptions
from halfspace_verification.fast.margin import Margin, margin_of
from halfspace_verification.fast.svm_floats import job_of
from halfspace_verification.labs.advice import Advice, advise, rows_for
from halfspace_verification.labs.agreement import Agreement, estimate_agreement
from halfspace_verification.labs.baseline import Comparison, Errors
from halfspace_verification.labs.dataset import Dataset, read_dataset
from halfspace_verification.labs.documents import load_recipe
from halfspace_verification.labs.guarantee import Guarantee, guarantee
from halfspace_verification.labs.model import Model
from halfspace_verification.labs.options import RecipeOptions
from halfspace_verification.labs.recipe import Recipe
from halfspace_verification.labs.training import Run, train
from halfspace_verification.labs.tuning import TradeOff, Tuner
from halfspace_verification.results import Displayed


@dataclass(frozen=True, repr=False)
class Learned(Displayed):
    """A model, and all that can honestly be said of it."""

    data: Dataset
    run: Run
    tuned: bool
    margin: Margin
    """Of the file's features as given. Its support indexes `data`."""
    training_error: float
    compared: Comparison
    agreement: Agreement | None
    withheld: str | None
    """Why there is no estimate of agreement."""
    rows_for_goal: int | None
    trade_offs: list[TradeOff]
    """Empty where agreement cannot be estimated, and for a proved schedule."""
    out_of_reach: float | None
    """The extra error that the tuner was allowed, if no forecast was within it."""
    guarantee: Guarantee
    advice: Advice

    @property
    def model(self) -> Model:
        return self.run.model


def learn(
    path: Path | str,
    plan: Recipe | Path | str,
    reading: ReadOptions | None = None,
    options: RecipeOptions | None = None,
) -> Learned:
    """Learn a halfspace from a data file, so that a second lab can learn the same one.

    `plan` is a *recipe*, which holds the seed and every parameter, or the `Path` of one. Text is a
    seed, from which a recipe is first made as `options` ask. The result has the `model`, with its
    `digest` and its `recipe`, and an estimate of the chance that two labs agree. See
    docs/learning.md.
    """
    path = Path(path)
    if isinstance(plan, Path):
        plan = load_recipe(plan)
    if not isinstance(plan, Recipe | str):
        raise BadInput(f"give a recipe, its Path or a seed as text, not {type(plan).__name__}")
    if isinstance(plan, str) and plan.lower().endswith(".json") and os.path.isfile(plan):  # noqa: PTH113
        raise BadInput(
            f"the seed {plan!r} names a file; to follow it as a recipe, give --recipe, "
            "or in Python its Path"
        )
    data = read_dataset(path, reading or ReadOptions(), plan if isinstance(plan, Recipe) else None)
    if options and options.target and not isinstance(plan, Recipe):
        data = data.with_direction()
    with job_of(*data.features.shape):
        return _learned(data, plan, options)


def _learned(data: Dataset, plan: Recipe | str, options: RecipeOptions | None) -> Learned:
    margin = margin_of(data.features, data.signs)
    if isinstance(plan, Recipe):
        run = train(data, plan)
        tuner = Tuner(
            data, run.places[0], np.flatnonzero(data.features.any(axis=0)).tolist(), RecipeOptions()
        )
    else:
        tuner = Tuner.of(data, plan, options or RecipeOptions())
        run = train(data, tuner.recipe(plan))
    recipe, asked = run.model.recipe, tuner.options
    estimate, withheld = estimate_agreement(run)
    trade_offs, out_of_reach = [], None
    if estimate and not recipe.target:
        with suppress(BadData):  # A row may overflow in a scaling that the recipe does not use.
            trade_offs = tuner.trade_offs()
        met = asked.extra_error in (each.extra_error for each in trade_offs)
        if recipe is not plan and asked.error_weight is None and not met:
            out_of_reach = asked.extra_error
    in_space = margin_of(np.vstack([run.training, run.held_out])).value if recipe.target else None
    read = run.training[: run.parameters.samples]
    compared, proved = _compare(run, tuner), guarantee(run, in_space)
    return Learned(
        data=data,
        run=run,
        tuned=recipe is not plan,
        margin=margin,
        training_error=float(np.mean(run.model.scores(read) <= 0)),
        compared=compared,
        agreement=estimate,
        withheld=withheld,
        rows_for_goal=rows_for(estimate.batches_for_goal, run) if estimate else None,
        trade_offs=trade_offs,
        out_of_reach=out_of_reach,
        guarantee=proved,
        advice=advise(run, compared, estimate, proved.applies, out_of_reach, trade_offs),
    )


def _compare(run: Run, tuner: Tuner) -> Comparison:
    data, held = tuner.data, len(run.held_out) > 0
    points, places = (run.held_out, run.places[1]) if held else (run.training, run.places[0])
    signs, commoner = data.signs[places], 1 if data.signs[tuner.training].sum() > 0 else -1
    return Comparison(
        rows="held-out" if held else "training",
        model=Errors.of(run.model.scores(points), signs),
        plain_svm=Errors.of(tuner.plain_svm.margins(data.features[places], signs), signs),
        plain_svm_rows=tuner.plain_svm.rows,
        majority=Errors.of(commoner * signs, signs),
        majority_sign=commoner,
        uneven=tuner.uneven,
    )
