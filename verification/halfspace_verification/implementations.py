"""Our two implementations: the reference, and the fast path that gives the same integers."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from halfspace_reference import projection, rounding
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.shared import Shared
from halfspace_reference.svm import svm
from halfspace_reference.vectors import ONE, Array, exact, example
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.rounding import MatrixKind
from halfspace_verification.arrays import Floats
from halfspace_verification.core.samples import Sample
from halfspace_verification.fast.shared import FastShared, FloatShared, KeptShared
from halfspace_verification.fast.svm import batch_vectors
from halfspace_verification.learners import learner_of


class Reference:
    """Exact throughout; only the answers are turned into floats."""

    name = "reference"
    follows_stream = True

    def stream(self, seed: str) -> Shared:
        return Shared(seed)

    def numbers(self, values: Array) -> Array:
        """The values in this implementation's kind of number."""
        return exact(values.ravel()).reshape(values.shape)

    def round(self, points: Floats, beta: Fraction, seed: str, repeats: int) -> Floats:
        m, k = points.shape
        side = self.numbers(np.array([beta]))[0]
        grid = rounding.draw_grid(self.stream(seed), repeats * k, side)
        rounded = rounding.ak_round(np.tile(self.numbers(points), repeats), grid)
        return np.asarray(rounded, np.float64).reshape(m, repeats, k).swapaxes(0, 1)

    def project(self, vectors: Floats, k: int, kind: MatrixKind, seed: str, repeats: int) -> Floats:
        d = vectors.shape[1]
        A = projection.jl_matrix(self.stream(seed), k, repeats * d, kind)
        products = self.numbers(vectors) @ self.numbers(A.entries.T.reshape(repeats, d, k))
        return np.asarray(products, np.float64) * math.sqrt(A.scale_squared)

    def svm(self, batches: Floats) -> Floats:
        solutions = (svm(np.array([example(row) for row in batch])) for batch in batches)
        return np.array([solution.vector / ONE for solution in solutions], np.float64)

    def learn(
        self, parameters: Parameters, samples: Sequence[Sample], seed: str
    ) -> list[Halfspace]:
        run = learner_of(parameters).run_exactly
        return [run(parameters, sample, Shared(seed)) for sample in samples]


class Fast(Reference):
    """`round` and `project` are the reference's own source on floats; `learn` gives its digest."""

    name = "fast"

    def stream(self, seed: str) -> Shared:
        return FloatShared(seed)

    def numbers(self, values: Array) -> Array:
        return np.asarray(values, np.float64)

    def svm(self, batches: Floats) -> Floats:
        count, n, d = batches.shape
        return batch_vectors(batches.reshape(-1, d), np.arange(count * n).reshape(count, n))[0]

    def learn(
        self, parameters: Parameters, samples: Sequence[Sample], seed: str
    ) -> list[Halfspace]:
        run = learner_of(parameters).run
        shared = KeptShared(seed) if len(samples) > 1 else FastShared(seed)
        return [run(parameters, sample, shared) for sample in samples]
