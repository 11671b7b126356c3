"""A continuous distribution of full rank, with its mass crowded against the margin."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.random import Generator
from scipy.special import betainc

from halfspace_reference.halfspace import Halfspace
from halfspace_spec.errors import ParameterOutOfRange
from halfspace_verification.arrays import Floats
from halfspace_verification.core.samples import Block
from halfspace_verification.distributions.distribution import MARGIN_NUDGE, Known

STEPS = 512


@dataclass(frozen=True, repr=False)
class Band(Known):
    """The cosine with e₀ is τ + (1 − τ)U², whose density is infinite at τ. The rest is isotropic.

    No two samples have the same max-margin direction, so a plain SVM never agrees with itself.
    """

    tau: Fraction
    size: int

    def __post_init__(self) -> None:
        if self.dimension < 3:
            raise ParameterOutOfRange(f"the band needs 3 dimensions, not {self.dimension}")

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"band-{self.dimension}"

    @property
    def dimension(self) -> int:
        return self.size

    def has_margin(self, tau: Fraction) -> bool:
        return self.tau >= tau

    def draw(self, rng: Generator, count: int) -> Block:
        from halfspace_verification.fast.gaussians import gaussian_rows
        from halfspace_verification.fast.sampling import set_band_cosines

        rows = gaussian_rows(rng, count, self.dimension, uniforms=1)
        set_band_cosines(rows, float(self.tau) * MARGIN_NUDGE)
        return Block(rows, np.arange(count))

    def error(self, output: Halfspace) -> float:
        """From above, by at most 1/STEPS: the mass at a cosine is monotone in the cosine."""
        return self.mass_within(np.array(output.weights), 0.0)

    def mass_within(self, w: Floats, margin: float) -> float:
        along, across = w[0], np.linalg.norm(w[1:])
        if not along and not across:
            return 1.0
        cosine = float(self.tau) + (1 - float(self.tau)) * np.linspace(0, 1, STEPS + 1) ** 2
        room = margin * np.linalg.norm(w) - along * cosine
        reach = across * np.sqrt(np.maximum(1 - cosine**2, 0))
        height = np.clip(room / np.maximum(reach, 1e-300), -1, 1)
        shape = (self.dimension - 2) / 2
        below = betainc(shape, shape, (1 + height) / 2)
        return float(np.maximum(below[1:], below[:-1]).mean())
