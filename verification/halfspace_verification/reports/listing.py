"""A report on the terminal: a line for each claim, then the failures, and last the findings."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence

from rich.text import Text

from halfspace_spec.catalogue import all_claims, errata_of
from halfspace_verification.printable import printable
from halfspace_verification.reports import findings
from halfspace_verification.reports.figures import (
    claimed,
    counted,
    extent,
    figure,
    measured,
    summary,
)
from halfspace_verification.reports.terminal import TIE, console, describe_failure, packed, wrapped
from halfspace_verification.results import PARTLY_RUN, Report, Result, standing
from halfspace_verification.verdicts import PASSES, Verdict

STYLES: dict[str, str] = {
    "failed": "bold red",
    Verdict.BROKEN: "bold red",
    Verdict.REFUTED: "magenta",
    Verdict.MEASURED: "cyan",
    **dict.fromkeys(PASSES, "green"),
    **dict.fromkeys((*findings.UNDECIDED, PARTLY_RUN), "yellow"),
}

REMARKS = {
    "paper": " (* as repaired: `halfspace explain CLAIM` says how)",
    "errata": " (a printed step that is false is expected to be refuted)",
}

VERDICT_WIDTH = len(Verdict.INCONCLUSIVE)


def show_report(report: Report, every_check: bool = True) -> None:
    """Without `every_check`, only a claim that fails or is undecided has its checks listed."""
    out = console()
    for line in _lines(report, every_check, out.width):
        out.print(line, soft_wrap=True)


def _lines(report: Report, every_check: bool, width: int) -> Iterator[Text]:
    grouped = findings.by_claim(report)
    groups = findings.by_group(grouped)
    column = max(map(len, grouped), default=0)
    for group, names in groups.items():
        if not every_check:
            yield Text(findings.GROUPS[group] + REMARKS.get(group, ""), "bold underline")
        for name in names:
            results = grouped[name]
            yield from _claim(name, results, every_check, column, width)
            if every_check or any(r.failed or r.verdict in findings.UNDECIDED for r in results):
                yield from (line for result in results for line in _check(result, width))
    for results in grouped.values():
        for result in findings.worst_failures(results):
            yield Text()
            yield from _failure(result, width)
    yield Text()
    for paragraph in summary(report).splitlines():
        yield from wrapped(paragraph, width, style="dim")
    yield Text()
    for each in findings.conclusions(report):
        yield from wrapped(each.headline, width, "", "  ", f"bold {STYLES[each.tone]}")
        yield from (line for text in each.details for line in wrapped(text, width, "  - ", "    "))


def _claim(
    name: str, results: Sequence[Result], alone: bool, column: int, width: int
) -> Iterator[Text]:
    word, claim = standing(results), all_claims().get(name)
    shown, title = "FAILED" if word == "failed" else word, claim.title if claim else ""
    repaired = word in PASSES and errata_of(name)
    if alone:
        shown += " as repaired" * bool(repaired) + extent(results)
        heading = f"{name}: {shown}{title and f'. {title}'}"
        yield from wrapped(heading, width, "", "  ", "bold")
        return
    shown += "*" * bool(repaired)
    line = Text.assemble(f"{printable(name):{column}} ", (f"{shown:10} ", STYLES[word]))
    room = max(width - len(line), 1)
    yield line.append(textwrap.shorten(title, room, placeholder="…"))


def _check(result: Result, width: int) -> Iterator[Text]:
    word = "FAILED" if result.failed else f"{'step ' * bool(result.step)}{result.verdict}"
    style = STYLES["failed" if result.failed else result.verdict]
    name = printable(result.name)
    column = max(len(word), min(VERDICT_WIDTH, width - len(name) - 3))
    yield Text.assemble("  ", (f"{word:{column}} ", style), name)
    indent = " " * 4
    figures = [
        f"{result.verdict}" * result.failed,
        "as expected" * (result.verdict is Verdict.REFUTED and not result.failed),
        f"on {counted(result.instances, 'instance')}" if result.instances else "",
        measured(result),
        claimed(result) and f"claimed {claimed(result)}",
        f"slack {figure(result.slack)}" if result.slack else "",
        *(f"{caption} {figure(value)}" for caption, value in result.beside.items()),
        result.evidence,
    ]
    tied = (printable(each).replace(" ", TIE) for each in figures if each)
    yield from packed("; ".join(tied), width, indent, indent, "dim")
    said = {
        "step": result.step,
        "domain": result.domain,
        "assumes": "; ".join(result.assumes),
        "why": result.detail * (result.verdict in findings.UNDECIDED),
    }
    for heading, text in said.items():
        if text:
            yield from wrapped(f"{heading}: {text}", width, indent, indent + "  ", "dim")


def _failure(result: Result, width: int) -> Iterator[Text]:
    account = describe_failure(result).removesuffix(replay := f"replay: {result.replay}")
    heading, *lines = account.rstrip().splitlines()
    yield from wrapped(heading, width, "", "  ", "bold red")
    yield from (each for line in lines for each in wrapped(line.strip(), width, "  ", "    "))
    if not result.replay.startswith("halfspace "):
        yield Text(f"  {printable(replay)}")
        return
    # A shell joins lines that end in a backslash, so the command can still be pasted.
    words = (printable(shlex.quote(each)) for each in shlex.split(result.replay))
    command = " ".join(each.replace(" ", TIE) for each in words)
    *first, last = packed(f"replay: {command}", width - 2, "  ", "    ", "")
    yield from (*(each.append(" \\") for each in first), last)
