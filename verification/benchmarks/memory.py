"""Peaks of traced memory as the work grows tenfold. The runs are on the band with d = 20."""

import math
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from frame import Row

from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import SMALL
from halfspace_spec.schedules import algorithm_1, algorithm_2, codebook
from halfspace_verification.core.check import Experiment, SampledCheck
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.implementations import Fast
from halfspace_verification.running.runner import Resources, run
from halfspace_verification.statistics.assertions import Measure

FLAT = 1.2


def peak_kilobytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return math.ceil(most / 1000)


def tenfold(name: str, work: Callable[[int], object], size: int) -> Row:
    work(size)
    small, large = (peak_kilobytes(partial(work, each)) for each in (size, 10 * size))
    return Row(f"{name} {10 * size:,}", large, f"at {size:,}", small, FLAT, floor=True, unit="kB")


def trials(count: int) -> None:
    coin = Experiment("coin", lambda _, rng, n: {"x": rng.random(n) < 0.5}, 1 << 16)
    run([SampledCheck("coin", "rate", coin, Measure("x", count))], Fast(), 0, Resources(jobs=1))


def learn(parameters: Parameters) -> None:
    Fast().learn(parameters, [DrawnSample(Band(SMALL.tau, 20), 0)], "memory")


def rows() -> Iterator[Row]:
    one, two = algorithm_1.sharp(SMALL).parameters, algorithm_2.sharp(SMALL, 20).parameters
    book = codebook.sharp(SMALL).parameters

    def steps(T: int) -> None:
        learn(replace(two, batches=2, sgd=replace(two.sgd, steps=T)))

    def words(M: int) -> None:
        learn(replace(book, rounding=replace(book.rounding, words=M)))

    yield tenfold("a check, trials =", trials, 10**7)
    yield tenfold("Algorithm 1, B =", lambda B: learn(replace(one, batches=B)), 2000)
    yield tenfold("Algorithm 2, T =", steps, 10**5)
    yield tenfold("`codebook`, M =", words, 10**5)
