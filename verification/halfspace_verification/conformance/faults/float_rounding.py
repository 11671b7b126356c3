"""Faults in rounding and projecting with floats."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from halfspace_reference.rounding import Grid
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.faults import (
    AVERAGING,
    LIFTING,
    Fault,
    Kind,
    Step,
    float_fault,
)
from halfspace_verification.conformance.floats import FloatOperations, normalised

RIGHT = FloatOperations()


def biased(bias: float) -> Fault:
    """Thresholds higher by h give the mean error (h − h²/2)·β, and still a neighbour."""
    h = 1 - math.sqrt(1 - 2 * bias)
    return _grid(f"bias-of-{bias:g}", Kind.LAW, lambda o, u: (o, u - h))


def off_scale(error: float) -> Fault:
    return _scaled(
        f"scale-times-{1 + error:g}", lambda k, d: (1 + error) / math.sqrt(k), numeric=False
    )


def _grid(
    name: str, kind: Kind, change: Callable[[Floats, Floats], tuple[Floats, Floats]]
) -> Fault:
    """`change` alters the uniforms behind the offsets and the thresholds."""
    return float_fault(name, kind, "round", grid=lambda right, b, o, u: right(b, *change(o, u)))


def _scaled(name: str, scale: Callable[[int, int], float], numeric: bool = True) -> Fault:
    def factor(matrices: Floats) -> float:
        k, d = matrices.shape[-2:]
        return scale(k, d) * math.sqrt(k)

    def project(right: Step, matrices: Floats, vectors: Floats) -> Any:
        return right(matrices, vectors) * factor(matrices)

    def entries(right: Step, uniforms: Floats, kind: str) -> Any:
        return right(uniforms, kind) * (factor(uniforms) if kind == "gaussian" else 1)

    step = {"project": project} if numeric else {"entries": entries}
    return float_fault(name, Kind.SCALE, "project", **step)


def _entries(name: str, kind: Kind, wrong: Step) -> Fault:
    return float_fault(name, kind, "project", entries=wrong)


def _of_bits(bits: int) -> Fault:
    """The values are centred, so they add no bias."""
    return _grid(
        f"thresholds-of-{bits}-bits",
        Kind.FEW_BITS,
        lambda o, u: (o, (np.floor(u * 2**bits) + 0.5) / 2**bits),
    )


def _first_along(axis: int, values: Floats) -> Floats:
    return np.broadcast_to(values.take([0], axis), values.shape)


def _truncating(_: Step, z: Floats, grid: Grid) -> Any:
    position = (z - grid.offsets) / grid.beta
    corner = np.trunc(position)
    return grid.offsets + grid.beta * (corner + (grid.thresholds > 1 - (position - corner)))


def _in_binary32(right: Step, z: Floats, grid: Grid) -> Any:
    return right(z.astype(np.float32).astype(np.float64), grid)


def _grid_for_each_point(right: Any, seed: str, points: Floats, **fields: Any) -> Any:
    each = (right(f"{seed}{i}", points=z[None], **fields)["points"] for i, z in enumerate(points))
    return {"points": np.concatenate(list(each), axis=1)}


def _rounded_first(_: Step, z: Floats, matrices: Floats, grid: Grid) -> Floats:
    """The grid's first coordinate serves in all d."""
    own = Grid(grid.beta, grid.offsets[..., :1], grid.thresholds[..., :1])
    return normalised(RIGHT.project(matrices, RIGHT.round(z, own)) @ matrices)


def _never_reseeded() -> Step:
    calls = count()
    return lambda right, seed, label, shape: right(f"{next(calls)}", label, shape)


def _seeded_by_the_data(right: Step, seed: str, points: Floats, **fields: Any) -> Any:
    return right(f"{seed}{len(points)}", points=points, **fields)


FAULTS = [
    _scaled("scale-of-1", lambda k, d: 1),
    _scaled("scale-of-1-over-k", lambda k, d: 1 / k),
    _scaled("scale-of-1-over-root-d", lambda k, d: 1 / math.sqrt(d)),
    *map(off_scale, (0.01, -0.01)),
    _entries("signs-for-gaussians", Kind.LAW, lambda right, u, _: right(u, "rademacher")),
    _entries("uniforms-for-entries", Kind.LAW, lambda _, u, kind: (u - 0.5) * math.sqrt(12)),
    _entries("unfair-signs", Kind.LAW, lambda right, u, kind: right(u**1.1, kind)),
    _entries("gaussians-cut-at-3", Kind.LAW, lambda right, u, kind: right(u, kind).clip(-3, 3)),
    _entries(
        "one-row-for-all", Kind.REUSED, lambda right, u, kind: right(_first_along(-2, u), kind)
    ),
    _entries(
        "one-column-for-all", Kind.REUSED, lambda right, u, kind: right(_first_along(-1, u), kind)
    ),
    biased(0.005),
    *map(_of_bits, (2, 4, 8, 15)),
    _grid("offsets-of-8-bits", Kind.FEW_BITS, lambda o, u: ((np.floor(o * 256) + 0.5) / 256, u)),
    _grid("one-threshold-for-all", Kind.REUSED, lambda o, u: (o, _first_along(-1, u))),
    _grid("one-offset-for-all", Kind.REUSED, lambda o, u: (_first_along(-1, o), u)),
    _grid("offset-as-threshold", Kind.REUSED, lambda o, u: (o, o)),
    _grid("no-offset", Kind.PAPER, lambda o, u: (0 * o, u)),
    _grid("nearest-neighbour", Kind.PAPER, lambda o, u: (o, 0 * u + 0.5)),
    float_fault("truncation-for-floor", Kind.TRUNCATION, "round", round=_truncating),
    float_fault("rounding-in-binary32", Kind.FLOATS, "round", round=_in_binary32),
    float_fault(
        "threshold-reversed",
        Kind.DRAW_ORDER,
        "round",
        round=lambda right, z, grid: right(z, replace(grid, thresholds=1 - grid.thresholds)),
    ),
    float_fault(
        "a-grid-for-each-point", Kind.PAPER, "round", statistical_round=_grid_for_each_point
    ),
    float_fault(
        "repeats-share-a-stream",
        Kind.SHARED_STREAM,
        "round project",
        uniforms=lambda right, seed, label, shape: _first_along(-3, right(seed, label, shape)),
    ),
    float_fault(
        "seed-ignored",
        Kind.SEED,
        "round project algorithm_1 algorithm_3",
        uniforms=lambda right, _, label, shape: right("", label, shape),
        uniforms_by_seed=lambda right, seeds, label, size: right([""] * len(seeds), label, size),
    ),
    float_fault("never-reseeded", Kind.SEED, "round project", uniforms=_never_reseeded()),
    float_fault(
        "data-consumes-the-seed", Kind.SEED, "round", statistical_round=_seeded_by_the_data
    ),
    float_fault("rounding-skipped", Kind.PAPER, LIFTING, round=lambda _, z, grid: z),
    float_fault(
        "rounded-before-projecting", Kind.PAPER, LIFTING, project_round_lift=_rounded_first
    ),
    float_fault(
        "pitch-for-beta",
        Kind.SCALE,
        AVERAGING,
        grid=lambda right, beta, o, u: right(beta / math.sqrt(o.shape[-1]), o, u),
    ),
    float_fault(
        "kind-ignored",
        Kind.LAW,
        AVERAGING,
        entries=lambda right, uniforms, _: right(uniforms, "gaussian"),
    ),
]
