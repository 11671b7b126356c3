"""The models against runs of the algorithms, and the adversaries against their descriptions."""

from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.optimize import nnls

from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.empirical import Constants, parameters
from halfspace_verification.distributions import adversaries
from halfspace_verification.distributions.hard import noise, star
from halfspace_verification.distributions.panel import panel
from halfspace_verification.implementations import Fast
from halfspace_verification.runs import modelled as models
from halfspace_verification.runs.literal import Case, literal_runs
from halfspace_verification.runs.modelled_net_search import net_search_runs

TARGET = Target.of("0.2", "0.7", "0.3", "0.1")
TAU, EPSILON = TARGET.tau, TARGET.epsilon

# Starved of samples, so that the rates are large enough for a few runs to measure.
ONE = parameters(1, TARGET, Constants(F(1, 2), F(9, 4), F(3, 2), F(1, 5)))
TWO = parameters(2, TARGET, Constants(F(2), F(4), F(3, 2), F(1, 5)))
THREE = parameters(3, TARGET, Constants(F(9, 10), F(3, 10), F(1, 2), F(1, 4)))


def margin(distribution):
    """The distance from 0 to the hull of the atoms."""
    atoms = distribution.units
    weights, _ = nnls(np.vstack([atoms.T, np.ones(len(atoms))]), np.eye(atoms.shape[1] + 1)[-1])
    return np.linalg.norm(weights @ atoms) / weights.sum()


@pytest.mark.parametrize("target", [TARGET, Target.of("0.05", "0.25", "0.3", "0.1")], ids=str)
def test_the_adversaries_have_the_margin_only_where_accuracy_is_owed(target):
    owed = panel(target, 256)
    assert all(target.tau * (1 - 1e-9) <= margin(each) < 1.25 * target.tau for each in owed)
    excused = adversaries.nearly_learnable(target) + adversaries.partly_noise(target)
    assert all(margin(each) < 0.9 * target.tau for each in excused)


def test_one_mistake_on_a_tight_adversary_is_a_failure():
    for each in (adversaries.lopsided_pair(TAU, EPSILON), adversaries.tight_simplex(TAU, EPSILON)):
        assert EPSILON < min(each.masses) < 1.02 * EPSILON


@pytest.mark.parametrize(
    ("chosen", "distribution"),
    [
        (ONE, adversaries.lopsided_pair(TAU, EPSILON)),
        (ONE, star(TAU, ONE.batch_size)),
        (TWO, adversaries.tight_simplex(TAU, EPSILON)),
        (TWO, noise(8)),
        (THREE, adversaries.equal_atoms(TAU, 9)),
        (THREE, adversaries.mislabelled(TAU, EPSILON / 3)),
        (THREE, adversaries.hub_and_axes(EPSILON, 16)),
    ],
    ids=lambda each: getattr(each, "name", type(each).__name__),
)
def test_a_model_has_the_rates_of_literal_runs(chosen, distribution):
    if chosen is THREE:
        model = net_search_runs(chosen, TARGET, distribution)
    else:
        model = models.averaging_runs(chosen, TARGET, distribution)
    agree(model, chosen, distribution, ("disagree", "inaccurate"))


@pytest.mark.parametrize("chosen", [replace(ONE, batch_size=1, batches=60), TWO], ids=["1", "2"])
def test_noise_in_many_dimensions_nears_its_limit(chosen):
    agree(models.endless_noise(chosen), chosen, noise(64), ("disagree",))


def agree(model, chosen, distribution, outcomes, trials=1000):
    rng = np.random.default_rng(0)
    literal = literal_runs("test", Case(chosen, TARGET, distribution), 1).draw(Fast(), rng, trials)
    modelled = model.draw(Fast(), rng, 8 * trials)
    for outcome in outcomes:
        rate = np.mean(modelled[outcome])
        four_errors = 4 * np.sqrt(max(rate * (1 - rate), 0.01) / trials)
        assert np.mean(literal[outcome]) == pytest.approx(rate, abs=four_errors), outcome
    assert any(0.1 < np.mean(modelled[outcome]) < 0.9 for outcome in outcomes)
