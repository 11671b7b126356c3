"""A program that misbehaves gets a diagnosis, and cannot harm the harness or its reports."""

import json
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from halfspace_spec.errors import BadInput
from halfspace_verification.conformance.suite import conform_program

SCRIPT = str(Path(__file__).with_name("misbehaving.py"))
ONE_CHECK = ["--level", "exact", "--only", "round/exact/general"]


def program(*arguments):
    return [sys.executable, "-IS", SCRIPT, *map(str, arguments)]


def examined(*arguments, only="round/exact/general", timeout=30):
    return conform_program(program(*arguments), only=only, levels=["exact"], timeout=timeout)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.clause("PR-1", "PR-2", "PR-3", "PR-4")
@pytest.mark.parametrize(
    ("mode", "diagnosis"),
    [
        ("exits", "exited with status 1 before it answered"),
        ("exits", "| out of cheese"),
        ("is-killed", "crashed on signal 9"),
        ("junk", "printed junk"),
        ("not-utf-8", "printed junk"),
        ("wrong-id", "the id 2 where 1 was due"),
        ("numbers-for-strings", 'point[0]: an exact number must be a string such as "-3/8"'),
        ("extra-field", "elapsed: Extra inputs are not permitted"),
        ("misspelt", "it offers ['rownd'] at the exact level"),
        ("newer", "it speaks protocol 3"),
    ],
)
def test_a_broken_program_is_told_from_a_wrong_answer(mode, diagnosis):
    report = examined(mode)
    (result,) = report.results
    assert (result.verdict, report.exit_status) == ("broken", 1)
    assert diagnosis in result.detail and "R-5" in report.untested_clauses


@pytest.mark.parametrize(
    ("mode", "diagnosis"),
    [
        ("hangs", "it hangs, or does not flush"),
        ("never-flushes", "one came once its input was closed"),
        ("no-line-feed", "end each answer with a line feed"),
        ("floods", "it floods standard error"),
    ],
)
def test_silence_is_diagnosed_once_and_not_waited_for_again(mode, diagnosis):
    first, *others = examined(mode, only="round", timeout=1.5).results
    assert first.verdict == "broken" and diagnosis in first.detail and len(first.detail) < 3000
    assert others and all(each.detail.startswith("not asked") for each in others)


def test_an_endless_line_takes_bounded_memory():
    examined("right")  # imports and caches are not the line's
    tracemalloc.start()
    try:
        (result,) = examined("endless-line").results
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.verdict == "broken" and "endless line" in result.detail and peak < 1 << 26


def test_standard_error_is_free():
    assert examined("chatty").exit_status == 0


@pytest.mark.parametrize("mode", ["right", "lingers", "exits"])
def test_no_process_is_left_behind(tmp_path, mode):
    examined(mode, tmp_path / "pids")
    eventually(lambda: all(map(gone, (tmp_path / "pids").read_text().split())))


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process_behind(tmp_path, interruption):
    pids, log = tmp_path / "pids", tmp_path / "log"
    command = [sys.executable, "-m", "halfspace_verification", "conform", *ONE_CHECK]
    command += ["--timeout", "100", "--transcript", log, "--", *program("hangs", pids)]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as harness:
        eventually(lambda: log.exists() and b'"op": "round"' in log.read_bytes())
        harness.send_signal(interruption)
        assert b"Traceback" not in harness.communicate(timeout=50)[1]
    assert harness.returncode == 128 + interruption
    eventually(lambda: all(map(gone, pids.read_text().split())))


@pytest.mark.parametrize(("mode", "tag"), [("refuses", "failure"), ("junk", "error")])
def test_its_text_stays_text_in_every_report(halfspace, tmp_path, mode, tag):
    files = {name: tmp_path / name for name in ("json", "junit", "html")}
    options = [word for name, path in files.items() for word in (f"--{name}", path)]
    run = halfspace("conform", *ONE_CHECK, *options, "--", *program(mode))
    shown = "[bold]<script>alert(1)</script>]]>&"
    assert run.status == 1 and shown in run.out and "\x1b" not in run.out
    assert shown in ElementTree.parse(files["junit"]).find(f".//{tag}").text
    page = files["html"].read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page and "{{ 7*7 }}" in page
    assert shown in str(json.loads(files["json"].read_text())["results"])


def test_the_transcript_holds_every_line(halfspace, tmp_path):
    halfspace("conform", *ONE_CHECK, "--transcript", tmp_path / "log", "--", *program("right"))
    lines = (tmp_path / "log").read_text().splitlines()
    sent, got = ([json.loads(x[2:])["id"] for x in lines if x[0] == mark] for mark in "><")
    assert sent == got == list(range(21))


def test_python_callers_may_give_a_path_as_text_but_not_a_command(tmp_path):
    log = tmp_path / "log"
    conform_program(program("right"), only="round/exact/general", transcript=str(log))
    assert log.read_text().startswith('> {"id": 0, "op": "hello"')
    with pytest.raises(BadInput, match=r"list of words, such as \['node', 'main.mjs'\]"):
        conform_program("node main.mjs", levels=["exact"])


def test_expected_failures_keep_ci_green_until_they_go_stale(halfspace, tmp_path):
    (known := tmp_path / "known.txt").write_text("round/exact/general  # see our tracker\n")
    arguments = ["conform", *ONE_CHECK, "--expected-failures", known, "--"]
    assert halfspace(*arguments, *program("refuses")).status == 0
    mended = halfspace(*arguments, *program("right"))
    assert mended.status == 1 and "stale" in mended.out


def test_a_run_that_tests_nothing_has_not_passed(halfspace):
    run = halfspace("conform", "--level", "numeric", "--", *program("right"))
    assert run.status == 3 and "passed" not in run.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "./absent"], "cannot run './absent'"),
        (["--only", "rownd", "--", "true"], "rownd"),
        (["--timeout", "0", "--", "true"], "time-out"),
        (["--expected-failures", "absent.txt", "--", "true"], "cannot read absent.txt"),
        (["--json", SCRIPT, "--", *program("right")], "also reads"),
        (["--transcript", SCRIPT, "--", *program("right")], "also reads"),
    ],
)
def test_bad_input_is_named(halfspace, arguments, cause):
    run = halfspace("conform", "--level", "exact", *arguments)
    assert run.status == 2 and cause in run.err
