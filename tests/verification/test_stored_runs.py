"""Reports of every released format still open whole."""

import json
from pathlib import Path

import pytest

from halfspace_verification.conformance.report import ConformanceReport
from halfspace_verification.reports import junit
from halfspace_verification.reports.html import render
from halfspace_verification.results import Report, standing

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    ("name", "kind", "status"),
    [
        ("report-1.json", Report, 1),
        ("outputs-1/verify.json", Report, 3),
        ("outputs-1/conform.json", ConformanceReport, 0),
        ("report-2.json", Report, 0),
    ],
)
def test_a_stored_report_loses_no_field(name, kind, status):
    text = (STORED / name).read_text("utf-8")
    report, stored = kind.model_validate_json(text), json.loads(text)
    again = report.model_dump(mode="json")
    for then, now in zip(stored.pop("results"), again["results"], strict=True):
        assert then.items() <= now.items()
    assert stored.items() <= again.items() and report.exit_status == status


def test_a_proved_of_format_1_keeps_its_word_and_passes_but_proves_no_claim():
    report = Report.model_validate_json((STORED / "outputs-1/verify.json").read_bytes())
    old = [each for each in report.results if each.verdict == "proved"]
    assert {each.word for each in old} == {"proved (format 1)"}
    assert standing(old) == "checked"
    assert standing([each for each in old if each.evidence == "symbolic"]) == "untested"
    xml = junit.render(report.model_copy(update={"results": old}))
    assert 'failures="0" errors="0" skipped="0"' in xml


def test_the_page_of_a_program_counts_the_checks_of_an_operation():
    """Only the exact level ran, so `checked` alone would say too much of `round`."""
    report = ConformanceReport.model_validate_json((STORED / "outputs-1/conform.json").read_bytes())
    assert ">8 passed</span></summary>" in render(report)
