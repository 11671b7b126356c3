"""What every distribution offers. Rows are y·x, so a label needs no column of its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import SFC64, Generator

from halfspace_reference.halfspace import Halfspace
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.core.arguments import generator, whole
from halfspace_verification.core.samples import Block

MARGIN_NUDGE = 1 + 2.0**-40
"""Rows are built for τ times this, so that their margin is at least τ after rounding to floats."""


class Distribution(ABC):
    name: str

    @property
    @abstractmethod
    def dimension(self) -> int: ...

    @abstractmethod
    def draw(self, rng: Generator, count: int) -> Block:
        """Independent rows."""

    def reader(self, rng: Generator) -> Callable[[int], Block]:
        """The next rows of one endless sample. Two calls give the rows that one for both would."""
        return partial(self.draw, rng)

    def examples(self, rng: Generator, n: int) -> tuple[Floats, Integers]:
        """n independent rows X, and their labels y, which are −1 or 1."""
        return self._examples(generator(rng), whole("n", n, 0))

    def _examples(self, rng: Generator, count: int) -> tuple[Floats, Integers]:
        """Each label is a fair coin, and y·x is a row of `draw`."""
        block, y = self.draw(rng, count), coins(rng, count)
        return block.atoms[block.indices] * y[:, None], y

    @abstractmethod
    def has_margin(self, tau: Fraction) -> bool:
        """Whether accuracy is owed on it at margin τ."""

    @abstractmethod
    def errs_over(self, epsilon: Fraction, output: Halfspace, rng: Generator) -> float:
        """1 if the population error exceeds ε, and 0 if not. An estimate in doubt gives ½."""

    def __repr__(self) -> str:
        return f"<distribution {self.name}, d = {self.dimension}>"


class Known(Distribution):
    """One of ours, whose population error is computed and never estimated."""

    @abstractmethod
    def error(self, output: Halfspace) -> Fraction | float:
        """Exactly, or from above."""

    @abstractmethod
    def mass_within(self, w: Floats, margin: float) -> float:
        """Pr[y⟨w, x⟩ ≤ margin·‖w‖‖x‖], in floats."""

    def errs_over(self, epsilon: Fraction, output: Halfspace, rng: Generator) -> float:
        return self.error(output) > epsilon


@dataclass(frozen=True)
class DrawnSample:
    """An endless i.i.d. sample, drawn again from its seed whenever it is read."""

    distribution: Distribution
    seed: int

    @classmethod
    def fresh(cls, distribution: Distribution, rng: Generator) -> "DrawnSample":
        return cls(distribution, int.from_bytes(rng.bytes(16)))

    @property
    def dimension(self) -> int:
        return self.distribution.dimension

    def blocks(self, total: int, size: int) -> Iterator[Block]:
        read = self.distribution.reader(Generator(SFC64(self.seed)))
        for start in range(0, total, size):
            yield read(min(size, total - start))

    def examples(self, total: int) -> tuple[Floats, Integers]:
        return self.distribution.examples(Generator(SFC64(self.seed)), total)


def coins(rng: Generator, count: int) -> Integers:
    """Fair labels, −1 or 1."""
    bits = np.unpackbits(np.frombuffer(rng.bytes(-(-count // 8)), np.uint8), count=count)
    return 2 * bits.astype(np.int64) - 1
