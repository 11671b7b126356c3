"""The exact operations, each answered by the reference. A refusal is a `ValueError`."""

import math
from collections.abc import Iterator, Sequence, Sized
from fractions import Fraction
from functools import cache
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfspace_reference import finite_class
from halfspace_reference.algorithm_1 import algorithm_1
from halfspace_reference.algorithm_2 import algorithm_2
from halfspace_reference.algorithm_3 import algorithm_3
from halfspace_reference.batches import average
from halfspace_reference.boost_sgd import boost_sgd
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.net import net_of
from halfspace_reference.normal import rounded_normal
from halfspace_reference.project_round_lift import project_round_lift
from halfspace_reference.projection import jl_matrix
from halfspace_reference.rounding import Grid, ak_round, draw_grid
from halfspace_reference.sgd import sgd
from halfspace_reference.shared import Shared
from halfspace_reference.svm import svm
from halfspace_reference.vectors import Array, cleared, exact, example
from halfspace_spec.errors import BadInput, TooCostly
from halfspace_spec.intervals import context, interval, lower, upper
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters, Form, SGDParameters
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.numbers import (
    FRACTION_BITS,
    GAUSSIAN_BITS,
    WORD_BITS,
    read_number,
    require_positive,
)
from halfspace_spec.parameters.rounding import MatrixKind, Rounding
from halfspace_verification.conformance.operations import Message
from halfspace_verification.fast.shared import FastShared

MOST_WORDS = 1 << 19
"""A request that would read more of one stream is refused."""

Rows = Sequence[Sequence[Any]]


class _Bounded(FastShared):
    def words(self, label: str, size: int) -> NDArray[np.uint64]:
        require_at_most(size, MOST_WORDS, "words of a stream")
        return super().words(label, size)


class ExactOperations:
    def stream(self, seed: str) -> Shared:
        return _Bounded(seed)

    def exact_read_cell(self, text: str) -> Message:
        return {"value": exact([float(text)])[0]}

    def exact_read_parameter(self, text: str) -> Message:
        return {"value": read_number("the parameter", text)}

    def exact_svmlight(self, text: str, zero_based: bool | str = False) -> Message:
        from sklearn.datasets import load_svmlight_file

        atoms, labels = load_svmlight_file(BytesIO(text.encode()), zero_based=zero_based)
        require_at_most(math.prod(atoms.shape), MOST_WORDS, "cells")
        if not np.isin(labels, (-1, 1)).all():
            raise BadInput("a label must be -1 or 1")
        return {"atoms": list(map(exact, atoms.toarray())), "labels": labels.astype(int)}

    def exact_ceiling(self, factor: Fraction, argument: Fraction) -> Message:
        require_positive(factor=factor, logarithm=argument - 1)
        bits = 256
        while True:  # the product is irrational, so some precision separates it from an integer
            value = interval(factor, bits) * context(bits).log(interval(argument, bits))
            if math.ceil(lower(value)) == math.ceil(upper(value)):
                return {"value": math.ceil(upper(value))}
            bits *= 2

    def exact_unit(self, x: Sequence[Fraction], y: int, bits: int) -> Message:
        return {"vector": example(x, y, bits)}

    def exact_words(self, seed: str, label: str, count: int) -> Message:
        return {"values": self.stream(seed).words(label, count).tolist()}

    def exact_signs(self, seed: str, label: str, count: int) -> Message:
        return {"values": self.stream(seed).signs(label, count).tolist()}

    def exact_gaussians(self, seed: str, label: str, count: int) -> Message:
        return {"values": self.stream(seed).gaussians(label, count).tolist()}

    def exact_normal(self, words: Sequence[int]) -> Message:
        if len(words) > 8 or not all(0 <= word < 1 << WORD_BITS for word in words):
            raise BadInput("give at most 8 words, each in [0, 2^64)")
        try:
            return {"value": rounded_normal(iter(words))}
        except StopIteration:
            raise BadInput("these words do not settle the Gaussian") from None

    def exact_matrix(self, seed: str, k: int, d: int, kind: str) -> Message:
        return {"matrix": jl_matrix(self.stream(seed), k, d, MatrixKind(kind)).entries.tolist()}

    def exact_grid(self, seed: str, k: int, beta: Fraction) -> Message:
        require_positive(beta=beta)
        grid = draw_grid(self.stream(seed), k, beta)
        return {"offsets": grid.offsets, "thresholds": grid.thresholds}

    def exact_project(self, matrix: Rows, kind: str, z: Sequence[Fraction]) -> Message:
        require_one_length(row=matrix[0], z=z)
        scale = 1 << GAUSSIAN_BITS if kind == MatrixKind.GAUSSIAN else 1
        denominator = math.lcm(*(entry.denominator for entry in z))
        return {"image": objects(matrix) @ cleared(z) / np.array(Fraction(scale * denominator))}

    def exact_round(self, z: Any, beta: Fraction, offsets: Any, thresholds: Any) -> Message:
        require_positive(beta=beta)
        require_one_length(z=z, offsets=offsets, thresholds=thresholds)
        return {"point": ak_round(objects(z), Grid(beta, objects(offsets), objects(thresholds)))}

    def exact_lift(self, matrix: Rows, point: Sequence[Fraction]) -> Message:
        require_one_length(matrix=matrix, point=point)
        return _direction(Halfspace.along(cleared(point) @ objects(matrix)))

    def exact_project_round_lift(self, seed: str, z: Any, **fields: Any) -> Message:
        return _direction(project_round_lift(objects(z), rounding_of(fields), self.stream(seed)))

    def exact_svm(self, examples: Rows) -> Message:
        return {"vector": svm(objects(examples)).vector}

    def exact_average(self, vectors: Rows, bits: int) -> Message:
        return {"z": average(objects(vectors), len(vectors), 1 << bits)}

    def exact_sgd(self, examples: Rows, s: Fraction, mu: Fraction, bits: int) -> Message:
        return {"vector": sgd(objects(examples), SGDParameters(len(examples), s, mu, bits))}

    def exact_boost_sgd(self, examples: Rows, **fields: Any) -> Message:
        parameters = sgd_of(fields)
        if len(examples) != parameters.samples:
            raise BadInput(f"a batch has {parameters.samples} examples, not {len(examples)}")
        return {"vector": boost_sgd(objects(examples), parameters)}

    def exact_net(self, k: int, radius: Fraction, ranks: Sequence[int]) -> Message:
        net = net_of(NetParameters(k, radius))
        if not all(0 <= rank < net.size for rank in ranks):
            raise BadInput(f"ranks must lie in [0, {net.size})")
        return {"size": net.size, "points": list(map(net.point, ranks))}

    def exact_threshold(self, seed: str, j0: int, j1: int) -> Message:
        return {"threshold": finite_class.draw_threshold(self.stream(seed), Window(j0, j1))}

    def exact_order(self, seed: str, size: int, count: int) -> Message:
        require_positive(size=size)
        require_at_most(count, MOST_WORDS, "draws")
        order = finite_class.lazy_order(self.stream(seed), size, count.bit_length())
        return {"ranks": list(islice(order, count))}

    def exact_finite_learner(
        self, seed: str, mistakes: Sequence[int], j0: int, j1: int, log2_draws: int
    ) -> Message:
        shared = self.stream(seed)
        order = finite_class.lazy_order(shared, len(mistakes), log2_draws)
        rank = finite_class.r_learner_finite(mistakes.__getitem__, order, Window(j0, j1), shared)
        return {"rank": None if isinstance(rank, finite_class.Search) else rank}

    def exact_output(self, vector: Sequence[Fraction]) -> Message:
        output = Halfspace.along(vector)
        return _direction(output) | {"digest": output.digest, "weights": exact(output.weights)}

    def exact_mistakes(self, direction: Sequence[int], atoms: Rows, labels: Any) -> Message:
        require_one_length(atoms=atoms, labels=labels)
        signed = (y * cleared(x) for x, y in zip(atoms, labels, strict=True))
        return {"mistakes": sum(map(Halfspace(tuple(direction)).is_mistake, signed))}

    def exact_algorithm_1(self, seed: str, batches: int, batch_size: int, **fields: Any) -> Message:
        parameters = Algorithm1Parameters(batches, batch_size, rounding_of(fields))
        return _direction(algorithm_1(examples_of(fields), parameters, self.stream(seed)))

    def exact_algorithm_2(self, seed: str, batches: int, **fields: Any) -> Message:
        parameters = Algorithm2Parameters(batches, sgd_of(fields), rounding_of(fields))
        return _direction(algorithm_2(examples_of(fields), parameters, self.stream(seed)))

    def exact_algorithm_3(self, seed: str, n: int, **fields: Any) -> Message:
        return _direction(algorithm_3(examples_of(fields), search_of(n, fields), self.stream(seed)))


def objects(values: Any) -> Array:
    return np.array(values, object)


def rounding_of(fields: Message) -> Rounding:
    return Rounding(fields["k"], fields["pitch"], MatrixKind(fields["kind"]))


def sgd_of(fields: Message) -> SGDParameters:
    loss = Fraction(fields["s"]), Fraction(fields["mu"]), fields["bits"]
    boost = fields["repeats"], fields["validation"], Form(fields["form"])
    return SGDParameters(fields["steps"], *loss, *boost)


def search_of(n: int, fields: Message) -> Algorithm3Parameters:
    net = NetParameters(fields["k"], Fraction(fields["radius"]))
    return Algorithm3Parameters(n, net, Window(fields["j0"], fields["j1"]), fields["log2_draws"])


def examples_of(fields: Message) -> Iterator[Array]:
    """The sample of a request, as the reference reads it."""
    atoms, labels, indices = fields["atoms"], fields["labels"], np.asarray(fields["indices"])
    require_sample(atoms, labels, indices)
    bits = fields.get("bits", FRACTION_BITS)
    return map(cache(lambda index: example(atoms[index], labels[index], bits)), indices.tolist())


def require_sample(atoms: Sized, labels: Sized, indices: Array) -> None:
    require_one_length(atoms=atoms, labels=labels)
    if indices.max() >= len(atoms):
        raise BadInput(f"index {indices.max()} is past the last of {len(atoms)} atoms")


def require_one_length(**lists: Sized) -> None:
    lengths = {name: len(each) for name, each in lists.items()}
    if len(set(lengths.values())) > 1:
        raise BadInput(f"these must have one length: {lengths}")


def require_at_most(size: int, most: int, things: str) -> None:
    if size > most:
        raise TooCostly(f"this request needs {size:,} {things}, and the limit is {most:,}")


def _direction(output: Halfspace) -> Message:
    return {"direction": output.direction}
