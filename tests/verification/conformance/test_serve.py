"""`halfspace serve` against the protocol's text, with answers worked out by other means."""

import io
import json
import math
import subprocess
import sys

import mpmath
import numpy as np
import pytest
from scipy import stats

from halfspace_verification.conformance import serving
from halfspace_verification.conformance.served import Served
from halfspace_verification.conformance.statistical.requests import TINY

ROUND = {"op": "round", "z": ["3/10"], "beta": "1/4", "offsets": ["1/8"], "thresholds": ["1/2"]}
SEED = "0123456789abcdef" * 2


def served(*lines):
    answers = io.BytesIO()
    raw = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    serving.serve(Served(), io.BytesIO(b"".join(line + b"\n" for line in raw)), answers)
    return [json.loads(line) for line in answers.getvalue().splitlines()]


def ask(op, level="exact", **fields):
    (answer,) = served({"id": 7, "op": op, "level": level, **fields})
    assert answer.pop("id") == 7
    return answer


@pytest.mark.clause("PR-1", "PR-2")
def test_each_answer_is_flushed_while_the_input_is_still_open():
    command = [sys.executable, "-m", "halfspace_verification", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for number in (5, 3):
            child.stdin.write(json.dumps({"id": number, **ROUND}).encode() + b"\n")
            child.stdin.flush()
            assert json.loads(child.stdout.readline()) == {"id": number, "point": ["3/8"]}
        child.stdin.close()
        assert child.stdout.read() == b"" and child.wait() == 0


@pytest.mark.clause("PR-4")
def test_the_handshake_lists_each_level():
    (hello,) = served({"id": 0, "op": "hello", "protocol": 1})
    assert (hello["protocol"], hello["name"]) == (1, "reference")
    assert {level: len(names) for level, names in hello["offers"].items()} == {
        "exact": 28,
        "numeric": 9,
        "statistical": 5,
    }


@pytest.mark.clause("PR-3", "PR-5", "PR-6")
@pytest.mark.parametrize(
    ("line", "number", "cause"),
    [
        (b"", None, "not JSON"),
        (b"\xff\xfe", None, "not JSON"),
        (b"[1]", None, "not a JSON object"),
        (b"[" * 100_000, None, "not JSON"),
        (b"0" * (serving.LONGEST_LINE + 9), None, "longer than"),
        (ROUND, None, "integer id"),
        ({"id": 1, "op": "fly"}, 1, "no operation 'fly'"),
        ({"id": 1, **ROUND, "level": ["exact"]}, 1, "no operation"),
        ({"id": 1, **ROUND, "z": [0.3]}, 1, "z[0]: an exact number must be a string"),
        ({"id": 1, **ROUND, "z": ["0.3"]}, 1, "z[0]: an exact number must be a string"),
        ({"id": 1, **ROUND, "z": ["1/0"]}, 1, "z[0]"),
        ({"id": 1, **ROUND, "z": []}, 1, "at least 1"),
        ({"id": 1, **ROUND, "z": ["1", "2"]}, 1, "one length"),
        ({"id": 1, **ROUND, "beta": "0"}, 1, "beta"),
        ({"id": 1, **ROUND, "more": 1}, 1, "more: Extra"),
        ({"id": 1, "op": "round"}, 1, "z: Field required"),
        ({"id": 1, "op": "words", "seed": "", "label": "a", "count": 1 << 30}, 1, "the limit"),
        ({"id": 1, "op": "grid", "seed": "", "k": 4300, "beta": "1" * 4000 + "/7"}, 1, "the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_gets_an_error_and_the_next_is_served(line, number, cause):
    refusal, answer = served(line, {"id": 2, **ROUND})
    assert refusal["id"] == number and cause in refusal["error"]
    assert answer == {"id": 2, "point": ["3/8"]}


@pytest.mark.parametrize("name", TINY)
def test_runs_whose_outputs_could_not_be_held_are_refused(name):
    fields = {key: np.asarray(value).tolist() for key, value in TINY[name].items()}
    fields |= {"seeds": [SEED] * 4000, "samples": fields["samples"] * 2000}
    assert "needs 48,000,000 numbers" in ask(name, "statistical", **fields)["error"]


@pytest.mark.clause("N-6")
def test_svmlight_counts_from_one_and_refuses_index_zero():
    assert ask("svmlight", text="+1 2:1.5\n-1 3:-.25\n") == {
        "atoms": [["0", "3/2", "0"], ["0", "0", "-1/4"]],
        "labels": [1, -1],
    }
    assert "error" in ask("svmlight", text="1 0:1 1:2\n")


@pytest.mark.clause("PR-9")
@pytest.mark.parametrize("factor", [1, 10**10, 10**29])
def test_ceiling_is_exact_past_53_bits(factor):
    with mpmath.workdps(80):
        wanted = int(mpmath.ceil(factor * mpmath.log(mpmath.mpf(7) / 3)))
    assert ask("ceiling", factor=str(factor), argument="7/3") == {"value": str(wanted)}


@pytest.mark.clause("PR-7", "PR-8")
def test_the_worked_run_of_algorithm_3_as_atoms_and_indices():
    atoms = [[2, 1], [-1, 2], [1, 2], [-3, 4], [6, 8], [1, 0], [-9, -9]]
    answer = ask(
        "algorithm_3",
        atoms=[list(map(str, atom)) for atom in atoms],
        labels=[1, -1, 1, -1, 1, 1, 1],
        indices=[5, 4, 3, 2, 1, 0],
        **{"seed": "example", "n": 6, "k": 3, "radius": "1/2", "j0": 0, "j1": 2, "log2_draws": 4},
    )
    assert answer == {"direction": ["5203238", "-3719515"]}


@pytest.mark.clause("PR-10", "PR-11", "PR-12")
def test_numeric_answers_in_closed_form():
    grid = {"beta": 0.25, "offsets": [0.125] * 2, "thresholds": [0.5] * 2}
    assert ask("round", "numeric", z=[0.3, -0.3], **grid) == {"point": [0.375, -0.375]}
    image = ask("project", "numeric", matrix=[[1.0, 2.0]] * 4, z=[3.0, 1.0])["image"]
    assert image == pytest.approx([2.5] * 4, abs=1e-12)
    sample = {"atoms": [[5.0, 0.0], [0.0, -0.1]], "labels": [1, -1], "indices": [0, 1, 1]}
    vector = ask("svm", "numeric", tau=0.7, **sample)["vector"]
    assert vector == pytest.approx([math.sqrt(0.5)] * 2, abs=1e-12)


@pytest.mark.clause("PR-13", "PR-14")
def test_statistical_rounding_has_one_grid_for_all_points_and_triangular_errors():
    def rounded(points):
        fields = {"seed": SEED, "repeats": 2000, "points": points, "beta": 0.5}
        return np.array(ask("round", "statistical", **fields)["points"])

    both = rounded([[0.1], [7.0]])
    assert np.array_equal(both[:, :1], rounded([[0.1]]))
    cells = (both[:, 1] - both[:, 0]) / 0.5
    assert np.allclose(cells, np.rint(cells))
    assert stats.kstest(both[:, 0, 0], stats.triang(0.5, -0.4, 1).cdf).pvalue > 1e-6


@pytest.mark.clause("PR-15")
def test_statistical_projection_has_entries_of_variance_one_over_k():
    def images(kind):
        fields = {"seed": SEED, "repeats": 500, "vectors": [[1.0, 0.0]], "k": 4, "kind": kind}
        return np.ravel(ask("project", "statistical", **fields)["images"])

    assert stats.kstest(images("gaussian"), stats.norm(0, 0.5).cdf).pvalue > 1e-6
    assert set(images("rademacher")) == {-0.5, 0.5}


@pytest.mark.clause("PR-16")
def test_a_statistical_run_is_the_exact_run_of_its_seed():
    sizes = {"batches": 2, "batch_size": 1, "k": 4, "kind": "gaussian", "labels": [1, -1]}
    atoms = {"atoms": [[3.0, 4.0], [0.0, 1.0]], "samples": [[0, 1]], "seeds": [SEED]}
    ((weights,),) = ask("algorithm_1", "statistical", beta=0.25, **sizes, **atoms)["weights"]
    exact = {"atoms": [["3", "4"], ["0", "1"]], "indices": [0, 1], "seed": SEED, "pitch": "1/2"}
    direction = np.array(ask("algorithm_1", **sizes, **exact)["direction"], float)
    assert weights == pytest.approx(direction / np.linalg.norm(direction), abs=1e-12)
