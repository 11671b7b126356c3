"""`halfspace verify --data`."""

import json
import shlex
from pathlib import Path

import pytest

from halfspace_verification.labs.population import read_population
from halfspace_verification.registry import Setting, select
from halfspace_verification.running.judging import trial_cap
from halfspace_verification.statistics.budget import ALPHA_EACH

IRIS = Path(__file__).parents[3] / "examples" / "iris.csv"
ROWS = 'a,b,note,kind\n-1,3,x,"up, high"\n-1,0.1,y,down\n-1,-0.2,z,down\n0,1,z,other\n'
READING = "--label", "kind", "--classes", 'down,"up, high"'


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "my star.csv").write_text(ROWS)
    return path


def test_data_alone_runs_both_checks_of_each_theorem_and_claims_nothing(halfspace, data):
    done = halfspace("verify", "--data", data, *READING, "--trials=1", "--jobs=1", "--json", "-")
    results = json.loads(done.out)["results"]
    assert done.status == 0
    assert [each["check"].split("/")[:2] for each in results] == [
        [f"theorem-{number}", guarantee]
        for number in ("1.3", "1.4", "1.6")
        for guarantee in ("replicability", "accuracy")
    ]
    assert {each["verdict"] for each in results} == {"measured"}

    replay = shlex.split(results[0]["replay"])[1:]
    (again,) = json.loads(halfspace(*replay, "--trials=1", "--json", "-").out)["results"]
    assert (again["check"], again["estimate"]) == (results[0]["check"], results[0]["estimate"])


def test_an_event_never_seen_on_the_data_has_an_interval_under_rho():
    setting = Setting(population=read_population(IRIS))
    for check in select(setting.population_checks, setting):
        assert 1 - (ALPHA_EACH / 2) ** (1 / trial_cap(check)) < 0.3  # Clopper–Pearson at 0 of n


def test_more_trials_narrow_the_rates_and_the_findings_say_so(halfspace, tmp_path):
    name, saved = f"theorem-1.6/accuracy/{read_population(IRIS).name}", tmp_path / "report.json"
    out = halfspace("verify", name, "--data", IRIS, "--trials=300", "--json", saved).out
    (result,) = json.loads(saved.read_text())["results"]
    assert result["trials"] == 300
    assert "Theorem 1.6: neither supported nor refuted, only measured." in out
    assert "of 300 trials on iris" in out and "lack the margin τ = 0.7" in out and "--trials" in out


def test_data_with_the_margin_gets_real_verdicts(halfspace, tmp_path):
    """The rows y·x are (4, ±3), whose margin is 0.8."""
    (path := tmp_path / "wide.csv").write_text("a,b,kind\n4,3,up\n-4,3,down\n")
    for tau, verdict in (("0.79", "supported"), ("0.81", "measured")):
        target = f"0.5,{tau},0.6,0.4"
        done = halfspace("verify", "theorem-1.3", "--data", path, "--target", target, "--json", "-")
        assert [each["verdict"] for each in json.loads(done.out)["results"]] == [verdict] * 2


def test_the_population_is_the_signed_rows_and_is_named_by_them(tmp_path):
    (path := tmp_path / "star.svm").write_text("1 1:3 2:4\n-1 2:2\n")
    first = read_population(path)
    assert first.atoms.tolist() == [[3, 4], [0, -2]]
    assert len(Setting("full", population=first).population_checks) == 6
    path.write_text("1 1:3 2:5\n-1 2:2\n")
    assert read_population(path).name not in (first.name, "star")


def test_bad_data_and_stray_options_are_refused(halfspace, data):
    for arguments, message in (
        (("--data", data, "--label", "kind"), "3 classes"),
        (("--label", "kind"), "--data, which is not given"),
        (("--data", data, *READING, "--json", data), "also reads that file"),
    ):
        done = halfspace("verify", *arguments)
        assert (done.status, message in done.err) == (2, True), done.err
    assert data.read_text() == ROWS
