"""The harness itself: how soon it stops, how it uses two cores, and how soon a command answers.

The full profile takes too long to be among the rows. Run this file by itself to time it.
"""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from frame import Row, process

from halfspace_verification.core.check import Experiment, SampledCheck
from halfspace_verification.implementations import Fast
from halfspace_verification.registry import Setting
from halfspace_verification.running.runner import Resources, run
from halfspace_verification.statistics.assertions import AtMost
from halfspace_verification.statistics.budget import ALPHA_EACH
from halfspace_verification.statistics.divergence import divergence
from halfspace_verification.verify import verify

HALFSPACE = sys.executable, "-m", "halfspace_verification"
TARGET = "--epsilon 0.03 --tau 0.2 --rho 0.07 --delta 0.001"


def wall_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of a few runs, after one that warms up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def whole_run(profile: str, allowed: float) -> Iterator[Row]:
    """One run of every check, which must exit 0. The CPU time includes that of its workers."""
    start = time.perf_counter()
    cpu, gigabytes = process([*HALFSPACE, "verify", "--profile", profile, "--jobs", "2"])
    wall, work = time.perf_counter() - start, f"`halfspace verify --profile {profile}`"
    yield Row(work, wall, "allowed", allowed, 1, floor=True, note="wall time, one run")
    yield Row(f"{work} on two workers", wall, "its CPU time", cpu, 1.85, note="cores kept busy")
    if profile == "quick":
        yield Row(work, 1000 * gigabytes, "allowed", 1000, 1, True, "its largest process", "MB")


def rows() -> Iterator[Row]:
    for rate, bound in ((0.14, 0.3), (0.055, 0.1), (0.0, 0.05), (0.001, 0.01)):
        limit = -math.log(ALPHA_EACH) / divergence(rate, bound)
        coin = Experiment("coin", lambda _, rng, n, rate=rate: {"x": rng.random(n) < rate}, 32)
        check = SampledCheck("coin", "bound", coin, AtMost("x", bound, design=rate))
        trials = statistics.fmean(run([check], Fast(), seed)[0].trials for seed in range(100))
        work = f"settle a rate of {rate} under {bound}, mean of 100 runs"
        yield Row(work, trials, "ln(1/α′)/KL", limit, 1.5, floor=True, unit="trials")

    for name in ("theorem-1.3/replicability/band-20", "theorem-1.4/accuracy/simplex"):
        checks = partial(verify, [f"{name}@0.2,0.7,0.3,0.1"], setting=Setting("full"))
        one, two = (wall_seconds(partial(checks, resources=Resources(n)), 2) for n in (1, 2))
        yield Row(f"`{name}` on two workers", two, "one worker", one, 1.7, note="wall time")

    yield from whole_run("quick", 90)

    commands = {"--help": 0.3, "verify lemma-2.1": 1.0, "explain theorem-1.4": 1.0}
    commands |= {f"plan --algorithm {algorithm} {TARGET}": 1.5 for algorithm in (1, 2, 3)}
    for arguments, allowed in commands.items():
        command = [*HALFSPACE, *arguments.split()]
        seconds = wall_seconds(partial(subprocess.run, command, check=True, capture_output=True))
        work = f"`halfspace {arguments.removesuffix(TARGET).strip()}`"
        yield Row(work, seconds, "allowed", allowed, 1, floor=True, note="wall time")


if __name__ == "__main__":
    for row in whole_run("full", 20 * 60):
        print(f"{row.work}: {row.ours:.0f} s; {row.peer_name}: {row.peer:.0f} s")
