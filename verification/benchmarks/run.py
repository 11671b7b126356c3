"""Time the product against its peers on one thread, and print a Markdown table."""

import argparse
import compileall
import importlib
import os
from pathlib import Path

from frame import Row


def duration(seconds: float) -> str:
    for name, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {name}"
    return f"{seconds / 1e-9:.3g} ns"


def render(row: Row) -> str:
    ratio = f"{row.ratio:,.0f}" if row.ratio >= 100 else f"{row.ratio:.3g}"
    target = f"{'≤' if row.floor else '≥'} {row.target}x, {'met' if row.met else 'MISSED'}"
    ours, peer = (f"{x:,.0f} {row.unit}" if row.unit else duration(x) for x in (row.ours, row.peer))
    cells = (
        row.work,
        ours,
        f"{row.peer_name}: {peer}",
        f"{ratio}x {'as much' if row.unit else 'as long' if row.floor else 'as fast'}",
        "" if row.target is None else target,
        row.note,
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    known = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - {"frame", "run"})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark is called {min(unknown)}; there are {', '.join(known)}")
    # BLAS and Polars read these when they are first imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.update(POLARS_MAX_THREADS="1")
    for package in "halfspace_spec", "halfspace_reference", "halfspace_verification":
        # pip compiles what it installs, as it did the peers, but not a checkout.
        compileall.compile_dir(importlib.import_module(package).__path__[0], quiet=1)
    print("| Work | Ours | Peer or floor | Ratio | Target | Note |\n|---|---|---|---|---|---|")
    for name in names:
        for row in importlib.import_module(name).rows():
            print(render(row), flush=True)


if __name__ == "__main__":
    main()
