"""The allowance of error, the plain SVM that it is counted from, and the report's advice."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from halfspace_verification.labs.baseline import plain_svm
from halfspace_verification.labs.estimator import ReplicableHalfspace
from halfspace_verification.labs.learning import learn
from halfspace_verification.labs.options import RecipeOptions
from halfspace_verification.labs.spaces import TELLING_ROWS, coordinate_order
from halfspace_verification.labs.training import split, train
from halfspace_verification.labs.tuning import tune
from lab_cases import IRIS, dataset, save


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blobs(rows, shift, seed=0, share=0.5):
    """Two normal clouds, whose centres are ±`shift`."""
    rng = np.random.default_rng(seed)
    signs = np.where(rng.random(rows) < share, 1.0, -1.0)
    return dataset(rng.standard_normal((rows, len(shift))) + signs[:, None] * shift + 3, signs)


def peer():
    return make_pipeline(StandardScaler(), LinearSVC(dual=False, tol=1e-10))


@pytest.mark.parametrize(("rows", "d", "shift"), [(200, 5, 0.3), (200, 5, 3), (20, 60, 0.2)])
def test_the_plain_svm_is_scikit_learns(rows, d, shift):
    data = blobs(rows, [shift] * d)
    X, y = np.column_stack([data.features * np.logspace(-3, 3, d), [7.0] * rows]), data.signs
    expected = peer().fit(X, y).decision_function(X) * y
    assert plain_svm(X, y).margins(X, y) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("rows", "d"), [(80, 6), (40, 100)])
def test_left_out_margins_are_near_those_of_fits_without_each_row(rows, d):
    data = blobs(rows, [0.2] * d)
    X, y = StandardScaler().fit_transform(data.features), data.signs
    fits = (peer()[-1].fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(rows))
    expected = y * [fit.decision_function([row])[0] for fit, row in zip(fits, X, strict=True)]
    fitted = plain_svm(X, y)
    off = np.abs(fitted.left_out_margins(X, y) - expected).mean()
    assert off < np.abs(fitted.margins(X, y) - expected).mean() / 4


def test_the_allowance_is_kept_and_a_wider_one_buys_agreement():
    X, y = load_breast_cancer(return_X_y=True)
    found = {0.05: [], 0.2: []}
    for seed in range(12):
        ours, theirs = np.array_split(np.random.default_rng(seed).permutation(len(y)), 2)
        plain = peer().fit(X[ours], y[ours]).score(X[theirs], y[theirs])
        for allowed, each in found.items():
            fitted = ReplicableHalfspace(str(seed), extra_error=allowed).fit(X[ours], y[ours])
            each.append([plain - fitted.score(X[theirs], y[theirs]), fitted.agreement_.estimate])
    (little, seldom), (more, often) = (np.mean(each, axis=0) for each in found.values())
    assert little < 0.05 and little < more < 0.2
    assert often > seldom + 0.05


def test_books_are_chosen_where_they_agree_more_often_than_a_grid():
    X, y = load_digits(n_class=2, return_X_y=True)
    auto, grid = (
        [ReplicableHalfspace(str(seed), algorithm=algorithm).fit(X, y) for seed in range(8)]
        for algorithm in ("auto", 1)
    )
    assert [each.recipe_.learner.algorithm for each in auto].count("codebook") > 4
    assert {each.recipe_.learner.algorithm for each in grid} == {1}
    ours, theirs = (np.mean([each.agreement_.estimate for each in fits]) for fits in (auto, grid))
    assert ours > theirs + 0.03


def test_a_weight_on_the_error_takes_the_place_of_the_allowance():
    data = blobs(2000, [0.5] * 8)
    careless, careful = (
        ReplicableHalfspace("s", error_weight=weight).fit(data.features, data.signs)
        for weight in (0.1, 100)
    )
    assert careless.agreement_.estimate > careful.agreement_.estimate
    assert careless.score(data.features, data.signs) < careful.score(data.features, data.signs)


def test_one_class_for_every_row_is_not_chosen_for_its_agreement():
    for seed in range(10):
        data = blobs(300, [0.4, 0.2, 0], seed, share=0.25)
        model = train(data, tune(data, str(seed), RecipeOptions(extra_error=0.1))).model
        assert len(set(model.scores_of_rows(data.features) > 0)) == 2


def test_a_weighted_scaling_is_coarse_and_does_not_carry_the_model():
    shift = np.array([1.5, 1, 0.5] + [0] * 27)
    ours = blobs(2000, shift)
    recipe = tune(ours, "s", RecipeOptions())
    scales = np.array([column.scale for column in recipe.space.columns])
    grades = np.log2(scales / ours.features.std(axis=0))
    assert grades == pytest.approx(np.rint(grades), abs=0.25)
    assert np.rint(grades[[0, 1, -1]]).tolist() == [-1, -1, 2]
    opposite = blobs(2000, -shift, 1)
    model = train(opposite, recipe).model
    assert np.mean(model.scores_of_rows(opposite.features) * opposite.signs <= 0) < 0.1


def test_the_comparison_is_scikit_learns_for_both_labs(halfspace):
    plan = "--seed", "s", "--save-recipe", "r.json"
    for lab in 0, 1:
        data = blobs(1000, [1, 0.5, 0], lab, share=0.2)
        shown = halfspace("learn", save(data, Path("a.npz")), *plan, "--json", "report.json").out
        report, plan = json.loads(Path("report.json").read_text()), ("--recipe", "r.json")
        training, held = split(1000, "s", 20)
        X, y = data.features[held], data.signs[held]
        plain = peer().fit(data.features[training], data.signs[training]).predict(X)
        ours = np.sign(X @ report["coefficients"] + report["intercept"])
        expected = {
            "held_out_error": np.mean(ours != y),
            "plain_svm_held_out_error": np.mean(plain != y),
            "majority_held_out_error": np.mean(y > 0),
            "balanced_held_out_error": 1 - balanced_accuracy_score(y, ours),
            "plain_svm_balanced_held_out_error": 1 - balanced_accuracy_score(y, plain),
        }
        assert {key: report[key] for key in expected} == pytest.approx(expected)
        assert all(text in shown for text in ("of the majority", "balanced error", "trade-off"))
        assert report["trade_offs"][-1]["agreement"] > report["trade_offs"][0]["agreement"]


@pytest.mark.parametrize(
    ("data", "beginning"),
    [
        (blobs(2000, [2, 2]), "Worth sharing: "),
        (blobs(400, [0.2] * 40), "Too few rows: "),
        (blobs(30, [3, 3]), "Too few rows to estimate agreement: at least 38 "),
        (blobs(3000, [0, 0], share=0.1), "Not worth sharing: "),
        (blobs(400, [0] * 5), "Not worth sharing: "),
    ],
    ids=["easy", "wide", "tiny", "uneven noise", "even noise"],
)
def test_the_report_begins_with_advice_and_passes_on_only_a_good_recipe(halfspace, data, beginning):
    shown = halfspace("learn", save(data, Path("a.npz")), "--seed", "s").out
    assert shown.startswith(beginning)
    assert ("The other lab must use it" in shown) == beginning.startswith("Worth")


def test_the_allowance_that_it_suggests_gives_a_model_worth_sharing():
    X, y = load_breast_cancer(return_X_y=True)
    path = save(dataset(X, 2.0 * y - 1), Path("a.npz"))
    strict = learn(path, "s", options=RecipeOptions(extra_error=0.01)).advice
    assert strict.sentence.startswith("Too few rows")
    suggested = float(strict.sentence.rpartition("--extra-error ")[2].rstrip("."))
    assert learn(path, "s", options=RecipeOptions(extra_error=suggested)).advice.worth_sharing


def test_the_rows_that_it_asks_for_give_about_even_odds():
    shift = [0.3] * 12
    learned = learn(save(blobs(300, shift), Path("a.npz")), "s")
    needed, agreed = learned.advice.rows_needed, []
    assert needed > 600
    for pair in range(100):
        recipe = learned.model.recipe.model_copy(update={"seed": str(pair)})
        ours, theirs = (train(blobs(needed, shift, [pair, lab]), recipe) for lab in (1, 2))
        agreed.append(ours.model.digest == theirs.model.digest)
    assert np.mean(agreed) == pytest.approx(0.5, abs=0.15)


def test_an_allowance_that_no_recipe_meets_is_said(halfspace):
    """The classes differ only in the small difference of two features, and no batch is large."""
    data = blobs(100, [0, 3])
    common, signal = 100 * data.features[:, 0], data.features[:, 1]
    data = dataset(np.column_stack([common, common + signal]) * [1, -1], data.signs)
    shown = " ".join(halfspace("learn", save(data, Path("a.npz")), "--seed", "s").out.split())
    assert "no recipe is forecast to come within 0.02" in shown
    assert shown.startswith(("Not worth sharing", "Too few rows"))
    assert "no recipe" not in halfspace("learn", IRIS, "--seed", "s").out


def test_columns_that_differ_only_in_late_rows_are_ordered_by_their_contents():
    X = np.ones((TELLING_ROWS + 4, 4))
    X[TELLING_ROWS:] += np.eye(4)
    y = np.resize([-1.0, 1.0], len(X))
    first = X[:, coordinate_order(dataset(X, y))]
    for moved in (X[:, ::-1], np.roll(X, 1, axis=1)):
        assert np.array_equal(moved[:, coordinate_order(dataset(moved, y))], first)
