"""The docs' examples run and print what is shown, and their links lead somewhere.

In a `console` block each `$` line is run, and the lines under it are its output. A `text` block
straight after a `python` block is that block's output. `...` stands for any text. A block that
follows "as `NAME.py`:" is saved under that name. Blocks marked `sh` need minutes or a user's own
files, so they are only parsed. One marked `console slow` is run by `pytest -m slow`.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from halfspace_verification.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    page for each in ("", "docs", "spec", "examples") for page in (ROOT / each).glob("*.md")
)
BODY = r"((?:(?!```).*\n)*)```\n"


def found(pattern, page):
    return re.findall(pattern, page.read_text("utf-8"), re.M)


def blocks(page, language):
    return found(rf"^```{language}\n{BODY}", page)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


def shows(shown, printed):
    """Spaces do not count, since the width of the terminal decides where lines break."""
    parts = (re.escape("".join(part.split())) for part in shown.split("..."))
    return bool(re.fullmatch(".*".join(parts), "".join(printed.split())))


@pytest.fixture
def scratch(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name, source in found(rf"as\s`(\w+\.py)`:\n\n```python\n{BODY}", page):
        (tmp_path / name).write_text(source, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


def run_console(block, halfspace):
    """A command must exit 0, unless `echo $?` follows it and shows another status."""
    pattern = r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?"
    for command, shown, expected in re.findall(pattern, block.replace("\\\n", ""), re.M):
        program, *arguments = shlex.split(command, comments=True)
        if program == "halfspace":
            ran = halfspace(*arguments)
            status, printed = ran.status, ran.out
        else:
            ran = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
            status, printed = ran.returncode, ran.stdout
        assert status == int(expected or 0), (command, ran)
        assert not shown or shows(shown, printed), f"$ {command}\n{printed}"


def test_shown_output_may_leave_out_only_what_it_marks():
    assert shows("a b\n...\nd\n", "a\nb c d") and shows("...\nc ...", "a b c d")
    assert not any(shows(each, "a b c d") for each in ("a b", "a ... e", "c ... a ...", "a . c d"))


@pages_with("python")
def test_python_examples_run(page, scratch, capsys):
    names = {"__name__": "example"}
    for source, shown in found(rf"^```python\n{BODY}(?:\n```text\n{BODY})?", page):
        exec(source, names)
        printed = capsys.readouterr().out
        assert not shown or shows(shown, printed), printed


@pages_with("console")
def test_console_examples_run(page, scratch, halfspace):
    for block in blocks(page, "console"):
        run_console(block, halfspace)


@pytest.mark.slow
@pages_with("console slow")
def test_slow_console_examples_run(page, scratch, halfspace):
    for block in blocks(page, "console slow"):
        run_console(block, halfspace)


@pages_with("(?:sh|console slow)")
def test_long_commands_parse(page):
    known = typer.main.get_command(build_app()).commands
    text = "".join(blocks(page, "(?:sh|console slow)")).replace("\\\n", "")
    for line in re.findall(r"^(?:\$ )?halfspace (.*)", text, re.M):
        name, *arguments = shlex.split(line, comments=True)
        assert known[name].make_context(name, arguments).params is not None


def anchors(page):
    headings = found(r"^#+ (.*)", page)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_lead_to_files_and_headings():
    dead = []
    for page in PAGES:
        for path, anchor in found(r"\]\((?=[#\w.])([\w./-]+\.\w+|[\w./-]+/|)(?:#([^)]+))?\)", page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append((page.name, path, anchor))
    assert dead == []
