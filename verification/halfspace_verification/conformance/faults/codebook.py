"""Faults in codebook rounding and its learner."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from halfspace_reference.shared import Shared
from halfspace_reference.vectors import exact
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.codebook import ExactCodebook
from halfspace_verification.conformance.exact import objects
from halfspace_verification.conformance.faults import (
    Kind,
    Right,
    Step,
    Wrong,
    exact_fault,
    excusing,
    float_fault,
    given,
)
from halfspace_verification.conformance.floats import normalised
from halfspace_verification.conformance.operations import Message


def _height_in_floats(right: Right, request: Message) -> Message:
    height, *z = right(request)["point"]
    return {"point": [Fraction(math.sqrt(height**2)), *z]}


def _filled_by_words(_: Right, request: Message) -> Message:
    words, size = request["words"], request["d"] + 1
    entries = Shared(request["seed"]).gaussians(f"codebook-1/{request['number']}/0", words * size)
    return {"matrix": entries.reshape(words, size).tolist()}


def _padded(right: Right, request: Message) -> Message:
    words = request["words"]
    whole = words if words < 64 else -(-words // 64) * 64
    return {"matrix": right(request | {"words": whole})["matrix"][:words]}


def _scoring(scale: Callable[[Any], Any]) -> Wrong:
    """The rounded words are scored, each over its `scale`."""

    def wrong(_: Right, request: Message) -> Message:
        fields = {key: request[key] for key in ("seed", "number", "words")}
        words = ExactCodebook().exact_book(**fields, d=len(request["point"]) - 1)["matrix"]
        return {"word": np.argmax([g @ objects(request["point"]) / scale(g) for g in words])}

    return wrong


def _long_z_shrunk(right: Right, request: Message) -> Message:
    z = objects(request["z"])
    return right(request | {"z": z if z @ z < request["radius"] ** 2 else z / (z @ z)})


def _one_book(right: Step, z: Floats, books: Floats, radius: float) -> Any:
    return right(z, books[:, :1], radius)


def _own_books(right: Step, z: Floats, books: Floats, radius: float) -> Any:
    """Each z is rounded with the books of another repeat."""
    each = (right(z[[i]], np.roll(books, i, axis=0), radius) for i in range(len(z)))
    return np.concatenate(list(each), axis=1)


FAULTS = [
    exact_fault("height-in-floats", Kind.FLOATS, "sphere", _height_in_floats),
    exact_fault(
        "height-clipped-at-0", Kind.EDGE, "sphere", excusing(lambda r: {"point": [0, *r["z"]]})
    ),
    exact_fault("book-filled-by-words", Kind.DRAW_ORDER, "book", _filled_by_words),
    exact_fault("last-block-padded", Kind.DRAW_ORDER, "book", _padded),
    exact_fault("nearest-word-wins", Kind.PAPER, "winner", _scoring(lambda g: math.isqrt(g @ g))),
    exact_fault("winner-by-rounded-words", Kind.FEW_BITS, "winner", _scoring(lambda _: 1)),
    exact_fault("first-block-alone", Kind.EDGE, "winner", given("words", lambda M: min(M, 64))),
    exact_fault("one-book-for-all", Kind.REUSED, "codebook_round", given("books", lambda _: 1)),
    exact_fault(
        "average-in-floats",
        Kind.FLOATS,
        "codebook_round",
        given("z", lambda z: exact(map(float, z))),
    ),
    exact_fault(
        "no-height-at-zero",
        Kind.EDGE,
        "codebook_round",
        lambda right, r: right(r) if any(r["z"]) else {"direction": [0] * len(r["z"])},
    ),
    exact_fault("long-z-shrunk", Kind.EDGE, "codebook_round", _long_z_shrunk),
    exact_fault("codebook-of-one-batch", Kind.PAPER, "codebook", given("batches", lambda _: 1)),
    exact_fault("codebook-ignores-labels", Kind.LABELS, "codebook", given("labels", np.abs)),
    exact_fault(
        "codebook-of-a-short-sample",
        Kind.EDGE,
        "codebook",
        given("indices", lambda i: np.tile(i, 2)),
    ),
    float_fault(
        "no-height", Kind.PAPER, "codebook_round", heights=lambda right, z, R: 0 * right(z, R)
    ),
    float_fault(
        "height-of-the-radius",
        Kind.PAPER,
        "codebook_round",
        heights=lambda right, z, R: right(0 * z, R),
    ),
    float_fault(
        "nearest-word-wins",
        Kind.PAPER,
        "codebook_round",
        winners=lambda right, books, u: right(normalised(books), u),
    ),
    float_fault("one-book-for-all", Kind.REUSED, "codebook_round", codebook_round=_one_book),
    float_fault("books-for-each-vector", Kind.SEED, "codebook_round", codebook_round=_own_books),
    float_fault(
        "words-of-signs",
        Kind.LAW,
        "codebook_round",
        entries=lambda right, u, _: right(u, "rademacher"),
    ),
    float_fault(
        "words-of-uniforms", Kind.LAW, "codebook_round", entries=lambda _, u, kind: u - 0.5
    ),
]
