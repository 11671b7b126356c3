import pickle
from fractions import Fraction as F
from functools import cache

import cloudpickle
import pytest

from halfspace_spec.catalogue import all_claims
from halfspace_spec.errors import UnknownClaim
from halfspace_verification import registry
from halfspace_verification.core.check import SampledCheck
from halfspace_verification.registry import Setting, modules_for, only, select
from halfspace_verification.running.judging import MOST_CHUNKS, trial_cap
from halfspace_verification.running.runner import Resources, intervals_of
from halfspace_verification.statistics.budget import INTERVALS
from halfspace_verification.verify import verify

each_profile = pytest.mark.parametrize("profile", ["quick", "full"])


@cache
def checks(profile):
    return select([], Setting(profile))


def sampled(profile):
    return [check for check in checks(profile) if isinstance(check, SampledCheck)]


@each_profile
def test_every_claim_has_a_check_that_can_fail(profile):
    able = {c.claim for c in checks(profile) if c.canary or c.expected == "refuted"}
    assert sorted(set(all_claims()) - able) == []


@each_profile
def test_every_supported_verdict_has_a_canary(profile):
    assert [c.id for c in sampled(profile) if c.expected == "supported" and not c.canary] == []


@each_profile
def test_the_intervals_fit_the_error_budget(profile):
    assert intervals_of(checks(profile)) <= INTERVALS


@each_profile
def test_ids_are_unique_and_one_id_means_one_experiment(profile):
    ids = [check.id for check in checks(profile)]
    assert sorted(ids) == sorted(set(ids))
    seen = {}
    for each in (check.experiment for check in sampled(profile)):
        described = each.chunk, str(each.instance), each.evidence
        assert seen.setdefault(each.id, described) == described, each.id


@each_profile
def test_no_trial_cap_is_cut_short(profile):
    cut = [c.id for c in sampled(profile) if trial_cap(c) >= MOST_CHUNKS * c.experiment.chunk]
    assert cut == []


def test_every_check_can_be_sent_to_another_process():
    sent = pickle.loads(cloudpickle.dumps(checks("full")))
    assert [check.id for check in sent] == [check.id for check in checks("full")]


def test_a_claim_alone_loads_every_module_that_has_its_checks():
    checks("full")
    for claim in all_claims():
        homes = {build.__module__ for claims, build in registry._builders if claim in claims}
        assert homes <= {module.__name__ for module in modules_for([claim])}, claim
    assert len(modules_for(["lemma-2.1"])) < 5


def test_a_name_selects_whole_segments():
    assert {check.claim for check in select(["lemma-2.1"], Setting())} == {"lemma-2.1"}
    assert [check.id for check in select(["lemma-2.2/law/k=1"], Setting())] == ["lemma-2.2/law/k=1"]


def test_a_name_without_its_target_selects_that_check_at_every_target():
    def named(name):
        return [check.id.removeprefix("theorem-1.3/") for check in only(checks("full"), [name])]

    star, small = "replicability/star", "@0.2,0.7,0.3,0.1"
    faults = [f"{star}{small}/fault:{each}" for each in ("too-few-batches", "skipped-rounding")]
    assert named(f"theorem-1.3/{star}") == [star + small, f"{star}@0.1,0.5,0.1,0.05", *faults]
    assert named(f"theorem-1.3/{star}{small}") == [star + small, *faults]
    assert named(f"theorem-1.3/{star}/fault:too-few-batches") == faults[:1]
    for name in ("theorem-1.3/replicability/sta", f"theorem-1.3/{star}@0.2"):
        with pytest.raises(UnknownClaim, match="the nearest ids"):
            named(name)


def test_a_check_of_the_other_profile_is_refused_with_the_option_that_runs_it(halfspace):
    done = halfspace("verify", "theorem-1.3/replicability/star")
    assert done.status == 2 and "runs only with --profile full" in done.err


def test_an_override_moves_the_bound_but_not_the_canary():
    (ours,) = select(["lemma-2.2/bound/k=16"], Setting())
    (theirs,) = select(["lemma-2.2/bound/k=16"], Setting(constants={"lemma-2.2": {"C": F(3)}}))
    assert theirs.assertion.bound == pytest.approx(1.5 * ours.assertion.bound)
    assert theirs.canary == ours.canary


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "constant"),
    [(claim, name) for claim in all_claims().values() for name in claim.constants],
    ids=lambda value: getattr(value, "id", value),
)
def test_every_constant_reaches_its_checks_and_is_safe_to_loosen(claim, constant):
    """It need not turn a verdict: another term of the bound may cover the instance."""

    def run(factor):
        value = F(float(claim.constants[constant].value) * factor or factor)
        setting = Setting(constants={claim.id: {constant: value}})
        return verify(setting=setting, resources=Resources(trials=1)).results

    def figures(results):
        return [(each.verdict, each.bound, each.instance, each.witness) for each in results]

    def refuted(results):
        return any(each.failed and each.verdict in ("refuted", "broken") for each in results)

    low, high = run(1 / 1000), run(1000)
    assert figures(low) != figures(high)
    assert not (refuted(low) and refuted(high))
