"""What every command needs of the terminal. Text goes as `Text`, so none is read as markup."""

import shutil
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from halfspace_verification.printable import printable
from halfspace_verification.reports.figures import claimed, measured
from halfspace_verification.results import Result
from halfspace_verification.running import runner
from halfspace_verification.verdicts import PASSES

TIE = "\0"
"""It stands for a space at which no line may break. Printable text has none."""


def console() -> Console:
    """As wide as `COLUMNS` says, or else as the terminal, or 80 columns in a pipe."""
    return Console(width=shutil.get_terminal_size().columns, highlight=False)


def plain(text: str, style: str = "") -> Text:
    """Text from anywhere, with its control characters spelled out."""
    return Text(printable(text), style)


def say(out: Console, text: str, style: str = "") -> None:
    """Print a paragraph, with a hanging indent."""
    for part in text.split("\n"):
        for line in wrapped(part, out.width, "", "  ", style):
            out.print(line, soft_wrap=True)


def wrapped(text: str, width: int, first: str = "", rest: str = "", style: str = "") -> list[Text]:
    return packed(printable(text), width, first, rest, style)


def packed(text: str, width: int, first: str, rest: str, style: str) -> list[Text]:
    """Lines break only at spaces, so never within an id."""
    lines = textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [Text(line.replace(TIE, " "), style) for line in lines]


@contextmanager
def progress_bar(title: str) -> Iterator[runner.Progress]:
    """A bar on standard error. In a log it becomes one line, written at the end."""
    errors = Console(stderr=True)
    columns = (title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=errors, transient=errors.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=None)
        try:
            yield lambda done, total: bar.update(task, completed=done, total=total)
        except BaseException:
            bar.update(task, visible=False)
            raise


def note(text: str) -> None:
    Console(stderr=True).print(plain(f"note: {text}"), soft_wrap=True)


def describe_failure(result: Result) -> str:
    """What was claimed, what was seen, and how to see it again."""
    if result.verdict == result.expected and result.canary:
        lines = [f"its canary ({result.canary.description}) survived, so the check has no power"]
    else:
        usual = result.expected in PASSES
        verdict = result.verdict if usual else f"expected {result.expected}, got {result.verdict}"
        lines = [f"{verdict}: {result.detail}".rstrip(": ")]
    if claimed(result) and measured(result):
        lines.append(f"claimed {claimed(result)}, measured {measured(result)}")
    lines += [f"{key} = {value}" for key, value in (result.witness or result.instance).items()]
    if result.distribution:
        lines.append("--json saves this distribution, and `load_witness` reads it from that file")
    return "\n  ".join([f"{result.check}  FAILED", *lines, f"replay: {result.replay}"])
