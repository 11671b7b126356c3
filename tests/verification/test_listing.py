"""The report on the terminal, and the findings with which it ends."""

import shlex

import pytest

from halfspace_spec.catalogue import all_claims
from halfspace_verification.registry import Setting, select
from halfspace_verification.reports.findings import conclusions
from halfspace_verification.reports.html import render
from halfspace_verification.reports.listing import show_report
from halfspace_verification.results import Report, Result, StoredDistribution

AT = "@0.2,0.7,0.3,0.1"


def row(check, verdict="supported", **fields):
    usual = {"expected": "supported", "evidence": "monte-carlo", "implementation": ""}
    usual |= {"instance": {}, "replay": f"halfspace verify {check} --seed 0 '--file=my file.py'"}
    return Result(claim=check.partition("/")[0], check=check, verdict=verdict, **usual | fields)


def rate(check, estimate, bound=0.3, **fields):
    verdict = "refuted" if estimate > bound else "supported"
    return row(check + AT, verdict, bound=bound, estimate=estimate, **fields)


def report(*results, **fields):
    return Report(seed=0, profile="quick", results=list(results), **fields)


def as_expected():
    words = {name: "refuted" if c.fault else "supported" for name, c in all_claims().items()}
    return [row(f"{name}/usual", word, expected=word) for name, word in words.items()]


def said(*results, **fields):
    found = conclusions(report(*results, **fields))
    return " ".join(" ".join([each.headline, *each.details]) for each in found)


@pytest.fixture
def shown(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def show(results, every_check):
        show_report(report(*results), every_check)
        out = capsys.readouterr().out
        assert max(map(len, out.splitlines())) <= 80
        return out

    return show


def test_the_default_has_a_line_for_each_claim_and_fits_100(shown):
    lines = shown(as_expected(), every_check=False).splitlines()
    standings = dict(line.split()[:2] for line in lines if " " in line)
    assert set(all_claims()) <= set(standings) and len(lines) <= 100
    assert (standings["lemma-3.2"], standings["lemma-2.1"]) == ("supported*", "supported")
    assert "Theorem 1.3: supported after 3 repairs (1 check)." in lines
    assert lines[-1].startswith("Errata: ") and not any("usual" in line for line in lines)


@pytest.mark.parametrize("verdict", ["refuted", "inconclusive"])
def test_only_a_claim_in_trouble_has_its_checks_listed(shown, verdict):
    out = shown([*as_expected(), row("lemma-b.2/odd", verdict)], every_check=False)
    assert out.count(" usual\n") == 1 and " odd\n" in out
    word = "failed" if verdict == "refuted" else verdict
    assert out.count(f"Its proof also needs lemma-b.2 ({word}).") == 2  # Theorems 1.3 and 1.4


def test_the_option_lists_every_check(halfspace, monkeypatch):
    monkeypatch.setattr(
        "halfspace_verification.verify.verify", lambda *_, **__: report(row("lemma-2.1/usual"))
    )
    listed = [" usual" in halfspace("verify", *more).out for more in ([], ["--checks"], ["x"])]
    assert listed == [False, True, True]


def test_a_row_shows_a_laws_tolerance_and_what_a_proof_assumes(shown):
    law = row("lemma-2.1/law", law=0.25, tolerance=0.0125, estimate=0.25)
    given = {"expected": "proved", "domain": "all real z", "assumes": ["Cauchy–Schwarz"]}
    out = shown([law, row("lemma-2.1/solver", "proved", **given)], every_check=True)
    assert "= 0.25 ± 0.0125" in out and "all real z" in out and "assumes: Cauchy–Schwarz" in out


def test_no_finding_on_a_theorem_outlives_its_results():
    assert said(row("theorem-1.4/a", "refuted"), row("theorem-1.4/b")) == (
        "Theorem 1.4: FAILED in 1 of its 2 checks."
    )
    excused = row("theorem-1.4/a", "refuted", expected="refuted")
    assert said(excused) == "Theorem 1.4: refuted in 1 of its 1 checks."
    assert "with your constant" in said(row("theorem-1.4/a"), overrides=["theorem-1.4:C=9"])
    survived = row("erratum-batches/witness", "checked", expected="refuted")
    assert said(survived) == "erratum-batches: failed."


def test_a_failing_learner_gets_one_replay_and_a_plain_conclusion(shown):
    found = StoredDistribution(description="a star with a light atom", atoms=[], masses=[])
    results = [
        rate("my-learner/replicability/pair", 0.1),
        rate("my-learner/replicability/mixture-0.7-0.5-12", 0.5),
        rate("my-learner/replicability/worst-found", 0.75, distribution=found),
        rate("my-learner/accuracy/pair", 0.02, bound=0.1),
    ]
    out = shown(results, every_check=True)
    assert all(each.name in out for each in results) and out.count("replay:") == 1
    pasted = out.split("replay: ")[1].split("\n\n")[0].replace("\\\n", "")
    assert shlex.split(pasted) == shlex.split(results[2].replay)
    text = said(*results)
    assert " ".join(out.replace("  - ", "").split()).endswith(text)
    assert text.startswith("my-learner is NOT replicable, but is accurate, at target (0.2, 0.7,")
    assert "on 2 of 3 distributions: worst-found (75%) and mixture-0.7-0.5-12 (50%)" in text
    assert "a star with a light atom" in text and "The most seen is 2%, on pair" in text


@pytest.mark.parametrize("verdict", ["inconclusive", "broken", "untested"])
def test_a_learner_with_an_open_check_is_not_called_replicable(verdict):
    text = said(rate("mine/replicability/pair", 0.1), row(f"mine/replicability/star{AT}", verdict))
    assert "mine is not shown to be replicable" in text and "for star" in text


def test_a_stale_expected_failure_is_not_taken_for_a_conjecture():
    stale = row("expected-failures/lemma-2.1/bound", "refuted")
    assert said(stale) == "Stale among the expected failures: lemma-2.1/bound."


def test_a_distribution_and_a_conjecture_get_conclusions():
    text = said(
        row("arc/independence"),
        row("arc/margin", "refuted"),
        rate("theorem-1.3/replicability/arc", 0.6),
        row("tail/a=1", "refuted", bound=0.1, estimate=0.16),
        row("tail/a=3", bound=0.1, estimate=0.01),
    )
    assert "arc has independent rows and does NOT have its declared margin." in text
    assert "It refutes the replicability of theorem-1.3 (60%)." in text
    assert "tail is REFUTED by 1 of 2 checks. a=1: claimed ≤ 0.1, measured 0.16." in text


def test_a_pass_of_some_checks_never_speaks_for_the_whole(shown):
    def some(check):
        return row(check, checks_of_claim=6)

    extent = "in 1 of its 6 checks (5 not run)"
    assert said(some("theorem-1.3/a")) == f"Theorem 1.3: supported after 3 repairs {extent}."
    assert said(some("lemma-2.1/a")) == f"lemma-2.1: supported {extent}."
    assert said(some("tail/a")) == f"tail is supported {extent}, which is no proof."
    assert said(some("lemma-2.1/a"), row("lemma-2.2/a", checks_of_claim=1)) == (
        "The paper's claims: 1 partly run, 1 supported."
    )
    learner = rate("mine/replicability/star", 0.1, checks_of_claim=6)
    assert said(learner).startswith("mine is replicable on star, at target")
    assert shown([learner], every_check=True).startswith(f"mine: supported {extent}\n")


def test_one_check_is_enough_to_fail_or_refute():
    failed = row("theorem-1.4/a", "refuted", checks_of_claim=6)
    assert said(failed) == "Theorem 1.4: FAILED in 1 of its 6 checks (5 not run)."
    erratum = row("erratum-batches/a", "refuted", expected="refuted", checks_of_claim=6)
    assert said(erratum) == "Errata: 1 printed step refuted, as expected."


@pytest.mark.parametrize("checks", [1, 6])
def test_pages_confirm_a_theorem_only_if_all_its_checks_ran(checks):
    found = report(row("theorem-1.3/a", checks_of_claim=checks))
    page, whole = render(found), checks == 1
    assert ("It holds for the repaired" in page) == whole
    assert ('<a class="tag supported repaired" href="#theorem-1.3"' in page) == whole
    for text in (page, found._repr_html_()):
        assert ("Not run: 5 of the 6 checks of theorem-1.3." in text) != whole


def test_a_saved_report_keeps_how_many_checks_were_left_out(halfspace, tmp_path):
    total, saved = len(select(["lemma-2.1"], Setting())), tmp_path / "report.json"
    extent = f"supported in 1 of its {total} checks ({total - 1} not run)"
    assert f"lemma-2.1: {extent}" in halfspace("verify", "lemma-2.1/law/k=4", "--json", saved).out
    assert f"In all: {extent}" in halfspace("explain", "lemma-2.1", "--report", saved).out
    saved.write_text(report(row("lemma-2.1/a")).model_dump_json(exclude_none=True))
    assert "does not say whether" in halfspace("explain", "lemma-2.1", "--report", saved).out
