"""What one run costs on this machine, and the refusal of runs that cannot finish.

The coefficients are nanoseconds on a core that runs the probe in `_PROBE_SECONDS`. They describe
fresh continuous data and are good to a small factor; a distribution of few atoms is cheaper.
"""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Generic, TypeAlias, TypeVar

from halfspace_spec.errors import TooCostly
from halfspace_spec.parameters.learner import Parameters

P = TypeVar("P", bound=Parameters)

Estimate: TypeAlias = Any
"""An mpmath number: it mixes with floats, and it does not overflow at 10³⁰⁸."""

LIMIT_SECONDS = 3600.0
LIMIT_CELLS = 1 << 28
"""The most numbers that a run may hold at once: 2 GiB at 8 bytes each."""

REFERENCE_SLOWDOWN = 1000
"""The order of magnitude by which the exact reference is slower than the fast path."""

MATRIX_ENTRY = 90
"""To draw one Gaussian from the shared stream."""

MOST_SLOWNESS = 1000
"""A run that is so many times within its limit is allowed without timing this core."""

_PROBE_BYTES, _PROBE_SECONDS = 1 << 19, 0.00083
_UNITS = ("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)


@dataclass(frozen=True)
class Cost(Generic[P]):
    """A learner's cost model. Each function takes its parameters, and then the dimension."""

    nanoseconds: Callable[[P, int, Fraction | None], Estimate]
    """The fast path's own work. The margin, if known, matters only to the search of a net."""
    cells: Callable[[P, int], int]
    """The numbers that a run holds at once."""
    require: Callable[[P, int], None] = lambda _parameters, _d: None
    """Raises `TooCostly` past any limit of the learner's own."""
    never_fast: Callable[[P], bool] = lambda _: False

    def seconds(
        self, parameters: P, dimension: int, exact: bool = False, tau: Fraction | None = None
    ) -> Estimate:
        """One run on one core, drawing its samples included. `exact` means the reference."""
        return _unbounded(self._work(parameters, dimension, exact, tau)) / 10**9 * _slowness()

    def _work(self, parameters: P, dimension: int, exact: bool, tau: Fraction | None) -> Estimate:
        drawing = parameters.samples * (5 + 4 * dimension)
        slowdown = REFERENCE_SLOWDOWN if exact or self.never_fast(parameters) else 1
        return drawing + self.nanoseconds(parameters, dimension, tau) * slowdown

    def require_feasible(
        self,
        parameters: P,
        dimension: int,
        limit: float = LIMIT_SECONDS,
        exact: bool = False,
        tau: Fraction | None = None,
    ) -> None:
        """Raise `TooCostly`, with the estimate, if one run is past `limit` seconds or too large."""

        def run() -> str:
            return f"one run on {_digits(parameters.samples)} samples in {dimension} dimensions"

        work = self._work(parameters, dimension, exact, tau)
        if work > limit * 10**9 / MOST_SLOWNESS and work > limit * 10**9 / _slowness():
            seconds = self.seconds(parameters, dimension, exact, tau)
            raise TooCostly(
                f"{run()} would take about {duration(seconds)}; the limit is {duration(limit)}"
            )
        self.require(parameters, dimension)
        if (held := self.cells(parameters, dimension)) > LIMIT_CELLS:
            raise TooCostly(
                f"{run()} would hold about {_digits(_unbounded(held) / 2**27)} GiB at once; "
                f"the limit is {LIMIT_CELLS >> 27} GiB"
            )


def duration(seconds: Estimate) -> str:
    """`0.0021 seconds`, `13 hours` or `3.8e+11 years`."""
    name, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), ("seconds", 1))
    return f"{_digits(_unbounded(seconds) / size, 2, max_fixed=4).removesuffix('.0')} {name}"


def _unbounded(number: Estimate) -> Estimate:
    from mpmath import mpf  # A run that is within the limits need not load it.

    return mpf(number)


def _digits(number: Estimate, digits: int = 3, **style: int) -> str:
    from mpmath import nstr

    return str(nstr(_unbounded(number), digits, **style))


@cache
def _slowness() -> float:
    """This core's time for a fixed piece of hashing, over `_PROBE_SECONDS`."""

    def probe() -> float:
        start = time.perf_counter()
        hashlib.shake_256().digest(_PROBE_BYTES)
        return time.perf_counter() - start

    return min(probe() for _ in range(5)) / _PROBE_SECONDS
