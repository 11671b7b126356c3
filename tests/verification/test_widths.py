"""Tables and notes fit a pipe's 80 columns, and lose nothing by it."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from halfspace_verification.comparison.document import Comparison
from halfspace_verification.conformance.report import ConformanceReport
from halfspace_verification.conformance.survey import FaultSurvey
from halfspace_verification.reports import comparison, faults
from halfspace_verification.reports.conformance import show_conformance
from halfspace_verification.reports.studies import show_table
from halfspace_verification.reports.tables import Table

STORED = Path(__file__).parents[1] / "stored"

cells = st.lists(st.text("ab-/,[", min_size=1, max_size=36), max_size=3).map(" ".join)


def words(text):
    return Counter(text.replace("─", "").split())


@pytest.mark.parametrize(
    ("name", "kind", "show"),
    [
        ("comparison-1.json", Comparison, lambda found: comparison.study_of(found).show()),
        ("outputs-1/faults.json", FaultSurvey, lambda found: faults.rendering(found).show()),
        ("outputs-1/conform.json", ConformanceReport, show_conformance),
    ],
)
def test_a_pipe_gets_every_word_within_80_columns(name, kind, show, capsys, monkeypatch):
    def shown(columns):
        monkeypatch.setenv("COLUMNS", columns)
        show(kind.model_validate_json((STORED / name).read_bytes()))
        return capsys.readouterr().out

    narrow, wide = shown("80"), shown("1000")
    assert max(map(len, narrow.splitlines())) <= 80 < max(map(len, wide.splitlines()))
    assert words(wide) <= words(narrow)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=12))
def test_a_table_splits_no_word(columns):
    headings, row = zip(*columns, strict=True)
    out = Console(width=80)
    with out.capture() as shown:
        show_table(out, Table(headings, [row]))
    assert max(map(len, shown.get().splitlines())) <= 80
    assert words(" ".join(headings + row)) <= words(shown.get())
