"""A comparison, for the terminal and as a page."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle

from halfspace_verification.comparison.document import Comparison, Measurement, Rates, Varied
from halfspace_verification.distributions.panel import WIDEST
from halfspace_verification.learners import title_of
from halfspace_verification.reports.studies import Study, failure_note
from halfspace_verification.reports.tables import Table
from halfspace_verification.search.growth import RULE
from halfspace_verification.search.rates import Rate

SYMBOLS = {"d": "d", "tau": "τ", "epsilon": "ε"}

COLOURS = [
    "#e69f00",
    "#b3261e",
    "#1f6fb2",
    "#56b4e9",
    "#a05195",
    "#00875f",
    "#000000",
    "#777777",
    "#cc79a7",
]
MARKERS = "ssoo^^Dx*v"


def study_of(comparison: Comparison) -> Study:
    study = Study(
        comparison,
        summary(comparison),
        notes(comparison),
        figures(comparison),
        partial(page, comparison),
        exit_status=int(any(each.broken for each in comparison.measurements)),
    )
    sweeps = [
        replace(study, summary=sweep(comparison, each), notes=list(_sweep_notes(comparison, each)))
        for each in _swept(comparison)
    ]
    return replace(study, preceded_by=sweeps)


def summary(c: Comparison) -> Table:
    """Every learner at the comparison's own target and dimension."""
    rows = [
        (
            title_of(m.learner),
            _count(m.proved),
            m.proved_time,
            _count(m.least),
            _time(m),
            *(_rates(m, outcome) for outcome in ("disagree", "inaccurate")),
        )
        for learner in c.learners
        for m in c.along(learner, None)
    ]
    rates = (f"{name}: model; code" for name in ("disagree", "inaccurate"))
    return Table(("learner", "proved", "its time, estimated", "least", "its time", *rates), rows)


def notes(c: Comparison) -> list[str]:
    said = [
        f"Samples at (ε, τ, ρ, δ) = ({c.epsilon:g}, {c.tau:g}, {c.rho:g}, {c.delta:g}) and "
        f"d = {c.d}. The proved ones are from our best schedules.",
        f"The least are NOT proved. They kept ρ and δ with a slack of {c.slack:g} on the hardest "
        f"distributions that a search found in d dimensions (seed {c.seed}). Our learners are "
        "tuned on models of their runs. The plain SVM keeps only δ.",
        "Each rate is on the distribution where it was worst. That of the code has an interval of "
        "99% or more.",
    ]
    central = [m for learner in c.learners for m in c.along(learner, None)]
    for m in central:
        title = title_of(m.learner)
        if m.least and not m.modelled:
            said.append(f"{title} is tuned to {m.parameters}.")
        literal = (m.literal.disagree, m.literal.inaccurate) if m.literal else ()
        if any(rate and rate.low > rate.limit for rate in literal):
            said.append(f"{title}: the code misses the target, so its least figure is too low.")
    return [*said, *_failures(central)]


def _failures(rows: list[Measurement]) -> Iterator[str]:
    """The first alone, for each learner: a harder place mostly fails for the same cause."""
    for m in reversed({m.learner: m for m in rows[::-1] if m.failure}.values()):
        place = f"d = {m.d}, τ = {m.tau:g}, ε = {m.epsilon:g}"
        yield failure_note(m.learner, place, str(m.failure), m.broken)


def sweep(c: Comparison, varied: Varied) -> Table:
    symbol, grown = SYMBOLS[varied], {g.learner: g for g in c.growth if g.varied == varied}
    values = [f"{symbol} = {getattr(m, varied):g}" for m in c.along(c.learners[0], varied)]
    rows = [
        (
            title_of(learner),
            *(_count(m.least) for m in c.along(learner, varied)),
            *(_exponent(each) for each in (g.least, g.proved)),
            g.printed,
            _exponent(g.seconds),
        )
        for learner, g in grown.items()
    ]
    exponents = "exponent: least", "proved", "Table 1.1", "time"
    return Table(("least samples", *values, *exponents), rows)


def figures(c: Comparison) -> Table:
    names = "learner", "d", "tau", "epsilon", "proved", "least", "seconds"
    return Table(names, [[getattr(m, name) for name in names] for m in c.measurements])


def page(c: Comparison) -> str:
    from halfspace_verification.reports.html import Section
    from halfspace_verification.reports.html import page as html_page

    sections = [Section("Side by side", notes(c), [summary(c)])]
    for varied in _swept(c):
        heading = f"As {SYMBOLS[varied]} {'grows' if varied == 'd' else 'shrinks'}"
        said = list(_sweep_notes(c, varied))
        sections.append(Section(heading, said, [sweep(c, varied)], [plot(c, varied)]))
    sections.append(Section("Every figure", (), [figures(c)]))
    return html_page("Replicable learning of large-margin halfspaces: comparison", sections)


def plot(c: Comparison, varied: Varied) -> str:
    from halfspace_verification.reports.plots import new_figure, svg, sweep_axis

    panels: dict[str, Callable[[Measurement], float | None]] = {
        "proved samples": lambda m: m.proved,
        "least samples (not proved)": lambda m: m.least,
        "seconds for a run on the least": lambda m: m.seconds,
    }
    with new_figure(10, 3.7) as figure:
        for axes, (title, value) in zip(figure.subplots(1, 3), panels.items(), strict=True):
            for learner, colour, marker in zip(c.learners, cycle(COLOURS), cycle(MARKERS)):
                points = c.along(learner, varied)
                x = [getattr(m, varied) for m in points]
                y = [float(value(m) or "nan") for m in points]
                label = title_of(learner)
                axes.plot(x, y, marker=marker, color=colour, markersize=4, lw=1.2, label=label)
            if any(value(m) for m in c.measurements):
                axes.set_yscale("log")
            axes.set(title=title, xlabel=SYMBOLS[varied])
            sweep_axis(axes, x, shrinking=varied != "d")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
        return svg(figure)


def _swept(c: Comparison) -> list[Varied]:
    return list(dict.fromkeys(each.varied for each in c.growth))


def _sweep_notes(c: Comparison, varied: Varied) -> Iterator[str]:
    base = "d" if varied == "d" else f"(1/{SYMBOLS[varied]})"
    over = f"past d = {WIDEST}" if varied == "d" else "over this range"
    yield f"An exponent x means growth as {base}^x. All but the paper's are rough slopes {over}."
    yield RULE
    for learner in c.learners:
        central = c.along(learner, None)
        yield from _failures([m for m in c.along(learner, varied) if m not in central])
    if varied != "d":
        return
    tried = [m.d for m in c.along(c.learners[0], "d")]

    def where(d: float | None) -> str:
        if d is None:
            return f"not by d = {tried[-1]}"
        return "at every d tried" if d == tried[0] else f"from d ≈ {float(f'{d:.2g}'):g}"

    for each in c.crossings:
        ours, rival = title_of(each.learner), title_of(each.rival).lower()
        yield f"{ours} beats {rival}: measured, {where(each.least)}; proved, {where(each.proved)}."
    for learner in c.learners:
        if m := next((m for m in c.along(learner, "d") if m.refused), None):
            yield (
                f"{title_of(learner)} is not run at d = {m.d}, where a run "
                f"would take about {m.refused}. Its figure there is from the model alone."
            )


def _count(samples: int | None) -> str:
    if samples is None:
        return ""
    return f"{int(float(f'{samples:.2g}')):,}" if samples < 10**7 else f"{samples:.1e}"


def _exponent(value: float | None) -> str:
    return "" if value is None else f"{value:z.1f}"


def _time(m: Measurement) -> str:
    if m.refused:
        return f"about {m.refused}"
    return "" if m.seconds is None else f"{float(f'{m.seconds * 1000:.2g}'):g} ms"


def _rates(m: Measurement, outcome: str) -> str:
    def of(rates: Rates | None) -> Rate | None:
        return getattr(rates, outcome) if rates else None

    modelled, literal = of(m.modelled), of(m.literal)
    code = [f"{literal.estimate:.2f} [{literal.low:.2f}, {literal.high:.2f}]"] if literal else []
    return "; ".join([f"{modelled.estimate:.2f}", *code] if modelled else code)
