"""Gaussian rows at speed: the very numbers that NumPy draws, so that every seed keeps its trials.

NumPy's ziggurat (Marsaglia and Tsang, 2000) calls its generator through a pointer for each word.
Every trial draws from SFC64, so here that generator is stepped in registers. Any other is left to
NumPy. The kernels share one file because numba's cache notices no change in another.
"""

import math

# First the package: two threads that begin at different modules of it can leave it half loaded.
import numba  # noqa: F401
import numpy as np
from numba.np.random import _constants as ziggurat
from numpy.random import SFC64, Generator
from numpy.typing import NDArray

from halfspace_verification.arrays import Floats
from halfspace_verification.fast.compiling import kernel

Word = np.uint64
State = tuple[Word, Word, Word, Word]

# NumPy's tables, by a word's lowest nine bits: eight for the layer, and one for the sign.
WIDTHS = np.concatenate([ziggurat.wi_double, -ziggurat.wi_double])
CORES = np.tile(ziggurat.ki_double.astype(np.int64), 2)
HEIGHTS = ziggurat.fi_double
TAIL = ziggurat.ziggurat_nor_r

# No fastmath: a fused or reordered operation would change the last bits.
compiled = kernel(nogil=True, error_model="numpy")
inlined = kernel(forceinline=True, error_model="numpy")


def gaussian_rows(rng: Generator, count: int, dimension: int, uniforms: int = 0) -> Floats:
    """Rows of Gaussians, but for their first few entries, which are uniforms and are drawn last."""
    rows, bits = np.empty((count, dimension)), rng.bit_generator
    if type(bits) is not SFC64:
        _fill_from(rng, rows, uniforms)
        return rows
    with bits.lock:
        state = bits.state
        _fill(state["state"]["state"], rows, uniforms)
        bits.state = state
    return rows


@compiled
def _fill_from(rng: Generator, rows: Floats, uniforms: int) -> None:
    for i in range(rows.shape[0]):
        for j in range(uniforms, rows.shape[1]):
            rows[i, j] = rng.standard_normal()
        for j in range(uniforms):
            rows[i, j] = rng.random()


@compiled
def _fill(words: NDArray[Word], rows: Floats, uniforms: int) -> None:
    """A word gives a point in a random layer, which is kept if it lies under the density."""
    state = words[0], words[1], words[2], words[3]
    for i in range(rows.shape[0]):
        j = uniforms
        while j < rows.shape[1]:
            word, state = _word(state)
            place, size = word & Word(511), np.int64(word >> Word(9) & Word((1 << 52) - 1))
            rows[i, Word(j)] = x = size * WIDTHS[place]
            layer = np.int64(word) & 255
            if size < CORES[place]:  # all but 1.5%
                j += 1
            elif layer == 0:
                x, state = _tail(state)
                rows[i, j], j = -x if size & 256 else x, j + 1
            else:
                u, state = _uniform(state)
                height = HEIGHTS[layer] + u * (HEIGHTS[layer - 1] - HEIGHTS[layer])
                j += height < math.exp(-0.5 * x * x)  # A branch here would be a coin flip.
        for j in range(uniforms):
            rows[i, j], state = _uniform(state)
    words[0], words[1], words[2], words[3] = state


@inlined
def _tail(state: State) -> tuple[float, State]:
    """A Gaussian beyond the lowest layer, by Marsaglia's rejection from an exponential."""
    while True:
        u, state = _uniform(state)
        v, state = _uniform(state)
        excess = -ziggurat.ziggurat_nor_inv_r * math.log1p(-u)
        if excess * excess < -2 * math.log1p(-v):
            return TAIL + excess, state


@inlined
def _uniform(state: State) -> tuple[float, State]:
    word, state = _word(state)
    return float(np.int64(word >> Word(11))) * 2.0**-53, state


@inlined
def _word(state: State) -> tuple[Word, State]:
    """One step of Doty-Humphrey's SFC64."""
    a, b, c, counter = state
    word, turned = a + b + counter, c << Word(24) | c >> Word(40)
    return word, (b ^ b >> Word(11), c + (c << Word(3)), turned + word, counter + Word(1))
