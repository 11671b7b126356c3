"""Requests of the statistical level, and the way to ask one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.adapter import Adapter
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.operations import STATISTICAL, Message, Operation
from halfspace_verification.conformance.sizes.numeric import BOOST
from halfspace_verification.conformance.statistical.codebook import small_request

_POINTS = {
    "atoms": np.array([[3, 1, -1], [-0.1, -0.4, -0.1], [20, 30, 30], [-1, 2, -3.0]]),
    "labels": [1, -1, 1, -1],
}

TINY: dict[str, Message] = {
    "algorithm_1": _POINTS
    | {"samples": np.array([[0, 1, 3], [0, 2, 3]]), "batches": 3, "batch_size": 1}
    | {"k": 2, "beta": 0.6, "kind": "rademacher"},
    "algorithm_2": _POINTS
    | {"samples": np.array([[0, 1, 3, 2, 1] * 2 + [3, 0, 2, 1, 0] * 2, [0, 1, 3, 2, 1] * 4])}
    | {"batches": 2, "k": 2, "beta": 0.5, "kind": "rademacher"}
    | (BOOST | {"steps": 4, "repeats": 2, "validation": 1}),
    "algorithm_3": _POINTS
    | {"samples": np.array([[0, 0, 0, 1, 1, 2, 3, 3], [0, 1, 1, 1, 2, 2, 2, 3]])}
    | {"k": 2, "radius": 0.9, "j0": 0, "j1": 4, "log2_draws": 2},
}


@dataclass(frozen=True)
class Asked:
    operation: Operation
    request: Message
    array: Floats

    def failure(
        self, clause: str, cause: str | None, wanted: Floats | str, first: "Asked | None" = None
    ) -> Failure | None:
        """There is none without a `cause`."""
        if not cause:
            return None
        promise = wanted if isinstance(wanted, str) else self._answer(wanted)
        got, before = self._answer(self.array), first.request if first else None
        return Failure(self.operation, self.request, clause, cause, promise, got, first=before)

    def _answer(self, array: Floats) -> Message:
        return dict.fromkeys(self.operation.answer.fields, array)


def ask(adapter: Adapter, name: str, request: Message) -> Asked:
    operation = STATISTICAL[name]
    request = operation.request.read(request, None)
    if "seeds" in request:
        shape = len(request["seeds"]), len(request["samples"]), request["atoms"].shape[1]
    else:
        m, width = request["points" if name == "round" else "vectors"].shape
        shape = request["repeats"], m, request.get("k", width)
    return Asked(operation, request, adapter.array(name, shape, **request))


def offered(adapter: Adapter, name: str, request: Message) -> Message:
    """For a check that any kind of matrix and any form will serve."""
    return adapter.offer.fitted(STATISTICAL[name], request)


def on_atoms(
    adapter: Adapter, name: str, atoms: Floats, samples: object, **rounding: object
) -> Message:
    """Algorithm 1 or 2 on batches whose vector is one atom. A sample lists those atoms."""
    rows = np.array(samples)
    fields: Message = {
        "atoms": atoms,
        "labels": [1] * len(atoms),
        "batches": rows.shape[1],
        **rounding,
    }
    if name == "algorithm_1":
        return fields | {"samples": rows, "batch_size": 1}
    form = offered(adapter, name, {"form": "printed"})
    request: Message = fields | BOOST | form | {"samples": rows.repeat(2, axis=1)}
    # Two steps give 2/3 of the example, unless the printed form normalises that.
    return request | {"beta": request["beta"] * (1 if request["form"] == "printed" else 2 / 3)}


def first_row(adapter: Adapter, name: str, seeds: list[str], d: int, kind: str) -> Asked:
    """With k = 1 an output is the matrix's row, normalised, up to a sign that entry 0 decides."""
    atom = np.eye(1, d)
    if name == "algorithm_3":
        search = {"radius": 0.9, "j0": 1, "j1": 1, "log2_draws": 0}
        fields = {"atoms": atom, "labels": [1], "samples": [[0]], "k": 1, **search}
    else:
        fields = on_atoms(adapter, name, atom, [[0]], k=1, beta=2.0**-30, kind=kind)
    return ask(adapter, name, fields | {"seeds": seeds})


def winning_words(adapter: Adapter, seed: str, repeats: int, d: int) -> Asked:
    """At z = 0 the height alone picks the winner, so an output is a direction of Gaussians."""
    sizes = {"repeats": repeats, "books": 1, "words": 2, "radius": 1.5}
    return ask(adapter, "codebook_round", sizes | {"seed": seed, "vectors": np.zeros((1, d))})


def grid_signs(adapter: Adapter, seed: str, repeats: int, k: int) -> tuple[Asked, Floats]:
    """A fair sign for each offset and one for each threshold, as 2 × repeats × k.

    In units of β, 0 is rounded to u − V for a uniform V, and 1/2 goes elsewhere when V > 1/2.
    That gives u to within 1/4, with an error that is symmetric and independent of it.
    """
    fields = {"seed": seed, "repeats": repeats, "points": np.outer([0, 1], np.ones(k)), "beta": 2.0}
    asked = ask(adapter, "round", fields)
    zero, half = asked.array.swapaxes(0, 1) / 2
    threshold = zero + np.where(half > zero + 1 / 2, 3 / 4, 1 / 4)
    return asked, np.where(np.array([zero % 1, threshold]) < 1 / 2, 1.0, -1.0)


def hex_seed(draw: Draw) -> str:
    return f"{draw.pick(0, (1 << 128) - 1):032x}"


def rounding(draw: Draw) -> Message:
    """No z/β is rational, so even a grid of 24 bits puts no point on a tie."""
    points, beta = draw.sevenths(draw.pick(2, 3), draw.pick(1, 3)) + 0.5, draw.pick(1, 9) / math.pi
    return {"seed": hex_seed(draw), "repeats": draw.pick(1, 3), "points": points, "beta": beta}


def projection(draw: Draw) -> Message:
    sizes = {"repeats": draw.pick(1, 3), "k": draw.pick(1, 5), "kind": draw.kind()}
    return {
        "seed": hex_seed(draw),
        "vectors": draw.sevenths(draw.pick(2, 3), draw.pick(1, 4)),
    } | sizes


def _runs(name: str, draw: Draw) -> Message:
    return TINY[name] | {"seeds": [hex_seed(draw) for _ in range(draw.pick(2, 3))]}


REQUESTS: dict[str, Callable[[Draw], Message]] = {
    "round": rounding,
    "project": projection,
    "codebook_round": lambda draw: {"seed": hex_seed(draw)} | small_request(draw),
    **{name: partial(_runs, name) for name in TINY},
}
