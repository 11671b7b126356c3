"""`halfspace faults`."""

from typing import Annotated, Literal

import typer

from halfspace_verification.cli.options import HtmlOption, JsonOption, SeedOption


def faults(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FAULT]...", help="Faults by name, or 'exact' or 'float'."),
    ] = None,
    profile: Annotated[
        Literal["quick", "full"], typer.Option(help="The profile of `conform` to measure.")
    ] = "quick",
    seed: SeedOption = 0,
    runs: Annotated[
        int, typer.Option(min=0, max=10_000, help="Runs for each point of a power curve.")
    ] = 20,
    json: JsonOption = None,
    html: HtmlOption = None,
) -> None:
    """Show which deliberate bugs `conform` catches.

    It also measures how often a small bias is caught, at several sizes (a power curve).
    """
    from halfspace_verification.conformance.survey import survey
    from halfspace_verification.reports.faults import rendering
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.terminal import progress_bar

    publisher = Publisher("faults", json=json, html=html)
    with progress_bar("faults") as progress:
        found = survey(names or (), profile=profile, seed=seed, runs=runs, progress=progress)
    raise typer.Exit(publisher.publish(rendering(found)))
