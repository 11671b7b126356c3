"""What a run found, in sentences. Every one is made from the results, so none can outlive them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from halfspace_spec.catalogue import all_claims, errata_under, supports_of
from halfspace_spec.claim import Claim
from halfspace_verification.reports import users_findings
from halfspace_verification.reports.figures import (
    counted,
    extent,
    in_checks,
    listed,
    percent,
    tally,
)
from halfspace_verification.reports.guarantee_rows import (
    GUARANTEES,
    Guarantee,
    distribution_of,
    rate,
    rows_of,
    target_of,
)
from halfspace_verification.results import CUT, PARTLY_RUN, Report, Result, standing, whole_standing
from halfspace_verification.verdicts import PASSES, Evidence, Verdict

GROUPS = {
    "yours": "Yours",
    "paper": "From the paper",
    "ours": "Ours, not peer-reviewed",
    "errata": "Errata",
}

UNDECIDED = (Verdict.INCONCLUSIVE, Verdict.VACUOUS, Verdict.UNTESTED)


@dataclass(frozen=True)
class Conclusion:
    claim: str
    """The one that it is about, if there is one."""
    tone: str
    """A standing, which gives the colour."""
    headline: str
    details: Sequence[str] = ()


def by_claim(report: Report) -> dict[str, list[Result]]:
    grouped: dict[str, list[Result]] = {}
    for result in report.results:
        grouped.setdefault(result.claim, []).append(result)
    return grouped


def by_group(names: Iterable[str]) -> dict[str, list[str]]:
    """Claim ids under the keys of `GROUPS`, without the empty ones."""
    ours = {"paper": "paper", "erratum": "errata"}
    known = {name: ours.get(each.origin, "ours") for name, each in all_claims().items()}
    groups: dict[str, list[str]] = {group: [] for group in GROUPS}
    for name in names:
        groups[known.get(name, "yours")].append(name)
    return {group: members for group, members in groups.items() if members}


def conclusions(report: Report) -> list[Conclusion]:
    """On each main result, on each other group of our claims, and on each function of a user's."""
    grouped, found = by_claim(report), []
    groups = by_group(grouped)
    main = [name for name in groups.get("paper", []) if all_claims()[name].main_result]
    found += [of_main_result(all_claims()[name], report) for name in main]
    for group, label in (
        ("paper", "The paper's other claims" if main else "The paper's claims"),
        ("ours", "Our own claims"),
        ("errata", "Errata"),
    ):
        if rest := {name: grouped[name] for name in groups.get(group, []) if name not in main}:
            found.append(_of_group(label, rest))
    for name in groups.get("yours", []):
        said = users_findings.conclude(name, report)
        found.append(Conclusion(name, whole_standing(grouped[name]), *said))
    whys = (each.detail for each in report.results if each.verdict is Verdict.MEASURED)
    return found + [Conclusion("", Verdict.MEASURED, why) for why in dict.fromkeys(whys) if why]


def of_main_result(claim: Claim, report: Report) -> Conclusion:
    """Its tone is a pass only if all its checks ran, and nothing that ran casts doubt on it."""
    grouped = by_claim(report)
    results = grouped.get(claim.id, [])
    word, repairs = standing(results), errata_under(claim.id)
    doubts = [
        f"{each.id} ({found})"
        for each in (*supports_of(claim.id), *repairs)
        if each.id in grouped and (found := _doubt(each.id, grouped[each.id]))
    ]
    if word in PASSES:
        passed = counted(sum(each.verdict in PASSES for each in results), "check")
        said = f"{word} after {counted(len(repairs), 'repair')}{extent(results) or f' ({passed})'}"
    elif word is Verdict.MEASURED:
        said = "neither supported nor refuted, only measured"
    else:
        behind = sum(each.failed if word == "failed" else each.verdict == word for each in results)
        said = f"{'FAILED' if word == 'failed' else word} {in_checks(behind, results)}"
        said = said if behind else "not tested in this run"
    if any(each.startswith(f"{claim.id}:") for each in report.overrides):
        said += ", with your constant"
    if cuts := _cuts(results):
        said += f"; {CUT} {min(cuts.values()):,g}×"
    details = [f"Its proof also needs {listed(doubts)}."] if doubts else []
    if word is Verdict.MEASURED:
        details += [
            f"{guarantee.failure} in {rate(each)} of {counted(each.trials or 0, 'trial')} "
            f"on {distribution_of(each)}."
            for guarantee in GUARANTEES
            for each in rows_of(guarantee, results)
        ]
    tone = Verdict.INCONCLUSIVE if doubts and word in PASSES else whole_standing(results)
    return Conclusion(claim.id, tone, f"{claim.name}: {said}.", details)


def what_was_run(results: Sequence[Result]) -> Iterator[str]:
    """For a main result: a sentence for each guarantee, one for the slack, and one for the rest."""
    told = set(_cuts(results))
    for guarantee in GUARANTEES:
        rows = [each for each in rows_of(guarantee, results) if each.bound is not None]
        if not rows:
            continue
        told |= {each.check for each in rows}
        yield _runs_of(guarantee, rows)
    for check, factor in _cuts(results).items():
        yield f"Slack: {CUT} {factor:,g}× before a check refutes it ({check})."
    if rest := [each for each in results if each.check not in told]:
        yield f"Other checks: {tally(each.verdict for each in rest)}."


def worst_failures(results: Sequence[Result]) -> list[Result]:
    """The failures worth a full account: of those with one cause, the farthest over its bound."""
    chosen: dict[object, Result] = {}
    for each in sorted(results, key=lambda each: each.slack or 0):
        if each.failed:
            alike = [g.name for g in GUARANTEES if rows_of(g, [each])]
            cause = each.verdict, each.detail, *(alike or [each.check])
            chosen.setdefault(each.detail if each.verdict is Verdict.BROKEN else cause, each)
    return [each for each in results if each in chosen.values()]


def _runs_of(guarantee: Guarantee, rows: Sequence[Result]) -> str:
    worst = max(rows, key=lambda each: (each.estimate or 0) / (each.bound or 1))
    where, name = f"{distribution_of(worst)} at {target_of(worst)}", guarantee.name.capitalize()
    seen = (
        f" {guarantee.failure} in {rate(worst)} of the trials, against "
        f"{guarantee.symbol} = {percent(worst.bound)}."
    ) * (worst.estimate is not None)
    modelled = tally(each.evidence for each in rows if each.evidence is not Evidence.MONTE_CARLO)
    modelled = modelled and f" ({modelled})"
    if len(rows) == 1:
        return f"{name} is {worst.verdict} on {where}{modelled}.{seen}"
    on = listed(dict.fromkeys(map(distribution_of, rows)))
    verdicts = tally(each.verdict for each in rows)
    return f"{name}, on {on}: {verdicts}{modelled}. The hardest was {where}.{seen}"


def _doubt(name: str, results: Sequence[Result]) -> str:
    word, erratum = standing(results), all_claims()[name].fault
    unsettled = ("failed", Verdict.BROKEN, Verdict.INCONCLUSIVE, Verdict.VACUOUS)
    return word if word in unsettled or (word is Verdict.REFUTED and not erratum) else ""


def _of_group(label: str, grouped: dict[str, list[Result]]) -> Conclusion:
    words = {name: whole_standing(results) for name, results in grouped.items()}
    doubts = {name: word for name in grouped if (word := _doubt(name, grouped[name]))}
    details = [
        f"{word.capitalize()}: {listed(name for name in doubts if doubts[name] == word)}."
        for word in dict.fromkeys(doubts.values())
    ]
    said, every = tally(words.values()), [each for rows in grouped.values() for each in rows]
    if label == "Errata" and set(words.values()) == {Verdict.REFUTED}:
        said = f"{counted(len(words), 'printed step')} refuted, as expected"
    elif len(words) == 1:
        label, said, details = *words, standing(every) + extent(every), []
    tone: str = standing(every)
    tone = PARTLY_RUN if tone in PASSES and PARTLY_RUN in words.values() else tone
    return Conclusion("", tone, f"{label}: {said}.", details)


def _cuts(results: Iterable[Result]) -> dict[str, float]:
    return {r.check: r.beside[CUT] for r in results if CUT in r.beside and not r.failed}
