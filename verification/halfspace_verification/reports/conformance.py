"""A conformance report on the terminal: a row for each operation, then the failures."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from halfspace_verification.conformance.operations import LEVELS
from halfspace_verification.conformance.report import ConformanceReport
from halfspace_verification.reports.terminal import console, describe_failure, plain, say
from halfspace_verification.results import Result
from halfspace_verification.verdicts import PASSES, Verdict

STYLES = {"FAILED": "bold red", "BROKEN": "bold red", "passed": "green"}


def show_conformance(report: ConformanceReport) -> None:
    out = console()
    if (table := _table(report.results)).row_count:
        out.print(table)
    for result in report.results:
        if result.failed:
            out.print(plain(describe_failure(result)), end="\n\n", soft_wrap=True)
        elif result.verdict is Verdict.INCONCLUSIVE:
            told = f"{result.check}  INCONCLUSIVE\n  {result.detail}\n  replay: {result.replay}"
            out.print(plain(told), end="\n\n", soft_wrap=True)
    setting = f"seed {report.seed}, profile {report.profile}"
    total = f"{report.implementation}: {_counted(report.results)} ({setting})."
    for line in (*report.remarks(), total):
        say(out, line)


def _outcome(result: Result) -> str:
    if result.failed:
        return "BROKEN" if result.verdict is Verdict.BROKEN else "FAILED"
    if result.verdict in PASSES:
        return "passed"
    failing = result.verdict in (Verdict.REFUTED, Verdict.BROKEN)
    return "failed as expected" if failing else str(result.verdict)


def _counted(results: Sequence[Result]) -> Text:
    counts = Counter(map(_outcome, results))
    parts = (Text(f"{count} {word}", STYLES.get(word, "yellow")) for word, count in counts.items())
    return Text(", ").join(parts)


def _table(results: Sequence[Result]) -> Table:
    """Operations with nothing tested share the last row, so that the cells add up."""
    table = Table("operation", *LEVELS, box=box.SIMPLE_HEAD, pad_edge=False)
    tested = {result.claim for result in results if result.verdict is not Verdict.UNTESTED}
    rows = defaultdict(list)
    for result in sorted(results, key=lambda result: result.claim not in tested):
        rows[result.claim if result.claim in tested else "all others"].append(result)
    for name, own in rows.items():
        cells = [[result for result in own if result.check.split("/")[1] == at] for at in LEVELS]
        if any(cells):
            table.add_row(plain(name), *map(_counted, cells))
    return table
