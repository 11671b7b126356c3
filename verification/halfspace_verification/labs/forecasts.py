"""What each recipe that the tuner may choose would do, by normal approximations to the laws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy.special import ndtr

from halfspace_spec.parameters.codebook import BLOCK_WORDS, DEFAULT_WORDS, Codebook
from halfspace_spec.parameters.rounding import GridVariant, Rounding
from halfspace_verification.arrays import Floats
from halfspace_verification.core.samples import StoredSample
from halfspace_verification.labs.agreement import LEAST_BATCHES
from halfspace_verification.labs.options import RecipeOptions
from halfspace_verification.labs.recipe import Space
from halfspace_verification.labs.recipe_learners import SGDLearner, SVMLearner
from halfspace_verification.labs.training import batch_average, batch_solutions
from halfspace_verification.runs.codebook_laws import NODES, WEIGHTS, best_scores
from halfspace_verification.runs.last_step import psi

BATCH_SIZES = 1, 2, 4, 8, 16, 32, 64, 128, 256
SGD_SETTINGS = (Fraction(1), Fraction(1)), (Fraction(1, 2), Fraction(1, 4))
"""The level and μ."""

PITCHES = [Fraction(m, 4) * Fraction(2) ** e for e in range(-9, 3) for m in (4, 5, 6, 7)]
DIMENSIONS = 4, 8, 16, 32, 64, 128, 256, 512, 1024
MOST_ENTRIES = 1 << 23
"""Of a matrix that projects."""

BOOKS = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32
RADII = [Fraction(each, 32) for each in (33, 36, 40, 48, 64, 96)]
LEAST_ENTRIES, MOST_BOOK_ENTRIES = 1 << 17, 1 << 21
"""Between these, the books hold at most four times as many numbers as the training rows."""

Draft = SVMLearner | SGDLearner
"""A batch learner whose last step is yet to be chosen."""


@dataclass(frozen=True)
class Seen:
    """The tuner's rows y·x in one space."""

    space: Space
    rows: Floats
    units: Floats
    studied: int
    """So many first rows give the scaling and the batches. The others only count errors."""
    weights: Floats
    """Of each row, in the error and in the balanced error: two columns that each add up to 1."""

    def errors(self, w: Sequence[float] | Floats) -> Floats:
        errors: Floats = (self.units @ np.asarray(w) <= 0) @ self.weights
        return errors


@dataclass(frozen=True)
class Forecasts:
    """Of one batch learner with each of some last steps, on all training rows and over seeds."""

    seen: Seen
    draft: Draft
    steps: Sequence[Rounding | Codebook]
    log_agreement: Floats
    errors: Floats
    """For each step, the error and the balanced error."""

    @cached_property
    def average(self) -> Floats:
        """The z of all the tuner's rows. In a small file, that is the run's own."""
        rows = self.seen.rows
        return batch_average(StoredSample.of(rows), self.draft.parameters(len(rows)))


def forecasts(seen: Seen, total: int, options: RecipeOptions) -> Iterator[Forecasts]:
    """`total` is the number of training rows."""
    d = seen.space.dimension
    room = max(min(max(4 * total * d, LEAST_ENTRIES), MOST_BOOK_ENTRIES) // (d + 1), BLOCK_WORDS)
    books, m, R, mu, variance = _books(room)
    # A book is worth over four projected coordinates, and two labs agree on it more often.
    outdone = 4 * books[-1].books if options.allows_books else 0
    for draft in _drafts(options.algorithm == 2, seen.studied, total):
        vectors = batch_solutions(seen.rows[: seen.studied], draft.parameters(total))
        z, (g, mass) = vectors.mean(axis=0), _binned(_left_out(seen, vectors, draft), seen.weights)
        # Of the gap between two labs' averages.
        variances = 2 * vectors.var(axis=0, ddof=min(1, len(vectors) - 1)) / draft.count(total)
        if options.allows_books:
            # The height changes with the gap's part along z.
            rise = 2 * (vectors @ z).var() / draft.count(total) / (R**2 - z @ z)
            changes = np.sqrt((variances.sum() + rise) / np.pi) * mu / R
            c = g / R
            errors = ndtr(-np.sqrt(m) * mu * c / np.sqrt(1 - (1 - variance) * c**2)) @ mass
            # The second factor is fitted to the exact law, for the angles at which labs can agree.
            yield Forecasts(seen, draft, books, -(m * changes * (1 + changes / 5))[:, 0], errors)
        for ending in options.endings:
            for k in _dimensions(ending, d, outdone, options):
                steps, pitch, noise = _grids(ending, k)
                if ending.projected:
                    together = k * _log_uncut(np.sqrt(variances.sum()) / pitch[:, 0])
                    noise = (z @ z + g**2 + noise) / k
                else:
                    together = _log_uncut(np.sqrt(variances) / pitch).sum(axis=1)
                yield Forecasts(seen, draft, steps, together, ndtr(-g / np.sqrt(noise)) @ mass)


def _drafts(sgd: bool, seen: int, total: int) -> Iterator[Draft]:
    largest = min(total // LEAST_BATCHES, seen // 8)
    for n in BATCH_SIZES:
        if not sgd and n <= max(1, largest):
            yield SVMLearner(batch_size=n, k=1, pitch=Fraction(1))
        # SGD averages the iterates before each step, and the first of them is 0.
        if sgd and 2 <= n <= max(2, largest):
            for level, mu in SGD_SETTINGS:
                yield SGDLearner(batch_size=n, k=1, pitch=Fraction(1), level=level, mu=mu)


def _left_out(seen: Seen, vectors: Floats, draft: Draft) -> Floats:
    """Each row's margin under the average of the batches that it is not in."""
    (m, d), n = vectors.shape, draft.batch_size
    margins: Floats = seen.units @ vectors.mean(axis=0)
    if m > 1:
        own = np.einsum("bij,bj->bi", seen.units[: m * n].reshape(m, n, d), vectors).ravel()
        margins[: m * n] = (m * margins[: m * n] - own) / (m - 1)
    return margins


def _binned(margins: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The margins' distribution under each column of weights, in bins that narrow toward 0."""
    sizes = np.rint(np.arcsinh(margins * 256) * 6).astype(np.int64)
    bins = 2 * (sizes - sizes.min()) + (margins > 0)
    counts = np.bincount(bins)
    filled = counts > 0
    mass = np.column_stack([np.bincount(bins, each) for each in weights.T]).astype(float)
    return np.bincount(bins, margins)[filled] / counts[filled], mass[filled]


def _dimensions(ending: GridVariant, d: int, outdone: int, options: RecipeOptions) -> Sequence[int]:
    if not ending.projected:
        return [d]
    sizes = [k for k in DIMENSIONS if k * d <= MOST_ENTRIES] or DIMENSIONS[:1]
    return [k for k in sizes if outdone < k < d or options.variant != "auto"]


@cache
def _grids(ending: GridVariant, k: int) -> tuple[list[Rounding], Floats, Floats]:
    """The steps, a column of their pitches, and one of the variances of their rounding errors."""
    steps = [ending.rounding(k, pitch) for pitch in PITCHES]
    return steps, np.array(PITCHES, float)[:, None], np.array([[each.variance] for each in steps])


@lru_cache
def _books(room: int) -> tuple[list[Codebook], Floats, Floats, Floats, Floats]:
    """The steps of at most `room` words in all, and columns of their m and R, and of the mean and
    the variance of a book's best score."""
    sizes = {m: min(1 << (room // m).bit_length() - 1, DEFAULT_WORDS) for m in BOOKS if m <= room}
    steps = [Codebook(m, M, R) for m, M in sizes.items() if M >= BLOCK_WORDS for R in RADII]
    scores = np.array([best_scores(NODES, step.words) for step in steps])
    m, R = np.array([(step.books, step.radius) for step in steps], float).T[:, :, None]
    mu = scores @ WEIGHTS[:, None]
    return steps, m, R, mu, (scores - mu) ** 2 @ WEIGHTS[:, None]


def _log_uncut(spread: Floats) -> Floats:
    return np.log(1 - psi(spread))
