"""Set a distribution in space, so that no learner can profit from the axes or the labels."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.linalg import helmert

from halfspace_reference.halfspace import Halfspace
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.core.samples import Block
from halfspace_verification.distributions.distribution import Known, coins
from halfspace_verification.distributions.finite import Finite

Labels = Literal["coin", "same", "by atom"]


@lru_cache(maxsize=64)
def embedded(distribution: Finite, dimension: int) -> Finite:
    """The same angles and masses, in a fixed random subspace: every coordinate then varies.

    A learner that projects by a Gaussian matrix cannot tell the two apart. One that rounds each
    coordinate can.
    """
    frame = _frame(np.random.default_rng(0), dimension, distribution.dimension)
    name = f"{distribution.name}-in-{dimension}"
    return Finite(name, distribution.units @ frame.T, distribution.weights, distribution.labels)


def turned(distribution: Finite, rng: Generator, dimension: int | None = None) -> Finite:
    """The same angles and masses as unit rows, after a uniformly random rotation."""
    own = distribution.dimension
    frame = _frame(rng, dimension or own, own) * coins(rng, own)
    return Finite(distribution.name, distribution.units @ frame.T, distribution.weights)


@dataclass(frozen=True)
class Placement:
    """How a distribution of rows y·x is set in space, and split into rows and labels.

    Neither changes what a learner owes on it, and a careless one may fail on just one of them.
    """

    seed: int
    """It gives the rotation, and its parity gives each sign that is left open."""
    direction: Literal["random", "axis", "diagonal"] = "random"
    """Where the first axis goes. Our distributions have their margin or their hub on it."""
    labels: Labels = "coin"
    """`by atom` gives the first atom one label, and all the others the other."""
    dimension: int | None = None

    def of(self, distribution: Finite) -> Finite:
        rng, own = np.random.default_rng(self.seed), distribution.dimension
        d, sign = max(self.dimension or own, own), (-1) ** (self.seed % 2)
        if self.direction == "random":
            atoms = turned(distribution, rng, d).atoms
        else:
            atoms = sign * np.pad(distribution.units, ((0, 0), (0, d - own)))
        if self.direction == "diagonal":
            atoms = atoms @ helmert(d, full=True)
        others = [sign if self.labels == "same" else -sign] * (len(atoms) - 1)
        labels = None if self.labels == "coin" else [sign, *others]
        name = f"{distribution.name}; direction: {self.direction}; labels: {self.labels}"
        return Finite(name, np.ascontiguousarray(atoms), distribution.weights, labels)


@dataclass(frozen=True, eq=False, repr=False)
class Mirrored(Known):
    """A continuous distribution that is round about e₀, as unit rows about a random axis."""

    name: str
    original: Known
    mirror: Floats
    """The unit normal of the mirror that takes e₀ to that axis."""

    @classmethod
    def of(cls, original: Known, rng: Generator) -> "Mirrored":
        axis = rng.standard_normal(original.dimension)
        axis[0] -= np.linalg.norm(axis)
        return cls(original.name, original, axis / np.linalg.norm(axis))

    @property
    def dimension(self) -> int:
        return self.original.dimension

    def draw(self, rng: Generator, count: int) -> Block:
        return Block(self._rows(rng, np.ones(count, np.int64)), np.arange(count))

    def _examples(self, rng: Generator, count: int) -> tuple[Floats, Integers]:
        y = coins(rng, count)
        return self._rows(rng, y), y

    def has_margin(self, tau: Fraction) -> bool:
        return self.original.has_margin(tau)

    def error(self, output: Halfspace) -> float:
        return self.mass_within(np.array(output.weights), 0.0)

    def mass_within(self, w: Floats, margin: float) -> float:
        return self.original.mass_within(w - 2 * (w @ self.mirror) * self.mirror, margin)

    def _rows(self, rng: Generator, signs: Integers) -> Floats:
        from halfspace_verification.fast.sampling import reflect_as_units

        rows = self.original.draw(rng, len(signs)).atoms
        reflect_as_units(rows, self.mirror, signs)
        return rows


def _frame(rng: Generator, dimension: int, columns: int) -> Floats:
    frame: Floats = np.linalg.qr(rng.standard_normal((dimension, columns)))[0]
    return frame
