"""Two runs that reach one grid point, or one hypothesis, give equal floats (clause PR-19).

The data is changed within a cell. An output that then hardly moves should not have moved at all.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.adapter import TOLERANCE, Adapter, Refusal
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.numeric_cases import LEAST_MARGIN
from halfspace_verification.conformance.offers import VERSION_2
from halfspace_verification.conformance.operations import NUMERIC, STATISTICAL, Message, Operation
from halfspace_verification.conformance.ordinary import ordinary
from halfspace_verification.conformance.searching import Effort, listed
from halfspace_verification.conformance.sizes.numeric import grid
from halfspace_verification.conformance.statistical.requests import TINY
from halfspace_verification.core.check import Check

PAIRS, K, NUDGE = 30, 9, 1e-8

COARSE = np.pi * 2**30

ALLOWED = 2
"""A nudge crosses the edge of a cell in under one pair in 10⁵. So many pairs may have done so."""

ROUNDING = ("round", "project_round_lift", "codebook_round", *TINY)

Pair = Callable[[Operation, Adapter, Draw], tuple[Message, Message]]


def same_output_checks(effort: Effort) -> Iterator[Check]:
    for level in (NUMERIC, STATISTICAL):
        for operation in (level[name] for name in ROUNDING if name in level):
            trial = partial(_pairs, operation, _nudged)
            yield listed(operation, "same-output", trial, effort, patience=1)
            if operation.name != "codebook_round":  # which has no cell that holds all data
                trial = partial(_pairs, operation, _in_one_cell)
                yield listed(operation, "same-on-other-data", trial, effort, patience=1)
    for operation in (NUMERIC["round"], NUMERIC["project_round_lift"], STATISTICAL["round"]):
        trial = partial(_pairs, operation, _from_both_sides)
        yield listed(operation, "same-from-both-sides", trial, effort, VERSION_2, patience=1)


def _wide(operation: Operation, adapter: Adapter, draw: Draw, k: int = K) -> Message:
    """With many coordinates, two grid points do not lift to nearly one direction."""
    request = ordinary(operation, adapter.offer, draw)
    if "offsets" in request:
        request |= grid(draw, k, draw.pick(1, 9) / np.pi / 4)
        if "matrix" not in request:
            return request | {"z": draw.sevenths(k)}
        request["matrix"] = draw.sevenths(k, request["matrix"].shape[1])
    if "matrix" in request:  # Sevenths alone would put some scores exactly on a tie.
        matrix = request["matrix"]
        matrix += np.sin(np.arange(matrix.size) + 1).reshape(matrix.shape)
    return request | ({"k": k} if "kind" in request else {})


def _nudged(operation: Operation, adapter: Adapter, draw: Draw) -> tuple[Message, Message]:
    request = _wide(operation, adapter, draw)
    (field,) = request.keys() & {"z", "points", "vectors", "atoms"}
    nudge = 1 + NUDGE * draw.sevenths(*request[field].shape) / 3
    slack = {"tau": max(request["tau"] - 1e-6, LEAST_MARGIN)} if "tau" in request else {}
    return request | slack, request | slack | {field: request[field] * nudge}


def _in_one_cell(operation: Operation, adapter: Adapter, draw: Draw) -> tuple[Message, Message]:
    """The grid is so coarse, or the threshold so high, that any other data gives the same."""
    request = _wide(operation, adapter, draw, draw.choice(K, 95, 263))
    request |= {key: 99 for key in ("threshold", "j0", "j1") if key in request}
    if "beta" in request:
        factor, request["beta"] = COARSE / request["beta"], COARSE
        if "offsets" in request:  # no grid point is near 0
            request["offsets"] = request["offsets"] * factor + COARSE / 2018
    (field,) = request.keys() & {"z", "points", "indices", "samples"}
    values = request[field]
    if field in ("z", "points"):
        return request, request | {field: draw.sevenths(*values.shape)}
    others = values.ravel()[draw.integers(values.size, 0, values.size - 1)]
    return request, request | {field: others.reshape(values.shape)}


def _from_both_sides(operation: Operation, adapter: Adapter, draw: Draw) -> tuple[Message, Message]:
    """Just under a grid point and just over it, so in two cells."""
    request = _wide(operation, adapter, draw)
    if operation.level == "statistical":
        request |= {"repeats": 1}
        corner = adapter.array("round", (1, *request["points"].shape), **request)[0]
        return request | {"points": corner - NUDGE}, request | {"points": corner + NUDGE}
    z = request["z"]
    image = request["matrix"] @ z / np.sqrt(K) if "matrix" in request else z
    request["offsets"] = image % request["beta"] % request["beta"]
    return request | {"z": z - NUDGE}, request | {"z": z + NUDGE}


def _pairs(
    operation: Operation, pair: Pair, adapter: Adapter, draw: Draw
) -> Iterator[Failure | None]:
    field, slips = list(operation.answer.fields)[-1], 0
    for _ in range(PAIRS):
        first, second = (
            operation.request.read(each, None) for each in pair(operation, adapter, draw)
        )
        before, after = adapter.ask(operation, [first, second])
        if isinstance(before, Refusal):
            yield Failure.refused(operation, first, before)
        elif isinstance(after, Refusal):
            yield Failure.refused(operation, second, after)
        else:
            slips += _slipped(before[field], after[field])
            cause = "two runs that round alike give outputs that are near, but not the same"
            wanted = after | {field: before[field]}
            failure = Failure(operation, second, "PR-19", cause, wanted, after, first=first)
            yield failure if slips > ALLOWED else None


def _slipped(before: Floats, after: Floats) -> bool:
    """Whether some output moved, but by far less than a step of the grid moves it."""
    if before.shape != after.shape:
        return False
    moved = abs(before - after).max(axis=-1) / np.maximum(1, abs(before).max(axis=-1))
    return bool(((moved > 0) & (moved < 100 * TOLERANCE)).any())
