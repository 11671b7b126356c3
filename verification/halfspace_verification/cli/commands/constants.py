"""`halfspace constants`."""

from pathlib import Path
from typing import Annotated

import typer

from halfspace_verification.cli.options import (
    CsvOption,
    HtmlOption,
    JobsOption,
    JsonOption,
    LatexOption,
    SeedOption,
)


def constants(
    claims: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CLAIM]...", help="Claim ids.", show_default="all"),
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE.py", help="Measure the conjectures in this file."),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, help="The most trials at each point of a conjecture.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(help="Seconds that your own code may take for one chunk of trials.")
    ] = 60,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    json: JsonOption = None,
    html: HtmlOption = None,
    csv: CsvOption = None,
    latex: LatexOption = None,
) -> None:
    """Show each constant as printed, proved and measured."""
    from halfspace_verification.constants.survey import survey
    from halfspace_verification.reports.constants import study_of
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.terminal import progress_bar

    publisher = Publisher("constants", reads=[file], json=json, html=html, csv=csv, latex=latex)
    with progress_bar("constants") as progress:
        found = survey(
            claims or (),
            file=file,
            seed=seed,
            jobs=jobs,
            trials=trials,
            timeout=timeout,
            progress=progress,
        )
    raise typer.Exit(publisher.publish(study_of(found).rendering()))
