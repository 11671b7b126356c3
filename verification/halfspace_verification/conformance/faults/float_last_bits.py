"""Float faults by which two runs that should agree differ in their last bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from halfspace_reference.rounding import Grid
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.faults import LIFTING, Kind, Step, float_fault


def point_by_remainder(_: Callable[..., Floats], z: Floats, grid: Grid) -> Floats:
    """R-5, D-1: the lower neighbour is z less its remainder, so it carries z's rounding error."""
    remainder = np.mod(z - grid.offsets, grid.beta)
    upward = grid.thresholds > 1 - remainder / grid.beta
    return np.asarray(z - remainder + grid.beta * upward)


def lift_by_correction(right: Any, z: Floats, matrices: Floats, grid: Grid) -> Floats:
    """PR-16, D-1: Aᵀb is computed as AᵀAz + Aᵀ(b − Az), which is not a function of b alone."""
    steps = right.__self__
    image = steps.project(matrices, z)
    correction = steps.round(image, grid) - image
    return np.asarray(steps.direction(image @ matrices + correction @ matrices))


def lift_in_order_of_size(right: Any, z: Floats, matrices: Floats, grid: Grid) -> Floats:
    """PR-16, D-1: over 64 terms of Aᵀb are added smallest first, by the unrounded sizes of Az."""
    if matrices.shape[-2] <= 64:
        return np.asarray(right(z, matrices, grid))
    steps = right.__self__
    image = steps.project(matrices, z)
    order = np.argsort(abs(image), axis=-1)
    point = np.take_along_axis(steps.round(image, grid), order, -1)
    if z.ndim == 1:
        return np.asarray(steps.direction(point @ matrices[order]))
    runs = zip(point, order, matrices, strict=True)
    lifted = [np.einsum("mk,mkd->md", b, matrix[rows]) for b, rows, matrix in runs]
    return np.asarray(steps.direction(np.array(lifted)))


def sum_in_order_of_arrival(right: Any, results: Floats) -> Floats:
    """PR-6, D-1: past 256 features, threads add to the squared norm in the order they finish."""
    if results.shape[-1] <= 256:
        return np.asarray(right(results))
    shares = np.array([(part**2).sum(axis=-1) for part in np.array_split(results, 16, axis=-1)])
    norms = np.sqrt(sum(np.random.default_rng().permutation(shares)))[..., None]
    return np.asarray(results / np.where(norms > 0, norms, 1))


def winner_scaled_by_scores(right: Any, examples: Floats, lifted: Floats, threshold: Any) -> Floats:
    """A3-3, D-1: each hypothesis is scaled in place by its largest score on the lab's sample."""
    largest = abs(lifted @ np.unique(examples, axis=0).T).max(axis=-1, keepdims=True)
    scale = np.where(largest > 0, largest, 1)
    steps = right.__self__
    place = steps.first_passing(steps.mistakes(lifted @ examples.T), threshold)
    winner = np.take_along_axis(lifted / scale, place[..., None, None], -2)[..., 0, :]
    return np.asarray(steps.direction(np.where(place[..., None] >= 0, winner, 0.0)))


def _z_plus_delta(right: Step, z: Floats, grid: Grid) -> Any:
    position = (z - grid.offsets) / grid.beta
    return z + grid.beta * (np.rint((right(z, grid) - grid.offsets) / grid.beta) - position)


def _lower_plus_beta(right: Step, z: Floats, grid: Grid) -> Any:
    lower = grid.offsets + grid.beta * np.floor((z - grid.offsets) / grid.beta)
    return lower + grid.beta * (right(z, grid) > lower + grid.beta / 2)


FAULTS = [
    float_fault(
        "point-by-remainder", Kind.GRID_POINT, f"round {LIFTING}", round=point_by_remainder
    ),
    float_fault(
        "lift-by-correction", Kind.SUMMATION, LIFTING, project_round_lift=lift_by_correction
    ),
    float_fault(
        "lift-in-order-of-size", Kind.SUMMATION, LIFTING, project_round_lift=lift_in_order_of_size
    ),
    float_fault(
        "norm-in-order-of-arrival", Kind.SUMMATION, LIFTING, direction=sum_in_order_of_arrival
    ),
    float_fault(
        "winner-scaled-by-scores", Kind.SUMMATION, "algorithm_3", search=winner_scaled_by_scores
    ),
    float_fault("z-plus-delta", Kind.SAME_OUTPUT, "round algorithm_1", round=_z_plus_delta),
    float_fault("lower-plus-beta", Kind.SAME_OUTPUT, "round", round=_lower_plus_beta),
]
