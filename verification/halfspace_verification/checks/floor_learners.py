"""Whole learners on the axes, against `axes-floor`.

Each trial draws a fresh member of the family. One check shows that the learner keeps a stated δ,
and a second that two runs then differ at least as often as the floor demands.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.random import Generator

from halfspace_spec.claim import Claim
from halfspace_spec.floor import GAMMA, geometry
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters, SGDParameters
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.rounding import Rounding
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.guarantees import SCORING_ONLY
from halfspace_verification.core.check import (
    Canary,
    Check,
    Experiment,
    Outcomes,
    SampledCheck,
    fresh_seed,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.axes import member, members, share_wrong, signed_roots
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.statistics.assertions import AtLeast, AtMost

Rule = Callable[[Floats, Generator], Floats]
"""From signed roots, indexed by run, trial and axis, to weights on the axes."""

WORDS = 256


def labels_seen(roots: Floats, _: Generator) -> Floats:
    """An axis that was never seen is labelled +1."""
    return np.where(roots < 0, -1.0, 1.0)


def shared_levels(gamma: Fraction, roots: Floats, rng: Generator) -> Floats:
    """An axis is labelled −1 only if it was seen so more often than a shared random level."""
    levels = np.sqrt(2 * float(gamma) / roots.shape[2]) * rng.random(roots.shape[1:])
    return np.where(roots < -levels, -1.0, 1.0)


def nearest_word(roots: Floats, rng: Generator) -> Floats:
    _, trials, k = roots.shape
    books = members(k, rng, trials * WORDS).reshape(trials, WORDS, k)
    words: Floats = books[np.arange(trials), np.einsum("twk,rtk->rtw", books, roots).argmax(2)]
    return words


@dataclass(frozen=True)
class Contender:
    """A learner on k axes, with the δ that it is held to and the disagreement expected of it."""

    name: str
    learner: Rule | Parameters
    k: int
    gamma: Fraction
    mass: Fraction
    samples: int
    delta: Fraction
    design: float

    def experiment(self) -> Experiment:
        instance = {"k": self.k, "ε": self.gamma * self.mass, "mass": self.mass, "N": self.samples}
        name = f"axes/{self.name}/k={self.k}"
        if callable(self.learner):
            return Experiment(name, self._draw, 1 << 10, instance)
        instance |= {"parameters": self.learner}
        return Experiment(name, self._draw, 1 << 7, instance, operations=("learn",))

    def _draw(self, implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        """Outputs that label the axes alike count as equal, as they do in the proof."""
        a, mass = members(self.k, rng, trials), float(self.mass)
        if callable(self.learner):
            roots = np.array([signed_roots(a, mass, self.samples, rng) for _ in range(2)])
            first, second = self.learner(roots, rng)
        else:
            pairs = []
            for distribution in (member(each, mass) for each in a):
                samples = [DrawnSample.fresh(distribution, rng) for _ in range(2)]
                outputs = implementation.learn(self.learner, samples, fresh_seed(rng))
                pairs.append([output.weights[1:] for output in outputs])
            first, second = np.swapaxes(pairs, 0, 1)
        return {
            "disagree": ((first < 0) != (second < 0)).any(axis=1),
            "inaccurate": share_wrong(a, first) > float(self.gamma),
            "opposite": share_wrong(a, -first) > float(self.gamma),
        }


def _contenders(full: bool) -> Iterator[Contender]:
    whole, half, rarely, seldom = Fraction(1), Fraction(1, 2), Fraction(1, 100), Fraction(1, 10)
    narrow, wide, grid = Fraction(1, 25), Fraction(1, 5), Rounding(16, Fraction(2))
    levels = partial(shared_levels, narrow)
    yield Contender("shared-levels", levels, 2, narrow, whole, 1000, rarely, 0.011)
    levels = partial(shared_levels, GAMMA)
    yield Contender("shared-levels", levels, 8, GAMMA, half, 2000, rarely, 0.13)
    yield Contender("labels-seen", labels_seen, 3, GAMMA, half, 400, rarely, 0.055)
    if full:
        yield Contender("labels-seen", labels_seen, 30, GAMMA, half, 50_000, rarely, 0.19)
        yield Contender("nearest-word", nearest_word, 8, wide, half, 1000, seldom, 0.16)
        svms = Algorithm1Parameters(64, 16, grid)
        yield Contender("algorithm-1", svms, 3, wide, whole, svms.samples, seldom, 0.033)
        sgd = Algorithm2Parameters(64, SGDParameters(32, Fraction(9, 20), half), grid)
        yield Contender("algorithm-2", sgd, 3, wide, whole, sgd.samples, seldom, 0.025)


@checks_for("axes-floor")
def whole_learners(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("axes-floor")
    for each in _contenders(setting.full):
        runs, name, delta = each.experiment(), f"{each.name}/k={each.k}", float(each.delta)
        accurate = AtMost("inaccurate", delta, design=delta / 2)
        reversal = Canary(SCORING_ONLY, AtMost("opposite", delta, design=1 - delta))
        yield SampledCheck(claim.id, f"{name}/premise", runs, accurate, reversal)

        # The canary's constant would have the runs differ about twice as often as they do.
        stated = claim.as_stated
        factor = round(each.samples / _floor(stated, each, 2 * each.design))
        tight = stated.with_constants(C=Fraction(float(stated.constants["C"].value)) * factor)
        true, false = (
            AtLeast("disagree", _least_rho(variant, each), design=each.design)
            for variant in (claim, tight)
        )
        # Its trial cap allows for a rate that is somewhat over the one expected.
        false = replace(false, design=1.25 * each.design)
        canary = Canary(f"a floor {factor} times as high", false)
        yield SampledCheck(claim.id, f"{name}/disagreement", runs, true, canary)


def _floor(claim: Claim, each: Contender, rho: float) -> float:
    m, ratio = geometry(each.k, each.gamma)
    return claim.value(m=m, H=ratio, mass=each.mass, rho=Fraction(rho), delta=each.delta)


def _least_rho(claim: Claim, each: Contender) -> float:
    """The ρ at which the floor is the learner's own N. The root of the floor is linear in 1/ρ."""
    at_8, at_16 = (_floor(claim, each, 1 / inverse) ** 0.5 for inverse in (8, 16))
    return float(1 / (8 + 8 * (each.samples**0.5 - at_8) / (at_16 - at_8)))
