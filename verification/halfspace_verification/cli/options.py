"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

JsonOption = Annotated[
    Path | None,
    typer.Option("--json", metavar="FILE", help="Write JSON here; '-' is standard output."),
]
HtmlOption = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write a self-contained page here.")
]
JunitOption = Annotated[
    Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML here.")
]
CsvOption = Annotated[
    Path | None, typer.Option("--csv", metavar="FILE", help="Write the table as CSV here.")
]
LatexOption = Annotated[
    Path | None, typer.Option("--latex", metavar="FILE", help="Write the table as LaTeX here.")
]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Run this check, or those under this prefix. Repeatable."),
]
ExpectedFailuresOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A file of the check ids that are known to fail."),
]
LearnersFileOption = Annotated[
    Path | None,
    typer.Option("--file", metavar="FILE.py", help="Add this file's learners and distributions."),
]
DimensionOption = Annotated[int, typer.Option(help="The number of features.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The seed of the random trials.")]
JobsOption = Annotated[
    int | None,
    typer.Option(min=1, max=1024, help="How many workers run at once.", show_default="every core"),
]
