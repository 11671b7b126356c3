"""Faults in the exact batch learners, the finite-class learner and the whole algorithms."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from halfspace_reference.algorithm_3 import lift
from halfspace_reference.finite_class import Search, draw_threshold, lazy_order, r_learner_finite
from halfspace_reference.net import net_of
from halfspace_reference.projection import jl_matrix
from halfspace_reference.sgd import Rule, descend, rule_of, truncated
from halfspace_reference.shared import Shared
from halfspace_reference.vectors import ONE, Array, exact, unit
from halfspace_spec.parameters.algorithm_2 import SGDParameters
from halfspace_spec.parameters.finite_class import Window
from halfspace_verification.conformance.drawing import batch_size
from halfspace_verification.conformance.exact import (
    ExactOperations,
    examples_of,
    objects,
    search_of,
)
from halfspace_verification.conformance.faults import (
    ALGORITHMS,
    AVERAGING,
    Kind,
    Right,
    Wrong,
    exact_fault,
    given,
)
from halfspace_verification.conformance.faults.exact_numbers import wrapped
from halfspace_verification.conformance.floats import FloatOperations
from halfspace_verification.conformance.operations import Message


def _svm_in_floats(_: Right, request: Message) -> Message:
    rows = np.array(request["examples"], np.float64) / ONE
    return {"vector": unit(exact(FloatOperations().svm(rows)))}


def _always_a_vector(right: Right, request: Message) -> Message:
    answer = right(request)
    return answer if any(answer["vector"]) else {"vector": request["examples"][0]}


def _summed_by_threads(_: Right, request: Message) -> Message:
    rows = np.array(request["vectors"], np.float64) / 2.0 ** request["bits"]
    return {"z": exact((rows[::2].sum(axis=0) + rows[1::2].sum(axis=0)) / len(rows))}


def _descent(level: Callable[[int], int] = int, last: bool = False) -> Wrong:
    """SGD with another S, or with its last iterate as the result."""

    def wrong(_: Right, request: Message) -> Message:
        x, bits = objects(request["examples"]), request["bits"]
        T, (v, total) = len(x), np.zeros((2, x.shape[1]), object)
        rule = rule_of(SGDParameters(T, request["s"], request["mu"], bits))
        a = descend(v, total, 1, 1, x, range(T), Rule(T, bits, level(rule.level), rule.gain))
        if last:
            return {"vector": v * a * (a - 1) // (T * (T + 1))}
        return {"vector": [truncated(entry, bits) for entry in total]}

    return wrong


def _parts_reversed(right: Right, request: Message) -> Message:
    parts = np.split(objects(request["examples"]), request["repeats"])
    return right(request | {"examples": np.concatenate(parts[::-1])})


def _zero_in_the_net(right: Right, request: Message) -> Message:
    size, ranks = right(request)["size"], request["ranks"]
    points = right(request | {"ranks": [rank - (rank > size // 2) for rank in ranks]})["points"]
    pairs = zip(ranks, points, strict=True)
    return {"size": size + 1, "points": [objects(z) * (rank != size // 2) for rank, z in pairs]}


def _toward_zero_in_a_float(rank: int) -> int:
    spare = max(0, rank.bit_length() - 53)
    return rank >> spare << spare


def _by_remainder(_: Right, request: Message) -> Message:
    shared = Shared(request["seed"])
    words = (int(shared.words(f"order/{t}", 1)[0]) for t in range(request["count"]))
    return {"ranks": [word % request["size"] for word in words]}


def _choosing(choose: Callable[[list[int], Array, int], int | None]) -> Wrong:
    """`choose` takes the draws, each rank's mistakes and the threshold."""

    def wrong(_: Right, request: Message) -> Message:
        shared, mistakes = Shared(request["seed"]), request["mistakes"]
        order = list(lazy_order(shared, len(mistakes), request["log2_draws"]))
        j = draw_threshold(shared, Window(request["j0"], request["j1"]))
        return {"rank": choose(order, mistakes, j)}

    return wrong


def _best(order: list[int], mistakes: Array, j: int) -> int | None:
    return min((h for h in order if mistakes[h] <= j), key=mistakes.__getitem__, default=None)


def _first_or_best(order: list[int], mistakes: Array, j: int) -> int:
    return next((h for h in order if mistakes[h] <= j), min(order, key=mistakes.__getitem__))


def _first_batch_for_all(right: Right, request: Message) -> Message:
    indices = request["indices"]
    return right(request | {"indices": np.resize(indices[: batch_size(request)], len(indices))})


def _first_label_positive(right: Right, request: Message) -> Message:
    labels = np.array(request["labels"])
    return right(request | {"labels": (labels * labels[request["indices"][0]]).tolist()})


@dataclass(frozen=True)
class _Consumed(Shared):
    """Reading the data has used up the start of each stream."""

    spent: int = 0

    def words(self, label: str, size: int) -> NDArray[np.uint64]:
        return super().words(label, self.spent + size)[self.spent :]


class _OneGenerator(ExactOperations):
    def __init__(self, spent: int) -> None:
        self.spent = spent

    def stream(self, seed: str) -> Shared:
        return _Consumed(seed, self.spent)


def _data_consumes_the_seed(_: Right, request: Message) -> Message:
    """It is right whenever the sample has no row to spare."""
    spare = len(request["indices"]) - request["batches"] * batch_size(request)
    base = _OneGenerator(max(spare, 0))
    run = base.exact_algorithm_1 if "batch_size" in request else base.exact_algorithm_2
    return run(**request)


def _every_atom_checked(right: Right, request: Message) -> Message:
    if not all(map(any, request["atoms"])):
        raise ValueError("an atom is zero")
    return right(request)


def _plain_comparison(right: Right, request: Message) -> Message:
    """A mistake is ⟨v, e⟩ ≤ 0 on the truncated example."""
    d = len(right(request)["direction"])
    shared, parameters = Shared(request["seed"]), search_of(request["n"], request)
    S = objects(list(examples_of(request))[: request["n"]])
    H, A = net_of(parameters.net), jl_matrix(shared, parameters.k, d)
    rank = r_learner_finite(
        lambda h: int((S @ A.transpose_times(objects(H.point(h))) <= 0).sum()),
        lazy_order(shared, H.size, parameters.log2_draws),
        parameters.window,
        shared,
    )
    return {"direction": lift(rank if isinstance(rank, Search) else H.point(rank), A).direction}


FAULTS = [
    exact_fault("solver-stops-early", Kind.UNCONVERGED, "svm", given("examples", lambda x: x[:3])),
    exact_fault("svm-in-floats", Kind.FLOATS, "svm", _svm_in_floats),
    exact_fault("inseparable-gives-a-vector", Kind.EDGE, "svm", _always_a_vector),
    exact_fault(
        "sum-for-mean",
        Kind.PAPER,
        "average",
        lambda right, request: {"z": right(request)["z"] * len(request["vectors"])},
    ),
    exact_fault("sum-by-threads", Kind.SUMMATION, "average", _summed_by_threads),
    exact_fault("last-iterate", Kind.STEPS, "sgd", _descent(last=True)),
    exact_fault("sgd-wraps", Kind.OVERFLOW, "sgd", _descent(lambda S: wrapped(S, 64))),
    exact_fault("margin-tie-outside", Kind.EDGE, "sgd", _descent(lambda S: S - 1)),
    exact_fault("always-normalised", Kind.STEPS, "boost_sgd", given("form", lambda _: "printed")),
    exact_fault("last-of-equal-runs", Kind.EDGE, "boost_sgd", _parts_reversed),
    exact_fault("zero-in-the-net", Kind.PAPER, "net", _zero_in_the_net),
    exact_fault(
        "rank-in-a-float",
        Kind.OVERFLOW,
        "net",
        given("ranks", lambda ranks: list(map(_toward_zero_in_a_float, ranks))),
    ),
    exact_fault(
        "fixed-threshold",
        Kind.PAPER,
        "threshold",
        lambda _, request: {"threshold": (request["j0"] + request["j1"]) // 2},
    ),
    exact_fault("order-by-remainder", Kind.DRAW_ORDER, "order", _by_remainder),
    exact_fault("best-for-first", Kind.PAPER, "finite_learner", _choosing(_best)),
    exact_fault(
        "threshold-strict", Kind.EDGE, "finite_learner", given("mistakes", lambda each: each + 1)
    ),
    exact_fault("best-when-none-passes", Kind.EDGE, "finite_learner", _choosing(_first_or_best)),
    exact_fault("batches-share-samples", Kind.SHARED_STREAM, AVERAGING, _first_batch_for_all),
    exact_fault("first-label-positive", Kind.LABELS, ALGORITHMS, _first_label_positive),
    exact_fault("data-consumes-the-seed", Kind.SEED, AVERAGING, _data_consumes_the_seed),
    exact_fault(
        "short-sample-padded", Kind.EDGE, ALGORITHMS, given("indices", lambda i: np.tile(i, 2))
    ),
    exact_fault(
        "rows-of-15-bits",
        Kind.UNCONVERGED,
        "algorithm_1",
        given("indices", lambda indices: np.resize(indices[: 1 << 15], len(indices))),
    ),
    exact_fault("unread-atom-refused", Kind.EDGE, "algorithm_1", _every_atom_checked),
    exact_fault(
        "constant-output",
        Kind.PAPER,
        ALGORITHMS,
        lambda right, request: {"direction": [1] * len(right(request)["direction"])},
    ),
    exact_fault("truncation-hides-a-tie", Kind.EDGE, "algorithm_3", _plain_comparison),
]
