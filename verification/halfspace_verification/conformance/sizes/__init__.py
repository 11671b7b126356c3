"""Cases past each size at which real code changes its behaviour.

Each length or count of an operation is an `Axis`, which is tried at every size of a ladder.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from halfspace_verification.conformance.adapter import Adapter
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.operations import Message

LONGEST = (1 << 16) + 511

QUICK = (11, 23, 64, 95, 256, 383, 1279, 4607, LONGEST)
"""Most are odd, and leave a long remainder past a power of 2. Two are whole blocks."""

FULL = tuple(sorted((*QUICK, 1024, 8703, 16895, 33279, 1 << 16)))


def ladder(full: bool, quick: int = LONGEST, most: int = LONGEST) -> list[int]:
    return [n for n in (FULL if full else QUICK) if n <= (most if full else min(quick, most))]


Step = Callable[[Adapter, Draw, int], Failure | None]
"""Ask for one case of this size, and judge it."""


def climb(
    step: Step, sizes: Sequence[int], adapter: Adapter, draw: Draw
) -> Iterator[Failure | None]:
    for n in sizes:
        failure = step(adapter, draw, n)
        yield failure and replace(failure, cause=f"at the size {n:,}, {failure.cause}")


@dataclass(frozen=True)
class Axis:
    operation: str
    name: str
    build: Callable[[Draw, int], Message]
    """A request in which this is about so large, and its last place decides the answer."""
    quick: int = LONGEST
    """The largest size that `quick` can afford."""
    most: int = LONGEST
    """The largest that the protocol, or the cost in any profile, allows."""
