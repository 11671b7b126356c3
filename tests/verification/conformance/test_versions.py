"""Versions of the protocol, and offers of a part of an operation."""

import hashlib
import json
import sys
from dataclasses import replace

import pytest

from halfspace_verification.conformance import operations, serving
from halfspace_verification.conformance.adapter import InProcess
from halfspace_verification.conformance.exact import ExactOperations
from halfspace_verification.conformance.floats import FloatOperations
from halfspace_verification.conformance.offers import VERSION_2
from halfspace_verification.conformance.published import HOME
from halfspace_verification.conformance.searching import exact_check
from halfspace_verification.conformance.served import Served
from halfspace_verification.conformance.suite import conform, conform_program, examine
from halfspace_verification.core.check import Finding

PROGRAM = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        asked, answer = request["protocol"], {"name": "mine", "offers": {"exact": ["read_cell"]}}
        answer = eval(sys.argv[1])
    else:
        answer = {"error": "not finite"}
    print(json.dumps({"id": request["id"], **answer}), flush=True)
"""


def greeted(hello):
    command = [sys.executable, "-ISc", PROGRAM, hello]
    (result,) = conform_program(command, only="read_cell/exact/not-finite").results
    return result


@pytest.mark.clause("PR-17")
@pytest.mark.parametrize(
    "hello",
    [
        "answer | {'protocol': 1}",
        "answer | {'protocol': asked}",
        "answer | {'protocol': 1} if asked == 1 else {'error': 'unknown version'}",
        "answer | {'protocol': 1} if asked == 1 else sys.exit(1)",
        "answer | {'protocol': 2, 'without': ['matrix/exact/rademacher']}",
    ],
)
def test_each_way_to_meet_the_handshake_is_understood(hello):
    assert not greeted(hello).failed


@pytest.mark.parametrize(
    ("hello", "diagnosis"),
    [
        ("answer | {'protocol': 2}", "without: Field required"),
        ("answer | {'protocol': 1, 'without': []}", "without: Extra"),
        ("answer | {'protocol': 2, 'without': ['signs']}", "the parts are gaussian"),
    ],
)
def test_a_wrong_handshake_is_diagnosed(hello, diagnosis):
    result = greeted(hello)
    assert result.verdict == "broken" and diagnosis in result.detail


@pytest.mark.parametrize(("asked", "spoken"), [(1, 1), (2, 2), (9, 2)])
def test_serve_speaks_the_newest_version_that_both_know(asked, spoken):
    line = json.dumps({"id": 0, "op": "hello", "protocol": asked}).encode()
    hello = json.loads(serving.answer(Served(), line))
    assert (hello["protocol"], "without" in hello) == (spoken, spoken == 2)


@pytest.mark.clause("PR-17")
def test_a_case_of_version_2_is_kept_from_version_1_and_named():
    rounding = operations.NUMERIC["round"]
    check = exact_check(rounding, "new", lambda _: Finding(False, "it was asked"), VERSION_2)
    old, new = (
        examine(InProcess(subject), [check], "quick", 0, lambda *_: "")
        for subject in (FloatOperations(), Served())
    )
    assert [each.results[0].verdict for each in (old, new)] == ["untested", "refuted"]
    assert "Left untested, each since it needs protocol 2: round/numeric/new." in old.remarks()


def test_an_operation_of_version_2_needs_that_version(monkeypatch):
    monkeypatch.setitem(operations.NUMERIC, "svm", replace(operations.NUMERIC["svm"], since=2))
    (result,) = conform(FloatOperations(), only="round/numeric/general").results
    assert result.verdict == "broken" and "svm, which needs protocol 2" in result.detail


@pytest.mark.clause("PR-18")
@pytest.mark.parametrize("entry", ["rademacher", "matrix/rademacher", "matrix/exact/rademacher"])
def test_a_part_that_is_left_out_is_never_asked_for(entry):
    class Gaussian(ExactOperations):
        without = (entry,)

        def exact_matrix(self, **request):
            assert request["kind"] == "gaussian"
            return super().exact_matrix(**request)

    report = conform(Gaussian(), only=[f"matrix/exact/{n}" for n in ("signs", "generated")])
    assert [each.verdict == "untested" for each in report.results] == [True, False]
    assert report.exit_status == 0 and "without rademacher: matrix/" in " ".join(report.remarks())


def test_the_files_of_version_1_are_as_they_were_released():
    names = [f"schemas/{name}.json" for name in ("request", "answer", "vectors")]
    names += [f"vectors/{name}.json" for name, each in operations.EXACT.items() if each.since == 1]
    content = "".join((HOME / name).read_text("utf-8") for name in sorted(names))
    assert hashlib.sha256(content.encode()).hexdigest() == (
        "5aab5c609f2fb2e1ccb61b09dd382a00a98bea3651c4dc23942d5294a22dea25"
    )
