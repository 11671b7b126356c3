"""Compiled sampling."""

import math

import numpy as np
from numpy.typing import NDArray

from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.fast.compiling import kernel

Words = NDArray[np.uint64]


@kernel(nogil=True)
def pick_atoms(words: Words, cuts: Words, choices: Integers, shift: int) -> Integers:
    """Walker's alias method. A word's top bits give a column, and the whole word picks in it."""
    picked = words.view(np.int64)
    for i in range(len(words)):
        column = np.int64(words[i] >> np.uint64(shift))
        picked[i] = choices[np.uint64(2 * column + (words[i] >= cuts[np.uint64(column)]))]
    return picked


@kernel(nogil=True, error_model="numpy")
def set_band_cosines(rows: Floats, tau: float) -> None:
    """Replace each row's first entry U, so that its cosine with e₀ is τ + (1 − τ)U².

    Each sum runs in order, which fixes its last bit. Four run side by side, for speed.
    """
    last = len(rows) - 1
    for i0 in range(0, last + 1, 4):
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        a = b = c = d = 0.0
        for j in range(1, rows.shape[1]):
            a, b = a + rows[i0, j] ** 2, b + rows[i1, j] ** 2
            c, d = c + rows[i2, j] ** 2, d + rows[i3, j] ** 2
        for i in range(i0, i3 + 1):
            gap = (1 - tau) * (1 - rows[i, 0] ** 2)
            rows[i, 0] = (1 - gap) * math.sqrt((a, b, c, d)[i - i0] / (gap * (2 - gap)))


@kernel(nogil=True, fastmath={"reassoc", "contract"})
def reflect_as_units(rows: Floats, mirror: Floats, signs: Integers) -> None:
    """Reflect each row in the plane with this unit normal, and scale it to its sign."""
    for i in range(rows.shape[0]):
        along = squares = 0.0
        for j in range(rows.shape[1]):
            along += rows[i, j] * mirror[j]
            squares += rows[i, j] * rows[i, j]
        scale = signs[i] / math.sqrt(squares)
        for j in range(rows.shape[1]):
            rows[i, j] = (rows[i, j] - 2 * along * mirror[j]) * scale
