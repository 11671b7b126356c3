"""`halfspace scaling`."""

from typing import Annotated

import typer

from halfspace_verification.cli.options import (
    CsvOption,
    DimensionOption,
    HtmlOption,
    JobsOption,
    JsonOption,
    LatexOption,
    LearnersFileOption,
    SeedOption,
)


def scaling(
    algorithm: Annotated[
        list[str] | None,
        typer.Option(
            "--algorithm",
            "--learner",
            metavar="NAME",
            help="One of ours, such as 1, box or svm, or one of --file. Repeatable.",
            show_default="all but box and foam",
        ),
    ] = None,
    file: LearnersFileOption = None,
    dimension: DimensionOption = 10,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="epsilon|tau|rho", help="What to sweep. Repeatable.", show_default="all"
        ),
    ] = None,
    repeats: Annotated[int, typer.Option(help="Independent searches at each target.")] = 4,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    json: JsonOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    latex: LatexOption = None,
) -> None:
    """Measure how fast the samples needed grow.

    It finds the fewest samples that work as epsilon, tau or rho shrinks, and fits a power.
    """
    from halfspace_verification.empirical import scaling as library
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.scaling import study_of
    from halfspace_verification.reports.terminal import progress_bar

    publisher = Publisher("scaling", reads=[file], json=json, html=html, csv=csv, latex=latex)
    with progress_bar("searches") as progress:
        found = library.scaling(
            algorithm or (),
            file=file,
            dimension=dimension,
            vary=vary or library.VARIED,
            repeats=repeats,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    raise typer.Exit(publisher.publish(study_of(found).rendering()))
