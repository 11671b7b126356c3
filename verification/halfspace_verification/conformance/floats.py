"""The numeric and statistical operations in binary64, with NumPy's generator for randomness.

Each step is a method, so that a seeded fault replaces just one. Steps work on leading axes, so a
request for many repeats is one pass.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.random import SFC64, Generator
from numpy.typing import ArrayLike
from scipy.special import ndtri

from halfspace_reference.net import net_of
from halfspace_reference.rounding import Grid, ak_round
from halfspace_reference.surrogate import Objective
from halfspace_spec.errors import BadInput, InvalidExample, TooFewExamples
from halfspace_spec.parameters.algorithm_2 import SGDParameters
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.numbers import require_positive
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.conformance.exact import (
    require_at_most,
    require_one_length,
    require_sample,
    search_of,
    sgd_of,
)
from halfspace_verification.conformance.operations import Message

MOST_CELLS = 1 << 24
"""A request that needs an array of more numbers is refused."""

MOST_LISTED = 1 << 16
"""A larger net is not listed."""

INSEPARABLE = 1e-9
"""A batch whose hull comes this near 0 is inseparable (clause PR-20)."""


def normalised(vectors: Floats) -> Floats:
    """Unit vectors along the last axis. 0 stays 0. Scaling first keeps the squares in range."""
    vectors = np.ldexp(vectors, -np.frexp(abs(vectors).max(axis=-1, keepdims=True))[1])
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(norms > 0, norms, 1))


class FloatOperations:
    def examples(self, atoms: Floats, labels: ArrayLike) -> Floats:
        if not (atoms.any(axis=1).all() and np.isin(labels, (-1, 1)).all()):
            raise InvalidExample("a point is zero, or its label is not -1 or 1")
        return normalised(atoms * np.array(labels)[:, None])

    def uniforms(self, seed: str, label: str, shape: tuple[int, ...]) -> Floats:
        require_at_most(math.prod(shape), MOST_CELLS, "random numbers")
        digest = hashlib.sha256(f"{label}\n{seed}".encode()).digest()
        return Generator(SFC64(int.from_bytes(digest))).random(shape)

    def uniforms_by_seed(self, seeds: Sequence[str], label: str, size: int) -> Floats:
        """`size` uniforms in (0, 1) for each seed. A hash costs far less than a new generator."""
        require_at_most(len(seeds) * size, MOST_CELLS, "random numbers")
        hashes = (hashlib.shake_128(f"{label}\n{seed}".encode()) for seed in seeds)
        words = np.frombuffer(b"".join(each.digest(8 * size) for each in hashes), "<u8")
        return np.asarray(((words >> 12) + 0.5) * 2.0**-52).reshape(len(seeds), size)

    def grid(self, beta: float, first: Floats, second: Floats) -> Grid:
        """The grid made from two arrays of uniforms in [0, 1)."""
        require_positive(beta=Fraction(beta))
        return Grid(beta, beta * first, 1 - second)

    def entries(self, uniforms: Floats, kind: str) -> Floats:
        """Matrices with unit variance in each entry."""
        if kind == "gaussian":
            return np.asarray(ndtri(np.maximum(uniforms, 2.0**-54)))
        return np.where(uniforms < 0.5, 1.0, -1.0)

    def project(self, matrices: Floats, vectors: Floats) -> Floats:
        return vectors @ matrices.swapaxes(-1, -2) / math.sqrt(matrices.shape[-2])

    def round(self, z: Floats, grid: Grid) -> Floats:
        return ak_round(z, grid)

    def project_round_lift(self, z: Floats, matrices: Floats, grid: Grid) -> Floats:
        return self.direction(self.round(self.project(matrices, z), grid) @ matrices)

    def direction(self, results: Floats) -> Floats:
        return normalised(results)

    def svm(self, batch: Floats) -> Floats:
        """The hull's least-norm point is a multiple of Xᵀλ, for the λ ≥ 0 that this fit finds."""
        from scipy.optimize import nnls

        system = np.vstack([batch.T, np.ones(len(batch))])
        weights, _ = nnls(
            system, np.eye(1, len(system), len(system) - 1)[0], maxiter=30 * len(batch)
        )
        point = weights @ batch
        w = normalised(point)
        return w if (batch @ w).min() > INSEPARABLE else np.zeros_like(point)

    def step_size(self, t: int, mu: float) -> float:
        return 2 / (mu * (t + 1))

    def inside_margin(self, score: float, s: float) -> bool:
        return score <= s

    def onto_ball(self, w: Floats) -> Floats:
        return w / norm if (norm := math.hypot(*w.tolist())) > 1 else w

    def iterate_weights(self, steps: int) -> Floats:
        return 2.0 * np.arange(1, steps + 1) / (steps * (steps + 1))

    def sgd(self, examples: Floats, s: float, mu: float) -> Floats:
        SGDParameters(len(examples), Fraction(s), Fraction(mu))  # for its refusals
        iterates = [np.zeros(examples.shape[1])]
        for t, x in enumerate(examples[:-1], 1):
            w = iterates[-1]
            gradient = mu * w - 2 / s * x if self.inside_margin(w.dot(x), s) else mu * w
            iterates.append(self.onto_ball(w - self.step_size(t, mu) * gradient))
        return np.asarray(self.iterate_weights(len(examples)) @ iterates)

    def boost_sgd(self, batch: Floats, fields: Message) -> Floats:
        T, s, mu = fields["steps"], fields["s"], fields["mu"]

        def scored(part: Floats) -> Floats:
            w, V = self.sgd(part[:T], s, mu), part[T:]
            return np.append(w, Objective(V, np.ones(len(V)) / max(len(V), 1), s, mu)(w))

        runs = _each_once(scored, batch.reshape(fields["repeats"], -1, batch.shape[1]))
        w = self.best(runs[:, :-1], runs[:, -1])
        return self.direction(w) if fields["form"] == "printed" else w

    def best(self, results: Floats, estimates: Floats) -> Floats:
        return np.asarray(results[estimates.argmin()])

    def batches(self, examples: Floats, count: int, size: int) -> Floats:
        if len(examples) < count * size:
            raise TooFewExamples(f"the run needs {count * size} examples and has {len(examples)}")
        return examples[: count * size].reshape(count, size, -1)

    def mean(self, vectors: Floats) -> Floats:
        return np.asarray(vectors.mean(axis=0))

    def threshold(self, uniforms: Floats, j0: int, j1: int) -> Floats:
        root = (1 - uniforms) * math.sqrt(j0 + 2) + uniforms * math.sqrt(j1 + 3)
        return np.asarray(np.floor(root**2) - 2)

    def mistakes(self, scores: Floats) -> Integers:
        return np.asarray((scores <= 0).sum(axis=-1))

    def first_passing(self, mistakes: Integers, threshold: Any) -> Integers:
        """The place of the winner along the last axis, or -1."""
        passing = mistakes <= threshold
        return np.where(passing.any(axis=-1), passing.argmax(axis=-1), -1)

    def search(self, examples: Floats, lifted: Floats, threshold: Any) -> Floats:
        """Algorithm 3's output, given Gᵀz for each draw z."""
        require_at_most(lifted[..., 0].size * len(examples), 4 * MOST_CELLS, "scores")
        place = self.first_passing(self.mistakes(lifted @ examples.T), threshold)
        winner = np.take_along_axis(lifted, place[..., None, None], -2)[..., 0, :]
        return normalised(np.where(place[..., None] >= 0, winner, 0.0))

    def numeric_round(self, z: Floats, **fields: Any) -> Message:
        return {"point": self.round(z, _given_grid(z, fields))}

    def numeric_project(self, matrix: Floats, z: Floats) -> Message:
        require_one_length(row=matrix[0], z=z)
        return {"image": self.project(matrix, z)}

    def numeric_project_round_lift(self, z: Floats, matrix: Floats, **fields: Any) -> Message:
        return {"weights": self.project_round_lift(z, matrix, _given_grid(matrix, fields))}

    def numeric_svm(self, **fields: Any) -> Message:
        return {"vector": self.svm(self.sample(fields, fields["indices"]))}

    def numeric_sgd(self, s: float, mu: float, **fields: Any) -> Message:
        return {"vector": self.sgd(self.sample(fields, fields["indices"]), s, mu)}

    def numeric_finite_learner(
        self, mistakes: Integers, order: Integers, threshold: int
    ) -> Message:
        if order.max() >= len(mistakes):
            raise BadInput(f"rank {order.max()} is past the last of {len(mistakes)} hypotheses")
        place = self.first_passing(mistakes[order], threshold)
        return {"rank": None if place < 0 else order[place]}

    def numeric_algorithm_1(self, **fields: Any) -> Message:
        vectors = self.batch_vectors(fields, fields["indices"])
        return {"vectors": vectors} | self.numeric_project_round_lift(self.mean(vectors), **fields)

    def numeric_algorithm_2(self, **fields: Any) -> Message:
        z = self.mean(self.batch_vectors(fields, fields["indices"]))
        return self.numeric_project_round_lift(z, **fields)

    def numeric_algorithm_3(self, matrix: Floats, hypotheses: Floats, **fields: Any) -> Message:
        examples = self.sample(fields, fields["indices"])
        return {"weights": self.search(examples, hypotheses @ matrix, fields["threshold"])}

    def statistical_round(self, seed: str, repeats: int, points: Floats, beta: float) -> Message:
        require_at_most(repeats * points.size, MOST_CELLS, "numbers")
        first, second = self.uniforms(seed, "grid", (2, repeats, 1, points.shape[1]))
        return {"points": self.round(points, self.grid(beta, first, second))}

    def statistical_project(
        self, seed: str, repeats: int, vectors: Floats, k: int, kind: str
    ) -> Message:
        require_at_most(repeats * len(vectors) * k, MOST_CELLS, "numbers")
        uniforms = self.uniforms(seed, "matrix", (repeats, k, vectors.shape[1]))
        return {"images": self.project(self.entries(uniforms, kind), vectors)}

    def statistical_algorithm_1(self, **fields: Any) -> Message:
        return self._averaging(fields)

    def statistical_algorithm_2(self, **fields: Any) -> Message:
        return self._averaging(fields)

    def statistical_algorithm_3(self, **fields: Any) -> Message:
        seeds, parameters = fields["seeds"], search_of(fields["samples"].shape[1], fields)
        require_room_for_runs(fields, 1 << parameters.log2_draws)
        draws = self.draws(seeds, parameters.net, parameters.log2_draws)
        lifted, j = draws @ self.matrices(seeds, fields), self.thresholds(seeds, parameters.window)
        runs = _each_once(
            lambda S: self.search(self.sample(fields, S), lifted, j), fields["samples"]
        )
        return {"weights": runs.swapaxes(0, 1)}

    def net(self, parameters: NetParameters) -> Floats:
        return _listed(parameters)

    def draws(self, seeds: Sequence[str], parameters: NetParameters, log2_draws: int) -> Floats:
        """For each seed, its points of the net."""
        if (H := net_of(parameters)).size <= MOST_LISTED:
            net = self.net(parameters)
            uniforms = self.uniforms_by_seed(seeds, "order", 1 << log2_draws)
            return np.asarray(net[(uniforms * len(net)).astype(int)])
        orders, count = (Random(f"order\n{seed}") for seed in seeds), range(1 << log2_draws)
        return np.array(
            [[H.point(self.rank(each, H.size)) for _ in count] for each in orders], float
        )

    def rank(self, order: Random, size: int) -> int:
        return order.randrange(size)

    def thresholds(self, seeds: Sequence[str], window: Window) -> Floats:
        return self.threshold(self.uniforms_by_seed(seeds, "threshold", 1), window.j0, window.j1)

    def _averaging(self, fields: Message) -> Message:
        seeds, k = fields["seeds"], fields["k"]
        require_room_for_runs(fields)
        z = np.array([self.mean(self.batch_vectors(fields, each)) for each in fields["samples"]])
        first, second = np.split(self.uniforms_by_seed(seeds, "grid", 2 * k)[:, None], 2, axis=-1)
        grid = self.grid(fields["beta"], first, second)
        return {"weights": self.project_round_lift(z, self.matrices(seeds, fields), grid)}

    def matrices(self, seeds: Sequence[str], fields: Message) -> Floats:
        k, d = fields["k"], fields["atoms"].shape[1]
        uniforms = self.uniforms_by_seed(seeds, "matrix", k * d).reshape(-1, k, d)
        return self.entries(uniforms, fields.get("kind", "gaussian"))

    def sample(self, fields: Message, indices: Integers) -> Floats:
        require_sample(fields["atoms"], fields["labels"], indices)
        used, places = np.unique(indices, return_inverse=True)
        return self.examples(fields["atoms"][used], np.array(fields["labels"])[used])[places]

    def batch_vectors(self, fields: Message, indices: Integers) -> Floats:
        by_svm, B = "batch_size" in fields, fields["batches"]
        n = fields["batch_size"] if by_svm else sgd_of(fields | {"bits": 1}).samples
        batches = self.batches(self.sample(fields, indices[: B * n]), B, n)
        return _each_once(self.svm if by_svm else lambda S: self.boost_sgd(S, fields), batches)


def require_room_for_runs(fields: Message, draws: int = 1) -> None:
    """For each seed there is a vector for each sample, and for each of the `draws`."""
    vectors = len(fields["seeds"]) * max(len(fields["samples"]), draws)
    require_at_most(vectors * max(fields["k"], fields["atoms"].shape[1]), MOST_CELLS, "numbers")


def _each_once(learn: Callable[[Any], Floats], batches: Floats | Integers) -> Floats:
    """Large requests repeat a few batches many times."""
    distinct = {batch.tobytes(): batch for batch in batches}
    vectors = {key: learn(batch) for key, batch in distinct.items()}
    return np.array([vectors[batch.tobytes()] for batch in batches])


def _given_grid(coordinates: Floats, fields: Message) -> Grid:
    grid = Grid(fields["beta"], fields["offsets"], fields["thresholds"])
    require_positive(beta=grid.beta)
    require_one_length(coordinates=coordinates, offsets=grid.offsets, thresholds=grid.thresholds)
    return grid


@lru_cache(maxsize=4)
def _listed(net: NetParameters) -> Floats:
    return np.array(list(net_of(net)), np.float64)
