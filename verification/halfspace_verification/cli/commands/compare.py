"""`halfspace compare`."""

from typing import Annotated

from typer import Exit, Option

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


def compare(
    epsilon: Annotated[str, Option(metavar="E", help="The error allowed.")] = "0.2",
    tau: Annotated[str, Option(metavar="T", help="The margin of the data.")] = "0.5",
    rho: Annotated[str, Option(metavar="R", help="The chance that two runs differ.")] = "0.2",
    delta: Annotated[str, Option(metavar="D", help="The chance of a larger error.")] = "0.1",
    dimension: DimensionOption = 10,
    learner: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="One of ours, such as 1, box or svm, or one of --file. Repeatable.",
            show_default="all",
        ),
    ] = None,
    file: LearnersFileOption = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="d|tau|epsilon|none", help="What to sweep. Repeatable.", show_default="d"),
    ] = None,
    proposals: Annotated[int, Option(help="How many settings to try when tuning.")] = 24,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    json: JsonOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    latex: LatexOption = None,
) -> None:
    """Set our learners and yours side by side.

    For each it gives the samples that are proved to be enough, the fewest with which a search
    got it to work, and the time of a run.
    """
    from halfspace_spec.parameters.target import Target
    from halfspace_verification.comparison import study
    from halfspace_verification.reports.comparison import study_of
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.terminal import progress_bar

    publisher = Publisher("compare", reads=[file], json=json, html=html, csv=csv, latex=latex)
    target = Target.of(epsilon, tau, rho, delta)
    with progress_bar("searches") as progress:
        found = study.compare(
            target,
            dimension,
            learners=learner or (),
            file=file,
            vary=[name for name in vary or ["d"] if name != "none"],
            proposals=proposals,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    raise Exit(publisher.publish(study_of(found).rendering()))
