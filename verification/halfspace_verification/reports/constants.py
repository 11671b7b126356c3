"""The survey of constants, for the terminal and as a page."""

import math
from functools import partial

from halfspace_verification.constants.probes import schedules
from halfspace_verification.constants.survey import Measured, Row, Survey
from halfspace_verification.reports.studies import Study
from halfspace_verification.reports.tables import Cell, Table

SIGNS = {"at least": "≥", "at most": "≤"}
FIGURES = "side", "estimate", "low", "high", "evidence", "trials", "family"

SPEC_NOTE = (
    "The best constant for a bound lies between the proved one and the one that the instance "
    "forces. An exact figure has no interval."
)
SCHEDULE_NOTE = (
    "In {}, the constant counts the samples of our own schedule. Its figure shows how closely the "
    "formula fits that schedule, and not how few samples would do."
)
CONJECTURE_NOTE = (
    "For a conjecture, `printed` is the stated value. The interval holds the best constant over "
    "its points, and the instance is the point that seems to force it."
)


def study_of(survey: Survey) -> Study:
    rows = survey.constants
    own = [row for row in rows if row.stated is not None]
    counting = {claim for probe in schedules.PROBES for claim in probe.claims}
    ours = [row.claim for row in rows if row.claim in counting]
    notes = [
        *[SPEC_NOTE] * (len(own) < len(rows)),
        *[SCHEDULE_NOTE.format(", ".join(ours))] * bool(ours),
        *[CONJECTURE_NOTE] * bool(own),
        f"All intervals hold together except with probability {survey.alpha:g} "
        f"(seed {survey.seed}).",
        *(f"FAILED: the instance contradicts {_name(row)}." for row in rows if row.contradicted),
        *filter(None, map(_remark, own)),
    ]
    summary = Table(
        ("claim", "", "printed", "proved", "forced [interval]", "instance"),
        [(*_stated(row), _found(row), _instance(row)) for row in rows],
    )
    figures = Table(
        ("claim", "constant", "printed", "proved", *FIGURES, "instance"),
        [_figures(row) for row in rows],
    )
    page = partial(_page, rows, summary, notes)
    return Study(survey, summary, notes, figures, page, exit_status=survey.exit_status)


def forced(measured: Measured | None) -> str:
    if measured is None:
        return "not measured"
    sign = SIGNS[measured.side]
    if not measured.trials:
        return f"{sign} {measured.estimate:.5g}"
    values = measured.estimate, measured.low, measured.high
    plain = all(0.01 <= abs(value) < 1e6 for value in values)
    estimate, low, high = (format(value, ".3f" if plain else ".4g") for value in values)
    return f"{sign} {estimate} [{low}, {high}]"


def _found(row: Row) -> str:
    return "broken" if row.broken else forced(row.measured)


def _remark(row: Row) -> str:
    """On a conjecture."""
    if row.broken:
        return f"FAILED: {row.claim} is broken: {row.reason}"
    if (found := row.measured) is None or row.stated is None:
        return ""
    false = row.stated < found.low if found.side == "at least" else row.stated > found.high
    return f"As stated, with {row.constant} = {row.printed}, {row.claim} is false." if false else ""


def _name(row: Row) -> str:
    return f"{row.constant} of {row.claim}"


def _stated(row: Row) -> tuple[str, ...]:
    return row.claim, row.constant, row.printed, row.proved or "none"


def _instance(row: Row) -> str:
    """Or the reason why there is none."""
    if row.measured is None:
        return row.reason
    return ", ".join(f"{name} = {value}" for name, value in row.measured.instance.items())


def _figures(row: Row) -> list[Cell]:
    measured = (getattr(row.measured, name, None) for name in FIGURES)
    stated = row.claim, row.constant, row.printed, row.proved_value
    return [*stated, *measured, _instance(row)]


def _page(rows: list[Row], summary: Table, notes: list[str]) -> str:
    from halfspace_verification.reports.html import Section, page

    families = Table(
        ("claim", "", "family", "trials"),
        [(r.claim, r.constant, m.family, m.trials) for r in rows if (m := r.measured)],
    )
    room = (
        "The factor between the proved constant and the one that an instance forces. At 1 the "
        "constant is sharp. Past 1, either the proof or the instance can be improved."
    )
    credit = "The proved constants were derived in this project, and are not peer-reviewed."
    sections = [
        Section(
            "Printed, proved and forced",
            [" ".join([credit] * any(row.proved for row in rows) + notes)],
            [summary],
        ),
        Section("The room that is left", [room], plots=_plots(rows)),
        Section("What was searched", tables=[families]),
    ]
    return page("Replicable learning of large-margin halfspaces: constants", sections)


def _plots(rows: list[Row]) -> list[str]:
    from matplotlib.ticker import StrMethodFormatter

    from halfspace_verification.reports.plots import BOUND, MEASURED, new_figure, svg

    rooms = {_name(row): room for row in rows if (room := _room(row))}
    if not rooms:
        return []
    names = sorted(rooms, key=rooms.__getitem__)
    middle, low, high = zip(*(rooms[name] for name in names), strict=True)
    with new_figure(8, 0.9 + 0.2 * len(names)) as figure:
        axes = figure.add_subplot(xscale="log", xlabel="room", ylim=(len(names) - 0.5, -0.5))
        axes.axvline(1, color=BOUND, linewidth=1)
        axes.hlines(range(len(names)), low, high, MEASURED, linewidth=7, alpha=0.3)
        axes.plot(middle, range(len(names)), "o", color=MEASURED, markersize=4)
        axes.set_yticks(range(len(names)), names, parse_math=False)
        axes.set_xlim(0.8, max(12, 1.3 * max(high)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.grid()
        return [svg(figure)]


def _room(row: Row) -> tuple[float, ...] | None:
    """At the estimate, and at the two ends of its interval."""
    measured, proved = row.measured, row.proved_value
    if measured is None or proved is None or not measured.low:
        return None
    power = 1 if measured.side == "at most" else -1
    values = measured.estimate, measured.low, measured.high
    middle, *ends = (math.pow(value / proved, power) for value in values)
    return middle, *sorted(ends)
