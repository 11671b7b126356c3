"""A user's Python sampler as a distribution."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import Generator

from halfspace_reference.halfspace import Halfspace
from halfspace_spec.errors import BadInput
from halfspace_spec.parameters.numbers import Number, read_number
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.core.check import Misbehaved
from halfspace_verification.core.samples import BLOCK_CELLS, Block
from halfspace_verification.core.user_code import UserFunction, floats, numbers
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.statistics.budget import DOUBT
from halfspace_verification.statistics.divergence import divergence

LOOKS = tuple(256 << 2 * look for look in range(5))
"""The error is estimated on so many fresh rows at a time, until it is clearly on one side of ε."""


@dataclass(frozen=True, repr=False, eq=False)
class UserDistribution(Distribution):
    """What `@distribution` makes of a sampler. Calling it calls the sampler."""

    name: str
    code: UserFunction
    size: int
    margin: Fraction | None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.code.function(*arguments, **named)

    @property
    def dimension(self) -> int:
        return self.size

    def has_margin(self, tau: Fraction) -> bool:
        return self.margin is not None and self.margin >= tau

    def _examples(self, rng: Generator, count: int) -> tuple[Floats, Integers]:
        answer, wanted = self.code(rng, count), f"X of shape ({count}, {self.size}), and y"
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise Misbehaved(f"{self.name} must return a pair: {wanted}")
        X = floats(self.code, answer[0], wanted)
        if X.shape != (count, self.size):
            raise Misbehaved(f"{self.name} must return {wanted}, and its X has shape {X.shape}")
        y = numbers(self.code, answer[1], count, f"{count} labels")
        if (other := y[np.abs(y) != 1]).size:
            raise Misbehaved(f"{self.name} must give labels of -1 or 1, and gave {other[0] + 0:g}")
        if not X.any(axis=1).all():
            raise Misbehaved(f"{self.name} gave a row of zeros, which Definition 1.2 excludes")
        return X, y.astype(np.int64)

    def draw(self, rng: Generator, count: int) -> Block:
        X, y = self._examples(rng, count)
        return Block(np.ascontiguousarray(X * y[:, None]), np.arange(count))

    def reader(self, rng: Generator) -> Callable[[int], Block]:
        """The sampler is always asked for one size, so how the rows are read cannot change them."""
        page, left = max(16, BLOCK_CELLS // 8 // self.size), np.empty((0, self.size))

        def read(count: int) -> Block:
            nonlocal left
            more = math.ceil((count - len(left)) / page)
            if more > 0:
                left = np.concatenate([left, *(self.draw(rng, page).atoms for _ in range(more))])
            rows, left = left[:count], left[count:]
            return Block(rows, np.arange(count))

        return read

    def errs_over(self, epsilon: Fraction, output: Halfspace, rng: Generator) -> float:
        """By Chernoff's bound, an answer of 0 or 1 is wrong with probability at most `DOUBT`."""
        w, read, limit = np.array(output.weights), self.reader(rng), float(epsilon)
        mistakes = seen = 0
        for rows in LOOKS:
            for _ in range(rows // LOOKS[0]):
                mistakes += int((read(LOOKS[0]).atoms @ w <= 0).sum())
            seen += rows
            if seen * divergence(mistakes / seen, limit) > math.log(len(LOOKS) / DOUBT):
                return mistakes / seen > limit
        return 0.5


def distribution(
    dimension: int, margin: Number | None = None
) -> Callable[[Callable[..., Any]], UserDistribution]:
    """Mark `function(rng, n)` as a distribution. It returns n independent rows X and labels y.

    X has `dimension` columns, and each label is −1 or 1. `margin` declares that some unit vector w
    has y⟨w, x⟩ ≥ margin·‖x‖ on every example, which is tested. Without it, only replicability is
    owed on the distribution.
    """
    if not isinstance(dimension, Integral) or dimension < 1:
        raise BadInput("@distribution needs a whole dimension, as in @distribution(dimension=2)")
    declared = None if margin is None else read_number("margin", margin)
    if declared is not None and not 0 < declared <= 1:
        raise BadInput(f"a margin lies over 0 and at most 1, not {margin}")

    def mark(function: Callable[..., Any]) -> UserDistribution:
        code = UserFunction(function)
        return UserDistribution(code.name, code, int(dimension), declared)

    return mark
