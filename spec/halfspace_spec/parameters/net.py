"""Parameters of a net of the unit ball (clause H-1)."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from halfspace_spec.parameters.numbers import read_open_unit, require_positive


@dataclass(frozen=True)
class NetParameters:
    """Every point of the unit ball of R^k lies within `radius` of the net."""

    k: int
    radius: Fraction

    def __post_init__(self) -> None:
        require_positive(k=self.k)
        read_open_unit("radius", self.radius)

    @property
    def spacing_squared(self) -> Fraction:
        """s², for the side s of the cubic grid."""
        return 4 * self.radius**2 / max(self.k, 4)

    @cached_property
    def norm_limit(self) -> int:
        """The net's integer vectors z have 0 < ‖z‖² ≤ this."""
        return math.floor((1 + self.radius) ** 2 / self.spacing_squared)
