"""The survey of seeded faults, on the terminal and as a page."""

from halfspace_verification.conformance.survey import CURVE_ALPHA, FaultSurvey, PowerCurve
from halfspace_verification.reports.json_text import json_text
from halfspace_verification.reports.publisher import Rendering
from halfspace_verification.reports.studies import show_table
from halfspace_verification.reports.tables import Table
from halfspace_verification.reports.terminal import console, say

MOST_SHOWN = 3
"""The terminal names so many checks for a fault; the page and the JSON name them all."""


def rendering(survey: FaultSurvey) -> Rendering:
    formats = {"json": lambda: json_text(survey), "html": lambda: _page(survey)}
    return Rendering(lambda: _show(survey), formats, survey.exit_status)


def _show(survey: FaultSurvey) -> None:
    out = console()
    tables = {"Which check catches which fault": _catches(survey, MOST_SHOWN)}
    for title, table in (tables | {_title(each): _power(each) for each in survey.curves}).items():
        say(out, title, "bold")
        show_table(out, table)
    say(out, _summary(survey), "bold")


def _page(survey: FaultSurvey) -> str:
    from halfspace_verification.reports.html import Section, page

    catches = Section("Which check catches which fault", [_summary(survey)], [_catches(survey)])
    curves = [Section(_title(each), (), [_power(each)], [_plot(each)]) for each in survey.curves]
    return page("The conformance suite against seeded faults", [*curves, catches])


def _summary(survey: FaultSurvey) -> str:
    missed = [each.fault for each in survey.faults if not each.caught_by]
    caught = f"{len(survey.faults) - len(missed)} of {len(survey.faults)} seeded faults caught"
    setting = f"(seed {survey.seed}, profile {survey.profile})"
    return f"{caught} {setting}." + (f" MISSED: {', '.join(missed)}." if missed else "")


def _catches(survey: FaultSurvey, most: int | None = None) -> Table:
    def named(checks: list[str]) -> str:
        rest = len(checks) - len(checks[:most])
        return (", ".join(checks[:most]) or "MISSED") + (f" and {rest} more" if rest else "")

    rows = [(each.fault, each.kind, named(each.caught_by)) for each in survey.faults]
    return Table(("fault", "kind", "caught by"), rows)


def _title(curve: PowerCurve) -> str:
    return f"Power of {curve.check} against {curve.fault}"


def _power(curve: PowerCurve) -> Table:
    level = f"{1 - CURVE_ALPHA:.0%}"
    rows = [(p.size, p.caught, p.runs, p.low, p.high) for p in curve.points]
    return Table(("size", "caught", "runs", f"power from ({level})", "to"), rows)


def _plot(curve: PowerCurve) -> str:
    from halfspace_verification.reports.plots import MEASURED, new_figure, svg

    sizes, points = [point.size for point in curve.points], curve.points
    with new_figure(6, 2.6) as figure:
        axes = figure.add_subplot(xlabel=curve.fault, ylabel="share of runs that catch it")
        band = [point.low for point in points], [point.high for point in points]
        axes.fill_between(sizes, *band, color=MEASURED, alpha=0.2, linewidth=0)
        axes.plot(sizes, [point.caught / point.runs for point in points], "o-", color=MEASURED)
        return svg(figure)
