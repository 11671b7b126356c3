"""Faults in the exact project, round and lift."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from halfspace_reference.halfspace import Halfspace
from halfspace_reference.projection import JLMatrix, jl_matrix
from halfspace_reference.rounding import ak_round, draw_grid
from halfspace_reference.shared import Shared
from halfspace_reference.vectors import Array, cleared, exact
from halfspace_spec.parameters.rounding import MatrixKind
from halfspace_verification.conformance.exact import objects
from halfspace_verification.conformance.faults import (
    Kind,
    Right,
    Wrong,
    answering,
    exact_fault,
    given,
)
from halfspace_verification.conformance.operations import Message


def _rounding(
    number: Callable[[Fraction], Fraction | float] = Fraction,
    corner: Callable[..., int] = math.floor,
    goes_down: Callable[..., bool] = operator.le,
) -> Wrong:
    def wrong(_: Right, request: Message) -> Message:
        beta, point = request["beta"], []
        for z, o, u in zip(request["z"], request["offsets"], request["thresholds"], strict=True):
            position = (number(z) - number(o)) / number(beta)
            m = corner(position)
            point.append(o + beta * (m if goes_down(number(u), 1 - (position - m)) else m + 1))
        return {"point": point}

    return wrong


def _whole_step(b: Callable[[JLMatrix, Array, Message], Array]) -> Wrong:
    """`b` gives the point to lift."""

    def wrong(_: Right, request: Message) -> Message:
        z, kind = objects(request["z"]), MatrixKind(request["kind"])
        A = jl_matrix(Shared(request["seed"]), request["k"], len(z), kind)
        return {"direction": Halfspace.along(A.transpose_times(b(A, z, request))).direction}

    return wrong


def _rounded(z: Array, request: Message) -> Array:
    return ak_round(z, draw_grid(Shared(request["seed"]), len(z), request["pitch"]))


def _summed_in_floats(A: JLMatrix, z: Array, request: Message) -> Array:
    return _rounded(exact(A.entries @ z.astype(np.float64) * float(A.unit)), request)


def _by_rows(right: Right, request: Message) -> Message:
    return {"matrix": np.transpose(right(request)["matrix"]).reshape(request["k"], -1).tolist()}


def _first_for_all(values: Array) -> list[object]:
    return [values[0]] * len(values)


FAULTS = [
    exact_fault("matrix-filled-by-rows", Kind.DRAW_ORDER, "matrix", _by_rows),
    exact_fault("seed-ignored", Kind.SEED, "matrix grid", given("seed", lambda _: "")),
    exact_fault(
        "one-threshold-for-all", Kind.REUSED, "grid", answering("thresholds", _first_for_all)
    ),
    exact_fault("one-offset-for-all", Kind.REUSED, "grid", answering("offsets", _first_for_all)),
    exact_fault(
        "thresholds-of-53-bits",
        Kind.FEW_BITS,
        "grid",
        answering("thresholds", lambda values: exact(values.astype(np.float64))),
    ),
    exact_fault("unit-left-out", Kind.SCALE, "project", given("kind", lambda _: "rademacher")),
    exact_fault(
        "offset-left-out",
        Kind.PAPER,
        "round",
        lambda right, request: {"point": right(request)["point"] - request["offsets"]},
    ),
    exact_fault("truncation-for-floor", Kind.TRUNCATION, "round", _rounding(corner=math.trunc)),
    exact_fault("tie-rounds-up", Kind.GRID_POINT, "round", _rounding(goes_down=operator.lt)),
    exact_fault("rounding-in-floats", Kind.FLOATS, "round", _rounding(number=float)),
    exact_fault(
        "direction-not-reduced",
        Kind.EDGE,
        "lift",
        lambda _, request: {"direction": cleared(request["point"]) @ objects(request["matrix"])},
    ),
    exact_fault(
        "rounding-skipped",
        Kind.PAPER,
        "project_round_lift",
        _whole_step(lambda A, z, _: A.times(z)),
    ),
    exact_fault(
        "rounded-before-projecting",
        Kind.PAPER,
        "project_round_lift",
        _whole_step(lambda A, z, request: A.times(_rounded(z, request))),
    ),
    exact_fault(
        "projection-in-floats", Kind.SUMMATION, "project_round_lift", _whole_step(_summed_in_floats)
    ),
    exact_fault(
        "zero-mean-cut-short",
        Kind.EDGE,
        "project_round_lift",
        lambda right, r: right(r) if any(r["z"]) else {"direction": [0] * len(r["z"])},
    ),
]
