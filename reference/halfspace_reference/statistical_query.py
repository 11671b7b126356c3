"""rSTAT, the replicable statistical query of Impagliazzo et al. (2022) (clause Q-1)."""

import math
from collections.abc import Sequence
from fractions import Fraction

from halfspace_reference.shared import Shared


def r_stat(values: Sequence[Fraction | int], width: Fraction, shared: Shared) -> Fraction:
    """The mean of a query's `values` on a sample, rounded so that two runs tend to agree."""
    return round_to_cell(Fraction(sum(values), len(values)), width, shared)


def round_to_cell(
    estimate: Fraction, width: Fraction, shared: Shared, label: str = "query"
) -> Fraction:
    """The centre of the cell that holds `estimate`, on a grid with a shared random offset."""
    offset: Fraction = width * shared.uniforms(label, 1)[0]
    return offset + width * (math.floor((estimate - offset) / width) + Fraction(1, 2))
