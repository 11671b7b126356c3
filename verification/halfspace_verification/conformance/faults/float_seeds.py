"""Float faults in which part of the seed is lost, or something else enters it."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.faults import ALGORITHMS, Fault, Kind, Step, float_fault
from halfspace_verification.conformance.operations import Message


def reading_seeds(
    name: str,
    read: Callable[[int], int],
    operations: str = f"round project {ALGORITHMS}",
    use: str = "",
) -> Fault:
    """A program whose generator gets only `read` of the seed's value, for one `use` or for all."""

    def kept(seed: str, label: str) -> str:
        return f"{read(int(seed, 16)):032x}" if use in ("", label) else seed

    def one(right: Step, seed: str, label: str, shape: tuple[int, ...]) -> Floats:
        return right(kept(seed, label), label, shape)

    def many(right: Step, seeds: Sequence[str], label: str, size: int) -> Floats:
        return right([kept(seed, label) for seed in seeds], label, size)

    return float_fault(name, Kind.SEED, operations, uniforms=one, uniforms_by_seed=many)


def hash_code(seed: int) -> int:
    """PR-13: Java's `hashCode` of the seed's text has 32 bits."""
    return reduce(lambda total, letter: (31 * total + letter) % 2**32, b"%032x" % seed)


def low_48_bits(seed: int) -> int:
    """PR-13: `java.util.Random` keeps the low 48 bits of its seed."""
    return seed % (1 << 48)


def nearest_double(seed: int) -> int:
    """PR-13: JavaScript's `parseInt` keeps the leading 53 bits."""
    return int(float(seed))


def halves_folded(seed: int) -> int:
    """PR-13: the two 64-bit halves are joined by exclusive or, so their order is lost."""
    return (seed >> 64) ^ (seed % (1 << 64))


def repeat_added_to_seed(right: Any, seed: str, label: str, shape: tuple[int, ...]) -> Floats:
    """PR-13: repeat r is seeded with seed + r, so neighbouring seeds share their repeats."""
    axis = 1 if label == "grid" else 0
    rest = shape[:axis] + shape[axis + 1 :]
    seeds = [f"{int(seed, 16) + repeat:032x}" for repeat in range(shape[axis])]
    draws = right.__self__.uniforms_by_seed(seeds, label, math.prod(rest))
    return np.asarray(np.moveaxis(draws.reshape(-1, *rest), 0, axis))


def repeat_number_is_short(right: Step, seed: str, label: str, shape: tuple[int, ...]) -> Floats:
    """PR-13: the repeat's number has 12 bits of the stream's key, so repeats recur after 4,096."""
    axis = 1 if label == "grid" else 0
    return right(seed, label, shape).take(np.arange(shape[axis]) % 4096, axis)


def worker_enters_seed(right: Step, seeds: Sequence[str], label: str, size: int) -> Floats:
    """PR-13: seeds go to workers in chunks of 500, and a worker mixes in its own number."""
    return right([seed + "+" * (i // 500) for i, seed in enumerate(seeds)], label, size)


def matrix_for_features_seen(right: Step, seeds: Sequence[str], fields: Message) -> Floats:
    """PR-13: columns are drawn first for the features that some point uses, as they are met."""
    unused = ~fields["atoms"].any(axis=0)
    return right(seeds, fields)[..., np.argsort(np.argsort(unused, kind="stable"))]


def table_size_enters_seed(right: Callable[..., Message], **fields: Any) -> Message:
    """PR-13: the generator that deals out a table of over 1,024 points also draws the rest."""
    if (size := len(fields["atoms"])) > 1024:
        fields["seeds"] = [f"{seed}/{size}" for seed in fields["seeds"]]
    return right(**fields)


FAULTS = [
    reading_seeds("seed-keeps-low-48-bits", low_48_bits),
    reading_seeds("seed-parsed-as-double", nearest_double),
    reading_seeds("seed-halves-folded", halves_folded),
    float_fault(
        "repeat-added-to-seed", Kind.SHARED_STREAM, "round project", uniforms=repeat_added_to_seed
    ),
    float_fault(
        "repeat-number-is-short", Kind.REUSED, "round project", uniforms=repeat_number_is_short
    ),
    float_fault("worker-enters-seed", Kind.SEED, ALGORITHMS, uniforms_by_seed=worker_enters_seed),
    float_fault(
        "matrix-for-features-seen", Kind.DRAW_ORDER, ALGORITHMS, matrices=matrix_for_features_seen
    ),
    float_fault(
        "table-size-enters-seed",
        Kind.SEED,
        ALGORITHMS,
        statistical_algorithm_1=table_size_enters_seed,
        statistical_algorithm_2=table_size_enters_seed,
        statistical_algorithm_3=table_size_enters_seed,
    ),
    reading_seeds("seed-by-its-hash-code", hash_code, "project"),
    reading_seeds("top-bit-of-the-seed-lost", lambda seed: seed % 2**127, "project"),
    reading_seeds("grid-from-48-bits", low_48_bits, "algorithm_2", "grid"),
    reading_seeds("threshold-from-48-bits", low_48_bits, "algorithm_3", "threshold"),
    reading_seeds("order-from-48-bits", low_48_bits, "algorithm_3", "order"),
]
