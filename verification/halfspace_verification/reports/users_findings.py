"""A plain conclusion on a user's learner, distribution or conjecture."""

from collections.abc import Iterable, Sequence

from halfspace_verification.reports.figures import (
    MOST_NAMED,
    claimed,
    counted,
    extent,
    figure,
    listed,
    measured,
    percent,
)
from halfspace_verification.reports.guarantee_rows import (
    GUARANTEES,
    distribution_of,
    rate,
    rows_of,
    target_of,
)
from halfspace_verification.results import Report, Result, not_run
from halfspace_verification.running import expected_failures
from halfspace_verification.verdicts import PASSES, Verdict


def conclude(name: str, report: Report) -> tuple[str, list[str]]:
    """A headline, and the sentences under it. The names of its checks tell what kind it is."""
    results = [each for each in report.results if each.claim == name]
    if name == expected_failures.CLAIM:
        return f"Stale among the expected failures: {listed(each.name for each in results)}.", []
    if any(rows_of(each, results) for each in GUARANTEES):
        headline, details = _of_learner(name, results)
    elif {each.name for each in results} <= {"independence", "margin"}:
        headline, details = _of_distribution(name, results, report)
    else:
        headline, details = _of_conjecture(name, results)
    causes = dict.fromkeys(each.detail for each in results if each.verdict is Verdict.BROKEN)
    details += [f"Its code is broken: {cause}" for cause in causes]
    return headline, details


def _of_learner(name: str, results: Sequence[Result]) -> tuple[str, list[str]]:
    words, details, target, passes = [], [], "", 0
    for guarantee in GUARANTEES:
        if not (rows := rows_of(guarantee, results)):
            continue
        target = target_of(rows[0])
        rows.sort(key=lambda each: -(each.estimate or 0))
        refuted, open_ended = _refuted(rows), _open(rows)
        tried = counted(len(rows), "distribution")
        bound = next((each.bound for each in rows if each.bound is not None), None)
        allowed = f"{guarantee.symbol} = {percent(bound)} of the time"
        if refuted:
            words.append(f"NOT {guarantee.adjective}")
            where = listed(
                f"{distribution_of(each)} ({percent(each.estimate)})" for each in refuted
            )
            details.append(
                f"{guarantee.failure} over {allowed} on {len(refuted)} of {tried}: {where}."
            )
        elif open_ended:
            words.append(f"not shown to be {guarantee.adjective}")
        else:
            on = f" on {listed(map(distribution_of, rows))}" * bool(not_run(results))
            words.append(guarantee.adjective + on)
            passes += 1
            most = f"{rate(rows[0])}, on {distribution_of(rows[0])}" if rows[0].estimate else "0%"
            details.append(
                f"{guarantee.failure} at most {allowed}, on {tried}. The most seen is {most}."
            )
        if open_ended:
            where = listed(map(distribution_of, open_ended))
            details.append(f"No verdict on {guarantee.name} for {where}.")
        details += [
            f"The worst that a search found for {guarantee.name}, at {rate(each)}: "
            f"{each.distribution.description}."
            for each in rows
            if each.distribution and each.estimate is not None
        ]
    joined = (", but is " if passes == 1 else " and ").join(words)
    if passes:
        details.append("A pass speaks only of the distributions that were run.")
    return f"{name} is {joined}, at {target}.", details


def _of_distribution(name: str, results: Sequence[Result], report: Report) -> tuple[str, list[str]]:
    phrases = {
        "independence": ("has independent rows", "has rows that are NOT independent"),
        "margin": ("has its declared margin", "does NOT have its declared margin"),
    }
    said = [
        f"has no verdict on {each.name}"
        if _open([each])
        else phrases[each.name][each.verdict is Verdict.REFUTED]
        for each in results
    ]
    under = [
        (f"{guarantee.name} of {each.claim}", each)
        for guarantee in GUARANTEES
        for each in rows_of(guarantee, report.results)
        if distribution_of(each) == name
    ]
    fates = {
        "It refutes the": [f"{what} ({percent(r.estimate)})" for what, r in under if _refuted([r])],
        "It supports the": [what for what, result in under if _passed(result)],
        "It gave no verdict on the": [what for what, result in under if _open([result])],
    }
    details = [f"{opening} {listed(parts)}." for opening, parts in fates.items() if parts]
    hedge = ", as far as tested" * all(map(_passed, results))
    return f"{name} {' and '.join(said)}{hedge}.", details


def _of_conjecture(name: str, results: Sequence[Result]) -> tuple[str, list[str]]:
    refuted, open_ended = _refuted(results), _open(results)
    checks = counted(len(results), "check")
    details = [
        f"{each.name}: claimed {claimed(each)}, measured {measured(each)}."
        if measured(each)
        else f"{each.name}: {each.detail}."
        for each in refuted[:MOST_NAMED]
    ]
    if open_ended:
        details.append(f"No verdict on {listed(each.name for each in open_ended)}.")
    if refuted:
        return f"{name} is REFUTED by {len(refuted)} of {checks}.", details
    if open_ended:
        return f"{name} has no verdict in {len(open_ended)} of {checks}.", details
    if slack := [each for each in results if each.slack]:
        least = min(slack, key=lambda each: each.slack or 0)
        details.append(f"Its least slack is {figure(least.slack)}, at {least.name}.")
    return f"{name} is supported{extent(results) or f' by {checks}'}, which is no proof.", details


def _passed(result: Result) -> bool:
    return result.verdict in PASSES and not result.failed


def _refuted(results: Iterable[Result]) -> list[Result]:
    return [each for each in results if each.verdict is Verdict.REFUTED]


def _open(results: Iterable[Result]) -> list[Result]:
    return [each for each in results if not _passed(each) and each.verdict is not Verdict.REFUTED]
