"""The tuner against learners whose least samples are known in closed form."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from halfspace_spec.parameters.target import Target
from halfspace_verification.core.check import Experiment
from halfspace_verification.learners import all_learners
from halfspace_verification.learners.record import Knobs
from halfspace_verification.running.trials import Trials
from halfspace_verification.running.workers import Workers
from halfspace_verification.search.bisection import least_size
from halfspace_verification.search.growth import power
from halfspace_verification.search.least_samples import NoneFound, Tuner
from halfspace_verification.search.rates import Sampling, worth
from halfspace_verification.statistics.tally import Tally
from halfspace_verification.verdicts import Evidence

TARGET = Target.of("0.2", "0.5", "0.12", "0.1")


@dataclass(frozen=True)
class Knobbed:
    samples: int
    x: float


def least(rates, start=1.0, seed=0, d=3, **options):
    """`rates(parameters, distribution)` gives the chances of disagreeing and of erring."""

    def model(parameters, _target, on, _d):
        def draw(_, rng, trials):
            chances = zip(("disagree", "inaccurate"), rates(parameters, on), strict=True)
            return {name: rng.random(trials) < chance for name, chance in chances}

        return Experiment(on.name, draw, 512)

    knobs = Knobs({"x": start}, lambda shape, _target, _d, size: Knobbed(size, shape["x"]))
    learner = replace(all_learners()["box"], model=model)
    tuner = Tuner(learner, knobs, lambda _: [TARGET], d, Trials(Workers(), seed, 1), **options)
    return tuner.least()


@given(st.integers(1, 10**12), st.integers(1, 10**12))
def test_least_size_is_exact_at_resolution_one(answer, start):
    assert least_size(lambda size: size >= answer, start, 1) == answer


def test_least_size_keeps_to_its_range():
    assert least_size(lambda size: size >= 50, 1, 1, most=49) is None
    assert least_size(lambda size: True, 40, 1, floor=7) == 7
    assert least_size(lambda size: True, 40, 1, floor=7, most=6) is None


@pytest.mark.parametrize("start", [0.1, 8])
def test_tuning_finds_a_known_optimum(start):
    found = least(lambda p, _: (p.samples < 500 * (p.x + 1 / p.x), 0), start, proposals=200)
    assert 1000 <= found.choice.size <= 1150


@pytest.mark.parametrize("seed", range(4))
def test_the_hardest_distribution_sets_the_figure_though_it_has_no_margin(seed):
    def rates(p, on):
        return (3 if on.name.startswith("flipped-labels") else 1) / math.sqrt(p.samples), 0

    found = least(rates, seed=seed, proposals=0)
    on, worst = found.worst(TARGET)["disagree"]
    assert 1 <= found.choice.size / (3 / 0.1) ** 2 < 1.9 and on.name.startswith("flipped-labels")
    assert worst.low <= 3 / math.sqrt(found.choice.size) <= worst.high <= 0.1


def test_accuracy_is_owed_only_where_there_is_a_margin():
    found = least(lambda p, on: (0, p.samples < 70 or not on.has_margin(TARGET.tau)), proposals=0)
    assert 70 <= found.choice.size <= 73


def test_a_knob_is_turned_where_no_samples_would_do():
    found = least(lambda p, _: (p.samples < 100 * p.x, 0.2 / p.x))
    # Tuning aims 15% past the limit's x = 2.4, on tests whose standard error is 12%.
    x = found.choice.shape["x"]
    assert 2.4 <= x < 2.4 * 1.15 * (1 + 3 * 0.12) and 100 * x <= found.choice.size < 105 * x


@pytest.mark.parametrize("seed", range(3))
def test_a_start_that_just_misses_accuracy_is_mended_by_a_short_step(seed):
    found = least(lambda p, _: (p.samples < 1000 * p.x**4, p.x < 1.05), seed=seed, proposals=0)
    assert found.choice.size < 1000 * 2 ** (4 * 2 / 16) * 1.05


@given(st.integers(0, 50), st.integers(1, 50))
def test_coins_are_worth_their_number(heads, tails):
    assert worth(Tally.of([1] * heads + [0] * tails)) == heads + tails


def test_chances_are_worth_the_coins_of_the_same_standard_error():
    assert worth(Tally.of([0.1, 0.3] * 50_000)) == pytest.approx(100_000 * 0.16 / 0.01, rel=0.01)


def test_steady_chances_are_confirmed_sooner_and_their_intervals_still_hold():
    def settled(shape, seed):
        def draw(_, rng, trials):
            return {"bad": rng.beta(shape, 4 * shape, trials)}

        runs = Experiment("chances", draw, 64, evidence=Evidence.COMPOSED)
        return Sampling(runs, "bad", Trials(Workers(), seed, 1), "").settled("", 0.27, 1e5, 0.01)

    steady, wild = ([settled(shape, seed) for seed in range(20)] for shape in (10, 0.01))
    assert all(rate.confirmed and rate.low < 0.2 < rate.high for rate in steady + wild)
    assert 3 * sum(rate.trials for rate in steady) < sum(rate.trials for rate in wild)


def test_a_learner_that_never_keeps_the_target_is_told_why():
    with pytest.raises(NoneFound, match=r"000 samples, two runs disagree .* on `noise-3`"):
        least(lambda _, on: (on.name == "noise-3", 0), proposals=2)


@pytest.mark.parametrize(("mean", "confirmed"), [(0.2, True), (0.2499, False), (0.3, False)])
def test_a_rate_is_confirmed_by_its_upper_bound_and_not_by_its_estimate(mean, confirmed):
    steady = Experiment("steady", lambda _, rng, trials: {"bad": np.full(trials, mean)}, 512)
    rate = Sampling(steady, "bad", Trials(Workers(), 0, 1), "test").settled("", 0.3, 3000, 0.01)
    assert rate.low < mean < rate.high and rate.confirmed == confirmed


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ([1, 2, 4], [5, 40, 320], 3),
        ([1, 2, 3.9], [1, 4, 15.21], None),
        ([1, 100], [1, 100], None),
        ([1, 2, 3, 8], [1, 2, 3, None], None),
    ],
)
def test_an_exponent_needs_three_figures_over_a_factor_of_four(x, y, expected):
    assert power(x, y) == pytest.approx(expected)
