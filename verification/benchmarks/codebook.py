"""Whole runs of `codebook` against Algorithm 1 at one proved target, by the size of a book."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from frame import Row, cpu_seconds

from halfspace_spec.parameters.codebook import DEFAULT_WORDS
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import MEDIUM, SMALL
from halfspace_spec.schedules import algorithm_1, codebook
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.implementations import Fast

DIMENSION = 20

_seeds = count()


def learn(parameters: Parameters) -> None:
    Fast().learn(parameters, [DrawnSample(Band(MEDIUM.tau, DIMENSION), 1)], str(next(_seeds)))


def rows() -> Iterator[Row]:
    learn(codebook.sharp(SMALL).parameters)
    first = algorithm_1.sharp(MEDIUM, DIMENSION).parameters
    peer = cpu_seconds(partial(learn, first), 0.1)
    for words in 16, DEFAULT_WORDS, 2**20:
        p = codebook.sharp(MEDIUM, DIMENSION, words).parameters
        yield Row(
            f"`codebook`, band-{DIMENSION}, M = {words:,}",
            cpu_seconds(partial(learn, p), 0.3),
            "Algorithm 1",
            peer,
            5 if words == DEFAULT_WORDS else None,
            note=f"m = {p.rounding.books}; {p.samples:,} samples against {first.samples:,}",
        )
