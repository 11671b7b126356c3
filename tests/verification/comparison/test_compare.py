import csv
import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

from halfspace_verification.comparison import trends
from halfspace_verification.comparison.document import Comparison, Measurement
from halfspace_verification.comparison.study import TARGET, compare
from halfspace_verification.empirical.scaling import BASE, scaling
from halfspace_verification.learners import all_learners
from halfspace_verification.reports import comparison as report

STORED = Path(__file__).parents[2] / "stored" / "comparison-1.json"


@pytest.mark.parametrize(
    ("ours", "expected"),
    [([300] * 3, 30), ([1] * 3, 1), ([5000] * 3, None), ([1, 300, 300], 30), ([None, 1, 1], 10)],
)
def test_the_crossing_of_two_power_laws(ours, expected):
    assert trends.crossing([1, 10, 100], ours, [10, 100, 1000]) == pytest.approx(expected)


def test_slopes_recover_a_power_law():
    places = [(d, 0.5, 0.2) for d in (3, 200, 400, 800)]
    places += [(200, 0.25, 0.2), (200, 0.125, 0.2), (200, 0.5, 0.1), (200, 0.5, 0.05)]
    rows = [
        Measurement(learner="box", d=d, tau=t, epsilon=e, least=round(max(d, 50) ** 2 / t**3 / e))
        for d, t, e in places
    ]
    settings = {"rho": 0.2, "delta": 0.1, "seed": 0, "proposals": 0, "slack": 1.2}
    found = Comparison(d=200, tau=0.5, epsilon=0.2, measurements=rows, **settings)
    slopes = list(trends.growth(found, ["d", "tau", "epsilon"]))
    assert [each.least for each in slopes] == pytest.approx([2, 3, 1])
    assert [(each.printed, each.proved) for each in slopes] == [(3, None), (10, None), (4, None)]


def test_the_floor_is_the_least_sample_that_shows_the_light_atom():
    (row,) = compare(learners=["svm"], vary=[]).measurements
    exact = math.log(0.1 / 1.2) / math.log(0.798)
    assert exact <= row.least < 2 * exact and row.proved is None


def test_workers_change_nothing_but_the_times():
    runs = (compare(learners=["svm"], vary=["tau", "epsilon"], jobs=jobs) for jobs in (1, 1000))
    first, second = ([m.model_dump(exclude={"seconds"}) for m in c.measurements] for c in runs)
    assert first == second and len(first) == 5


@pytest.mark.slow
def test_processes_find_what_one_thread_finds():
    runs = (scaling(["codebook"], dimension=3, repeats=2, jobs=jobs) for jobs in (1, 2))
    assert next(runs) == next(runs)


@pytest.mark.parametrize(("name", "d"), [("svm", 10), (1, 1000), ("codebook", 3)])
def test_scaling_finds_the_same_least_samples(name, d):
    (row,) = compare(BASE, d, learners=[name], vary=[], seed=5).measurements
    (fit,) = scaling([name], dimension=d, vary=["rho"], repeats=2, seed=5).exponents
    assert (fit.points[0].least[0], fit.points[0].parameters) == (row.least, row.parameters)


def test_the_command_writes_every_output(halfspace, tmp_path):
    files = {kind: tmp_path / f"out.{kind}" for kind in ("json", "html", "csv", "latex")}
    options = [part for kind, path in files.items() for part in (f"--{kind}", path)]
    chosen = "--learner", "svm", "--learner", "box", "--vary", "epsilon", "--proposals", 2
    finished = halfspace("compare", *chosen, *options)
    assert finished.status == 0 and "NOT proved" in finished.out and "ε = 0.05" in finished.out
    rows = json.loads(files["json"].read_text())["measurements"]
    box, svm = rows[0], rows[3]
    assert svm["least"] < box["least"] < box["proved"] and box["seconds"] > 0
    for outcome, rate in box["literal"].items():
        assert rate["low"] <= box["modelled"][outcome]["estimate"] <= rate["high"]
    table = csv.DictReader(files["csv"].read_text().splitlines())
    assert [int(row["least"]) for row in table] == [row["least"] for row in rows]
    assert files["html"].read_text("utf-8").count("<img") == 1
    assert "Boosted boxes" in files["latex"].read_text()


def test_json_alone_goes_to_standard_output(halfspace):
    finished = halfspace("compare", "--learner", "svm", "--vary", "d", "--json", "-")
    assert [row["d"] for row in json.loads(finished.out)["measurements"]] == [
        10,
        3,
        30,
        200,
        500,
        1000,
    ]


def test_a_foam_that_cannot_be_run_gets_an_estimate_and_no_time():
    (row,) = compare(TARGET, 24, learners=["foam"], vary=[], proposals=0).measurements
    assert row.least and row.refused
    assert row.seconds is None and row.literal is None


def test_a_net_too_large_to_tune_is_refused_and_is_not_called_broken():
    (row,) = compare(replace(BASE, tau=BASE.tau / 4), learners=[3], vary=[]).measurements
    assert "too many to tune" in row.failure and not row.broken


def test_a_stored_comparison_opens_and_its_misses_are_told():
    stored = Comparison.model_validate_json(STORED.read_bytes())
    assert report.page(stored).count("<img") == 3
    assert not any("misses" in note or "nothing" in note for note in report.notes(stored))
    first, second = stored.measurements[:2]
    first.literal.inaccurate = replace(first.literal.inaccurate, low=0.5)
    second.failure = "a cause"
    said = " ".join(report.notes(stored)) + report.page(stored)
    assert (
        "Boosted foams: the code misses the target" in said
        and "at d = 3, τ = 0.5, ε = 0.2: a cause" in said
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--learner", "boxes"], "nearest ids are box"),
        (["--vary", "rho"], "vary must be one of d, tau, epsilon"),
        (["--dimension", 2], "dimension must lie from 3"),
        (["--proposals", -1], "must not be negative"),
        (["--tau", 1], "tau"),
        (["--tau", "0.01"], "hours of one core"),
        (["--delta", "1e-400"], "years of one core"),
        (["--html", "/nowhere/page.html"], "cannot write"),
    ],
)
def test_bad_input_is_named(halfspace, arguments, cause):
    finished = halfspace("compare", *arguments)
    assert finished.status == 2 and cause in finished.err and not finished.out


@pytest.mark.slow
def test_every_learner_is_measured_and_its_code_keeps_the_target():
    rows = compare(vary=[], proposals=10).measurements
    assert [row.learner for row in rows] == list(all_learners())
    for row in rows[:-1]:
        assert rows[-1].least < row.least < row.proved
        assert all(rate.low <= rate.limit for _, rate in row.literal)
