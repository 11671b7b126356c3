"""The statistical level at large sizes: read off one large grid or matrix, and search it."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import chdtri

from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.adapter import TOLERANCE, Adapter
from halfspace_verification.conformance.degenerate import unread_atoms
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.floats import FloatOperations, normalised
from halfspace_verification.conformance.offers import CHOICES
from halfspace_verification.conformance.operations import STATISTICAL, Message
from halfspace_verification.conformance.searching import Effort, listed
from halfspace_verification.conformance.sizes import LONGEST, Step, climb, ladder, numeric
from halfspace_verification.conformance.statistical import patterns
from halfspace_verification.conformance.statistical.patterns import (
    CHANCE,
    coarse,
    echo,
    lopsided,
    not_gaussian,
    signs_of,
)
from halfspace_verification.conformance.statistical.projection import MEDIAN_SIZE
from halfspace_verification.conformance.statistical.requests import (
    TINY,
    Asked,
    ask,
    first_row,
    grid_signs,
    hex_seed,
    offered,
    on_atoms,
    winning_words,
)
from halfspace_verification.conformance.statistical.structure import (
    differs,
    off_one_grid,
    off_one_matrix,
)
from halfspace_verification.core.check import Check

KINDS = CHOICES["kind"]

REPEATS = 128
"""So many draws of each place show one that is never drawn. Only short rows can afford them."""

INDEPENDENT = "independent draws"


def checks(effort: Effort) -> Iterator[Check]:
    def axis(name: str, title: str, step: Step, quick: int = LONGEST, most: int = LONGEST) -> Check:
        sizes = ladder(effort.full, quick, most)
        return listed(STATISTICAL[name], f"large/{title}", partial(climb, step, sizes), effort)

    yield axis("round", "k", lambda a, draw, n: _grid(a, draw, REPEATS if n < 256 else 1, n))
    yield axis("round", "repeats", lambda a, draw, n: _grid(a, draw, n, 1))
    yield axis("round", "points", _many_points)
    for kind in KINDS:
        for title, shape, most in SHAPES:
            yield axis("project", f"{kind}-{title}", partial(_matrix, kind, shape), most=most)
        yield axis("project", f"{kind}-d", partial(_far_columns, kind))
    yield axis("project", "vectors", _many_vectors)
    for title, size in (("d", lambda n: (1, n)), ("repeats", lambda n: (n, 1))):
        yield axis("codebook_round", title, partial(_words, size))
    tails = partial(_tails, 16 if effort.full else 3)
    yield listed(STATISTICAL["project"], "gaussian/far-tail", tails, effort)
    for name in TINY:
        for kind in KINDS[: 1 if name == "algorithm_3" else 2]:
            quick = LONGEST if kind == "gaussian" else 4607  # only Gaussians have tails to count
            yield axis(name, f"{kind}-d", partial(_row, name, kind), quick)
        yield axis(name, "samples", partial(_many_samples, name), 1279)
        yield axis(name, "atoms", partial(_many_atoms, name), 4607)
        seeds = partial(_many_seeds, name, ladder(effort.full, 1279))
        yield listed(STATISTICAL[name], "large/seeds", seeds, effort)
    for name in ("algorithm_1", "algorithm_2"):
        yield axis(name, "k", partial(_many_rows, name))
    for name, title, build, tolerance in MEANS:
        yield axis(name, title, partial(_mean, name, build, tolerance), 4607)


def _grid(adapter: Adapter, draw: Draw, repeats: int, k: int) -> Failure | None:
    asked, signs = grid_signs(adapter, hex_seed(draw), repeats, k)
    offsets = asked.array[:, 0] / asked.request["beta"] % 1
    cause = (
        echo(signs, "its offsets or thresholds")
        or lopsided(signs.swapaxes(0, 1), "its [offsets, thresholds]")
        or lopsided(signs.reshape(2, -1).T, "its [offsets, thresholds]")
        or patterns.not_uniform(offsets, "offsets, over β,")
        or coarse(offsets, 24, "offsets")
    )
    return off_one_grid(asked) or asked.failure("PR-14", cause, INDEPENDENT)


def _many_points(adapter: Adapter, draw: Draw, m: int) -> Failure | None:
    fields = {"seed": hex_seed(draw), "repeats": 1, "beta": math.pi / 9}
    return off_one_grid(ask(adapter, "round", fields | {"points": draw.sevenths(m, 1)}))


Shape = Callable[[int], tuple[int, int, int]]
"""From a size to the repeats, k and d."""

SHAPES: tuple[tuple[str, Shape, int], ...] = (
    ("k", lambda n: (REPEATS, n, 1) if n < 256 else (1, n, 3 if n < 1 << 15 else 2), LONGEST),
    ("k-and-d", lambda n: (REPEATS if n < 20 else 1, n, n // 2 + 4), 383),
    ("repeats", lambda n: (n, 1, 1), LONGEST),
)


def _images(
    adapter: Adapter, draw: Draw, kind: str, repeats: int, k: int, vectors: Floats
) -> Asked:
    fields = {"seed": hex_seed(draw), "repeats": repeats, "vectors": vectors, "k": k, "kind": kind}
    return ask(adapter, "project", fields)


def _flaw(kind: str, entries: Floats) -> str | None:
    """In entries that should have variance 1."""
    signs = signs_of(entries)
    lines = (signs.reshape(-1, 1), *(signs.swapaxes(0, axis) for axis in range(3)))
    leaning = next(filter(None, (lopsided(each, "its entries") for each in lines)), None)
    if found := echo(signs, "its entries") or leaning:
        return found
    if kind == "rademacher":
        return "its entries are not ±1/√k" if differs(signs, entries, 100) else None
    sizes = signs_of(abs(entries) - MEDIAN_SIZE)
    return (
        not_gaussian(entries)
        or echo(sizes, "the sizes of its entries")
        or coarse(entries, 20, "Gaussians")
    )


def _matrix(kind: str, shape: Shape, adapter: Adapter, draw: Draw, n: int) -> Failure | None:
    repeats, k, d = shape(n)
    return _read_off(adapter, draw, kind, repeats, k, np.eye(d))


def _read_off(
    adapter: Adapter, draw: Draw, kind: str, repeats: int, k: int, axes: Floats
) -> Failure | None:
    asked = _images(adapter, draw, kind, repeats, k, axes)
    zero = asked.array == 0
    for _ in range(3):  # A Gaussian of 20 bits may be 0, but not under four seeds.
        if zero.any():
            zero &= _images(adapter, draw, kind, repeats, k, axes).array == 0
    unfilled = f"the entry {np.argwhere(zero)[0].tolist()} is always 0" if zero.any() else None
    return asked.failure("PR-15", unfilled or _flaw(kind, asked.array * math.sqrt(k)), INDEPENDENT)


def _far_columns(kind: str, adapter: Adapter, draw: Draw, d: int) -> Failure | None:
    """An index that wraps at any power of 2 makes the second of these columns the first."""
    columns = [0, 1 << (d - 2).bit_length() - 1, d - 1]
    k = 15 if kind == "gaussian" else 95  # enough to tell two equal columns from chance
    return _read_off(adapter, draw, kind, 1, k, np.array([np.eye(1, d, j)[0] for j in columns]))


def _many_vectors(adapter: Adapter, draw: Draw, m: int) -> Failure | None:
    (kind,) = offered(adapter, "project", {"kind": draw.kind()}).values()
    return off_one_matrix(
        _images(adapter, draw, kind, 1, 1, np.vstack([np.eye(2), draw.sevenths(m - 2, 2)]))
    )


def _tails(requests: int, adapter: Adapter, draw: Draw) -> Iterator[Failure | None]:
    """Three requests hold about 54 Gaussians beyond 4σ, and 14 beyond 4.3σ."""
    drawn = []
    for _ in range(requests):
        asked = _images(adapter, draw, "gaussian", 69, 64, np.eye(64))
        drawn.append(asked.array * 8)
        cause = not_gaussian(np.array(drawn)) or patterns.clipped(np.array(drawn))
        yield asked.failure("PR-15", cause, "standard normals, over √k")


def _row(name: str, kind: str, adapter: Adapter, draw: Draw, d: int) -> Failure | None:
    asked = first_row(
        adapter, name, [hex_seed(draw) for _ in range(2 if kind == "gaussian" else 1)], d, kind
    )
    rows = asked.array[:, 0] * math.sqrt(d)
    cause = echo(signs_of(rows[:, 1:]), "the entries of its matrix")
    if kind == "rademacher" and differs(signs_of(rows), rows, 100 * math.sqrt(d)):
        cause = "the entries of its matrix are not all of one size"
    if kind == "gaussian":  # The row's own length is lost, and lies in this range.
        doubt = math.sqrt(d / chdtri(d, 1 - CHANCE)) - 1
        cause = cause or not_gaussian(rows, doubt) or patterns.clipped(rows[0])
        if d > 256 and (rows[:, -1] == 0).all():
            cause = "the last entry of its matrix is 0"
    return asked.failure(
        "PR-16", cause, "with k = 1, the direction of one row of independent draws"
    )


def _words(
    size: Callable[[int], tuple[int, int]], adapter: Adapter, draw: Draw, n: int
) -> Failure | None:
    asked = winning_words(adapter, hex_seed(draw), *size(n))
    return asked.failure("CB-7", echo(signs_of(asked.array), "its words' entries"), INDEPENDENT)


def _tiny(name: str, adapter: Adapter, draw: Draw) -> Message:
    return offered(adapter, name, TINY[name]) | {"seeds": [hex_seed(draw) for _ in range(3)]}


def _as_alone(alone: Asked, rows: list[int], large: Asked) -> Failure | None:
    wanted = alone.array[:, rows]
    cause = "its outputs differ from those of the same runs in a small request"
    return large.failure("PR-13", cause if differs(wanted, large.array) else None, wanted, alone)


def _many_samples(name: str, adapter: Adapter, draw: Draw, m: int) -> Failure | None:
    request, rows = _tiny(name, adapter, draw), [0] * (m - 1) + [1]
    request["seeds"] = request["seeds"][: 1 if m > 64 else None]
    large = ask(adapter, name, request | {"samples": request["samples"][rows]})
    return _as_alone(ask(adapter, name, request), rows, large)


def _many_atoms(name: str, adapter: Adapter, draw: Draw, n: int) -> Failure | None:
    request = _tiny(name, adapter, draw)
    large = ask(adapter, name, request | unread_atoms(draw, request, n))
    return _as_alone(ask(adapter, name, request), [0, 1], large)


def _many_seeds(
    name: str, sizes: Sequence[int], adapter: Adapter, draw: Draw
) -> Iterator[Failure | None]:
    """No two of all these seeds give one output, and the last gives what it gives alone."""
    wide = {"j0": 8, "j1": 8, "log2_draws": 0} if name == "algorithm_3" else {"k": 31}
    request: Message = _tiny(name, adapter, draw) | wide
    request |= {"atoms": np.tile(request["atoms"], 2), "samples": request["samples"][:1]}
    seen: dict[bytes, str] = {}
    for n in sizes:
        seeds = [hex_seed(draw) for _ in range(n)]
        asked = ask(adapter, name, request | {"seeds": seeds})
        for seed, output in zip(seeds, asked.array, strict=True):
            if (other := seen.setdefault(output.tobytes(), seed)) != seed:
                both = ask(adapter, name, request | {"seeds": [other, seed]})
                yield both.failure("PR-13", "two seeds give the same output", "two outputs")
        alone = ask(adapter, name, request | {"seeds": seeds[-1:]})
        moved = differs(asked.array[-1:], alone.array)
        cause = f"the last of {n:,} seeds gives another output when it is sent alone"
        yield alone.failure("PR-13", cause if moved else None, asked.array[-1:], asked)


def _many_rows(name: str, adapter: Adapter, draw: Draw, k: int) -> Failure | None:
    """Each entry of AᵀAKround(Az) − z is a mean of k independent terms, of variance about 1."""
    (kind,) = offered(adapter, name, {"kind": draw.kind()}).values()
    fields = on_atoms(adapter, name, np.eye(1, 2), [[0]], k=k, beta=k**-0.5, kind=kind)
    asked = ask(adapter, name, fields | {"seeds": [hex_seed(draw) for _ in range(3)]})
    along, across = asked.array[:, 0].T
    astray = k > 1000 and (abs(across) >= 14 / math.sqrt(k) * along).any()
    cause = "its output is further from z than so many rows allow" if astray else None
    return asked.failure("PR-16", cause, "an angle to z of a few times 1/√k")


MEANS: tuple[tuple[str, str, numeric.Sized, float], ...] = (
    ("algorithm_1", "batches", numeric.many_batches, 1e-6),
    ("algorithm_2", "batches", numeric.many_descents, 1e-6),
    ("algorithm_2", "steps", numeric.short_descent, 1e-2),
    ("algorithm_2", "repeats", numeric.many_repeats, 1e-2),
    ("algorithm_2", "validation", numeric.long_validation, 1e-2),
)


def _mean(
    name: str, build: numeric.Sized, tolerance: float, adapter: Adapter, draw: Draw, n: int
) -> Failure | None:
    """On a very fine grid, a large sample gives the output of one that only repeats its own z."""
    own = {"batch_size": 1} if name == "algorithm_1" else numeric.BOOST
    rounding = {"k": 31, "beta": 2.0**-30, "kind": "gaussian", "seeds": [hex_seed(draw)]}
    fields = offered(adapter, name, {"batches": 1} | own | rounding | build(draw, n))
    indices, atoms = np.array(fields.pop("indices")), np.array(fields["atoms"], float)
    z = FloatOperations().batch_vectors(fields | {"atoms": atoms}, indices).mean(axis=0)
    points = {"atoms": np.vstack([atoms, normalised(z)]), "labels": [*fields["labels"], 1]}
    asked = ask(
        adapter, name, fields | points | {"samples": np.array([indices, 0 * indices + len(atoms)])}
    )
    wanted = asked.array[:, [1, 1]]
    apart = differs(wanted, asked.array, tolerance / TOLERANCE)
    return asked.failure(
        "PR-16", "two samples with one direction of z give two outputs" if apart else None, wanted
    )
