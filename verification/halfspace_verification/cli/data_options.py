"""Options that say how to read a data file."""

import csv
import io
from typing import Annotated, Any

from typer import Option

from halfspace_verification.datafiles.options import FileType, ReadOptions

LabelOption = Annotated[
    str | None, Option(metavar="COLUMN", help="The label's column, if that is not evident.")
]
ClassesOption = Annotated[
    str | None, Option(metavar="A,B", help="The class that is -1 and the class that is +1.")
]
ColumnsOption = Annotated[
    str | None, Option(metavar="A,B,...", help="The features.", show_default="all that can be")
]
FileTypeOption = Annotated[
    FileType | None, Option(help="The kind of data file.", show_default="by its contents")
]
SeparatorOption = Annotated[
    str | None, Option(metavar="C", help="What splits a line into cells.", show_default="detected")
]
SkipOption = Annotated[
    int | None, Option(min=0, max=10**6, help="Lines above the header.", show_default="detected")
]
DecimalCommaOption = Annotated[bool, Option("--decimal-comma", help="Read 1,250 as 1.25.")]
DimensionOption = Annotated[
    int | None, Option(min=1, help="Features of a svmlight file.", show_default="its last index")
]
AnyRangeOption = Annotated[
    bool, Option("--any-range", help="Accept columns wholly outside what the recipe saw.")
]
HeaderOption = Annotated[
    bool | None,
    Option(
        "--header/--no-header", help="Whether the table starts with names.", show_default="detected"
    ),
]
FirstIndexOption = Annotated[
    int | None, Option(min=0, max=1, help="What svmlight counts from.", show_default="detected")
]
SheetOption = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]


def reading(classes: str | None, columns: str | None, **others: Any) -> ReadOptions:
    return ReadOptions(classes=_names(classes), columns=_names(columns), **others)


def as_options(reading: ReadOptions) -> list[str]:
    """The options that give this reading again."""
    options = []
    for field, value in vars(reading).items():
        option = "--" + field.replace("_", "-")
        if isinstance(value, tuple):
            csv.writer(line := io.StringIO()).writerow(value)
            value = line.getvalue().removesuffix("\r\n")
        if field == "header" and value is False:
            options.append("--no-header")
        elif value is not None and value is not False:
            options.append(option if value is True else f"{option}={value}")
    return options


def _names(text: str | None) -> tuple[str, ...] | None:
    """A list is a line of CSV, so a name with a comma goes in double quotes."""
    if text is None:
        return None
    return tuple(name for row in csv.reader(text.splitlines(True)) for name in row)
