"""Whole runs of Algorithm 2 against SGDClassifier with NumPy. Both draw with our sampler."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from algorithm_1 import drawing_seconds, last_step
from frame import Row, cpu_seconds
from sklearn import config_context
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import normalize
from svm import normalised

from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters, SGDParameters
from halfspace_spec.parameters.target import SMALL
from halfspace_spec.schedules.algorithm_2 import sharp
from halfspace_verification.arrays import Floats
from halfspace_verification.core.samples import BLOCK_CELLS, Sample, StoredSample
from halfspace_verification.distributions import hard, real
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import Distribution, DrawnSample
from halfspace_verification.fast.algorithm_2 import exact_mean, fast_algorithm_2
from halfspace_verification.fast.shared import FastShared

PEER_BATCHES = 256
"""The peer's time is linear in B, so it runs this many batches and is scaled up."""


def fit(x: Floats, y: Floats, sgd: SGDParameters) -> Floats:
    """One pass on the same objective, in w/s. The peer neither projects nor weights its average."""
    peer = SGDClassifier(
        alpha=float(sgd.mu * sgd.level**2 / 2),
        fit_intercept=False,
        shuffle=False,
        average=True,
        random_state=0,
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        w: Floats = peer.partial_fit(x, y, classes=[-1, 1]).coef_[0] * float(sgd.level)
    return w


def with_scikit_learn(parameters: Algorithm2Parameters, sample: Sample) -> Floats:
    """Algorithm 2 as one would write it in floats, with no promise about the bits."""
    n, d = parameters.batch_size, sample.dimension
    total, y, atoms = np.zeros(d), np.ones(n), None
    for block in sample.blocks(parameters.samples, n * max(1, BLOCK_CELLS // (n * d))):
        if block.atoms is not atoms:
            atoms, units = block.atoms, normalised(block.atoms)
        for batch in units[block.indices].reshape(-1, n, d):
            total += fit(batch, y, parameters.sgd)
    return last_step(total / parameters.batches, parameters.rounding)


def whole_run(on: Distribution, target: float) -> Row:
    p, sample, seeds = sharp(SMALL, on.dimension).parameters, DrawnSample(on, 0), count()

    def run() -> None:
        fast_algorithm_2(p, sample, FastShared(str(next(seeds))))

    run()
    ours, shorter = cpu_seconds(run), replace(p, batches=PEER_BATCHES)
    theirs = cpu_seconds(lambda: with_scikit_learn(shorter, sample)) * p.batches / PEER_BATCHES
    note = f"the peer is scaled up from {PEER_BATCHES} batches"
    note += f"; drawing is {drawing_seconds(sample, p.samples) / ours:.0%} of ours"
    work = f"Algorithm 2, {on.name}, B = {p.batches:,}, T = {p.batch_size}"
    return Row(work, ours, "SGDClassifier and NumPy", theirs, target, note=note)


def long_pass(d: int) -> Row:
    """The peer's best case: its cost for each call vanishes, and nearly every step updates."""
    T = 10**7 // d
    x, y = np.random.default_rng(0).standard_normal((T, d)), np.ones(T)
    sgd, sample = replace(sharp(SMALL, d).parameters.sgd, steps=T), StoredSample.of(x)
    ours = cpu_seconds(lambda: exact_mean(sample, sgd, 1)) / T
    theirs = cpu_seconds(lambda: fit(normalize(x), y, sgd)) / T
    work, note = f"one SGD step, no margin, d = {d}", "the peer does not project"
    return Row(work, ours, "normalize and SGDClassifier", theirs, note=note)


def rows() -> Iterator[Row]:
    for on in hard.star(SMALL.tau, 64), real.digits():
        yield whole_run(on, 4)
    yield whole_run(Band(SMALL.tau, 50), 6)
    yield long_pass(10)
    yield long_pass(784)
