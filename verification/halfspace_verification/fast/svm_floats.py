"""Many SVMs at once in floats, each with a proved distance from the reference's answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfspace_verification.arrays import Floats, Integers

FEW_CELLS, SHORTEST_ROW = 8192, 16
"""Python learns from so many numbers in about a second, and compiling takes several.

A shorter row costs no less.
"""

_small_job = ContextVar("small_job", default=False)


@dataclass(frozen=True)
class Proposals:
    """One row for each batch. An infinite radius means that floats could not tell."""

    vectors: Floats
    """The unit normal; 0 for an inseparable batch."""
    radii: Floats
    """No vector is farther than this from the reference's `svm(batch).vector`/2⁶⁴."""
    margins: Floats
    """‖p‖, which is right to within its own size times the radius."""
    supports: Integers
    """Positions in the batch of the rows that carry weight, followed by -1s."""


def propose(atoms: Floats, batches: Integers) -> Proposals:
    """Solve each batch `atoms[batches[b]]`. Atoms are y·x, at any scale."""
    (count, n), d = batches.shape, atoms.shape[1]
    _require_rows(atoms, batches)
    vectors, radii, margins = np.empty((count, d)), np.empty(count), np.empty(count)
    supports = np.empty((count, min(n, d + 1)), np.int64)
    atoms, batches = _read_only(atoms, np.float64), _read_only(batches, np.int64)
    _kernels().solve(atoms, batches, vectors, radii, margins, supports)
    return Proposals(vectors, radii, margins, supports)


def atoms_present(atoms: Floats, batches: Integers) -> NDArray[np.uint64]:
    """For up to 64 atoms, the set of them in each batch, as a bit mask."""
    _require_rows(atoms, batches)
    masks: NDArray[np.uint64] = _kernels().atoms_present(_read_only(batches, np.int64))
    return masks


@contextmanager
def job_of(rows: int, d: int) -> Iterator[None]:
    """Within this, a small job runs the kernels as plain Python if they were never compiled."""
    before = _small_job.set(rows * max(d, SHORTEST_ROW) <= FEW_CELLS)
    try:
        yield
    finally:
        _small_job.reset(before)


def _kernels() -> Any:
    from halfspace_verification.fast import compiling, svm_kernel

    if _small_job.get() and not compiling.is_compiled(svm_kernel.solve):
        return compiling.interpreted(svm_kernel)
    return svm_kernel


def _require_rows(atoms: Floats, batches: Integers) -> None:
    """Compiled code checks no index. As unsigned numbers, negative indices are large."""
    if np.asarray(batches, np.int64).view(np.uint64).max(initial=0) >= len(atoms):
        raise IndexError(f"a batch names a row outside the {len(atoms)} atoms")


def _read_only(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    """One layout for every caller, since numba compiles afresh for each."""
    view: NDArray[Any] = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
