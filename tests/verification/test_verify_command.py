import csv
import errno
import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from halfspace_verification.results import Report
from lab_cases import STORED

EXAMPLE = Path(__file__).parents[2] / "examples" / "conjecture.py"


def test_the_table_shows_what_a_theorist_needs(halfspace):
    run = halfspace("verify", "lemma-2.1/bound")
    row = r"supported +bound/k=4\s+(\S+) \[(\S+), (\S+)\]; claimed ≤ 0.5; slack (\S+); monte-carlo"
    estimate, low, high, slack = map(float, re.search(row, run.out).groups())
    assert run.status == 0
    assert re.search(r"lemma-2.1: supported in \d+ of its \d+ checks \(\d+ not run\).\n$", run.out)
    law = 1 - (1 - 1 / 24) ** 2 * (1 - 1 / 12) ** 2
    assert low < law < high and slack == pytest.approx(0.5 / estimate, rel=0.01)


def test_json_stands_alone_on_standard_output_and_is_the_same_for_any_jobs(halfspace):
    one, two = (halfspace("verify", "lemma-2.1", "--jobs", n, "--json", "-") for n in (1, 2))
    document = json.loads(one.out)
    assert one.out == two.out and document["format"] == 2
    assert {"claim", "check", "verdict", "expected", "evidence"} <= set(document["results"][0])
    assert Report.model_validate_json(one.out).model_dump(mode="json") == document


def test_a_false_constant_is_refuted_and_its_replay_repeats_it(halfspace):
    run = halfspace("verify", "--constant", "lemma-2.1:C=0.8", "--seed", 9, "--json", "-")
    results = {each["check"]: each for each in json.loads(run.out)["results"]}
    refuted = results["lemma-2.1/bound/k=4"]
    assert run.status == 1 and refuted["verdict"] == "refuted" and refuted["witness"]
    again = halfspace(*refuted["replay"].split()[1:], "--json", "-")
    assert json.loads(again.out)["results"] == [refuted]


@pytest.mark.parametrize("theorem", ["theorem-1.3", "theorem-1.4", "theorem-1.6"])
def test_whole_runs_at_a_users_target(halfspace, theorem):
    run = halfspace("verify", theorem, "--target", "0.5,0.9,0.6,0.4", "--json", "-")
    agreement, accuracy = json.loads(run.out)["results"]
    assert run.status == 0 and (agreement["bound"], accuracy["bound"]) == (0.6, 0.4)
    for result in (agreement, accuracy):
        assert (result["verdict"], result["evidence"]) == ("supported", "monte-carlo")
        assert result["canary"]["fate"] == "refuted"
    again = halfspace(*agreement["replay"].split()[1:], "--json", "-")
    assert json.loads(again.out)["results"] == [agreement]


def test_ci_gets_junit_and_expected_failures(halfspace, tmp_path):
    (known := tmp_path / "known").write_text("lemma-2.1/bound/k=4  # too tight on purpose\n")
    arguments = ["verify", "--only", "lemma-2.1/bound/k=4", "--junit", tmp_path / "junit.xml"]
    too_tight, excused = ["--constant", "lemma-2.1:C=0.8"], ["--expected-failures", known]
    for extra, failures in ((too_tight, 1), (too_tight + excused, 0), (excused, 1), ([], 0)):
        run = halfspace(*arguments, *extra)
        found = ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")
        assert (run.status, len(found)) == (failures, failures)
        assert ("stale" in run.out) == (extra == excused)


@pytest.mark.parametrize("constant", ["pigeonhole-step:c=100", "net-margin-chain:C=1000"])
def test_a_looser_constant_is_not_refuted(halfspace, constant):
    assert halfspace("verify", "--constant", constant).status == 0


@pytest.mark.parametrize("narrowing", [["--constant", "lemma-2.1:C=1.1"], ["--file", EXAMPLE]])
def test_a_known_failure_that_did_not_run_is_not_stale(halfspace, tmp_path, narrowing):
    (known := tmp_path / "known").write_text("lemma-2.2/law\n")
    assert halfspace("verify", *narrowing, "--expected-failures", known).status == 0


def test_a_budget_that_is_too_small_exits_3(halfspace):
    assert halfspace("verify", "lemma-2.2/law/k=16", "--trials", 10).status == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verify", "lemma-21"], "nearest ids are lemma-2.1"),
        (["verify", "lemma-2.1/bund"], "lemma-2.1/bound"),
        (["explain", "theorem1.3"], "nearest ids are theorem-1.3"),
        (["verify", "--seed", "-1"], "--seed"),
        (["verify", "--jobs", "0"], "--jobs"),
        (["verify", "--profile", "slow"], "--profile"),
        (["verify", "--seconds", "nan"], "seconds must be positive"),
        (["verify", "--constant", "C=1"], "CLAIM:NAME=VALUE"),
        (["verify", "--constant", "lemma-2.1:D=1"], "its constants: C"),
        (["verify", "--constant", "lemma-2.1:C=nan"], "finite number"),
        (["verify", "--constant", "lemma-2.1:C=-1"], "C must be positive"),
        (["verify", "lemma-2.2", "--constant", "lemma-9:C=1"], "unknown claim 'lemma-9'"),
        (["verify", "--json", "nowhere/out.json"], "cannot write"),
        (["verify", "--json", "."], "directory"),
        (["verify", "--json", "a", "--html", "a"], "same path"),
        (["verify", "--json", "a", "--checkpoint", "a"], "also reads"),
        (["verify", "lemma-2.1", "--checkpoint", "nowhere/kept"], "cannot use the checkpoint"),
        (["verify", "--file", "absent.py"], "cannot read"),
        (["verify", "--expected-failures", "absent"], "cannot read"),
        (["verify", "--schedule", "paper"], "needs a target"),
        (["verify", "--target", "0.1,0.5"], "four numbers"),
        (["verify", "--target", "0.1,1.5,0.1,0.1"], "tau"),
        (["verify", "lemma-2.1", "--target", "0.1,0.5,0.1,0.1"], "not to lemma-2.1"),
        (["verify", "--target", "0.1,0.5,0.1,0.1", "--schedule", "best"], "one of paper, sharp"),
        (["verify", "theorem-1.3", "--target", "0.01,0.1,0.05,0.01"], "would take about"),
        (["verify", "theorem-1.4", "--target", "0.001,0.01,0.01,0.01"], "years"),
    ],
)
def test_bad_input_names_its_cause(halfspace, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    run = halfspace(*arguments)
    assert run.status == 2 and cause in run.err and not run.out
    assert list(tmp_path.iterdir()) == []


def test_a_disk_that_fills_up_keeps_the_old_file_and_shows_the_verdicts(
    halfspace, tmp_path, monkeypatch
):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    old = (STORED / "report-1.json").read_bytes()
    (path := tmp_path / "report.json").write_bytes(old)
    monkeypatch.setattr(os, "fsync", full)
    run = halfspace("verify", "lemma-2.1/bound", "--json", path)
    assert run.status == 2 and "No space" in run.err and "supported" in run.out
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == old


def test_the_example_conjecture_is_short_and_supported(halfspace, tmp_path):
    run = halfspace("verify", "--file", EXAMPLE, "--csv", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        first, *_ = csv.DictReader(file)
    assert run.status == 0 and len(EXAMPLE.read_text("utf-8").splitlines()) <= 20
    assert (first["check"], first["verdict"]) == ("largest-error/k=2,a=0.7", "supported")
    assert float(first["low"]) < 1 - 0.91**2 == pytest.approx(float(first["law"]))
    assert halfspace("verify", "--file", EXAMPLE, "--constant", "largest-error:C=0.5").status == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "no function marked"),
        ("def (", "SyntaxError"),
        ("\n1 / 0", "line 3: ZeroDivisionError"),
        ("f = conjecture('a / b', [{'a': 1}])(len)", "uses b"),
        ("f = conjecture('sin(a)', [{'a': 1}])(len)", "cannot be evaluated"),
        ("f = conjecture('1 / a', [{'a': 0}])(len)", "cannot be evaluated"),
    ],
)
def test_a_bad_conjecture_names_its_cause(halfspace, tmp_path, source, cause):
    path = tmp_path / "mine.py"
    path.write_text(f"from halfspace_verification.conjectures import conjecture\n{source}")
    run = halfspace("verify", "--file", path)
    assert run.status == 2 and cause in run.err
