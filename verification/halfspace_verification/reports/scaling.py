"""The measured exponents, for the terminal and as a page."""

from collections.abc import Iterator
from functools import partial

from halfspace_verification.empirical.scaling import Exponent, Scaling
from halfspace_verification.learners import title_of
from halfspace_verification.reports.plan import SYMBOLS
from halfspace_verification.reports.studies import Study, failure_note
from halfspace_verification.reports.tables import Table
from halfspace_verification.search.growth import RULE, wide_enough

LIMITS = "printed", "paper", "sharp", "empirical"


def study_of(scaling: Scaling) -> Study:
    where = f"at d = {scaling.d:,}" if scaling.d else "in any dimension"
    notes = [
        "Samples grow as (1/x)^exponent. The first four exponents are limits as x → 0: that of "
        "Table 1.1, and each schedule's own. The last two are slopes fitted over the range.",
        RULE,
        f"The least samples are those of `halfspace compare`, {where}, and are NOT proved.",
        f"Each interval holds the median slope of such searches with probability "
        f"{scaling.confidence:.3g} ({scaling.repeats} searches, seed {scaling.seed}).",
        *dict.fromkeys(_of_points(scaling)),
    ]
    headings = "algorithm", "x", "Table 1.1", *LIMITS[1:], "range", "slope of sharp"
    summary = Table(
        (*headings, "slope of the least [interval]"),
        [
            (*_stated(each), span(each), _figure(each, each.sharp_here), slope(each))
            for each in scaling.exponents
        ],
    )
    figures = Table(
        ("algorithm", "x", *LIMITS, "sharp_here", "estimate", "low", "high"),
        [(*_stated(e), e.sharp_here, e.estimate, e.low, e.high) for e in scaling.exponents],
    )
    broken = any(point.broken for each in scaling.exponents for point in each.points)
    page = partial(_page, scaling, summary, notes)
    return Study(scaling, summary, notes, figures, page, exit_status=int(broken))


def _of_points(scaling: Scaling) -> Iterator[str]:
    for each in scaling.exponents:
        if (base := each.points[0]).parameters and not base.sharp:
            yield f"At {base.target}, {title_of(each.algorithm)} is tuned to {base.parameters}."
        if p := next((point for point in each.points if point.failure), None):
            yield failure_note(each.algorithm, p.target, str(p.failure), p.broken)


def slope(exponent: Exponent) -> str:
    estimate = _figure(exponent, exponent.estimate)
    return estimate and f"{estimate} [{exponent.low:z.2f}, {exponent.high:z.2f}]"


def _figure(exponent: Exponent, value: float | None) -> str:
    """A file of format 1 may hold a slope over too short a range."""
    shown = value is not None and wide_enough([point.value for point in exponent.points])
    return f"{value:z.2f}" if shown else ""


def plot(exponents: list[Exponent]) -> str:
    """A panel for each sweep: the two proved schedules, and the least samples found."""
    from halfspace_verification.reports.plots import (
        BOUND,
        LAW,
        MEASURED,
        new_figure,
        svg,
        sweep_axis,
    )

    with new_figure(9, 3.2) as figure:
        panels = figure.subplots(1, len(exponents), sharey=True, squeeze=False)[0]
        for axes, each in zip(panels, exponents, strict=True):
            x = [point.value for point in each.points]
            for name, label, colour in (
                ("paper", "the paper's proof, made explicit", BOUND),
                ("sharp", "best proved here", LAW),
                ("median", "least measured (not proved)", MEASURED),
            ):
                y = [float(getattr(point, name) or "nan") for point in each.points]
                axes.loglog(x, y, "o-", color=colour, markersize=3.5, linewidth=1.2, label=label)
            axes.set(title=title_of(each.algorithm), xlabel=SYMBOLS[each.varied])
            sweep_axis(axes, x, shrinking=True)
        panels[0].set_ylabel("samples")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
        return svg(figure)


def _stated(exponent: Exponent) -> tuple[int | str, ...]:
    return (
        exponent.algorithm,
        SYMBOLS[exponent.varied],
        *(exponent.limits.get(n, "") for n in LIMITS),
    )


def span(exponent: Exponent) -> str:
    return f"{exponent.points[0].value:g} to {exponent.points[-1].value:g}"


def _page(scaling: Scaling, summary: Table, notes: list[str]) -> str:
    from halfspace_verification.reports.html import Section, page

    sections = [Section("Exponents", notes, [summary])]
    for name in dict.fromkeys(each.varied for each in scaling.exponents):
        sweeps = [each for each in scaling.exponents if each.varied == name]
        rows = [
            (
                each.algorithm,
                p.target,
                p.paper and float(p.paper),
                p.sharp,
                p.median,
                min(p.found, default=None),
                max(p.found, default=None),
            )
            for each in sweeps
            for p in each.points
        ]
        headings = "algorithm", "(ε, τ, ρ, δ)", "paper", "sharp", "least: median", "from", "to"
        shown = [each for each in sweeps if any(p.found or p.sharp for p in each.points)]
        plots = [plot(shown[start : start + 4]) for start in range(0, len(shown), 4)]
        sections.append(Section(f"As {SYMBOLS[name]} shrinks", (), [Table(headings, rows)], plots))
    return page("Replicable learning of large-margin halfspaces: scaling", sections)
