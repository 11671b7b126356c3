"""Float faults in Algorithm 3's threshold, net and search."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import Any

import numpy as np

from halfspace_spec.parameters.net import NetParameters
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.conformance.faults import Kind, Step, float_fault

SEARCHING = "finite_learner algorithm_3"


def threshold_misses_top(right: Step, uniforms: Floats, j0: int, j1: int) -> Floats:
    """F-1: the upper root is √(j1 + 2), so the threshold is never j1 unless j0 is."""
    return right(uniforms, j0, max(j0, j1 - 1))


def threshold_from_one_byte(right: Step, uniforms: Floats, j0: int, j1: int) -> Floats:
    """F-1, PR-16: U is one random byte, so a wide window has only 256 thresholds."""
    return right((np.floor(uniforms * 256) + 0.5) / 256, j0, j1)


def threshold_reuses_first_draw(right: Step, seeds: Sequence[str], label: str, size: int) -> Floats:
    """PR-16: the threshold and the order each start their own copy of one generator."""
    return right(seeds, "order" if label == "threshold" else label, size)


def search_is_capped(
    right: Callable[..., Integers], mistakes: Integers, threshold: Any
) -> Integers:
    """F-3, A3-5: after 10,000 draws the search reports that it is out of draws."""
    return right(mistakes[..., :10_000], threshold)


def late_block_gives_its_best(
    right: Callable[..., Integers], mistakes: Integers, threshold: Any
) -> Integers:
    """F-3: past the first 256 draws, blocks of 256 are scored at once and give their best."""
    first = right(mistakes, threshold)
    in_block = np.arange(mistakes.shape[-1]) // 256 == first[..., None] // 256
    best = np.where(in_block, mistakes, np.iinfo(np.int64).max).argmin(axis=-1)
    return np.where(first >= 256, best, first)


def one_point_per_direction(right: Step, net: NetParameters) -> Floats:
    """H-1: vectors with the same direction are merged into one hypothesis."""
    points = right(net)
    return np.asarray(points[np.gcd.reduce(points.astype(int), axis=1) == 1])


def rank_has_15_bits(_: Callable[..., int], order: Random, size: int) -> int:
    """PR-16: the rank is `rand() % size`, with 15 bits, so a large net is drawn from one end."""
    return order.getrandbits(15) % size


def box_is_too_small(right: Step, net: NetParameters) -> Floats:
    """H-1: the loop over an entry stops before isqrt(N), so the net loses its top layers."""
    points = right(net)
    return np.asarray(points[(points < math.isqrt(net.norm_limit)).all(axis=1)])


def _cube(right: Step, net: NetParameters) -> Any:
    reach = math.isqrt(net.norm_limit)
    if (2 * reach + 1) ** net.k > 1 << 16:
        return right(net)
    return np.array([z for z in product(range(-reach, reach + 1), repeat=net.k) if any(z)], float)


def draws_are_not_refilled(right: Step, seeds: Sequence[str], label: str, size: int) -> Floats:
    """F-2, PR-16: the draws come from a ring of 1,024 uniforms that is never refilled."""
    draws = right(seeds, label, size)
    return draws[:, np.arange(size) % 1024] if label == "order" else draws


FAULTS = [
    float_fault("threshold-misses-top", Kind.LAW, "algorithm_3", threshold=threshold_misses_top),
    float_fault(
        "threshold-from-one-byte", Kind.FEW_BITS, "algorithm_3", threshold=threshold_from_one_byte
    ),
    float_fault(
        "threshold-reuses-first-draw",
        Kind.SHARED_STREAM,
        "algorithm_3",
        uniforms_by_seed=threshold_reuses_first_draw,
    ),
    float_fault("search-is-capped", Kind.EDGE, SEARCHING, first_passing=search_is_capped),
    float_fault(
        "late-block-gives-its-best", Kind.PAPER, SEARCHING, first_passing=late_block_gives_its_best
    ),
    float_fault("one-point-per-direction", Kind.LAW, "algorithm_3", net=one_point_per_direction),
    float_fault("rank-has-15-bits", Kind.LAW, "algorithm_3", rank=rank_has_15_bits),
    float_fault("net-box-is-too-small", Kind.LAW, "algorithm_3", net=box_is_too_small),
    float_fault(
        "draws-are-not-refilled",
        Kind.REUSED,
        "algorithm_3",
        uniforms_by_seed=draws_are_not_refilled,
    ),
    float_fault("draws-from-the-cube", Kind.LAW, "algorithm_3", net=_cube),
    float_fault(
        "uniform-threshold",
        Kind.LAW,
        "algorithm_3",
        threshold=lambda _, uniforms, j0, j1: j0 + np.floor(uniforms * (j1 + 1 - j0)),
    ),
    float_fault(
        "draws-capped-at-4096",
        Kind.SIZE,
        "algorithm_3",
        draws=lambda right, seeds, net, log2: right(seeds, net, min(log2, 12)),
    ),
    float_fault(
        "rank-in-32-bits",
        Kind.SIZE,
        "algorithm_3",
        rank=lambda right, order, size: right(order, size) % 2**32,
    ),
]
