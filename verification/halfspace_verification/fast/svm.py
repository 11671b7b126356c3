"""The batch step of Algorithm 1 (lines 5-9) in floats, with a proved radius."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from halfspace_reference.vectors import ONE
from halfspace_verification.arrays import ROUNDOFF, Floats, Integers
from halfspace_verification.core.samples import BLOCK_CELLS, Sample, StoredSample
from halfspace_verification.fast.exact_svm import exact_svm_of_rows
from halfspace_verification.fast.svm_floats import atoms_present, propose

TOLERANCE = 1e-4
"""By default, a batch whose radius in floats is larger than this is solved exactly."""

FEW_ATOMS = 64
"""Up to so many atoms, a batch is known by the set of them that it holds."""

MEMO_CELLS = 1 << 19
"""The solutions kept for one list of atoms take about this many numbers at most."""


def batch_vectors(
    atoms: Floats, batches: Integers, tolerance: float = TOLERANCE
) -> tuple[Floats, Floats]:
    """The SVM's unit vector for each batch `atoms[batches[b]]`, and a radius for each.

    The reference's vector lies within the radius. An inseparable batch gives exactly 0.
    """
    if not _repeats_few_atoms(atoms, batches):
        return _solve(atoms, batches, tolerance)
    masks, which = np.unique(atoms_present(atoms, batches), return_inverse=True)
    vectors, radii = _recall(atoms, masks.tolist(), tolerance)
    return vectors[which], radii[which]


def batch_mean(
    sample: Sample, batches: int, batch_size: int, tolerance: float = TOLERANCE
) -> tuple[Floats, float]:
    """z of line 9, and a bound on its Euclidean distance from the reference's z."""
    total, radius, additions, longest = np.zeros(sample.dimension), 0.0, 0, 0
    for atoms, indices in batch_blocks(sample, batches, batch_size):
        if _repeats_few_atoms(atoms, indices):
            masks, counts = np.unique(atoms_present(atoms, indices), return_counts=True)
            vectors, radii = _recall(atoms, masks.tolist(), tolerance)
        else:
            counts = np.ones(len(indices), np.intp)
            vectors, radii = _solve(atoms, indices, tolerance)
        total += counts.astype(np.float64) @ vectors
        radius += float(counts @ radii)
        additions, longest = additions + 1, max(longest, len(counts))
    roundoff = 2 * (additions + longest + 2) * ROUNDOFF
    mean = total / batches, float(radius / batches * (1 + roundoff) + roundoff)
    if isinstance(sample, StoredSample):
        sample.means[batches, batch_size] = mean
    return mean


def batch_blocks(
    sample: Sample, batches: int, batch_size: int
) -> Iterator[tuple[Floats, Integers]]:
    """The sample as atoms and a matrix of indices, a row to a batch, a few batches at a time."""
    # Stored or repeated atoms cost an index a row and a vector a batch; fresh ones cost d a row.
    first, *rest = islice(sample.blocks(batches * batch_size, 1), 2)
    reused = all(block.atoms is first.atoms for block in rest)
    cells = max(batch_size, sample.dimension) if reused else batch_size * sample.dimension
    for block in sample.blocks(batches * batch_size, max(1, BLOCK_CELLS // cells) * batch_size):
        yield block.atoms, block.indices.reshape(-1, batch_size)


def _solve(atoms: Floats, batches: Integers, tolerance: float) -> tuple[Floats, Floats]:
    proposals = propose(atoms, batches)
    vectors, radii = proposals.vectors, proposals.radii
    for b in np.flatnonzero(~(radii <= tolerance)):
        support = proposals.supports[b]
        if _holds_opposites(atoms[batches[b, support[support >= 0]]]):
            vectors[b] = 0
        else:
            vectors[b] = exact_svm_of_rows(atoms[np.unique(batches[b])]).vector / ONE
        radii[b] = 2 * ROUNDOFF
    return vectors, radii


def _holds_opposites(rows: Floats) -> bool:
    """Then no halfspace separates them. Label noise on finite data makes such batches common."""
    present = {row.tobytes() for row in rows + 0.0}  # The sum turns −0 into 0.
    return any(row.tobytes() in present for row in 0.0 - rows)


def _repeats_few_atoms(atoms: Floats, batches: Integers) -> bool:
    return len(atoms) <= FEW_ATOMS and batches.size > len(atoms)


def _recall(atoms: Floats, masks: list[int], tolerance: float) -> tuple[Floats, Floats]:
    """Solve each set of atoms once. The answer depends on the set alone, not on what ran before."""
    memo = _memo(atoms.tobytes(), atoms.shape, tolerance)
    found = {mask: memo.get(mask) for mask in masks}
    if missing := [mask for mask, answer in found.items() if answer is None]:
        numbers = np.arange(FEW_ATOMS)
        present = np.array(missing, np.uint64)[:, None] >> numbers.astype(np.uint64) & 1
        batches = np.where(present, numbers, present.argmax(axis=1)[:, None])[:, : len(atoms)]
        solved = dict(zip(missing, np.column_stack(_solve(atoms, batches, tolerance)), strict=True))
        if len(memo) * (atoms.shape[1] + 32) < MEMO_CELLS:
            memo.update(solved)
        found.update(solved)
    answers = np.array(list(found.values()))
    return answers[:, :-1], answers[:, -1]


@lru_cache(maxsize=16)
def _memo(atoms: bytes, shape: tuple[int, ...], tolerance: float) -> dict[int, Floats]:
    """From a set of atoms to its vector followed by its radius."""
    return {}
