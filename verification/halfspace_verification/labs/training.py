"""Follow a recipe: shuffle, hold rows out, and run the learner (clauses LB-4 and LB-5)."""

import hashlib
from dataclasses import dataclass

import numpy as np

from halfspace_reference.shared import Shared
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.codebook import CodebookParameters
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.core.samples import BLOCK_CELLS, StoredSample
from halfspace_verification.datafiles.errors import BadData, DoesNotFit
from halfspace_verification.labs.dataset import Dataset
from halfspace_verification.labs.model import Model, points_of
from halfspace_verification.labs.recipe import Recipe, Space, held_out_rows

Averaging = Algorithm1Parameters | Algorithm2Parameters | CodebookParameters
AnyParameters = Averaging | Algorithm3Parameters

ROUGH = 0.01
"""For a forecast, a batch need not be solved exactly unless its radius is larger than this."""


@dataclass(frozen=True)
class Run:
    model: Model
    parameters: AnyParameters
    sample: StoredSample
    """The rows y·x in their shuffled order. The learner read the first `parameters.samples`."""
    held_out: Floats
    places: tuple[Integers, Integers]
    """Of the training rows and of the held-out rows, in the data."""

    @property
    def training(self) -> Floats:
        return self.sample.atoms


def split(rows: int, seed: str, held_out_percent: int) -> tuple[Integers, Integers]:
    """The training rows and the held-out rows, each in the order that the seed gives."""
    words = Shared(seed).words("rows", rows)
    order = np.argsort(words)
    if not np.diff(words[order]).all():  # The stable sort is several times as slow.
        order = np.argsort(words, kind="stable")
    cut = rows - held_out_rows(rows, held_out_percent)
    return order[:cut], order[cut:]


def signed_points(data: Dataset, space: Space, picked: Integers | slice) -> Floats:
    points = points_of(space, data.features[picked], data.rows[picked])
    if not space.constant and not (nonzero := points.any(axis=1)).all():
        row = data.rows[picked][~nonzero].min()
        raise BadData(f"row {row} is zero in every column that the recipe uses")
    points *= data.signs[picked, None]
    return points


def _shuffled_points(data: Dataset, space: Space, order: Integers) -> Floats:
    """Blocks are read in the file's order, which suits a table of either layout."""
    places, points = np.empty_like(order), np.empty((len(order), space.dimension))
    places[order] = np.arange(len(order))
    step = max(256, BLOCK_CELLS // len(data.columns))
    for block in (slice(start, start + step) for start in range(0, len(order), step)):
        points[places[block]] = signed_points(data, space, block)
    return points


def fingerprint(points: Floats) -> str:
    return hashlib.sha256((points + 0.0).astype("<f8").tobytes()).hexdigest()


def train(data: Dataset, recipe: Recipe) -> Run:
    from halfspace_verification.fast.shared import FastShared
    from halfspace_verification.learners import learner_of

    parts = split(len(data.signs), recipe.seed, recipe.held_out_percent)
    points = _shuffled_points(data, recipe.space, np.concatenate(parts))
    training, held_out = points[: len(parts[0])], points[len(parts[0]) :]
    parameters = recipe.learner.parameters(len(training))
    if parameters.samples > len(training):
        raise DoesNotFit(
            f"the recipe needs {parameters.samples:,} training rows, and the data give "
            f"{len(training):,} after {len(held_out):,} are held out"
        )
    learner = learner_of(parameters)
    if isinstance(parameters, CodebookParameters):  # The file's size does not bound its books.
        assert learner.cost
        learner.cost.require_feasible(parameters, recipe.space.dimension)
    sample = StoredSample.of(training)
    output = learner.run(parameters, sample, FastShared(recipe.seed))
    return Run(Model.of(output, recipe), parameters, sample, held_out, parts)


def batch_average(sample: StoredSample, parameters: Averaging) -> Floats:
    """The z of a run on this sample, in floats."""
    B = parameters.batches
    if not isinstance(parameters, Algorithm2Parameters):
        from halfspace_verification.fast.svm import batch_mean

        n = parameters.batch_size
        return (sample.means.get((B, n)) or batch_mean(sample, B, n, ROUGH))[0]
    from halfspace_verification.fast.algorithm_2 import exact_mean

    return exact_mean(sample, parameters.sgd, B).astype(np.float64)


def batch_solutions(rows: Floats, parameters: Averaging) -> Floats:
    """The vector w of each whole batch of these rows, in floats."""
    n = parameters.batch_size
    count = len(rows) // n
    if not isinstance(parameters, Algorithm2Parameters):
        from halfspace_verification.fast.svm import batch_vectors

        return batch_vectors(rows, np.arange(count * n).reshape(count, n), ROUGH)[0]
    from halfspace_verification.fast.sgd import boost_sgd_vectors

    blocks = boost_sgd_vectors(StoredSample.of(rows), parameters.sgd, count)
    vectors: Floats = np.concatenate(list(blocks)).astype(np.float64) / 2.0**parameters.sgd.bits
    return vectors
