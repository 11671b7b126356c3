"""How figures are written in every kind of report."""

from collections import Counter
from collections.abc import Iterable, Sequence

from halfspace_verification.results import PARTLY_RUN, Report, Result, not_run, whole_standing
from halfspace_verification.verdicts import PASSES, Verdict

MOST_NAMED = 8
"""A sentence names so many things, and counts the rest."""


def figure(value: float | None) -> str:
    """Three significant digits."""
    return "" if value is None else f"{value:.3g}".replace("e-0", "e-").replace("e+0", "e+")


def percent(share: float | None) -> str:
    return "?" if share is None else f"{figure(100 * share)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())


def listed(names: Iterable[str]) -> str:
    every = list(names)
    more = [f"{len(every) - MOST_NAMED} more"] * (len(every) > MOST_NAMED)
    *first, last = every[:MOST_NAMED] + more
    return f"{', '.join(first)} and {last}" if first else last


def in_checks(count: int, results: Sequence[Result]) -> str:
    """So many of a claim's checks, of which `results` are those that ran."""
    left = not_run(results)
    return f"in {count} of its {len(results) + left} checks" + f" ({left} not run)" * bool(left)


def extent(results: Sequence[Result]) -> str:
    """What must follow the word for a claim, if it passed with some of its checks left out."""
    passes = sum(each.verdict in PASSES for each in results)
    return f" {in_checks(passes, results)}" * (whole_standing(results) == PARTLY_RUN)


def claimed(result: Result) -> str:
    """The bound, or the law with its tolerance."""
    if result.bound is not None:
        return f"{'≤' if result.relation == 'at most' else '≥'} {figure(result.bound)}"
    within = f" ± {figure(result.tolerance)}" if result.tolerance else ""
    return f"= {figure(result.law)}{within}" if result.law is not None else ""


def measured(result: Result) -> str:
    if result.low is None:
        return figure(result.estimate)
    return f"{figure(result.estimate)} [{figure(result.low)}, {figure(result.high)}]"


def summary(report: Report) -> str:
    counts = Counter(result.verdict for result in report.results)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    if steps := sum(r.verdict is Verdict.PROVED and bool(r.step) for r in report.results):
        verdicts = verdicts.replace("proved", f"proved ({counted(steps, 'step')} among them)")
    failed = sum(result.failed for result in report.results)
    fates = [result.canary.fate for result in report.results if result.canary]
    setting = ", ".join([f"seed {report.seed}", f"profile {report.profile}", *report.overrides])
    checks = counted(len(report.results), "check")
    return (
        f"{checks}: {verdicts}; {failed} not as expected. "
        f"Canaries refuted: {fates.count('refuted')} of {len(fates)}.\n"
        f"The chance that any interval is wrong is at most {report.alpha:g} ({setting})."
    )
