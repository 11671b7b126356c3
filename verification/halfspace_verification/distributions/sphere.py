"""A continuous distribution with no margin."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.random import Generator
from scipy.special import betainc

from halfspace_reference.halfspace import Halfspace
from halfspace_verification.arrays import Floats
from halfspace_verification.core.samples import Block
from halfspace_verification.distributions.distribution import Known


@dataclass(frozen=True, repr=False)
class Sphere(Known):
    """Uniform directions whose labels are coin flips, so every halfspace errs on half of them."""

    size: int

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"sphere-{self.size}"

    @property
    def dimension(self) -> int:
        return self.size

    def draw(self, rng: Generator, count: int) -> Block:
        from halfspace_verification.fast.gaussians import gaussian_rows

        return Block(gaussian_rows(rng, count, self.size), np.arange(count))

    def has_margin(self, tau: Fraction) -> bool:
        return False

    def error(self, output: Halfspace) -> float:
        return self.mass_within(np.array(output.weights), 0.0)

    def mass_within(self, w: Floats, margin: float) -> float:
        shape = (self.size - 1) / 2
        return float(betainc(shape, shape, (1 + margin) / 2)) if w.any() else 1.0
