"""The estimate of agreement, against the frequency with which pairs of real runs agree.

`pytest -m slow -s` on this file prints the table of docs/agreement.md.
"""

from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

from halfspace_verification.distributions import real
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.hard import star
from halfspace_verification.labs.agreement import estimate_agreement
from halfspace_verification.labs.options import RecipeOptions
from halfspace_verification.labs.recipe_learners import CodebookLearner, SGDLearner, SVMLearner
from halfspace_verification.labs.training import train
from halfspace_verification.labs.tuning import tune
from lab_cases import band, drawn, plain_recipe, resampled

TAU = Fraction(3, 10)
BOTH = {"centre_rounding": True, "no_projection": True}
SGD = {"level": 1, "mu": 1}

FIXED = {
    "band, d = 20, both variants": (
        lambda: Band(TAU, 20),
        SVMLearner(batch_size=8, batches=30, k=20, pitch=1, **BOTH),
    ),
    "band, d = 20, Algorithm 1": (
        lambda: Band(TAU, 20),
        SVMLearner(batch_size=8, batches=30, k=8, pitch=2),
    ),
    "band, d = 5, Algorithm 2": (
        lambda: Band(TAU, 5),
        SGDLearner(batch_size=8, batches=30, k=8, pitch=1, **SGD),
    ),
    "star, both variants": (
        lambda: star(TAU, 8),
        SVMLearner(batch_size=8, batches=30, k=star(TAU, 8).dimension, pitch=1, **BOTH),
    ),
    "iris, both variants": (
        real.iris,
        SVMLearner(batch_size=4, batches=30, k=4, pitch=Fraction(1, 2), **BOTH),
    ),
    "digits, Algorithm 1, B = 300": (
        real.digits,
        SVMLearner(batch_size=2, batches=300, k=16, pitch=1),
    ),
    "band, d = 20, codebook": (
        lambda: Band(TAU, 20),
        CodebookLearner(batch_size=8, batches=30, books=2, words=64, radius="9/8"),
    ),
    "digits, codebook, B = 300": (
        real.digits,
        CodebookLearner(batch_size=2, batches=300, books=3, words=256, radius="33/32"),
    ),
}

TUNED = {
    "band, d = 20, 100 rows": partial(drawn, Band(TAU, 20), 100),
    "band, d = 20, 2,000 rows": partial(drawn, Band(TAU, 20), 2000),
    "iris, 40 rows": partial(resampled, cache(load_iris), 40),
    "digits, 360 rows": partial(resampled, cache(load_digits), 360),
    "breast cancer, 284 rows": partial(resampled, cache(load_breast_cancer), 284),
}


def trials(draw, recipe_for, pairs, estimates):
    """Whether each pair of labs agreed, and the first labs' estimates. Each has a fresh seed."""
    rng, agreed, found = np.random.default_rng(0), [], []
    for pair in range(pairs):
        ours, theirs = draw(rng), draw(rng)
        run = train(ours, recipe_for(ours, str(pair)))
        agreed.append(run.model.digest == train(theirs, run.model.recipe).model.digest)
        if pair < estimates:
            found.append(estimate_agreement(run)[0])
    return np.array(agreed), found


def error_with_a_fixed_recipe(name, pairs):
    make, learner = FIXED[name]
    draw = partial(drawn, make(), learner.batches * learner.batch_size)
    recipe = partial(plain_recipe, make().dimension, learner)
    agreed, found = trials(draw, lambda _, seed: recipe(seed), pairs, pairs // 10)
    truth, values = agreed.mean(), np.array([each.estimate for each in found])
    near = np.mean(np.abs(values - truth) <= 0.05)
    covered = np.mean([each.low <= truth <= each.high for each in found])
    print(f"\n| {name} | {truth:.3f} | {values.mean():.3f} | {near:.0%} | {covered:.0%} |")
    return abs(values.mean() - truth)


@pytest.mark.parametrize("name", ["band, d = 20, both variants", "band, d = 20, codebook"])
def test_the_estimate_follows_the_frequency(name):
    # 500 pairs leave the frequency itself uncertain by 0.022.
    assert error_with_a_fixed_recipe(name, 500) < 0.08


@pytest.mark.slow
@pytest.mark.parametrize("name", FIXED)
def test_with_a_fixed_recipe_it_is_within_5_points(name):
    assert error_with_a_fixed_recipe(name, 2000) < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("name", TUNED)
def test_tuning_does_not_flatter_it(name):
    books = []

    def tuned(data, seed):
        recipe = tune(data, seed, RecipeOptions())
        books.append(recipe.learner.algorithm == "codebook")
        return recipe

    agreed, found = trials(TUNED[name], tuned, 1000, 1000)
    estimate = np.mean([each.estimate for each in found])
    own = np.array([each.with_this_seed for each in found])
    halves = np.array_split(np.argsort(own), 2)
    shown = " | ".join(f"{agreed[half].mean():.3f} | {own[half].mean():.3f}" for half in halves)
    print(f"\n| {name} | {np.mean(books):.0%} | {agreed.mean():.3f} | {estimate:.3f} | {shown} |")
    assert abs(estimate - agreed.mean()) < 0.05
    assert all(abs(own[half].mean() - agreed[half].mean()) < 0.1 for half in halves)


@pytest.mark.slow
def test_two_samples_of_a_million_rows_agree_for_nine_seeds_in_ten():
    ours, theirs = band(10**6, 1), band(10**6, 2)
    agreed, errors = [], []
    for seed in map(str, range(40)):
        model = train(ours, tune(ours, seed, RecipeOptions())).model
        agreed.append(model.digest == train(theirs, model.recipe).model.digest)
        errors.append(np.mean(model.scores_of_rows(theirs.features) * theirs.signs <= 0))
    print(f"\n{sum(agreed)} of 40 seeds agree; the largest error is {max(errors):.2g}")
    assert np.mean(agreed) >= 0.9
    assert max(errors) < 0.05
