"""Cases for the step that Algorithms 1 and 2 share: project, round, lift."""

from collections.abc import Callable
from fractions import Fraction

from halfspace_reference.projection import jl_matrix
from halfspace_reference.rounding import draw_grid
from halfspace_reference.shared import Shared
from halfspace_spec.parameters.rounding import MatrixKind
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.exact import objects
from halfspace_verification.conformance.families import Build, Family
from halfspace_verification.conformance.operations import Message

HAIR = Fraction(1, 1 << 80)
"""Far less than binary64 can tell."""


def placed(where: Callable[[Draw, Fraction], Fraction], cells: tuple[int, int] = (-9, 9)) -> Build:
    """`where` takes the threshold and gives the point's place in its cell, as a share of β."""

    def build(draw: Draw) -> Message:
        beta, z, offsets, thresholds = draw.positive(), [], [], []
        for _ in range(draw.pick(1, 3)):  # one coordinate at a time, so that shrinking can drop one
            offsets.append(beta * draw.share())
            thresholds.append(1 - draw.share())
            z.append(offsets[-1] + beta * (draw.pick(*cells) + where(draw, thresholds[-1])))
        return {"z": z, "beta": beta, "offsets": offsets, "thresholds": thresholds}

    return build


def off_a_tie(draw: Draw, _: Fraction) -> Fraction:
    """No threshold is in thirteenths, so a wrong tie rule is not blamed on another clause."""
    return Fraction(draw.pick(1, 12), 13)


anywhere = placed(off_a_tie)
on_the_grid = placed(lambda draw, u: Fraction(0))


def grid_point(draw: Draw) -> Message:
    request = on_the_grid(draw)
    return request | {"thresholds": [1, *request["thresholds"][1:]]}


def matrix(draw: Draw) -> Message:
    return {"seed": draw.seed(), "k": draw.pick(1, 4), "d": draw.pick(1, 4), "kind": draw.kind()}


def grid(draw: Draw) -> Message:
    return {"seed": draw.seed(), "k": draw.pick(1, 4), "beta": draw.positive()}


def projection(draw: Draw) -> Message:
    k, d, kind = draw.pick(1, 4), draw.pick(1, 4), draw.kind()
    entries = jl_matrix(Shared(draw.seed()), k, d, MatrixKind(kind)).entries.tolist()
    return {"matrix": entries, "kind": kind, "z": draw.rationals(d)}


def lifting(draw: Draw) -> Message:
    k, d = draw.pick(1, 4), draw.pick(1, 4)
    return {"matrix": [draw.integers(d, -4, 4) for _ in range(k)], "point": draw.rationals(k)}


def whole_step(draw: Draw) -> Message:
    return {"seed": draw.seed(), "z": draw.rationals(draw.pick(2, 4))} | draw.rounding()


def cell_boundary(draw: Draw) -> Message:
    """The first coordinate of the projection is on its tie, or a hair to one side."""
    request: Message = whole_step(draw) | {"k": draw.pick(2, 4)}
    shared, z, pitch = Shared(request["seed"]), request["z"], request["pitch"]
    A = jl_matrix(shared, request["k"], len(z), MatrixKind(request["kind"]))
    row, own = A.entries[0].tolist(), draw_grid(shared, 1, pitch)
    tie = own.offsets[0] + pitch * (draw.pick(-3, 3) + 1 - own.thresholds[0])
    missing = (tie + draw.pick(-1, 1) * HAIR) / A.unit - objects(row) @ z
    return request | {"z": [z[0] + missing / (row[0] or 1), *z[1:]]}


FAMILIES = [
    Family("matrix", "fill-order", "J-1", "matrix-filled-by-rows", matrix),
    Family("matrix", "signs", "J-2", "seed-ignored", lambda d: matrix(d) | {"kind": "rademacher"}),
    Family("grid", "general", "R-1", "one-threshold-for-all", grid),
    Family("grid", "all-bits", "R-1", "thresholds-of-53-bits", lambda d: grid(d) | {"beta": 1}),
    Family("project", "general", "J-3", "unit-left-out", projection),
    Family("round", "general", "R-5", "offset-left-out", anywhere),
    Family("round", "negative", "R-2", "truncation-for-floor", placed(off_a_tie, (-9, -1))),
    Family("round", "threshold-tie", "R-4", "tie-rounds-up", placed(lambda draw, u: 1 - u)),
    Family("round", "on-the-grid", "R-4", "tie-rounds-up", grid_point),
    Family(
        "round",
        "near-tie",
        "R-3",
        "rounding-in-floats",
        placed(lambda draw, u: 1 - u + draw.choice(HAIR, -HAIR)),
    ),
    Family(
        "round", "far-cell", "R-2", "rounding-in-floats", placed(off_a_tie, (-1 << 70, 1 << 70))
    ),
    Family("lift", "general", "O-1", "direction-not-reduced", lifting),
    Family("project_round_lift", "general", "A1-4", "rounding-skipped", whole_step),
    Family("project_round_lift", "cell-boundary", "V-5", "projection-in-floats", cell_boundary),
    Family(
        "project_round_lift",
        "zero",
        "A1-3",
        "zero-mean-cut-short",
        lambda draw: whole_step(draw) | {"z": [0, 0]},
    ),
]
