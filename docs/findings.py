"""Regenerate the README's two plots and its findings, and the measured tables of constants.md."""

import argparse
import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from halfspace_verification.constants.survey import Survey, survey
from halfspace_verification.empirical.scaling import BASE, Scaling, scaling
from halfspace_verification.files import write_atomically
from halfspace_verification.learners import learner_named, title_of
from halfspace_verification.planning import plan
from halfspace_verification.reports import constants as constants_report
from halfspace_verification.reports import scaling as scaling_report
from halfspace_verification.reports.plots import BOUND, LAW, MEASURED, new_figure, svg
from halfspace_verification.reports.terminal import progress_bar

DOCS = Path(__file__).parent

TABLED, PLOTTED, MANY_DIMENSIONS = (1, 2), (1, 2, "codebook"), 1000

HEADLINES = {
    ("lemma-2.1", "C"): "Lemma 2.1: C in Pr[rounded apart] ≤ C‖z − z′‖₁/β",
    ("lemma-2.2", "c"): "Lemma 2.2: c in the tail 2·exp(−cα²/β²)",
    ("svm-hinge-moments", "C"): "The SVM's mean hinge risk: C in C/(τ²(n + 1))",
}


COLOURS = {1: MEASURED, 2: "#7b4fa3", 3: "#b36b00", "codebook": "#2a8a57"}

QUESTIONS_TARGET = {"epsilon": "0.01", "rho": "0.05", "delta": "0.01"}
MARGINS = "0.4", "0.28", "0.2", "0.14", "0.1", "0.05", "0.025", "0.01", "0.004", "0.001"


class Curve(NamedTuple):
    samples: Sequence[float]
    colour: str
    label: str
    style: str = "-"
    lift: int = 0
    """Points by which the label is raised, to keep clear of its neighbour."""
    shaded: bool = False


def plot(x: Sequence[float], ticks: Sequence[float], curves: Sequence[Curve]) -> str:
    """Samples against 1/τ, with a label at the end of each curve."""
    with new_figure(9, 4.2) as figure:
        axes = figure.add_subplot(xscale="log", yscale="log", xlabel="1/τ", ylabel="samples")
        for curve in curves:
            y = [float(each) for each in curve.samples]
            axes.plot(x, y, curve.style, color=curve.colour, markersize=4, clip_on=False)
            place = {"xytext": (8, curve.lift), "textcoords": "offset points", "va": "center"}
            axes.annotate(curve.label, (x[-1], y[-1]), color=curve.colour, **place)
            if curve.shaded:
                axes.fill_between(x, y, 1, color=curve.colour, alpha=0.08, linewidth=0)
        axes.set_xticks(ticks, [f"{round(tick, 1):,g}" for tick in ticks])
        axes.set(xlim=(x[0], x[-1]), ylim=(100, None))
        axes.minorticks_off()
        return svg(figure)


def open_questions_plot() -> str:
    """The proved samples that bear on the paper's three open questions."""

    def plans(learner: int | str, schedule: str = "sharp") -> list[Any]:
        return [plan(learner, tau=tau, schedule=schedule, **QUESTIONS_TARGET) for tau in MARGINS]

    def proved(learner: int | str, schedule: str = "sharp") -> list[int]:
        return [each.schedule.parameters.samples for each in plans(learner, schedule)]

    x = [1 / float(tau) for tau in MARGINS]
    epsilon, rho = (float(QUESTIONS_TARGET[name]) for name in ("epsilon", "rho"))
    codebook = "Codebook, polynomial time: τ⁻⁶ (question 1)"
    floors = [each.floor for each in plans(3)]
    curves = [
        Curve(proved(1, "paper"), "#8a8a8a", "Algorithm 1 by the paper's proof: τ⁻⁷"),
        Curve(proved(1), COLOURS[1], "Algorithm 1, proved here: τ⁻⁶ (question 3)", lift=4),
        Curve(proved("codebook"), COLOURS["codebook"], codebook, lift=-4),
        Curve(proved(3), COLOURS[3], "Algorithm 3, exponential time: τ⁻⁴"),
        Curve(floors, BOUND, "No replicable learner has fewer: τ⁻⁴", shaded=True),
        Curve([at**2 / (epsilon * rho**2) for at in x], LAW, "ε⁻¹τ⁻²ρ⁻² (question 2)", "--"),
    ]
    return plot(x, [3, 10, 30, 100, 300, 1000], curves)


def samples_plot(wide: Scaling) -> str:
    """For each learner, the samples that are proved to suffice and the least that were found."""
    curves = []
    for each in wide.exponents:
        colour, title = COLOURS[each.algorithm], title_of(each.algorithm)
        sharp, least = zip(*((point.sharp, point.median) for point in each.points), strict=True)
        curves.append(Curve(sharp, colour, f"{title}, proved here", lift=5))
        curves.append(Curve(least, colour, f"{title}, least measured", "o:", lift=-5))
    x = [1 / point.value for point in wide.exponents[0].points]
    return plot(x, x, curves)


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (" | ".join(map(str, row)) for row in (headings, ["---"] * len(headings), *rows))
    return "\n".join(f"| {line} |" for line in lines)


def fill(page: Path, name: str, text: str) -> None:
    """Replace what stands between <!-- name --> and <!-- /name -->."""
    before, _, after = re.split(f"<!-- /?{name} -->", page.read_text("utf-8"))
    write_atomically(page, f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}")


def findings(constants: Survey, wide: Scaling) -> str:
    by_name = {(row.claim, row.constant): row for row in constants.constants}
    rows = [
        (title, row.printed, row.proved, constants_report.forced(row.measured))
        for key, title in HEADLINES.items()
        if (row := by_name[key])
    ]
    rows += [
        (
            f"{title_of(each.algorithm)}: the power of 1/τ in its samples",
            each.limits.get("printed", ""),
            each.limits.get("sharp", "") or f"slope {each.sharp_here:.2f}",
            f"{scaling_report.slope(each)} for τ from {scaling_report.span(each)}",
        )
        for each in wide.exponents
    ]
    return "\n\n".join(
        [
            "![The samples that each algorithm takes as the margin τ shrinks](docs/samples.svg)",
            markdown(("", "The paper", "Proved here", "Measured [interval]"), rows),
            textwrap.fill(
                f"The plot has ε = {float(BASE.epsilon)}, ρ = {float(BASE.rho)}, "
                f"δ = {float(BASE.delta)} and d = {MANY_DIMENSIONS:,}. A measured power is a slope "
                "of the fewest samples with which a search got simulated runs to keep both "
                "promises. Algorithm 3, proved with the power 4, is too slow at small τ for a "
                "slope. `python docs/findings.py` regenerates this section, and "
                "[Constants and scaling](docs/constants.md) has the method.",
                width=120,
            ),
        ]
    )


def samples_at_base(wide: Scaling) -> str:
    rows = []
    for each in wide.exponents:
        point, fitted = each.points[0], learner_named(each.algorithm).schedules.get("empirical")
        counts = point.sharp, fitted and fitted(BASE, MANY_DIMENSIONS).parameters.samples
        rows.append(
            (
                title_of(each.algorithm),
                f"{point.paper:.2e}" if point.paper else "",
                *(f"{count:,}" if count else "" for count in counts),
                f"{point.median:,} ({min(point.found):,} to {max(point.found):,})",
            )
        )
    return markdown(("Learner", "`paper`", "`sharp`", "`empirical`", "Least found"), rows)


def write(docs: Path, constants: Survey, usual: Scaling, wide: Scaling) -> None:
    exponents = scaling_report.study_of(usual).summary
    write_atomically(docs / "samples.svg", samples_plot(wide))
    fill(docs.parent / "README.md", "findings", findings(constants, wide))
    fill(docs / "constants.md", "exponents", markdown(exponents.headings, exponents.shown))
    fill(docs / "constants.md", "samples", samples_at_base(wide))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scaling", type=Path, help="reuse a file of `halfspace scaling --json`")
    parser.add_argument("--wide", type=Path, help="likewise for the sweep of τ at d = 1,000")
    given = parser.parse_args()

    def measured(stored: Path | None, **options: Any) -> Scaling:
        if stored:
            return Scaling.model_validate_json(stored.read_bytes())
        with progress_bar("searches") as progress:
            return scaling(progress=progress, **options)

    write_atomically(DOCS / "open-questions.svg", open_questions_plot())
    wide = measured(given.wide, algorithms=PLOTTED, dimension=MANY_DIMENSIONS, vary=["tau"])
    write(
        DOCS,
        survey([name for name, _ in HEADLINES]),
        measured(given.scaling, algorithms=TABLED),
        wide,
    )


if __name__ == "__main__":
    main()
