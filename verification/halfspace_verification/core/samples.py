"""A sample: the data of one run, read in blocks so that memory does not grow with its size."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol, runtime_checkable

import numpy as np

from halfspace_reference.vectors import Array, example
from halfspace_spec.errors import TooFewExamples
from halfspace_spec.parameters.numbers import FRACTION_BITS
from halfspace_verification.arrays import Floats, Integers

BLOCK_CELLS = 1 << 17
"""A block of about this many numbers stays in the processor's cache."""


@dataclass(frozen=True)
class Block:
    """The rows `atoms[indices]`. An atom is y·x in binary64, finite, not zero, not normalised."""

    atoms: Floats
    indices: Integers


class Sample(Protocol):
    @property
    def dimension(self) -> int: ...

    def blocks(self, total: int, size: int) -> Iterator[Block]:
        """The first `total` rows, `size` at a time; the last block may be shorter.

        The rows are the same at every call and for every `size`. Where rows repeat, every block
        holds the same `atoms` object, so that work on the atoms can be kept.
        """


@runtime_checkable
class LabelledSample(Sample, Protocol):
    def examples(self, total: int) -> tuple[Floats, Integers]:
        """New arrays of `total` rows x and their labels y, for a learner that reads them apart."""


@dataclass(frozen=True)
class StoredSample:
    """Rows that are held in memory: `atoms[indices]`."""

    atoms: Floats
    indices: Integers
    means: dict[tuple[int, int], tuple[Floats, float]] = field(default_factory=dict, init=False)
    """By their number and size, the mean of the batch SVMs and its radius, as last worked out."""

    @classmethod
    def of(cls, rows: Floats) -> "StoredSample":
        return cls(np.ascontiguousarray(rows, np.float64), np.arange(len(rows)))

    @property
    def dimension(self) -> int:
        return int(self.atoms.shape[1])

    def blocks(self, total: int, size: int) -> Iterator[Block]:
        if total > len(self.indices):
            raise TooFewExamples(f"the run needs {total} examples and has {len(self.indices)}")
        for start in range(0, total, size):
            yield Block(self.atoms, self.indices[start : min(start + size, total)])


def exact_examples(sample: Sample, total: int, bits: int = FRACTION_BITS) -> Iterator[Array]:
    """The sample as the reference reads it."""
    for block in sample.blocks(total, max(1, BLOCK_CELLS // sample.dimension)):
        normalised = cache(lambda index, atoms=block.atoms: example(atoms[index], bits=bits))
        yield from map(normalised, block.indices.tolist())
