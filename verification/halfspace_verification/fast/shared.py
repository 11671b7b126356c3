"""The shared stream at speed. The integers are the reference's; only the route differs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from halfspace_reference.shared import Shared
from halfspace_spec.parameters.numbers import GAUSSIAN_BITS, WORD_BITS
from halfspace_verification.arrays import Floats, Integers

GUARD = 1e-5
"""How near an edge, in units of 2⁻²⁰, a float Φ⁻¹ is not trusted. Its own error is under 1e-8."""

FAR_TAIL = 2.0**-26
"""Beyond this quantile the words after the first can move a Gaussian by more than GUARD/10."""

KEPT_STREAMS, KEPT_WORDS = 256, 1 << 13
"""So many streams of up to this length are kept: 16 MB at most, which holds a few small books."""


@dataclass(frozen=True)
class FastShared(Shared):
    """Exact, like `Shared`. Runs that share one instance share the work of its Gaussians."""

    _drawn: dict[tuple[str, int], Integers] = field(default_factory=dict, compare=False, repr=False)

    def gaussians(self, label: str, size: int) -> Integers:
        if (label, size) not in self._drawn:
            self._drawn[label, size] = self.settled(label, range(size), self.words(label, size))
        return self._drawn[label, size]

    def settled(self, label: str, positions: range, words: NDArray[np.uint64]) -> Integers:
        """The Gaussians that begin with these words, which lie at these positions."""
        normals, tail = _proposed(words)
        proposed = normals * 2.0**GAUSSIAN_BITS
        nearest = np.rint(proposed)
        gaussians: Integers = nearest.astype(np.int64)
        unsure = (np.abs(proposed - nearest) > 0.5 - GUARD) | (tail < FAR_TAIL)
        for i in np.flatnonzero(unsure).tolist():
            gaussians[i] = self.gaussian(label, positions[i], int(words[i]))
        return gaussians


@dataclass(frozen=True)
class KeptShared(FastShared):
    """For several runs with one seed, which then hash a short stream only once."""

    _hashed: dict[tuple[str, int], Any] = field(default_factory=dict, compare=False, repr=False)

    def words(self, label: str, size: int) -> NDArray[np.uint64]:
        if (words := self._hashed.get((label, size))) is None:
            words = super().words(label, size)
            if size <= KEPT_WORDS and len(self._hashed) < KEPT_STREAMS:
                self._hashed[label, size] = words
        return words


class FloatShared(FastShared):
    """Uniforms as the nearest floats, so that the reference's own formulas run vectorised."""

    def uniforms(self, label: str, size: int) -> Floats:
        return self.words(label, size).astype(np.float64) * 2.0**-WORD_BITS


def float_normals(words: NDArray[np.uint64]) -> tuple[Floats, Floats]:
    """The unrounded Gaussians that begin with these words, and a bound on the error of each."""
    normals, tail = _proposed(words)
    # The density is over 0.79 times the tail, and the later words move the tail by under 2⁻⁶⁵.
    later = np.where(tail > 2.0**-WORD_BITS, 2.0**-WORD_BITS / tail, np.inf)
    return normals, GUARD * 2.0**-GAUSSIAN_BITS + later


def _proposed(words: NDArray[np.uint64]) -> tuple[Floats, Floats]:
    """Φ⁻¹, and the nearer tail that it came from, where a float keeps its relative precision."""
    mirrored = ~words
    tail = (np.minimum(words, mirrored).view(np.int64) + 0.5) * 2.0**-WORD_BITS
    negative = ndtri(tail)
    return np.where(words < mirrored, negative, -negative), tail
