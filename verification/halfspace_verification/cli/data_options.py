"""Options that say how to read a data file."""

import csv
import inspect
import io
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from halfspace_verification.datafiles.options import FileType, ReadOptions

Command = Callable[..., None]

OPTIONS: dict[str, Any] = {
    "label": Annotated[
        str | None,
        Option(metavar="COLUMN", help="The label's column, if that is not evident."),
    ],
    "classes": Annotated[
        str | None,
        Option(metavar="A,B", help="The class that is -1 and the class that is +1."),
    ],
    "columns": Annotated[
        str | None, Option(metavar="A,B,...", help="The features.", show_default="all that can be")
    ],
    "file_type": Annotated[
        FileType | None, Option(help="The kind of data file.", show_default="by its contents")
    ],
    "separator": Annotated[
        str | None,
        Option(metavar="C", help="What splits a line into cells.", show_default="detected"),
    ],
    "skip": Annotated[
        int | None,
        Option(min=0, max=10**6, help="Lines above the header.", show_default="detected"),
    ],
    "header": Annotated[
        bool | None,
        Option(
            "--header/--no-header",
            help="Whether the table starts with names.",
            show_default="detected",
        ),
    ],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")],
    "first_index": Annotated[
        int | None, Option(min=0, max=1, help="What svmlight counts from.", show_default="detected")
    ],
    "decimal_comma": Annotated[bool, Option("--decimal-comma", help="Read 1,250 as 1.25.")],
    "dimension": Annotated[
        int | None,
        Option(min=1, help="Features of a svmlight file.", show_default="its last index"),
    ],
    "any_range": Annotated[
        bool,
        Option("--any-range", help="Accept columns wholly outside what the recipe saw."),
    ],
}
"""The option for each field of `ReadOptions`."""


def reads_data(without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command these options, gathered into its parameter `reading`."""
    options = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=getattr(ReadOptions, name),
            annotation=option,
        )
        for name, option in OPTIONS.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**given: Any) -> None:
            fields = {each.name: given.pop(each.name) for each in options}
            fields |= {name: _names(fields.get(name)) for name in ("classes", "columns")}
            command(**given, reading=ReadOptions(**fields))

        own = (p for p in inspect.signature(command).parameters.values() if p.name != "reading")
        vars(gathering)["__signature__"] = inspect.Signature([*own, *options])
        return gathering

    return decorate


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
