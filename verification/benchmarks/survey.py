"""`halfspace constants`, `compare` and `scaling`, whole, against the time that each is allowed."""

import subprocess
import sys
import time
from collections.abc import Iterator

from frame import Row

ALLOWED_SECONDS = {"constants": 300, "compare": 39, "scaling": 69.5}
"""The last two are half of what release 0.1.0 took on two cores."""


def rows() -> Iterator[Row]:
    for name, allowed in ALLOWED_SECONDS.items():
        command = [sys.executable, "-m", "halfspace_verification", name, "--jobs", "2"]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        work = f"`halfspace {name}` on two workers"
        yield Row(work, seconds, "allowed", allowed, 1, floor=True, note="wall time")
