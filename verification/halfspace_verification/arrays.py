"""The harness's array types, and rows at unit length."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

FLOAT_BITS = 53
ROUNDOFF = 2.0**-FLOAT_BITS


def unit_rows(rows: Floats) -> Floats:
    units: Floats = rows / np.abs(rows).max(axis=1, keepdims=True)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    return units
