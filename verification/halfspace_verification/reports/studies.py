"""A study: figures with no verdicts, as a table and a few paragraphs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel
from rich import box
from rich.table import Column
from rich.table import Table as TerminalTable

from halfspace_verification.learners import title_of
from halfspace_verification.reports.json_text import json_text
from halfspace_verification.reports.publisher import Rendering
from halfspace_verification.reports.tables import Table
from halfspace_verification.reports.terminal import console, plain


def failure_note(learner: int | str, place: str, cause: str, broken: bool) -> str:
    """Why a search for the least samples gave none."""
    verdict = "is BROKEN" if broken else "has no least samples"
    return f"{title_of(learner)} {verdict} at {place}: {cause}."


def drawn(table: Table) -> TerminalTable:
    columns = (Column(plain(each), overflow="fold") for each in table.headings)
    grid = TerminalTable(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in table.shown:
        grid.add_row(*map(plain, row))
    return grid


@dataclass(frozen=True)
class Study:
    document: BaseModel
    summary: Table
    """For reading."""
    notes: Sequence[str]
    figures: Table
    """For CSV: one number to a cell."""
    page: Callable[[], str] | None = None
    preceded_by: Sequence["Study"] = ()
    """On the terminal."""
    exit_status: int = 0

    def rendering(self) -> Rendering:
        formats = {
            "json": lambda: json_text(self.document),
            "csv": self.figures.csv,
            "latex": self.summary.latex,
        }
        page = {"html": self.page} if self.page else {}
        return Rendering(self.show, formats | page, self.exit_status)

    def show(self) -> None:
        for study in self.preceded_by:
            study.show()
        out = console()
        out.print(drawn(self.summary))
        for note in self.notes:
            out.print(plain(note), soft_wrap=True)
