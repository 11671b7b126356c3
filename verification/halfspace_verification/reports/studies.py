"""A study: figures with no verdicts, as a table and a few paragraphs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as TerminalTable
from rich.text import Text

from halfspace_verification.learners import title_of
from halfspace_verification.reports.json_text import json_text
from halfspace_verification.reports.publisher import Rendering
from halfspace_verification.reports.tables import Table
from halfspace_verification.reports.terminal import console, say, wrapped

GAP = 2
"""The spaces that each column of a table costs."""


def failure_note(learner: int | str, place: str, cause: str, broken: bool) -> str:
    """Why a search for the least samples gave none."""
    verdict = "is BROKEN" if broken else "has no least samples"
    return f"{title_of(learner)} {verdict} at {place}: {cause}."


def show_table(out: Console, table: Table) -> None:
    """Cells wrap at spaces. If that is not enough, the last columns go in a second table."""
    rows, count = [table.headings, *table.shown], len(table.headings)
    room = out.width - GAP * count
    widths = _widths(rows, room)
    if sum(widths) > room and count > 2:
        cut = min(count - 1, (count + 3) // 2)
        for kept in (range(cut), (0, *range(cut, count))):
            first, *rest = ([row[at] for at in kept] for row in rows)
            show_table(out, Table(first, rest))
        return
    headings, *cells = (
        [Text("\n").join(wrapped(cell, width)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    columns = (Column(each, overflow="fold") for each in headings)
    grid = TerminalTable(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in cells:
        grid.add_row(*row)
    out.print(grid)


def _widths(rows: Sequence[Sequence[str]], room: int) -> list[int]:
    """Each column holds its longest word. The room left goes first to those that wrap most."""
    columns = list(zip(*rows, strict=True))
    widths = [max([1, *map(len, " ".join(each).split())]) for each in columns]
    longest = [max(map(len, each)) for each in columns]
    for _ in range(min(room, sum(longest)) - sum(widths)):
        widths[max(range(len(widths)), key=lambda at: longest[at] / widths[at])] += 1
    return widths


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
        show_table(out, self.summary)
        for note in self.notes:
            say(out, note)
