import math
import multiprocessing
import os
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from halfspace_spec.errors import BadInput
from halfspace_verification.core.check import (
    Canary,
    Counterexample,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    SampledCheck,
    Untested,
)
from halfspace_verification.implementations import Fast
from halfspace_verification.results import Report
from halfspace_verification.running.runner import Resources, run
from halfspace_verification.running.workers import Workers
from halfspace_verification.statistics.assertions import AtMost, Measure
from halfspace_verification.statistics.divergence import divergence
from halfspace_verification.verify import verify


def coin(p, chunk=50, name="coin"):
    return Experiment(name, lambda _, rng, trials: {"x": rng.random(trials) < p}, chunk, {"p": p})


def at_most(bound, experiment, design=0.2, canary=0.05, name="check"):
    tight = canary and Canary("tight", AtMost("x", canary, design=design))
    return SampledCheck("c", name, experiment, AtMost("x", bound, design=design), tight)


def outcome(check, **resources):
    (result,) = run([check], Fast(), resources=Resources(**resources))
    return result, Report(seed=0, profile="quick", results=[result]).exit_status


def raising(error):
    def draw(*_):
        raise error

    return Experiment("raising", draw, 1)


@pytest.mark.parametrize(
    ("check", "verdict", "fate", "status"),
    [
        (at_most(0.4, coin(0.2)), "supported", "refuted", 0),
        (at_most(0.4, coin(0.7)), "refuted", "refuted", 1),
        (at_most(0.4, coin(0.4)), "inconclusive", "refuted", 3),
        (at_most(0.4, coin(0.0)), "supported", "survived", 1),
        (at_most(0.4, coin(0.05)), "supported", "survived", 1),
        (at_most(1.0, coin(0.2)), "vacuous", "undecided", 1),
    ],
)
def test_verdicts_canaries_and_exit_status(check, verdict, fate, status):
    result, exit_status = outcome(check)
    assert (result.verdict, result.canary.fate, exit_status) == (verdict, fate, status)
    assert bool(result.witness) == (verdict == "refuted")
    assert result.trials < result.trial_cap + 50


def test_a_measurement_has_fixed_trials_and_never_fails():
    result, status = outcome(SampledCheck("c", "m", coin(0.9), Measure("x", 200)))
    assert (result.verdict, result.trials, status) == ("measured", 200, 0)
    assert result.low < 0.9 < result.high


@pytest.mark.parametrize(
    ("experiment", "verdict", "status"),
    [
        (raising(Counterexample("wrong", {"z": 1})), "refuted", 1),
        (raising(Untested("not offered")), "untested", 0),
        (raising(ZeroDivisionError()), "broken", 1),
        (Experiment("e", lambda *_: {"y": [0]}, 1), "broken", 1),
        (Experiment("e", lambda *_: {"x": [-0.5]}, 1), "refuted", 1),
        (Experiment("e", lambda *_: {"x": [math.nan]}, 1), "refuted", 1),
    ],
)
def test_trouble_in_a_trial_is_never_a_pass(experiment, verdict, status):
    result, exit_status = outcome(at_most(0.4, experiment))
    assert (result.verdict, exit_status) == (verdict, status)


def test_an_exact_check_fails_if_its_canary_holds():
    def holds(_):
        return Finding(True, "")

    result, status = outcome(ExactCheck("c", "e", holds, canary=ExactCanary("harmless", holds)))
    assert (result.verdict, result.canary.fate, status) == ("checked", "survived", 1)


def test_results_do_not_depend_on_workers_arrival_order_or_other_checks():
    def draw(_, rng, trials):
        time.sleep(rng.random() / 500)
        return {"x": rng.random(trials) * 0.4}

    shared = Experiment("jittery", draw, 20)
    checks = [
        at_most(0.4, shared),
        at_most(0.3, shared, name="b"),
        at_most(0.5, coin(0.2), name="d"),
    ]
    alone = [run([check], Fast(), 5, Resources(jobs=1))[0] for check in checks]
    assert run(checks, Fast(), 5, Resources(jobs=7)) == alone
    assert run(checks, Fast(), 6)[0].estimate != alone[0].estimate
    assert alone[0].trials < alone[1].trials


def test_in_processes_the_results_are_the_same_and_an_experiment_keeps_its_caches():
    calls = []

    def draw(_, rng, trials):
        calls.append(trials)
        return {"x": rng.random(trials) < 0.2, "calls": [len(calls)]}

    counted = replace(at_most(0.4, Experiment("counted", draw, 20)), beside={"calls": "calls"})
    where = ExactCheck("c", "where", lambda _: Finding(True, str(os.getpid()), instances=1))
    with Workers() as workers:
        workers.move_to_processes(1, int)
        there = run([counted, where], Fast(), 5, Resources(jobs=1), workers=workers)
    assert not calls and there[1].detail != str(os.getpid())
    assert there[:1] == run([counted], Fast(), 5, Resources(jobs=1))


@pytest.mark.parametrize("obstacle", ["daemon", "semaphores"])
def test_where_no_process_can_start_the_work_stays_on_threads(monkeypatch, obstacle):
    if obstacle == "daemon":
        monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    else:
        monkeypatch.setattr("loky.ProcessPoolExecutor", Mock(side_effect=OSError(38, "none")))
    with Workers() as workers:
        workers.move_to_processes(2, int)
        assert workers.call(os.getpid) == os.getpid()


def test_under_a_time_budget_the_experiments_take_turns():
    order = []

    def noted(name):
        return Experiment(name, lambda *_: order.append(name) or {"x": [0]}, 1)

    checks = [SampledCheck("c", name, noted(name), Measure("x", 2)) for name in "ab"]
    for seconds in (math.inf, 1000):
        run(checks, Fast(), resources=Resources(jobs=1, seconds=seconds))
    assert "".join(order) == "aabb" + "abab"


def test_mean_trials_are_near_the_information_limit():
    check = at_most(0.3, coin(0.14, chunk=8), design=0.14, canary=None)
    trials = [run([check], Fast(), seed)[0].trials for seed in range(60)]
    assert 1 < np.mean(trials) * divergence(0.14, 0.3) / math.log(1024e6) < 1.5


def test_a_trial_budget_ends_inconclusive_even_if_only_the_canary_is_open():
    result, status = outcome(at_most(0.9, coin(0.2), canary=0.15), trials=100)
    assert (result.verdict, result.trials, status) == ("inconclusive", 100, 3)


def test_a_time_budget_does_not_wait_for_work_in_progress():
    release = threading.Event()
    stuck = ExactCheck("c", "stuck", lambda _: Finding(release.wait(60), ""))
    checks = [stuck, at_most(0.4, Experiment("e", lambda *_: {"x": [release.wait(60)]}, 1))]
    results = run(checks, Fast(), resources=Resources(seconds=0.05))
    release.set()
    assert [result.verdict for result in results] == ["inconclusive"] * 2


def test_more_intervals_than_the_budget_covers_are_refused():
    with pytest.raises(BadInput, match="1024 intervals, not 1026"):
        run([at_most(0.4, coin(0.2), name=str(i)) for i in range(513)], Fast())


def test_memory_is_flat_in_the_trials():
    def peak(trials):
        tracemalloc.start()
        outcome(SampledCheck("c", "m", coin(0.5, chunk=20_000), Measure("x", trials)), jobs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(4_000_000) < 1.5 * peak(400_000)


def test_a_chunk_that_the_workers_give_up_costs_no_other_result():
    class KilledWorker(Exception):
        pass

    class Losing(ThreadPoolExecutor):
        def submit(self, work):
            if work.args[0].id != "lost":
                return super().submit(work)
            return super().submit(raising(KilledWorker()).draw)

    checks = [at_most(0.4, coin(0.2, name="lost")), at_most(0.4, coin(0.2), name="other")]
    with Losing(1) as executor:
        lost, other = run(checks, Fast(), resources=Resources(executor=executor))
    assert (lost.verdict, other.verdict) == ("broken", "supported")
    assert "KilledWorker" in lost.detail


def test_the_replay_of_a_users_implementation_runs_theirs():
    class Mine(Fast):
        name = "mine"

        def round(self, points, beta, seed, repeats):
            return super().round(points, beta / 4, seed, repeats)

    found = verify(["lemma-2.1/bound"], implementation=Mine(), seed=4).results[0]
    (again,) = eval(found.replay, {"verify": verify, "Mine": Mine}).results
    assert found.verdict == "refuted" and again == found
