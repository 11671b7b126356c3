"""A model of two runs that search a net: Algorithm 3, or the learner of Proposition 1.5.

A trial draws the matrix and both samples, and runs the search in floats on the counts of the atoms.
It does not draw the threshold, or the heights, but sums over their law. So an outcome is a chance,
which varies far less than a coin. All trials try the same points.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from halfspace_reference.net import net_of
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.core.check import Experiment, Outcomes
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.streams import trial_stream
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.fast.compiling import kernel
from halfspace_verification.runs.modelled import normal_counts
from halfspace_verification.verdicts import Evidence

Singles = NDArray[np.float32]

FIRST_BLOCK, BLOCK = 32, 128
"""Net points are scored so many at a time."""

PLAIN_DRAWS = 128
"""A search that has gone on so long seldom passes a point, which allows two shortcuts. Each further
point stands for its opposite too. And one in `THINNING` of those with a weight under e^−`RARE`
stands for all of them."""

RARE, THINNING = 7, 8

TAIL = 0.15
"""The last heights would take most of the time. So one of them is drawn, and stands for all."""


class Passing(NamedTuple):
    """A point passes if its height, a uniform number, is under `_weight` of its mistakes."""

    one_height: bool
    """Algorithm 3's threshold serves every draw. Proposition 1.5 has a height for each."""
    most: float
    """With more mistakes no point passes, or one does in at most one search of 8,000."""
    slope: float
    rare: float = math.inf
    """With more mistakes, a point is thinned."""


def net_search_runs(
    parameters: Algorithm3Parameters | PrivateParameters, target: Target, on: Finite
) -> Experiment:
    passing, masses, k = _passing(parameters), on.probabilities, parameters.k
    epsilon = float(target.epsilon) * (1 + 1e-5)  # ε itself is allowed, however it is rounded

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        # The matrices come first, so that every setting of the knobs meets the same ones.
        A = rng.standard_normal((trials, on.dimension, k), np.float32)
        tails = TAIL * rng.random(trials)
        counts = np.rint(normal_counts(rng, parameters.samples, masses, (trials, 2)))
        waiting = np.arange(trials)
        if len(on.opposed):  # Noise alone may cost both runs too many mistakes.
            fewest = counts[..., on.opposed].min(axis=3).sum(axis=2).min(axis=1)
            waiting = waiting[fewest <= passing.most]
        chances = np.tile([1.0, 1.0, 0.0, 0.0], (trials, 1))
        images, tallied = _units(on) @ A[waiting], counts.astype(np.float32)
        for points, signs in _net_points(parameters.net, parameters.log2_draws):
            if not len(waiting):
                break
            scores = (images.reshape(-1, k) @ points).reshape(len(waiting), len(masses), -1)
            _search(scores, signs, tallied, masses, epsilon, passing, tails, waiting, chances)
            if not (still := chances[waiting, 1] > tails[waiting]).all():
                waiting, images = waiting[still], images[still]
        _both_wait, first_waits, parted, erred = chances.T
        out_of_draws = np.where(first_waits > tails, np.maximum(first_waits, TAIL), 0)
        return {"disagree": parted, "inaccurate": erred + out_of_draws}

    chunk = min(max(2048 // len(masses), 16), 64)
    return Experiment(on.name, draw, chunk, evidence=Evidence.COMPOSED)


def _passing(parameters: Algorithm3Parameters | PrivateParameters) -> Passing:
    if isinstance(parameters, PrivateParameters):
        slope, most = math.log1p(-1 / parameters.scale), parameters.log2_draws * math.log(2) + 9
        return Passing(False, most / -slope, slope, RARE / -slope)
    # The threshold is ⌊U²⌋ − 2, for a uniform U between these.
    low, high = math.sqrt(parameters.window.j0 + 2), math.sqrt(parameters.window.j1 + 3)
    return Passing(True, float(parameters.window.j1), 1 / (high - low))


@kernel(inline="always")
def _weight(mistakes: float, passing: Passing) -> float:
    if mistakes > passing.most:
        return 0.0
    mistakes = max(mistakes, 0.0)  # Single floats round a count of over 2²⁴.
    if passing.one_height:
        return min((math.sqrt(passing.most + 3) - math.sqrt(mistakes + 2)) * passing.slope, 1.0)
    return math.exp(mistakes * passing.slope)


@kernel(inline="always")
def _stops(waits: float, weight: float, passing: Passing) -> float:
    """The chance of waiting until this point, and then passing it."""
    return max(weight - (1 - waits), 0.0) if passing.one_height else waits * weight


@kernel(inline="always")
def _counted(waits: float, stops: float, tail: float) -> float:
    """On average over `tail`, this is `stops`. All of `TAIL` goes to the point that crosses it."""
    after = waits - stops
    return max(waits, TAIL) * (waits > tail) - max(after, TAIL) * (after > tail)


@kernel(nogil=True, error_model="numpy")
def _search(
    scores: Singles,
    signs: int,
    counts: Singles,
    masses: Floats,
    epsilon: float,
    passing: Passing,
    tails: Floats,
    waiting: Integers,
    chances: Floats,
) -> None:
    """Try a block of points, given their scores on each atom in each waiting trial.

    A trial's `chances` are that both runs still wait, that the first does, that they have parted,
    and that the first has stopped with an error over ε.
    """
    _, atoms, size = scores.shape
    first, second, error = (
        np.empty(size, np.float32),
        np.empty(size, np.float32),
        np.empty(size, np.float32),
    )
    for row, t in enumerate(waiting):
        first[:], second[:], error[:] = 0, 0, 0
        for atom in range(atoms):
            in_first, in_second = counts[t, 0, atom], counts[t, 1, atom]
            mass = np.float32(masses[atom])
            for h in range(size):
                wrong = np.float32(scores[row, atom, h] <= 0)
                first[h] += wrong * in_first
                second[h] += wrong * in_second
                error[h] += wrong * mass
        both_wait, first_waits, parted, erred = chances[t]
        for sign in range(signs):
            if sign:
                all_first, all_second = counts[t, 0].sum(), counts[t, 1].sum()
                for h in range(size):
                    first[h], second[h] = all_first - first[h], all_second - second[h]
                    error[h] = 1 - error[h]
            for h in range(size):
                fewer = min(first[h], second[h])
                thinned = signs == 2 and fewer > passing.rare
                if (thinned and h % THINNING) or fewer > passing.most:
                    continue
                many = THINNING if thinned else 1
                one, other = many * _weight(first[h], passing), many * _weight(second[h], passing)
                either = _stops(both_wait, max(one, other), passing)
                if either > 0:
                    one_alone = 1 - _stops(both_wait, min(one, other), passing) / either
                    parted += one_alone * _counted(both_wait, either, tails[t])
                ends = _stops(first_waits, one, passing)
                erred += (error[h] > epsilon) * _counted(first_waits, ends, tails[t])
                both_wait, first_waits = both_wait - either, first_waits - ends
                if first_waits <= tails[t]:
                    break
        chances[t] = both_wait, first_waits, parted, erred


@lru_cache
def _units(on: Finite) -> Singles:
    return np.ascontiguousarray(on.units, np.float32)


def _net_points(net: NetParameters, log2_draws: int) -> Iterator[tuple[Singles, int]]:
    """Blocks of points, each with the number of signs that its points take."""
    start, end = 0, 1 << log2_draws
    while start < end:
        signs = 1 if start < PLAIN_DRAWS else 2
        size = min(max(start, FIRST_BLOCK) // signs, BLOCK, end - start)
        yield _block(net, start, size), signs
        start += signs * size


@lru_cache(maxsize=4096)
def _block(net: NetParameters, start: int, size: int) -> Singles:
    """A point in each column."""
    H, rng = net_of(net), trial_stream(0, "net points", start)
    ranks = (int.from_bytes(rng.bytes(H.size.bit_length() // 8 + 9)) % H.size for _ in range(size))
    return np.array([H.point(rank) for rank in ranks], np.float32).T.copy()
