"""`halfspace explain`."""

from pathlib import Path
from typing import Annotated

import typer


def explain(
    claim: Annotated[
        str | None, typer.Argument(metavar="[CLAIM]", help="A claim id.", show_default="list all")
    ] = None,
    proof: Annotated[bool, typer.Option("--proof", help="Show its proof too.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Show what this report of `verify --json` found of it."),
    ] = None,
) -> None:
    """State a lemma or a theorem, or list them all.

    It shows the claim's hypotheses, its bound, the faults in the printed version, and what it
    rests on.
    """
    from halfspace_verification.reports.explain import rendering
    from halfspace_verification.reports.publisher import Publisher

    found = None
    if report:
        from halfspace_verification.results import read_report

        found = read_report(report)
    raise typer.Exit(Publisher("explain").publish(rendering(claim, proof, found)))
