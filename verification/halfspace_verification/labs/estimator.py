"""A scikit-learn classifier over the code of `halfspace learn`."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.datafiles.errors import BadData, DoesNotFit
from halfspace_verification.datafiles.table import class_name, name_key, require_room
from halfspace_verification.fast.svm_floats import job_of
from halfspace_verification.labs.agreement import estimate_agreement
from halfspace_verification.labs.dataset import Dataset, in_sign_order
from halfspace_verification.labs.documents import load_recipe
from halfspace_verification.labs.options import RecipeOptions, Variant
from halfspace_verification.labs.ranges import require_in_range
from halfspace_verification.labs.recipe import Recipe
from halfspace_verification.labs.training import train
from halfspace_verification.labs.tuning import tune


class ReplicableHalfspace(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary linear classifier that two labs can learn identically from different samples.

    With a `recipe` (a `Recipe` or a path), `fit` follows it, ignores the other parameters, and
    gives the digest of `halfspace learn`. Without one, it tunes a recipe, which the other lab must
    be given. An earlier step of a pipeline that is fitted to the data destroys agreement. `fit`
    refuses columns that lie wholly outside what a given recipe saw, unless `any_range` is set.
    The tuner allows `extra_error` over a plain SVM's error, unless `error_weight` is given.

    Fitted attributes: `digest_`, `recipe_`, `model_`, `coef_`, `intercept_`, `classes_`, and
    `agreement_`, which is approximate, or None where it cannot be estimated.
    """

    def __init__(
        self,
        seed: str = "",
        *,
        recipe: Recipe | Path | str | None = None,
        algorithm: int | str = RecipeOptions.algorithm,
        variant: Variant = RecipeOptions.variant,
        extra_error: float = RecipeOptions.extra_error,
        error_weight: float | None = None,
        any_range: bool = False,
    ) -> None:
        self.seed = seed
        self.recipe = recipe
        self.algorithm = algorithm
        self.variant = variant
        self.extra_error = extra_error
        self.error_weight = error_weight
        self.any_range = any_range

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise BadData(
                f"Only binary classification is supported. y has {len(self.classes_)} classes"
            )
        if len(self.classes_) < 2:
            raise BadData("two classes are needed, and y has one class")
        recipe = load_recipe(self.recipe) if isinstance(self.recipe, str | Path) else self.recipe
        first, second = (class_name(str(each)) for each in self.classes_)
        classes = recipe.classes if recipe else in_sign_order((first, second))
        if {first, second} != set(classes) or first == second:
            raise DoesNotFit(
                f"the classes {self.classes_.tolist()} are not those of the recipe, {classes}"
            )
        # scikit-learn wants a positive score for `classes_[1]`, whichever the recipe calls +1.
        self._orientation = 1.0 if second == classes[1] else -1.0

        named = hasattr(self, "feature_names_in_")
        names = list(self.feature_names_in_) if named else [str(j + 1) for j in range(X.shape[1])]
        self._columns = _positions(names, named, recipe)
        data = Dataset(
            _dense(self._chosen(X)),
            (2.0 * codes - 1) * self._orientation,
            np.arange(1, len(codes) + 1),
            [names[j] for j in self._columns],
            "label" if named else None,
            classes,
        )
        if recipe:
            require_in_range(data.features, recipe.space, self.any_range, [])
        options = RecipeOptions(
            self.algorithm, self.variant, self.error_weight, None, 0, self.extra_error
        )
        with job_of(*data.features.shape):
            self.recipe_ = recipe or tune(data, str(self.seed), options)
            run = train(data.with_direction(self.recipe_.space), self.recipe_)
            self.agreement_, _ = estimate_agreement(run)
        self.model_, self.digest_ = run.model, run.model.digest
        slopes, intercept = self.model_.linear_rule
        self.coef_ = np.zeros((1, len(names)))
        self.coef_[0, self._columns] = np.multiply(slopes, self._orientation)
        self.intercept_ = np.array([intercept * self._orientation])
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        scores = self.model_.scores_of_rows(self._chosen(X))
        if self._orientation > 0:
            return scores
        # A tie goes to the recipe's class −1 (clause LB-6), which here needs a positive score.
        return np.where(scores == 0, np.finfo(float).tiny, -scores)

    def predict(self, X: Any) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(np.intp)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def _chosen(self, X: Any) -> Any:
        return X if np.array_equal(self._columns, np.arange(X.shape[1])) else X[:, self._columns]


def _dense(X: Any) -> Floats:
    if issparse(X):
        require_room(*X.shape)
        X = X.toarray()
    return np.ascontiguousarray(X)


def _positions(names: list[str], named: bool, recipe: Recipe | None) -> Integers:
    """Where each of the recipe's columns is: by name if both sides have names (clause LB-2)."""
    if recipe and any(column.category is not None for column in recipe.space.columns):
        raise DoesNotFit("the recipe has categories, and X must be numbers; use `halfspace learn`")
    place = {name_key(name): j for j, name in enumerate(names)}
    if len(place) < len(names):
        raise BadData("two columns have the same name, up to case and spacing")
    wanted = [column.name for column in recipe.space.columns] if recipe else names
    if recipe and named and recipe.label is not None:
        if absent := [name for name in wanted if name_key(name) not in place]:
            raise DoesNotFit(f"there is no column {absent[0]!r}, which the recipe needs")
        return np.array([place[name_key(name)] for name in wanted])
    if recipe and recipe.layout and recipe.layout.other_columns == len(names):
        return np.array(recipe.layout.positions)
    if len(wanted) != len(names):
        raise DoesNotFit(f"X has {len(names)} features, and the recipe {len(wanted)}")
    return np.arange(len(names))
