"""Choose a recipe on the training rows. The held-out rows are never read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import product

import numpy as np

from halfspace_reference.vectors import exact
from halfspace_spec.parameters.codebook import Codebook
from halfspace_spec.parameters.rounding import Rounding
from halfspace_verification.arrays import Floats, Integers, unit_rows
from halfspace_verification.fast.project_round_lift import from_exact
from halfspace_verification.fast.shared import FastShared
from halfspace_verification.labs import spaces
from halfspace_verification.labs.agreement import LEAST_BATCHES
from halfspace_verification.labs.baseline import PlainSVM, plain_svm, rows_to_fit, uneven
from halfspace_verification.labs.dataset import Dataset
from halfspace_verification.labs.forecasts import Forecasts, Seen, forecasts
from halfspace_verification.labs.options import RecipeOptions
from halfspace_verification.labs.recipe import Recipe, TunedOn
from halfspace_verification.labs.recipe_learners import Learner, NetLearner
from halfspace_verification.labs.training import fingerprint, signed_points, split
from halfspace_verification.runs.codebook_laws import float_words

MOST_ROWS, MOST_CELLS = 1 << 12, 1 << 20
"""The tuner studies so many rows and numbers at most, so its cost does not grow with the file."""

WORST_BALANCED = 0.45
"""One class for every row agrees well, and has a balanced error of 0.5. No allowance admits it."""

RESOLUTION = 0.005
"""Choices that miss the allowance are compared by how many of these they miss it by."""

TRIED = np.unique(np.geomspace(1, 1 << 15, 64).astype(int)) - 1
"""The ranks of the forecasts that are tried on the seed. Neighbours in rank tend to fail alike."""

ALLOWANCES = 0.01, 0.02, 0.05, 0.1, 0.2

NET_DIMENSIONS = 4, 8, 16, 32
NET_RADIUS = Fraction(121, 250)


@dataclass(frozen=True)
class TradeOff:
    """The forecast of the best recipe within `extra_error` of the plain SVM."""

    extra_error: float
    error: float
    agreement: float


def tune(data: Dataset, seed: str, options: RecipeOptions) -> Recipe:
    return Tuner.of(data, seed, options).recipe(seed)


@dataclass(frozen=True)
class Tuner:
    data: Dataset
    training: Integers
    order: list[int]
    """The feature of each coordinate."""
    options: RecipeOptions

    @classmethod
    def of(cls, data: Dataset, seed: str, options: RecipeOptions) -> "Tuner":
        training, _ = split(len(data.signs), seed, options.held_out_percent)
        return cls(data, training, spaces.coordinate_order(data), options)

    def recipe(self, seed: str) -> Recipe:
        if self.options.target:
            from halfspace_verification.labs.proved import proved_recipe

            return proved_recipe(self.data, seed, self.options, self.training, self.order)
        if self.options.algorithm == 3:
            seen, learner = _best_net(self._views, len(self.training), FastShared(seed))
        else:
            seen, learner = self._best_average(FastShared(seed))
        return Recipe(
            seed=seed,
            label=self.data.label,
            classes=self.data.classes,
            space=seen.space,
            layout=self.data.layout,
            held_out_percent=self.options.held_out_percent,
            learner=learner,
            tuned_on=TunedOn(rows=seen.studied, sha256=fingerprint(seen.rows[: seen.studied])),
        )

    @cached_property
    def plain_svm(self) -> PlainSVM:
        rows = self.training[: rows_to_fit(len(self.data.columns))]
        return plain_svm(self.data.features[rows], self.data.signs[rows])

    def trade_offs(self) -> list[TradeOff]:
        """For each allowance that some forecast meets."""
        log_agreement, errors = self._columns
        found = []
        for allowed in sorted({*ALLOWANCES, self.options.extra_error}):
            excess, loss = self._within(allowed, log_agreement, errors)
            if not excess.all():
                best = np.where(excess, np.inf, loss).argmin()
                found.append(
                    TradeOff(allowed, float(errors[best, 0]), math.exp(log_agreement[best]))
                )
        return found

    def _best_average(self, shared: FastShared) -> tuple[Seen, Learner]:
        """A seed that does badly counts against a choice. A lucky one earns it nothing."""
        log_agreement, errors = self._columns
        choices = [(each, step) for each in self._forecasts for step in each.steps]
        excess, loss = self._rating(log_agreement, errors)
        ranking = np.lexsort((loss, excess))
        best, least, last_step = ranking[0], (math.inf, math.inf), _last_step(shared)
        for i in ranking[TRIED[len(ranking) > TRIED]]:
            if (excess[i], loss[i]) >= least:
                break
            forecast, step = choices[i]
            output = last_step(forecast.average, step)
            worse = np.maximum(errors[i], forecast.seen.errors(output))
            over, lost = self._rating(log_agreement[i], worse)
            if (rating := (float(over), float(lost))) < least:
                best, least = i, rating
        forecast, step = choices[best]
        return forecast.seen, forecast.draft.ending_with(step)

    def _rating(self, log_agreement: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """The less the better, and the second counts only where the first ties."""
        if (weight := self.options.error_weight) is None:
            return self._within(self.options.extra_error, log_agreement, errors)
        loss = np.round(weight * errors[..., 1] - np.exp(log_agreement), 6)
        return np.zeros_like(loss), loss

    def _within(self, extra: float, log_agreement: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """How far the errors are past the allowance, and the loss among choices that tie in that.

        The error is in the loss so that none is spent on the last thousandths of agreement. Both
        are rounded, so that the last bits of a BLAS do not order forecasts that are equal.
        """
        # The choice that just passes has often had luck, so half a standard error is kept back.
        doubt = np.sqrt(self._plain_errors / len(self._scored))
        error, balanced = self._plain_errors + extra - np.minimum(doubt, extra) / 2
        balanced = min(balanced, WORST_BALANCED) if self.uneven else WORST_BALANCED
        over = np.maximum(errors[..., 0] - error, errors[..., 1] - balanced)
        excess = np.ceil(np.round(over / RESOLUTION, 6)).clip(0)
        return excess, np.round(errors[..., 0] - log_agreement, 6)

    @cached_property
    def uneven(self) -> bool:
        return uneven(self.data.signs[self.training])

    @cached_property
    def _picked(self) -> Integers:
        """Wherever agreement can be estimated, the batches of half the rows are left for that."""
        total = len(self.training)
        count = total if total < LEAST_BATCHES else total // 2
        return self.training[: min(count, MOST_ROWS, max(256, MOST_CELLS // (len(self.order) + 1)))]

    @cached_property
    def _scored(self) -> Integers:
        return self.training[: 2 * len(self._picked) + 1]

    @cached_property
    def _weights(self) -> Floats:
        signs = self.data.signs[self._scored]
        _, classes, sizes = np.unique(signs, return_inverse=True, return_counts=True)
        counts: Floats = np.column_stack(
            [np.full(len(signs), len(signs)), len(sizes) * sizes[classes]]
        )
        return 1 / counts

    @cached_property
    def _plain_errors(self) -> Floats:
        rows = self.training[: max(self.plain_svm.rows, len(self._scored))]
        margins = self.plain_svm.left_out_margins(self.data.features[rows], self.data.signs[rows])
        errors: Floats = ~(margins[: len(self._scored)] > 0) @ self._weights
        return errors

    @cached_property
    def _views(self) -> list[Seen]:
        views = []
        for space in spaces.candidates(self.data, self.order, self._picked):
            points = signed_points(self.data, space, self._scored)
            rows, units = map(np.ascontiguousarray, (points, unit_rows(points)))
            views.append(Seen(space, rows, units, len(self._picked), self._weights))
        return views

    @cached_property
    def _forecasts(self) -> list[Forecasts]:
        total = len(self.training)
        return [each for seen in self._views for each in forecasts(seen, total, self.options)]

    @cached_property
    def _columns(self) -> tuple[Floats, Floats]:
        """The logarithm of the agreement and the two errors, for every choice in order."""
        log_agreement = np.concatenate([each.log_agreement for each in self._forecasts])
        return log_agreement, np.concatenate([each.errors for each in self._forecasts])


def _last_step(shared: FastShared) -> Callable[[Floats, Rounding | Codebook], Floats]:
    """The output's direction with this seed. Many choices share a book, so each is drawn once."""

    @cache
    def book(number: int, words: int, size: int) -> Floats:
        return np.hstack(list(float_words(shared, number, words, size)))

    def output(z: Floats, step: Rounding | Codebook) -> Floats:
        if isinstance(step, Rounding):
            return np.array(from_exact(exact(z), step, shared).weights)
        u = np.concatenate([[math.sqrt(float(step.radius) ** 2 - z @ z)], z])
        books = (book(number, step.words, len(u)) for number in range(step.books))
        total: Floats = np.sum([words[1:, (u @ words).argmax()] for words in books], axis=0)
        return total

    return output


def _best_net(views: list[Seen], total: int, shared: FastShared) -> tuple[Seen, Learner]:
    """The lowest window of error rates at which a short search ends, in the best space."""
    from halfspace_reference.algorithm_3 import OutOfDraws
    from halfspace_verification.core.samples import StoredSample
    from halfspace_verification.fast.algorithm_3 import fast_algorithm_3

    def learner(samples: int, k: int, percent: int, log2_draws: int) -> NetLearner:
        j0, j1 = samples * percent // 200, samples * percent // 100
        return NetLearner(
            samples=samples, k=k, radius=NET_RADIUS, j0=j0, j1=j1, log2_draws=log2_draws
        )

    for percent in (4, 8, 16, 32, 64):
        passed = []
        for seen, k in product(views, NET_DIMENSIONS):
            trial = learner(seen.studied, k, percent, 9).parameters(total)
            output = fast_algorithm_3(trial, StoredSample.of(seen.rows), shared)
            if not isinstance(output, OutOfDraws):
                passed.append((round(seen.errors(output.weights)[1], 6), seen, k))
        if passed:
            _, seen, k = min(passed, key=lambda each: each[0])
            return seen, learner(total, k, percent, 15)
    return views[-1], learner(total, NET_DIMENSIONS[0], 100, 15)
