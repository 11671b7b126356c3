"""Cases for reading numbers, for shared randomness and for the output."""

import math
from collections.abc import Sequence
from fractions import Fraction

import mpmath

from halfspace_spec.parameters.numbers import GAUSSIAN_BITS, WORD_BITS
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.families import Build, Family
from halfspace_verification.conformance.operations import Message


def decimal(draw: Draw) -> str:
    sign, exponent = draw.choice("", "-", "+"), draw.choice("", "", "e-7", "E+12", "e-30")
    return f"{sign}{draw.choice('0', '', '12', '7')}.{draw.pick(1, 9999)}{exponent}"


def padded(draw: Draw) -> Message:
    return {"text": f"{draw.pick(-9, 9)}.{draw.pick(1, 999)}" + "0" * draw.pick(1, 30)}


def halfway(draw: Draw) -> Message:
    """At or just past the middle of two neighbouring binary64 numbers."""
    middle = (1 << 53) + 2 * draw.pick(0, 999) + 1
    return {"text": f"{middle}" + draw.choice(".0000000000000000001", "", ".")}


def svmlight(lowest: int) -> Build:
    def build(draw: Draw) -> Message:
        lines = []
        for row in range(draw.pick(1, 3)):
            first = lowest if row == 0 else draw.pick(max(lowest, 1), 3)
            indices = range(first, first + draw.pick(1, 4), draw.pick(1, 2))
            pairs = (f"{index}:{decimal(draw)}" for index in indices)
            lines.append(" ".join([draw.choice("1", "-1", "+1"), *pairs]) + "\n")
        return {"text": "".join(lines)}

    return build


def _after_a_row(line: str) -> Build:
    return lambda draw: {"text": svmlight(1)(draw)["text"] + line}


def ceiling(least_bits: int, most_bits: int) -> Build:
    def build(draw: Draw) -> Message:
        factor = Fraction(draw.pick(7 << least_bits, 7 << most_bits), 7)
        return {"factor": factor, "argument": Fraction(draw.pick(9, 3000), 3)}

    return build


def point(draw: Draw) -> Message:
    x = [Fraction(entry / 10) for entry in draw.vector(draw.pick(1, 5), 99)]
    return {"x": x, "y": 1, "bits": draw.choice(64, 64, 30, 8)}


def whole_norm(draw: Draw) -> Message:
    """Entries of x/‖x‖ that are dyadic, so that the truncation sits on an edge."""
    x = draw.choice([1], [0, -1], [1, -1, 1, 1], [3, 1, -1, 1, 2], [-7, 3, 2, 1, 1])
    scale = Fraction(draw.pick(1, 99) / 10)
    return {"x": [scale * entry for entry in x], "y": 1, "bits": draw.choice(64, 30, 8)}


def extreme(draw: Draw) -> Message:
    scale = Fraction(2) ** draw.choice(600, -600, 1019, -1074)
    return {"x": [scale * entry for entry in draw.vector(2)], "y": 1, "bits": 64}


def stream(most: int, *seeds: str) -> Build:
    def build(draw: Draw) -> Message:
        seed = draw.choice(*seeds) if seeds else draw.seed()
        label = draw.choice("matrix", "offsets", "thresholds", "order/3")
        # 17 words fill one block of SHAKE-256.
        return {"seed": seed, "label": label, "count": draw.pick(1, most)}

    return build


def block_edge(draw: Draw) -> Message:
    """The message ends at or near the end of a block of SHAKE-256, which has 136 bytes."""
    length = 136 * draw.pick(1, 2) - len("replicable-halfspaces/1\nmatrix\n") + draw.pick(-2, 2)
    return {"seed": "x" * length, "label": "matrix", "count": draw.choice(1, 17, 18)}


def near_edge(draw: Draw) -> Message:
    """U lies 2⁻⁷⁰ to 2⁻¹²⁵ from the point where the Gaussian steps from g to g + 1."""
    precise = mpmath.mp.clone()
    precise.prec = 5 * WORD_BITS
    g = draw.pick(-4 << GAUSSIAN_BITS, 4 << GAUSSIAN_BITS)
    edge = int(precise.ncdf(precise.mpf(2 * g + 1) / (2 << GAUSSIAN_BITS)) * 2 ** (3 * WORD_BITS))
    u = edge + (draw.choice(1, -1) << draw.pick(67, 122))
    return {"words": [(u >> WORD_BITS * place) % (1 << WORD_BITS) for place in (2, 1, 0)]}


def far_tail(draw: Draw) -> Message:
    first, last = draw.pick(1, 999), (1 << WORD_BITS) - 1
    return {"words": [draw.choice(first, last - first), *draw.integers(2, 0, last)]}


def result(draw: Draw) -> Message:
    return {"vector": [draw.pick(0, 3) * entry for entry in draw.rationals(draw.pick(1, 4))]}


def ties(draw: Draw) -> Message:
    a, b = draw.vector(2)
    nudged: list[int | Fraction] = [
        Fraction(math.nextafter(-b, draw.choice(99, -99))) if b else 0,
        a,
    ]
    rows: list[Sequence[int | Fraction]] = [
        [-b, a],
        nudged,
        *(draw.vector(2) for _ in range(draw.pick(0, 3))),
    ]
    return {"direction": [a, b]} | draw.labelled(rows)


def _text(*texts: str) -> Build:
    return lambda draw: {"text": draw.choice(*texts)}


FAMILIES = [
    Family("read_cell", "decimal", "N-1", "cell-read-exactly", lambda d: {"text": decimal(d)}),
    Family("read_cell", "trailing-zeros", "N-1", "digits-summed-in-floats", padded),
    Family("read_cell", "halfway", "N-1", "long-digits-cut", halfway),
    Family(
        "read_cell",
        "not-finite",
        "N-1",
        "infinite-cell-accepted",
        _text("nan", "inf", "-inf", "1e309", "-1.8e308"),
        5,
    ),
    Family(
        "read_parameter", "decimal", "N-2", "parameter-as-float", lambda d: {"text": decimal(d)}
    ),
    Family(
        "read_parameter",
        "ratio",
        "N-2",
        "parameter-as-float",
        lambda d: {"text": str(d.positive())},
    ),
    Family("svmlight", "from-one", "N-6", "svmlight-from-zero", svmlight(1)),
    Family("svmlight", "first-feature-absent", "N-6", "svmlight-from-zero", svmlight(2)),
    Family("svmlight", "index-zero", "N-6", "svmlight-base-guessed", svmlight(0), 5),
    Family("svmlight", "empty-row", "N-6", "empty-row-refused", _after_a_row("-1\n"), 3),
    Family("svmlight", "last-cell-zero", "N-6", "zero-cells-dropped", _after_a_row("1 9:0\n"), 3),
    Family("ceiling", "small", "PR-9", "floor-for-ceiling", ceiling(0, 10)),
    Family("ceiling", "past-31-bits", "PR-9", "count-wraps-at-31-bits", ceiling(31, 36)),
    Family("ceiling", "past-53-bits", "PR-9", "count-in-a-float", ceiling(54, 90)),
    Family("unit", "general", "N-3", "unit-in-floats", point),
    Family("unit", "negative-label", "N-4", "label-ignored", lambda d: point(d) | {"y": -1}),
    Family("unit", "dyadic", "N-3", "unit-falls-short", whole_norm),
    Family("unit", "extreme", "N-3", "norm-overflows", extreme, 10),
    Family(
        "unit", "zero", "N-4", "zero-accepted", lambda d: point(d) | {"x": [0] * d.pick(1, 3)}, 3
    ),
    Family("unit", "label-zero", "N-4", "label-zero-accepted", lambda d: point(d) | {"y": 0}, 3),
    Family("words", "general", "S-3", "big-endian-words", stream(20)),
    Family("words", "spaces", "S-1", "seed-trimmed", stream(2, " 1", "1 ", "01", "", "a\n", "\t")),
    Family(
        "words", "unicode", "S-1", "seed-normalised", stream(2, "e\u0301", "é", "ρτ", "😀", "Å")
    ),
    Family("words", "block-edge", "S-2", "long-seed-cut", block_edge),
    Family("signs", "general", "S-4", "signs-from-high-bits", stream(70)),
    Family("gaussians", "general", "S-5", "gaussian-truncated", stream(8)),
    Family("normal", "near-edge", "S-5", "gaussian-in-floats", near_edge),
    Family("normal", "far-tail", "S-5", "gaussian-in-floats", far_tail, 8),
    Family("output", "general", "O-1", "sign-normalised", result),
    Family("output", "digest", "O-2", "digest-with-spaces", lambda d: {"vector": d.vector(3)}),
    Family("mistakes", "ties", "O-4", "tie-counted-correct", ties),
]
