"""Float faults that appear only past some size."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from halfspace_reference.rounding import Grid, ak_index
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.conformance.faults import AVERAGING, LIFTING, Kind, Step, float_fault
from halfspace_verification.conformance.operations import Message


def wide_kernel_skips_tail(right: Step, matrices: Floats, vectors: Floats) -> Floats:
    """PR-10, PR-15: the kernel for over 512 features takes 16 at a time and leaves the rest."""
    d = vectors.shape[-1]
    used = d - d % 16 if d > 512 else d
    return right(matrices[..., :used], vectors[..., :used])


def large_product_in_singles(right: Step, matrices: Floats, vectors: Floats) -> Floats:
    """PR-10: a matrix of over 2¹⁶ entries goes to an accelerator that works in binary32."""
    if math.prod(matrices.shape[-2:]) <= 1 << 16:
        return right(matrices, vectors)
    return right(matrices.astype(np.float32), vectors.astype(np.float32)).astype(np.float64)


def lift_keeps_last_panel(right: Any, z: Floats, matrices: Floats, grid: Grid) -> Floats:
    """PR-10: each panel of 384 rows overwrites Aᵀb instead of adding to it."""
    steps, start = right.__self__, (matrices.shape[-2] - 1) // 384 * 384
    point = steps.round(steps.project(matrices, z), grid)
    return np.asarray(steps.direction(point[..., start:] @ matrices[..., start:, :]))


def index_saturates(_: Step, z: Floats, grid: Grid) -> Floats:
    """R-2, PR-11: the grid index is cast to a 32-bit integer, which saturates."""
    index = np.clip(ak_index(z, grid), -(2**31), 2**31 - 1)
    return np.asarray(grid.offsets + grid.beta * index)


def mean_of_chunk_means(right: Step, vectors: Floats) -> Floats:
    """A1-3: chunks of 1,024 batches are averaged with equal weights, though the last is short."""
    return right(np.array([right(vectors[i : i + 1024]) for i in range(0, len(vectors), 1024)]))


def workers_leave_remainder(right: Step, vectors: Floats) -> Floats:
    """A1-3: from 2,048 batches on, eight workers sum ⌊B/8⌋ each, and nobody sums the rest."""
    count = len(vectors)
    used = count - count % 8 if count >= 2048 else count
    return right(vectors[:used]) * (used / count)


def weights_divisor_wraps(_: Step, steps: int) -> Floats:
    """PR-10: T(T+1) is a 32-bit product, which wraps from T = 46,341 on."""
    divisor = (steps * (steps + 1) + 2**31) % 2**32 - 2**31
    return 2.0 * np.arange(1, steps + 1) / divisor


def step_size_has_floor(right: Callable[..., float], t: int, mu: float) -> float:
    """PR-10: the optimiser's default least learning rate, 10⁻⁴, is left on."""
    return max(right(t, mu), 1e-4)


def step_count_restarts(right: Callable[..., float], t: int, mu: float) -> float:
    """PR-10: the step size takes t from the place in a read buffer of 8,192 examples."""
    return right((t - 1) % 8192 + 1, mu)


def sgd_stops_when_quiet(right: Any, examples: Floats, s: float, mu: float) -> Floats:
    """PR-10: SGD counts as converged after 1,000 steps in a row outside the margin."""
    if len(examples) <= 1000 or min(s, mu) <= 0:
        return np.asarray(right(examples, s, mu))
    steps, w, quiet = right.__self__, np.zeros(examples.shape[1]), 0
    iterates = [w]
    for t, x in enumerate(examples[:-1], 1):
        quiet = 0 if steps.inside_margin(w @ x, s) else quiet + 1
        if quiet == 1000:
            break
        w = steps.onto_ball(w - steps.step_size(t, mu) * (mu * w - (0 if quiet else 2 / s * x)))
        iterates.append(w)
    return np.asarray(steps.iterate_weights(len(iterates)) @ iterates)


def validation_is_capped(right: Step, batch: Floats, fields: Message) -> Floats:
    """A2-6: each run is scored on no more than its first 1,000 validation examples."""
    kept = min(fields["validation"], 1000)
    parts = [part[: fields["steps"] + kept] for part in np.split(batch, fields["repeats"])]
    return right(np.concatenate(parts), fields | {"validation": kept})


def svm_sees_first_chunk(right: Step, batch: Floats) -> Floats:
    """PR-12: the solver's working set is the first 4,096 examples, and is never renewed."""
    return right(batch[:4096])


def mistakes_wrap(right: Callable[..., Integers], scores: Floats) -> Integers:
    """F-3: mistakes are counted in 16 bits, so 65,536 of them are none."""
    return right(scores) % (1 << 16)


def mistakes_skip_last_block(right: Callable[..., Integers], scores: Floats) -> Integers:
    """A3-1: a sample of over 16,384 examples is scored in whole blocks of that size only."""
    n = scores.shape[-1]
    return right(scores[..., : n - n % 16384 or n])


def recurring(values: Floats, period: int, axis: int = -1) -> Floats:
    return values.take(np.arange(values.shape[axis]) % period, axis)


def _remainder_dropped(right: Step, matrices: Floats, vectors: Floats) -> Any:
    d = vectors.shape[-1]
    kept = d if d < 32 else d - d % 8
    return right(matrices[..., :kept], vectors[..., :kept])


FAULTS = [
    float_fault(
        "wide-kernel-skips-tail", Kind.EDGE, f"project {LIFTING}", project=wide_kernel_skips_tail
    ),
    float_fault(
        "large-product-in-singles",
        Kind.FLOATS,
        f"project {LIFTING}",
        project=large_product_in_singles,
    ),
    float_fault(
        "lift-keeps-last-panel", Kind.SUMMATION, LIFTING, project_round_lift=lift_keeps_last_panel
    ),
    float_fault("grid-index-saturates", Kind.OVERFLOW, f"round {LIFTING}", round=index_saturates),
    float_fault("mean-of-chunk-means", Kind.STEPS, AVERAGING, mean=mean_of_chunk_means),
    float_fault("workers-leave-remainder", Kind.STEPS, AVERAGING, mean=workers_leave_remainder),
    float_fault(
        "weights-divisor-wraps",
        Kind.OVERFLOW,
        "sgd algorithm_2",
        iterate_weights=weights_divisor_wraps,
    ),
    float_fault(
        "step-size-has-floor", Kind.STEPS, "sgd algorithm_2", step_size=step_size_has_floor
    ),
    float_fault(
        "step-count-restarts", Kind.STEPS, "sgd algorithm_2", step_size=step_count_restarts
    ),
    float_fault(
        "sgd-stops-when-quiet", Kind.UNCONVERGED, "sgd algorithm_2", sgd=sgd_stops_when_quiet
    ),
    float_fault("validation-is-capped", Kind.PAPER, "algorithm_2", boost_sgd=validation_is_capped),
    float_fault(
        "svm-sees-first-chunk", Kind.UNCONVERGED, "svm algorithm_1", svm=svm_sees_first_chunk
    ),
    float_fault("mistakes-wrap-at-16-bits", Kind.OVERFLOW, "algorithm_3", mistakes=mistakes_wrap),
    float_fault(
        "mistakes-skip-last-block", Kind.EDGE, "algorithm_3", mistakes=mistakes_skip_last_block
    ),
    float_fault("remainder-dropped", Kind.SIZE, "project", project=_remainder_dropped),
    float_fault(
        "threshold-buffer-wraps",
        Kind.SIZE,
        "round",
        grid=lambda right, b, o, u: right(b, o, recurring(u, 5000)),
    ),
    float_fault(
        "matrix-rows-wrap",
        Kind.SIZE,
        "project",
        entries=lambda right, u, kind: right(recurring(u, 1 << 16, -2), kind),
    ),
    float_fault(
        "own-matrix-columns-wrap",
        Kind.SIZE,
        "algorithm_1",
        matrices=lambda right, *arguments: recurring(right(*arguments), 1000),
    ),
    float_fault(
        "batches-capped-at-1024", Kind.SIZE, "algorithm_1", mean=lambda right, w: right(w[:1024])
    ),
]
