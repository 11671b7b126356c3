"""The moves of the knobs that tuning tries."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from numpy.random import Generator

from halfspace_verification.learners.record import Knobs, Shape

STEPS = 1, 2, 4, 8, 16
"""A move turns a knob by so many 16ths of an octave, or 32nds of its range if that reaches 0."""


def single_moves(knobs: Knobs[Any], shape: Shape, only_short: bool) -> Iterator[Shape]:
    """Each knob alone, either way, with the shortest steps first."""
    for step, knob, way in product(STEPS[:3] if only_short else STEPS, shape, (1, -1)):
        yield {**shape, knob: _stepped(knobs, knob, shape[knob], way * step)}


def random_moves(knobs: Knobs[Any], rng: Generator) -> Callable[[Shape], Shape]:
    """Each call turns one or two knobs, to a shape that is not yet tried if one is near."""
    tried: list[Shape] = []

    def moved(shape: Shape) -> Shape:
        for _ in range(10):
            steps = rng.choice(STEPS, len(shape)) * rng.choice([-1, 1], len(shape))
            steps *= rng.permutation(len(shape)) < rng.integers(1, 3)
            new = {n: _stepped(knobs, n, shape[n], int(steps[i])) for i, n in enumerate(shape)}
            if new not in tried:
                break
        tried.append(new)
        return new

    return moved


def onward(knobs: Knobs[Any], old: Shape, new: Shape) -> Shape:
    """The move from `old` to `new`, made once more."""
    ahead = {n: new[n] ** 2 / old[n] if old[n] > 0 else 2 * new[n] - old[n] for n in new}
    return {name: _stepped(knobs, name, value, 0) for name, value in ahead.items()}


def _stepped(knobs: Knobs[Any], knob: str, value: float, step: float) -> float:
    low, high = (knobs.ranges or {}).get(knob, (1e-300, math.inf))
    value = value * 2 ** (step / 16) if low > 0 else value + (high - low) * step / 32
    return min(max(value, low), high)
