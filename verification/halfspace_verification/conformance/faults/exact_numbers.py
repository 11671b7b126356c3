"""Faults in reading numbers, in the shared stream and in the output."""

import hashlib
import math
import re
import unicodedata
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from halfspace_reference.shared import Shared
from halfspace_spec.parameters.numbers import GAUSSIAN_BITS, WORD_BITS
from halfspace_verification.conformance.exact import objects
from halfspace_verification.conformance.faults import (
    Kind,
    Right,
    answering,
    exact_fault,
    excusing,
    given,
)
from halfspace_verification.conformance.operations import Message


def wrapped(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def _read_exactly(right: Right, request: Message) -> Message:
    right(request)
    return {"value": Fraction(request["text"])}


def _digit_by_digit(right: Right, request: Message) -> Message:
    if not (parts := re.fullmatch(r"(-?)(\d*)\.(\d+)", request["text"])):
        return right(request)
    value = 0.0
    for digit in parts[2] + parts[3]:
        value = 10 * value + int(digit)
    return {"value": Fraction((-value if parts[1] else value) / 10.0 ** len(parts[3]))}


def _no_empty_rows(right: Right, request: Message) -> Message:
    if not all(":" in line for line in request["text"].splitlines()):
        raise ValueError("a row has no features")
    return right(request)


def _unit_in_floats(right: Right, request: Message) -> Message:
    right(request)
    x = np.array(request["x"], np.float64) * request["y"]
    x /= abs(x).max()
    return {"vector": [int(entry) for entry in x / math.hypot(*x) * 2.0 ** request["bits"]]}


def _by_a_reciprocal(right: Right, request: Message) -> Message:
    """Multiplying by a truncated 1/‖x‖ falls just short of each entry."""
    finer = right(request | {"bits": 2 * request["bits"]})["vector"]
    return {"vector": [int(Fraction(v - (v > 0) + (v < 0), 1 << request["bits"])) for v in finer]}


def _norm_overflows(right: Right, request: Message) -> Message:
    squares = sum(float(entry) * float(entry) for entry in request["x"])
    return {"vector": right(request)["vector"] * int(0 < squares < math.inf)}


def _high_bits_first(right: Right, request: Message) -> Message:
    count = request["count"]
    signs = right(request | {"count": -(-count // 8) * 8})["values"]
    return {"values": np.reshape(signs, (-1, 8))[:, ::-1].ravel()[:count]}


def _quantile(word: int) -> float:
    u = min((word + 0.5) / 2**WORD_BITS, 1 - 2**-53)
    return NormalDist().inv_cdf(u) * (1 << GAUSSIAN_BITS)


def _truncated_gaussians(_: Right, request: Message) -> Message:
    words = Shared(request["seed"]).words(request["label"], request["count"])
    return {"values": [int(_quantile(word)) for word in words.tolist()]}


def _spaced_digest(right: Right, request: Message) -> Message:
    answer = right(request)
    text = ", ".join(map(str, answer["direction"]))
    return answer | {"digest": hashlib.sha256(text.encode()).hexdigest()}


def _ties_are_right(_: Right, request: Message) -> Message:
    scores = objects(request["atoms"]) @ objects(request["direction"]) * request["labels"]
    return {"mistakes": int((scores < 0).sum())}


FAULTS = [
    exact_fault("cell-read-exactly", Kind.LOADER, "read_cell", _read_exactly),
    exact_fault("digits-summed-in-floats", Kind.LOADER, "read_cell", _digit_by_digit),
    exact_fault("long-digits-cut", Kind.LOADER, "read_cell", given("text", lambda t: t[:20])),
    exact_fault(
        "infinite-cell-accepted", Kind.LOADER, "read_cell", excusing(lambda _: {"value": 0})
    ),
    exact_fault(
        "parameter-as-float",
        Kind.FLOATS,
        "read_parameter",
        answering("value", lambda value: Fraction(float(value))),
    ),
    exact_fault(
        "svmlight-from-zero",
        Kind.LOADER,
        "svmlight",
        lambda right, request: right(request | {"zero_based": True}),
    ),
    exact_fault(
        "svmlight-base-guessed",
        Kind.LOADER,
        "svmlight",
        lambda right, request: right(request | {"zero_based": "auto"}),
    ),
    exact_fault("empty-row-refused", Kind.LOADER, "svmlight", _no_empty_rows),
    exact_fault(
        "zero-cells-dropped",
        Kind.LOADER,
        "svmlight",
        given("text", lambda text: re.sub(r" \d+:0\n", "\n", text)),
    ),
    exact_fault("floor-for-ceiling", Kind.OVERFLOW, "ceiling", answering("value", lambda n: n - 1)),
    exact_fault(
        "count-wraps-at-31-bits",
        Kind.OVERFLOW,
        "ceiling",
        answering("value", lambda n: wrapped(n, 32)),
    ),
    exact_fault(
        "count-in-a-float", Kind.OVERFLOW, "ceiling", answering("value", lambda n: int(float(n)))
    ),
    exact_fault("unit-in-floats", Kind.FLOATS, "unit", _unit_in_floats),
    exact_fault("label-ignored", Kind.LABELS, "unit", given("y", abs)),
    exact_fault("unit-falls-short", Kind.EDGE, "unit", _by_a_reciprocal),
    exact_fault("norm-overflows", Kind.OVERFLOW, "unit", _norm_overflows),
    exact_fault(
        "zero-accepted", Kind.EDGE, "unit", excusing(lambda r: {"vector": [0] * len(r["x"])})
    ),
    exact_fault("label-zero-accepted", Kind.LABELS, "unit", given("y", lambda y: y or -1)),
    exact_fault("label-two-accepted", Kind.LABELS, "unit", given("y", lambda y: min(y, 1))),
    exact_fault(
        "big-endian-words",
        Kind.DRAW_ORDER,
        "words",
        answering("values", lambda words: np.array(words, np.uint64).byteswap().tolist()),
    ),
    exact_fault("seed-trimmed", Kind.DRAW_ORDER, "words", given("seed", str.strip)),
    exact_fault(
        "seed-normalised",
        Kind.DRAW_ORDER,
        "words",
        given("seed", lambda seed: unicodedata.normalize("NFC", seed)),
    ),
    exact_fault("long-seed-cut", Kind.SEED, "words", given("seed", lambda seed: seed[:128])),
    exact_fault("signs-from-high-bits", Kind.DRAW_ORDER, "signs", _high_bits_first),
    exact_fault("gaussian-truncated", Kind.TRUNCATION, "gaussians", _truncated_gaussians),
    exact_fault(
        "gaussian-in-floats",
        Kind.FLOATS,
        "normal",
        lambda _, request: {"value": round(_quantile(request["words"][0]))},
    ),
    exact_fault(
        "sign-normalised",
        Kind.LABELS,
        "output",
        given("vector", lambda v: [-entry for entry in v] if v[0] < 0 else v),
    ),
    exact_fault("digest-with-spaces", Kind.EDGE, "output", _spaced_digest),
    exact_fault("tie-counted-correct", Kind.PAPER, "mistakes", _ties_are_right),
]
