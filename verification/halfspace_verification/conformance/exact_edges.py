"""Exact cases that no shipped vector has: the files of version 1 never change."""

from collections.abc import Iterator
from fractions import Fraction

from halfspace_reference.vectors import example
from halfspace_verification.conformance.drawing import Draw, batch_size
from halfspace_verification.conformance.families import Build, first_family
from halfspace_verification.conformance.operations import EXACT, Message

ODD_TEXT = (
    "\0",
    "\r\n",
    "\\",
    '"',
    "%s",
    "\x7f",
    "\x85",
    "\u2028",
    "\ufeff",
    "\ufffd",
    "\U0010ffff",
)
"""Each ends a string, or is escaped or dropped, in some language."""


def odd_seed(draw: Draw) -> str:
    return draw.choice("", "a") + draw.choice(*ODD_TEXT) + draw.choice("b", "")


def _turned(draw: Draw, row: list[int]) -> list[int]:
    """The example of a row that is turned by less than binary64 can tell."""
    turned: list[int] = example([(entry << 58) + draw.pick(-3, 3) for entry in row]).tolist()
    return turned


def _near_copies(draw: Draw) -> Message:
    rows = draw.signed_points(draw.pick(1, 4), draw.pick(2, 4))
    return {"examples": [_turned(draw, row) for row in draw.shuffled(rows * 2)]}


def _hairline_margin(draw: Draw) -> Message:
    gap = 10 ** draw.pick(10, 18)
    return {"examples": [example([draw.pick(1, 5), side * gap]).tolist() for side in (1, -1)]}


def _near_estimates(draw: Draw) -> Message:
    """Two opposite runs, whose estimates differ only in the last of 64 bits."""
    loss = {"s": Fraction(9, 10), "mu": Fraction(draw.pick(20, 40)), "bits": 64}
    a, b = draw.pick(1, 3), draw.pick(1, 3)
    x, opposite = example([a, b]).tolist(), example([-a, -b]).tolist()
    rows = [x, x, _turned(draw, [-b, a]), opposite, opposite, _turned(draw, [-b, a])]
    return {"examples": rows, "steps": 2, "repeats": 2, "validation": 1, "form": "mended"} | loss


def _foreign_label(draw: Draw) -> Message:
    """The vectors try only 0, which makes y·x zero, and so is refused with no test of the label."""
    return first_family("unit").build(draw) | {"y": draw.choice(2, -2, 9)}


def _spare_batches(build: Build) -> Build:
    """Batch 0 is inseparable if it has two rows, and whole batches are left over."""

    def spare(draw: Draw) -> Message:
        request = build(draw)
        atoms, labels, n = request["atoms"], request["labels"], batch_size(request)
        first, *others = request["indices"]
        indices = [first, len(atoms), *others, *[draw.pick(0, len(atoms) - 1)] * (2 * n)]
        opposite = {"atoms": [*atoms, atoms[first]], "labels": [*labels, -labels[first]]}
        return request | opposite | {"indices": indices}

    return spare


def cases() -> Iterator[tuple[str, str, Build]]:
    """Each with its operation and its name."""

    def reseeded(build: Build) -> Build:
        return lambda draw: build(draw) | {"seed": odd_seed(draw)}

    yield "unit", "foreign-label", _foreign_label
    yield "svm", "near-copies", _near_copies
    yield "svm", "hairline-margin", _hairline_margin
    yield "boost_sgd", "near-estimates", _near_estimates
    for name in ("algorithm_1", "algorithm_2", "codebook"):
        yield name, "spare-batches", _spare_batches(first_family(name).build)
    for name, operation in EXACT.items():
        if "seed" in operation.request.fields:
            yield name, "odd-seeds", reseeded(first_family(name).build)
