"""What `halfspace serve` offers: the reference, at all three levels."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np

from halfspace_reference.batches import average
from halfspace_reference.boost_sgd import boost_sgd
from halfspace_reference.finite_class import draw_threshold, lazy_order
from halfspace_reference.net import net_of
from halfspace_reference.projection import jl_matrix
from halfspace_reference.shared import Shared
from halfspace_reference.svm import svm
from halfspace_reference.vectors import Array, example
from halfspace_spec.errors import TooFewExamples
from halfspace_spec.parameters.algorithm_2 import WORD_SIZED_BITS
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.numbers import FRACTION_BITS
from halfspace_spec.parameters.rounding import MatrixKind, Rounding
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.codebook import ExactCodebook, FloatCodebook
from halfspace_verification.conformance.exact import (
    MOST_WORDS,
    objects,
    require_at_most,
    require_sample,
    sgd_of,
)
from halfspace_verification.conformance.floats import MOST_CELLS, require_room_for_runs
from halfspace_verification.conformance.operations import PROTOCOL, Message
from halfspace_verification.fast.project_round_lift import from_exact
from halfspace_verification.fast.shared import FastShared, FloatShared


class Served(ExactCodebook, FloatCodebook):
    """Its randomness is the spec's stream, and Algorithms 1 and 2 give the exact digest."""

    name = "reference"
    protocol = PROTOCOL

    def uniforms(self, seed: str, label: str, shape: tuple[int, ...]) -> Floats:
        require_at_most(math.prod(shape), MOST_CELLS, "random numbers")
        return FloatShared(seed).uniforms(label, math.prod(shape)).reshape(shape)

    def statistical_project(
        self, seed: str, repeats: int, vectors: Floats, k: int, kind: str
    ) -> Message:
        require_at_most(repeats * k * max(vectors.shape), MOST_CELLS, "numbers")
        A = jl_matrix(FastShared(seed), k, repeats * vectors.shape[1], MatrixKind(kind))
        matrices = A.entries.T.reshape(repeats, -1, k).swapaxes(1, 2) * float(A.unit)
        return {"images": self.project(np.asarray(matrices, np.float64), vectors)}

    def statistical_algorithm_1(self, **fields: Any) -> Message:
        return _averaged(
            fields, fields["batch_size"], FRACTION_BITS, lambda batch: svm(batch).vector
        )

    def statistical_algorithm_2(self, **fields: Any) -> Message:
        sgd = sgd_of(fields | {"bits": WORD_SIZED_BITS})
        return _averaged(fields, sgd.samples, sgd.bits, lambda batch: boost_sgd(batch, sgd))

    def matrices(self, seeds: Sequence[str], fields: Message) -> Floats:
        k, d = fields["k"], fields["atoms"].shape[1]
        require_at_most(len(seeds) * k * d, MOST_CELLS, "matrix entries")
        return np.array([jl_matrix(FastShared(seed), k, d).entries for seed in seeds], float)

    def draws(self, seeds: Sequence[str], parameters: NetParameters, log2_draws: int) -> Floats:
        return np.array([_drawn(seed, parameters, log2_draws) for seed in seeds])

    def thresholds(self, seeds: Sequence[str], window: Window) -> Floats:
        return np.array([[draw_threshold(Shared(seed), window)] for seed in seeds], float)


@lru_cache(maxsize=1)
def _drawn(seed: str, parameters: NetParameters, log2_draws: int) -> Floats:
    H = net_of(parameters)
    ranks = list(lazy_order(Shared(seed), H.size, log2_draws))
    points = {rank: H.point(rank) for rank in set(ranks)}
    return np.array([points[rank] for rank in ranks], float)


def _averaged(fields: Message, n: int, bits: int, learner: Callable[[Array], Array]) -> Message:
    """Each sample's z is found once, since no seed enters it, and so is each batch's vector."""
    B, k = fields["batches"], fields["k"]
    require_at_most(k * fields["atoms"].shape[1], MOST_WORDS, "matrix entries")
    require_room_for_runs(fields)
    rounding = Rounding(k, Fraction(fields["beta"] * math.sqrt(k)), MatrixKind(fields["kind"]))
    if (length := fields["samples"].shape[1]) < n * B:
        raise TooFewExamples(f"the run needs {n * B} examples and has {length}")
    atoms, labels, read = fields["atoms"], fields["labels"], fields["samples"][:, : n * B]
    require_sample(atoms, labels, read)
    examples = {i: example(atoms[i], labels[i], bits) for i in np.unique(read).tolist()}

    @cache
    def vector(batch: tuple[int, ...]) -> Array:
        return learner(objects([examples[index] for index in batch]))

    samples = [tuple(map(tuple, sample)) for sample in read.reshape(-1, B, n).tolist()]
    places = {sample: place for place, sample in enumerate(dict.fromkeys(samples))}
    means = [average(map(vector, sample), B, 1 << bits) for sample in places]
    shared = map(FastShared, fields["seeds"])
    weights = np.array([[from_exact(z, rounding, s).weights for z in means] for s in shared])
    return {"weights": weights[:, [places[sample] for sample in samples]]}
