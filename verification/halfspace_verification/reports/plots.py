"""Figures, drawn without pyplot so that no window or global state is involved."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator

from halfspace_verification.printable import printable
from halfspace_verification.results import Result

BOUND, LAW, MEASURED = "#b3261e", "#1a1a1a", "#1f6fb2"

RARE, HUGE = 1e-9, 1e3

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "svg.hashsalt": "halfspace",
    "svg.fonttype": "none",
}


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """A figure in the house style. Draw it and call `svg` inside the block."""
    with rc_context(_STYLE):  # type: ignore[arg-type]
        yield Figure((width, height))


def svg(figure: Figure) -> str:
    # A figure that owns its layout engine is drawn twice when it is saved.
    ConstrainedLayoutEngine().execute(figure)
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def sweep_axis(axes: Axes, values: Sequence[float], shrinking: bool) -> None:
    """A logarithmic x axis with a tick at each of the values."""
    axes.set_xscale("log")
    axes.set_xticks(values, [f"{value:g}" for value in values])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_inverted(shrinking)
    axes.grid(axis="y")


def results_plot(results: Sequence[Result]) -> str | None:
    """One row to a check: its bound, its exact law, and the measurement with its interval."""
    drawn = sorted((result for result in results if result.estimate is not None), key=_depth)
    if not drawn:
        return None
    panels = [list(panel) for _, panel in groupby(drawn, key=_depth)]
    with new_figure(9, 0.35 + 0.4 * len(panels) + 0.25 * len(drawn)) as figure:
        grid = figure.add_gridspec(len(panels), height_ratios=list(map(len, panels)))
        for row, panel in enumerate(panels):
            _draw_rows(figure.add_subplot(grid[row]), panel)
        marks = {
            label: mark
            for axes in figure.axes
            for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(marks.values(), marks, loc="outside upper right", ncols=4)
        return svg(figure)


def _depth(result: Result) -> int:
    """Rare events and counts get axes of their own, so as not to squeeze other rows to a point."""
    if max(result.estimate or 0, result.bound or 0) > HUGE:
        return 3
    if result.estimate is None or not 0 < result.estimate < RARE:
        return 0
    return 1 if result.low is not None else 2


def _draw_rows(axes: Axes, drawn: Sequence[Result]) -> None:
    values = [v for r in drawn for v in (r.bound, r.law, r.estimate, r.high) if v is not None]
    positive = [value for value in values if value > 0]
    # A logarithmic axis cannot show a measured 0, so a few small rates do not call for one.
    spread = 200 if 0 in values else 20
    if positive and min(values) >= 0 and max(positive) > spread * min(positive):
        axes.set_xscale("log")
        axes.set_xlim(min(positive) / 4, max(positive) * 2)
        axes.xaxis.set_major_formatter(_power_of_ten)
        axes.xaxis.set_minor_locator(NullLocator())
    rows = range(len(drawn))
    bands = [(row, r.low, r.high) for row, r in enumerate(drawn) if r.low is not None]
    if bands:
        y, low, high = zip(*bands, strict=True)
        axes.hlines(y, low, high, MEASURED, linewidth=7, alpha=0.3, label="interval")
    for name, label, marker, colour, size in (
        ("estimate", "measured", "o", MEASURED, 5),
        ("law", "exact law", "x", LAW, 6),
        ("bound", "bound", "|", BOUND, 13),
    ):
        points = [(getattr(r, name), row) for row, r in enumerate(drawn)]
        if points := [point for point in points if point[0] is not None]:
            x, y = zip(*points, strict=True)
            axes.plot(x, y, marker, color=colour, markersize=size, mew=1.6, label=label)
    names = [printable(each.name)[:70] for each in drawn]
    axes.set_yticks(rows, names, parse_math=False)
    for tick, each in zip(axes.get_yticklabels(), drawn, strict=True):
        tick.set_fontweight("bold" if each.failed else "normal")
    axes.set_ylim(len(drawn) - 0.5, -0.5)
    axes.grid(axis="x")


def _power_of_ten(value: float, _: float) -> str:
    """Matplotlib's own labels are formulas, whose parsing would take a quarter of a page's time."""
    return "10" + str(round(math.log10(value))).translate(_RAISED) if 0 < value < math.inf else ""
