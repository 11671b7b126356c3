"""The boosted learners at speed, with the reference's output.

A round is weighed in floats, with a radius. If that leaves a decision open, it is weighed exactly.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from halfspace_reference.boosting import boost, measure, one_round, stops
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.vectors import ONE, Array, example
from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_verification.arrays import ROUNDOFF, Floats, Integers
from halfspace_verification.core.samples import BLOCK_CELLS, Sample
from halfspace_verification.fast.cell_rounding import box_direction, foam_direction
from halfspace_verification.fast.shared import FastShared

Counted = Iterable[tuple[Floats, Integers]]
"""One round's sample: atoms, and how many times each was seen."""

DIRECTION = {Cells.BOX: box_direction, Cells.FOAM: foam_direction}


def fast_boosting(parameters: BoostingParameters, sample: Sample, shared: FastShared) -> Halfspace:
    rounds = _rounds(parameters, sample)

    def step(t: int, W: Array) -> Array | None:
        mass, total, radius = _weigh(next(rounds), W, parameters)
        if stops(Fraction(mass + radius), t, parameters, shared):
            return None
        if mass > 2 * radius and not stops(Fraction(mass - radius), t, parameters, shared):
            cells, scale = parameters.cells, mass * float(parameters.side)
            w = DIRECTION[cells](total / scale, 2 * radius / scale, shared, f"{cells}/{t}")
            if w is not None:
                return w
        again = next(islice(_rounds(parameters, sample), t, None))
        exact = ((np.array([*map(example, atoms)]), n.astype(object)) for atoms, n in again)
        return one_round(exact, t, W, parameters, shared)

    return boost(step, parameters.rounds, sample.dimension)


def _weigh(sample: Counted, W: Array, p: BoostingParameters) -> tuple[float, Floats, float]:
    """The means of M and of M·x, and a bound on the error of the first and of each entry."""
    w, rate = (W / ONE).astype(np.float64), float(p.rate)
    mass, total, pieces, longest = 0.0, np.zeros(len(w)), 0, 0
    for atoms, counts in sample:
        with np.errstate(over="ignore"):
            squares = np.einsum("ij,ij->i", atoms, atoms)
            if not 1e-200 < squares.min() <= squares.max() < 1e200:
                atoms = atoms / np.abs(atoms).max(axis=1, keepdims=True)
                squares = np.einsum("ij,ij->i", atoms, atoms)
            lengths = np.sqrt(squares)
            M = counts * measure(atoms @ w / lengths, rate)
        mass, total = mass + M.sum(), total + (M / lengths) @ atoms
        pieces, longest = pieces + 1, max(longest, len(counts))
    # A score errs by (d + 8)·‖W‖ roundoffs, the measure's slope is at most the rate, and all the
    # terms of both means are at most 1.
    errors = (len(w) + 8) * (1 + rate * float(np.linalg.norm(w))) + pieces + longest + 32
    return mass / p.round_size, total / p.round_size, 2 * errors * ROUNDOFF


def _rounds(parameters: BoostingParameters, sample: Sample) -> Iterator[Counted]:
    for _, pieces in groupby(_pieces(parameters, sample), itemgetter(0)):
        yield (_counted(atoms, indices) for _, atoms, indices in pieces)


def _counted(atoms: Floats, indices: Integers) -> tuple[Floats, Integers]:
    if len(atoms) > len(indices):
        seen, counts = np.unique(indices, return_counts=True)
        return atoms[seen], counts
    return atoms, np.bincount(indices, minlength=len(atoms))


def _pieces(
    parameters: BoostingParameters, sample: Sample
) -> Iterator[tuple[int, Floats, Integers]]:
    """The sample's blocks, cut where a round ends, each with the number of its round."""
    m, read = parameters.round_size, 0
    (first,), (again,) = sample.blocks(1, 1), sample.blocks(1, 1)
    few_atoms = first.atoms is again.atoms and len(first.atoms) <= 256
    size = BLOCK_CELLS if few_atoms else max(1, BLOCK_CELLS // sample.dimension)
    # Equal blocks of one round or less, so that a run that stops early has read little more.
    for block in sample.blocks(parameters.samples, min(m, size)):
        for indices in np.split(block.indices, range(m - read % m, len(block.indices), m)):
            yield read // m, block.atoms, indices
            read += len(indices)
