"""The learner `codebook`: average the batch SVMs, and take the best word of each book."""

from fractions import Fraction
from typing import TYPE_CHECKING

from halfspace_reference.codebook import codebook
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.shared import Shared
from halfspace_spec.parameters.codebook import (
    BLOCK_WORDS,
    DEFAULT_WORDS,
    Codebook,
    CodebookParameters,
)
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.cost import Cost
from halfspace_verification.core.samples import Sample, exact_examples
from halfspace_verification.learners.record import (
    Knobs,
    Learner,
    Shape,
    averaging_model,
    deferred,
    fewer_batches,
    short,
    star_for_batches,
    whole,
)

if TYPE_CHECKING:
    from halfspace_verification.fast.shared import FastShared

BOOK, BLOCK, ENTRY = 150_000, 3000, 22
"""Nanoseconds to open a book, to open a block's stream, and to draw and score one entry."""


def _exact(parameters: CodebookParameters, sample: Sample, shared: Shared) -> Halfspace:
    return codebook(exact_examples(sample, parameters.samples), parameters, shared)


def _fast(parameters: CodebookParameters, sample: Sample, shared: "FastShared") -> Halfspace:
    from halfspace_verification.fast.codebook import fast_codebook

    return fast_codebook(parameters, sample, shared)


def _nanoseconds(p: CodebookParameters, d: int, _: Fraction | None) -> int:
    one_book = BOOK + p.rounding.words * (BLOCK // BLOCK_WORDS + ENTRY * (d + 1))
    return p.samples * (60 + 4 * d) + p.rounding.books * one_book


def _build(shape: Shape, target: Target, _: int, size: int) -> CodebookParameters:
    books, radius = whole(shape["books"] / target.tau**2), 1 + short(shape["room"])
    n = whole(shape["batch"] / (target.epsilon * target.tau))
    return CodebookParameters(size, n, Codebook(books, DEFAULT_WORDS, radius))


CODEBOOK = Learner(
    "codebook",
    "Codebook learner",
    "codebook",
    {"sharp": deferred("codebook.sharp")},
    _exact,
    _fast,
    Cost(_nanoseconds, cells=lambda p, d: (p.batch_size + 4 * BLOCK_WORDS) * (d + 1)),
    Knobs({"batch": 0.86, "books": 0.55, "room": 0.22}, _build),
    averaging_model,
    takes=CodebookParameters,
    cut=fewer_batches,
    hard_to_replicate=star_for_batches,
    options=("words",),
)

LEARNERS = (CODEBOOK,)
