"""A distribution with finite support, on which the population error is exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from halfspace_reference.halfspace import Halfspace
from halfspace_reference.vectors import cleared, exact
from halfspace_spec.errors import TooCostly
from halfspace_verification.arrays import Floats, Integers, unit_rows
from halfspace_verification.core.samples import Block
from halfspace_verification.distributions.distribution import Known, coins

NEAR_TIE = 1e-9
"""A float cosine this near 0 is decided exactly. Its error is under 1e-10 for d up to 10⁶."""

WIDEST = 2500
"""Our families have about an atom for each dimension, and turning them takes a cubic time."""


def require_narrow(family: str, dimension: int) -> None:
    if dimension > WIDEST:
        raise TooCostly(f"{family} would need {dimension:,} dimensions, and it stops at {WIDEST:,}")


@dataclass(frozen=True, eq=False, repr=False)
class Finite(Known):
    """Atom i, a row y·x, has mass weights[i]/Σ weights. Draws match each mass to 2⁻⁶⁴."""

    name: str
    atoms: Floats
    weights: Sequence[int]
    labels: Sequence[int] | None = None
    """The label y of each atom, or 0 for a fair coin, which is also the default."""

    @classmethod
    def of(cls, name: str, atoms: Floats, masses: Sequence[float] | None = None) -> "Finite":
        """Masses are in proportion to those given, and equal if none are."""
        weights = [1] * len(atoms) if masses is None else cleared(exact(masses)).tolist()
        return cls(name, np.ascontiguousarray(atoms, np.float64), weights)

    @property
    def dimension(self) -> int:
        return int(self.atoms.shape[1])

    @cached_property
    def masses(self) -> list[Fraction]:
        return [Fraction(weight, self._total) for weight in self.weights]

    @cached_property
    def probabilities(self) -> Floats:
        return np.array([weight / self._total for weight in self.weights])

    @cached_property
    def units(self) -> Floats:
        """The atoms as float unit vectors."""
        return unit_rows(self.atoms)

    @cached_property
    def opposed(self) -> Integers:
        """Disjoint pairs of atoms x and −x, one to a row. Every halfspace errs on one of each."""
        rows = {(atom + 0.0).tobytes(): i for i, atom in enumerate(self.atoms)}
        others = ((i, rows.get((0.0 - self.atoms[i]).tobytes(), -1)) for i in rows.values())
        return np.array([(i, j) for i, j in others if i < j], np.int64).reshape(-1, 2)

    def draw(self, rng: Generator, count: int) -> Block:
        from halfspace_verification.fast.sampling import pick_atoms

        words = rng.bit_generator.random_raw(count)
        return Block(self.atoms, pick_atoms(words, *self._alias_table))

    def _examples(self, rng: Generator, count: int) -> tuple[Floats, Integers]:
        picked, y = self.draw(rng, count).indices, coins(rng, count)
        if self.labels is not None:
            fixed = np.array(self.labels)[picked]
            y = np.where(fixed, fixed, y)
        return self._both_signs.take(picked + len(self.atoms) * (y < 0), axis=0), y

    def has_margin(self, tau: Fraction) -> bool:
        from halfspace_verification.fast.margin import has_margin

        return has_margin(self.atoms[[weight > 0 for weight in self.weights]], tau)

    def error(self, output: Halfspace) -> Fraction:
        if not any(output.direction):  # every atom ties, and a tie is a mistake
            return Fraction(1)
        cosines = self.units @ np.array(output.weights)
        wrong = cosines <= 0
        for row in np.flatnonzero(np.abs(cosines) < NEAR_TIE):
            wrong[row] = output.is_mistake(exact(self.atoms[row]))
        return Fraction(sum(self.weights[i] for i in np.flatnonzero(wrong).tolist()), self._total)

    def mass_within(self, w: Floats, margin: float) -> float:
        return float(self.probabilities[self.units @ w <= margin * np.linalg.norm(w)].sum())

    @cached_property
    def _both_signs(self) -> Floats:
        return np.vstack([self.atoms, -self.atoms])

    @cached_property
    def _total(self) -> int:
        return sum(self.weights)

    @cached_property
    def _alias_table(self) -> tuple[NDArray[np.uint64], Integers, int]:
        """Share the 2⁶⁴ words out among columns of equal size, with two atoms to a column."""
        column_bits = max(1, (len(self.weights) - 1).bit_length())
        columns, shift = 1 << column_bits, 64 - column_bits
        size = 1 << shift
        edges = ((weight << 64) // self._total for weight in accumulate(self.weights, initial=0))
        left = [high - low for low, high in pairwise(edges)]
        left += [0] * (columns - len(left))
        cuts, choices = [0] * columns, [[column, column] for column in range(columns)]
        small = [column for column in range(columns) if left[column] < size]
        large = [column for column in range(columns) if left[column] > size]
        while small:
            column, donor = small.pop(), large.pop()
            cuts[column], choices[column][1] = column * size + left[column], donor
            left[donor] -= size - left[column]
            if left[donor] != size:
                (small if left[donor] < size else large).append(donor)
        return np.array(cuts, np.uint64), np.array(choices, np.int64).ravel(), shift
