"""The manual's Python runs, its console sessions print what they show, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from peviz.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for kind, text in EXAMPLE.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(text, page.name, "exec"), {"__name__": __name__})
            continue
        for command, shown in re.findall(r"^\$ peviz (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
            assert main(shlex.split(command)) < 2
            assert capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
