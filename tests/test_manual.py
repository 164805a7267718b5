"""The manual is true: its examples run, its links lead somewhere, its reference is current."""

import re

import pytest

from explorer.analyses import reference, registry
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    names = {}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)
    assert "explorer" in names


def test_links_lead_to_files_and_every_page_is_linked():
    linked = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text("utf-8"))
    }
    assert [path for path in linked if not path.exists()] == []
    assert [page for page in PAGES[1:] if page not in linked] == []


def test_the_reference_matches_the_declarations():
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == reference.page()


@pytest.mark.parametrize("name", registry.names())
def test_every_parameter_has_a_sentence_of_help(name):
    analysis = registry.create(name)
    assert [each for each in analysis.settings() if not analysis.param[each].doc] == []
