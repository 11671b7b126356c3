"""The panel has its margin, and each model has the rates of the runs that it stands for."""

from fractions import Fraction as F

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import nnls

from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.distributions.adversaries import (
    equal_atoms,
    hub_and_axes,
    lopsided_pair,
)
from halfspace_verification.distributions.panel import panel
from halfspace_verification.distributions.placing import embedded
from halfspace_verification.implementations import Fast
from halfspace_verification.runs import modelled_rivals as models
from halfspace_verification.runs.in_law_boosting import in_law_boosting
from halfspace_verification.runs.literal import Case, literal_runs
from halfspace_verification.runs.modelled import normal_counts
from halfspace_verification.runs.modelled_net_search import net_search_runs

TARGET = Target.of("0.2", "0.5", "0.2", "0.1")
TRIANGLE = equal_atoms(TARGET.tau, 3)


def outcomes(experiment, trials):
    drawn = experiment.draw(Fast(), np.random.default_rng(0), trials)
    return [np.asarray(drawn[name], float) for name in ("disagree", "inaccurate")]


@pytest.mark.parametrize("target", [TARGET, Target.of("0.6", "0.3", "0.2", "0.1")], ids=str)
@pytest.mark.parametrize("d", [3, 10, 100])
def test_every_distribution_has_the_margin_and_fits(target, d):
    members = panel(target, d)
    assert len({each.name for each in members}) == len(members) >= 8
    for each in members:
        # The margin is the distance from 0 to the hull of the atoms.
        system = np.vstack([each.units.T, np.ones(len(each.atoms))])
        shares, _ = nnls(system, np.eye(len(system))[-1], maxiter=10_000)
        margin = np.linalg.norm(shares @ each.units) / shares.sum()
        assert 1 - 1e-9 < margin / target.tau < 1.25 and each.dimension <= d


@pytest.mark.parametrize(("cells", "side"), [(Cells.BOX, 1), (Cells.FOAM, F(3, 2))])
def test_normal_rounding_is_close_to_the_law_in_30_dimensions(cells, side):
    parameters = BoostingParameters(cells, 2, 1500, side, F(20), F(1, 10), F(1, 10))
    law = in_law_boosting("a", Case(parameters, TARGET, embedded(TRIANGLE, 30)), 1)
    model = models.boosting_runs(parameters, TARGET, TRIANGLE, 30)
    for ours, theirs in zip(outcomes(model, 20_000), outcomes(law, 10_000), strict=True):
        assert 0.05 < theirs.mean() < 0.95
        assert ours.mean() == pytest.approx(theirs.mean(), abs=0.03)


def test_the_private_model_has_the_rates_of_literal_runs():
    parameters = PrivateParameters(12, NetParameters(16, F(1, 2)), 2)
    literal = literal_runs("a", Case(parameters, TARGET, TRIANGLE), 1)
    model = net_search_runs(parameters, TARGET, TRIANGLE)
    for chances, coins in zip(outcomes(model, 20_000), outcomes(literal, 1000), strict=True):
        assert 0.05 < coins.mean() < 0.95
        assert stats.binomtest(int(coins.sum()), 1000, chances.mean()).pvalue > 1e-6


def plain_search(parameters, on, rng):
    """Two searches with a drawn threshold or drawn heights, on points of their own."""
    draws, k = 2**parameters.log2_draws, parameters.k
    wrong = on.units @ rng.standard_normal((on.dimension, k)) @ rng.standard_normal((k, draws)) <= 0
    mistakes = rng.multinomial(parameters.samples, on.probabilities, 2) @ wrong.astype(float)
    if isinstance(parameters, PrivateParameters):
        passes = rng.random(draws) < (1 - 1 / parameters.scale) ** mistakes
    else:
        ends = np.sqrt([parameters.window.j0 + 2, parameters.window.j1 + 3])
        passes = mistakes <= np.floor(rng.uniform(*ends) ** 2) - 2
    first, second = np.where(passes.any(axis=1), passes.argmax(axis=1), -1)
    return first != second, first < 0 or on.probabilities @ wrong[:, first] > 0.2


@pytest.mark.parametrize(
    "parameters",
    [
        PrivateParameters(400, NetParameters(12, F(1, 2)), 16, 9),
        Algorithm3Parameters(400, NetParameters(12, F(1, 2)), Window(30, 80), 9),
    ],
    ids=["heights", "threshold"],
)
def test_a_long_modelled_search_has_the_rates_of_a_plain_one(parameters):
    on, rng = hub_and_axes(F(1, 2), 23), np.random.default_rng(0)
    plain = np.mean([plain_search(parameters, on, rng) for _ in range(3000)], axis=0)
    modelled = outcomes(net_search_runs(parameters, TARGET, on), 6000)
    for chances, rate in zip(modelled, plain, strict=True):
        assert 0.1 < rate < 0.9 and 0 <= chances.min() <= chances.max() <= 1 + 1e-12
        assert chances.mean() == pytest.approx(rate, abs=4.5 * np.sqrt(rate * (1 - rate) / 3000))


@pytest.mark.parametrize("masses", [[0.5, 0.3, 0.2], [0.6, 0.39, 0.009, 0.001], [0.01] * 100])
def test_normal_counts_have_the_moments_of_a_multinomial(masses):
    p = np.array(masses)
    counts = normal_counts(np.random.default_rng(0), 1000, p, (2, 10_000))
    counts, covariance = counts.reshape(-1, len(p)), 1000 * (np.diag(p) - np.outer(p, p))
    spread = np.sqrt(np.diag(covariance))
    assert counts.sum(axis=1) == pytest.approx(1000)
    assert np.abs((counts.mean(axis=0) - 1000 * p) / spread).max() < 0.04
    assert np.abs((np.cov(counts.T) - covariance) / np.outer(spread, spread)).max() < 0.06


def test_a_plain_svm_fails_just_when_it_misses_an_atom():
    runs = models.svm_runs(6, TARGET, lopsided_pair(TARGET.tau, TARGET.epsilon))
    failures = int(outcomes(runs, 4000)[1].sum())
    assert stats.binomtest(failures, 4000, 0.798**6 + 0.202**6).pvalue > 1e-6


def test_a_hard_target_builds_no_wide_distribution():
    members = panel(Target.of("1e-6", "1e-4", "0.2", "0.1"), 10**5)
    assert max(each.dimension for each in members) == 48
