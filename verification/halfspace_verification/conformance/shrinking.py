"""Have Hypothesis find a shorter failing case.

Left to itself it spends its tries on entries, and shortens no list. So it works twice: first on
the picks from a positive range, which include every length, and then on the others.
"""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from tempfile import TemporaryDirectory

from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure

MOST_TRIES = 150
"""For each of the two searches."""

SALTS = 15
"""The first search fills a case of given lengths in so many other ways."""


class Enough(BaseException):
    """Ends a search from inside Hypothesis, which would treat an `Exception` as a finding."""


def shrunk(probe: Callable[[Draw], Failure | None], first: Failure, seed: int) -> Failure:
    """The shortest failure among those that are met."""
    found: list[tuple[Failure, list[int]]] = []

    def shortest() -> tuple[Failure, list[int]]:
        return min(found, key=lambda each: each[0].size)

    def fails(positive: Draw, others: Draw) -> bool:
        lengths: list[int] = []

        def pick(low: int, high: int) -> int:
            if low <= 0:
                return others.pick(low, high)
            lengths.append(positive.pick(low, high))
            return lengths[-1]

        if failure := probe(Draw(pick)):
            found.append((failure, lengths))
        return bool(failure)

    _search(lambda draw: fails(draw, Draw.seeded(f"{seed} {draw.pick(0, SALTS)}")), seed)
    if not found:
        return first
    _, kept = shortest()
    _search(lambda draw: fails(_replaying(kept), draw), seed)
    return min(first, shortest()[0], key=lambda failure: failure.size)


def _replaying(picks: list[int]) -> Draw:
    left = iter(picks)
    return Draw(lambda low, high: min(max(next(left, low), low), high))


def _search(fails: Callable[[Draw], bool], seed: int) -> None:
    from hypothesis import HealthCheck, Verbosity, configuration, errors, find, settings
    from hypothesis import strategies as st

    tries = iter(range(MOST_TRIES))

    @st.composite
    def failing(draw: st.DrawFn) -> bool:
        if next(tries, None) is None:
            raise Enough
        return fails(Draw(lambda low, high: draw(st.integers(low, high))))

    quiet = settings(
        max_examples=MOST_TRIES,
        database=None,
        deadline=None,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    # Hypothesis keeps caches in the working directory unless it is given another.
    with TemporaryDirectory() as scratch, suppress(Enough, errors.HypothesisException):
        configuration.set_hypothesis_home_dir(scratch)
        try:
            find(failing(), bool, settings=quiet, random=Random(seed))
        finally:
            configuration.set_hypothesis_home_dir(None)
