"""Codebook rounding, and the learner that ends with it (clauses CB-1 on). Not in the paper."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial, reduce

import numpy as np

from halfspace_reference.batches import average, batches
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.normal import Normal
from halfspace_reference.shared import Shared
from halfspace_reference.svm import svm
from halfspace_reference.vectors import ONE, Array, cleared
from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.parameters.codebook import BLOCK_WORDS, Codebook, CodebookParameters
from halfspace_spec.parameters.numbers import GAUSSIAN_BITS

Word = list[Normal]


def codebook(examples: Iterable[Array], p: CodebookParameters, shared: Shared) -> Halfspace:
    w = (svm(S).vector for S in batches(examples, p.batch_size, p.batches))
    return codebook_round(average(w, p.batches), p.rounding, shared)


def codebook_round(z: Array, step: Codebook, shared: Shared) -> Halfspace:
    """The sum of the best word of each book, without the coordinate of the height."""
    u = cleared(on_sphere(z, step.radius))
    books = (book(shared, number, step.words, len(u)) for number in range(step.books))
    winners = (reduce(partial(better, u), words) for words in books)
    return Halfspace.along(np.asarray(sum(rounded(word) for word in winners))[1:])


def on_sphere(z: Array, radius: Fraction) -> Array:
    """u = (√(R² − ‖z‖²), z), with the height truncated."""
    if (squared := radius**2 - z @ z) <= 0:
        raise ParameterOutOfRange(f"z must be shorter than the radius, {radius}")
    return np.array([Fraction(math.isqrt(math.floor(squared * ONE**2)), ONE), *z], object)


def blocks(number: int, words: int) -> Iterator[tuple[str, int]]:
    """The label of each block of a book, and how many words it holds."""
    for block, first in enumerate(range(0, words, BLOCK_WORDS)):
        yield f"codebook-1/{number}/{block}", min(BLOCK_WORDS, words - first)


def book(shared: Shared, number: int, words: int, size: int) -> Iterator[Word]:
    """A block is filled coordinate by coordinate, so a further feature changes no earlier entry."""
    for label, width in blocks(number, words):
        entries = shared.normals(label, size * width)
        yield from (entries[j::width] for j in range(width))


def better(u: Array, first: Word, second: Word) -> Word:
    """The word with the larger ⟨word, u⟩, unrounded. Places are added until that is certain."""
    places = GAUSSIAN_BITS
    while abs(lead := (rounded(first, places) - rounded(second, places)) @ u) <= abs(u).sum():
        places += 1
    return first if lead > 0 else second


def rounded(word: Word, places: int = GAUSSIAN_BITS) -> Array:
    return np.array([entry.rounded(places) for entry in word], object)
