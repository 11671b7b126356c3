"""The generated parts of the README and of the docs."""

import runpy
import shutil
from pathlib import Path
from xml.etree import ElementTree

from halfspace_spec.schedules.empirical import empirical
from halfspace_verification.constants.survey import survey
from halfspace_verification.empirical.scaling import BASE, Point, Scaling, fitted
from halfspace_verification.learners import learner_named

ROOT = Path(__file__).parents[1]


def test_the_script_rewrites_its_own_sections_and_nothing_else(tmp_path):
    script = runpy.run_path(str(ROOT / "docs/findings.py"))
    docs, readme = tmp_path / "docs", tmp_path / "README.md"
    docs.mkdir()
    shutil.copy(ROOT / "docs/constants.md", docs)
    readme.write_text("before\n<!-- findings -->\nstale\n<!-- /findings -->\nafter\n")
    points = [Point(value=1 / x, target="", least=[x**5] * 2, paper=9, sharp=9) for x in (2, 4, 8)]
    measured = Scaling(
        seed=0, repeats=2, confidence=0.5, exponents=[fitted(learner_named(1), "tau", points)]
    )

    script["write"](docs, survey([name for name, _ in script["HEADLINES"]]), measured, measured)

    text = readme.read_text("utf-8")
    assert text.startswith("before\n<!-- findings -->\n![") and "stale" not in text
    assert text.endswith("\n<!-- /findings -->\nafter\n")
    assert "| 7 | 6 | 5.00 [5.00, 5.00] for τ from 0.5 to 0.125 |" in text
    assert "| 32 (32 to 32) |" in (docs / "constants.md").read_text("utf-8")
    assert "Algorithm 1" in "".join(ElementTree.parse(docs / "samples.svg").getroot().itertext())


def test_the_page_gives_the_samples_of_todays_empirical_schedules():
    page = (ROOT / "docs/constants.md").read_text("utf-8")
    assert all(f"| {empirical(each, BASE).parameters.samples:,} |" in page for each in (1, 2))


def test_the_table_of_cuts_is_that_of_the_stored_searches_and_todays_schedules(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs")
    table = runpy.run_path(str(ROOT / "docs/weak_spots.py"))["table"]()
    assert f"<!-- cuts -->\n{table}\n" in (ROOT / "docs/statistics.md").read_text("utf-8")
