"""`halfspace plan`: how near its estimate comes to a real run, and how soon it works backwards."""

import subprocess
from collections.abc import Iterator
from functools import partial

from frame import Row, cpu_seconds
from harness import HALFSPACE, wall_seconds

from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.implementations import Fast
from halfspace_verification.planning import plan

DIMENSION = 60


def rows() -> Iterator[Row]:
    for algorithm in (1, 2, 3):
        made = plan(algorithm, epsilon=0.25, tau=0.65, rho=0.35, delta=0.15, dimension=DIMENSION)
        sample = DrawnSample(Band(made.schedule.target.tau, DIMENSION), seed=0)
        run = partial(Fast().learn, made.schedule.parameters, [sample], "planning")
        run()
        work = f"one run of Algorithm {algorithm} at (0.25, 0.65, 0.35, 0.15), d = {DIMENSION}"
        yield Row(work, cpu_seconds(run, 0.3), "estimate", float(made.seconds), 3, floor=True)

    arguments = "plan --algorithm 2 --samples 1e20"
    command = [*HALFSPACE, *f"{arguments} --epsilon 0.03 --tau 0.2 --delta 0.001".split()]
    seconds = wall_seconds(partial(subprocess.run, command, check=True, capture_output=True), 2)
    yield Row(f"`halfspace {arguments}`", seconds, "allowed", 1.5, 1, floor=True, note="wall time")
