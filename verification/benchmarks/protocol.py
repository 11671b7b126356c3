"""The conformance protocol: small and large requests, and whole runs of `halfspace conform`."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from frame import Row, cpu_seconds, process

from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.offers import Offer
from halfspace_verification.conformance.operations import ALL, EXACT, NUMERIC, STATISTICAL
from halfspace_verification.conformance.ordinary import ordinary
from halfspace_verification.conformance.served import Served
from halfspace_verification.conformance.serving import answer, seldom_collecting

HALFSPACE = [sys.executable, "-m", "halfspace_verification"]
JAVASCRIPT = Path(__file__).parents[1] / "examples" / "javascript" / "main.mjs"
PROGRAMS = {
    "`halfspace serve`, at all three levels": [*HALFSPACE, "serve"],
    "the JavaScript example, at the exact level": ["node", str(JAVASCRIPT)],
}
ALLOWED_SECONDS = 60
SEED = "0" * 32


def rows() -> Iterator[Row]:
    draw, rng = Draw.seeded("benchmark"), np.random.default_rng(0)
    small = [each.line(1, ordinary(each, Offer(), draw)) for each in ALL for _ in range(5)]
    yield _served(f"a small request, the mean over all {len(ALL)} operations", small)

    matrix = {"seed": SEED, "k": 300, "d": 300, "kind": "gaussian"}
    yield _served("an exact 300 × 300 Gaussian `matrix`", [EXACT["matrix"].line(1, matrix)])
    given = {"matrix": rng.normal(size=(300, 300)), "z": rng.normal(size=300)}
    yield _served("a numeric `project` by such a matrix", [NUMERIC["project"].line(1, given)])
    grids = {"seed": SEED, "repeats": 10_000, "points": np.zeros((1, 10)), "beta": 0.375}
    yield _served("a statistical `round` of 10⁵ numbers", [STATISTICAL["round"].line(1, grids)])

    for name, command in PROGRAMS.items():
        seconds, _ = process([*HALFSPACE, "conform", "--", *command])
        note = "CPU time of both processes, one run"
        yield Row(f"`conform` on {name}", seconds, "allowed", ALLOWED_SECONDS, 1, True, note)


def _served(work: str, lines: Sequence[str]) -> Row:
    """From a request's line to its answer's, against only reading the one and writing the other."""
    server, requests = Served(), [line.encode() for line in lines]
    answers = [json.loads(answer(server, line)) for line in requests]
    assert not any("error" in each for each in answers)
    with seldom_collecting():
        ours = cpu_seconds(lambda: [answer(server, line) for line in requests])
        floor = cpu_seconds(lambda: [*map(json.loads, requests), *map(json.dumps, answers)])
    count = len(lines)
    return Row(f"`serve`: {work}", ours / count, "`json` alone", floor / count, floor=True)
