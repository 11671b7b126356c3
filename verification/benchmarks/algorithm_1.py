"""Whole runs of Algorithm 1 against scikit-learn with NumPy. Both draw with our sampler."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from frame import Row, cpu_seconds
from svm import SCIKIT_LEARN, normalised, synthetic

from halfspace_reference.rounding import Grid, ak_round
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.rounding import Rounding
from halfspace_spec.parameters.target import SMALL
from halfspace_spec.schedules.algorithm_1 import sharp
from halfspace_verification.arrays import Floats
from halfspace_verification.core.samples import BLOCK_CELLS, Sample, StoredSample
from halfspace_verification.distributions import hard, real
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.fast.algorithm_1 import fast_algorithm_1
from halfspace_verification.fast.shared import FastShared

PEER_BATCHES = 400
"""The peer's time is linear in B, so it runs this many batches and is scaled up."""


def last_step(z: Floats, rounding: Rounding) -> Floats:
    """Project, round and lift in NumPy."""
    rng, k, beta = np.random.default_rng(0), rounding.k, rounding.beta
    A = rng.standard_normal((k, len(z))) / np.sqrt(k)
    lifted: Floats = A.T @ ak_round(A @ z, Grid(beta, beta * rng.random(k), rng.random(k)))
    return lifted


def drawing_seconds(sample: Sample, total: int) -> float:
    """The time that no learner can avoid."""
    size = BLOCK_CELLS // sample.dimension
    return cpu_seconds(lambda: deque(sample.blocks(total, size), maxlen=0))


def with_scikit_learn(parameters: Algorithm1Parameters, sample: Sample, solver: str) -> Floats:
    """Algorithm 1 as one would write it in floats, with no promise about the bits."""
    n, d = parameters.batch_size, sample.dimension
    total = np.zeros(d)
    for block in sample.blocks(parameters.samples, n * max(1, BLOCK_CELLS // (n * d))):
        for batch in normalised(block.atoms[block.indices]).reshape(-1, n, d):
            total += SCIKIT_LEARN[solver](batch)
    return last_step(total / parameters.batches, parameters.rounding)


def whole_run(name: str, parameters: Algorithm1Parameters, sample: Sample) -> Row:
    seeds = count()

    def run() -> None:
        fast_algorithm_1(parameters, sample, FastShared(str(next(seeds))))

    def peer(solver: str, batches: int, budget: float) -> float:
        shorter = replace(parameters, batches=batches)
        return cpu_seconds(lambda: with_scikit_learn(shorter, sample, solver), budget)

    run()
    B, n, ours = parameters.batches, parameters.batch_size, cpu_seconds(run)
    solver = min(SCIKIT_LEARN, key=lambda solver: peer(solver, 20, 0.05))
    note = f"the peer is scaled up from {PEER_BATCHES} batches"
    if isinstance(sample, DrawnSample):
        note += f"; drawing is {drawing_seconds(sample, parameters.samples) / ours:.0%} of ours"
    theirs = peer(solver, PEER_BATCHES, 0.5) * B / PEER_BATCHES
    work = f"Algorithm 1, {name}, B = {B:,}, n = {n}"
    return Row(work, ours, f"{solver} and NumPy", theirs, 10, note=note)


def rows() -> Iterator[Row]:
    p, tau = sharp(SMALL).parameters, SMALL.tau
    for on in hard.star(tau, p.batch_size), real.digits(), Band(tau, 20), Band(tau, 1000):
        yield whole_run(on.name, p, DrawnSample(on, 0))
    stored = StoredSample.of(synthetic(1_000_000, 20, np.random.default_rng(0)))
    yield whole_run("10⁶ × 20 stored rows", replace(p, batches=125_000, batch_size=8), stored)
