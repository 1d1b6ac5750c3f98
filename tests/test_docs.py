"""The README and the manual say what the code does."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from PySide6.QtCore import QUrl

from helpers import ROOT
from scoreviz.gui.dialogs.manual import Manual

MANUAL = ROOT / "resources" / "manual"
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_catalogue_page_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "catalogue_page.py"))["page"]
    assert (MANUAL / "catalogue.md").read_text(encoding="utf-8") == page()


def test_the_gallerys_commands_parse_and_have_their_pictures(run, tmp_path):
    commands = runpy.run_path(str(ROOT / "scripts" / "gallery.py"))["commands"]()
    shown = re.findall(r"\]\((gallery-.+?)\)", (MANUAL / "gallery.md").read_text(encoding="utf-8"))
    assert list(commands) == shown
    assert set(shown) == {picture.name for picture in MANUAL.glob("gallery-*")}
    for command, _, *options in commands.values():
        assert run(command, str(tmp_path / "scene.scoreviz"), *options)[0] == 0, options


def test_help_shows_the_gallerys_pictures(app):
    app.menu("shortcuts")
    manual = app.dialog(Manual)
    manual.open_page("gallery")
    document = manual.page.document()
    picture = document.resource(document.ResourceType.ImageResource, QUrl("gallery-risk.png"))
    assert picture.deviceIndependentSize().width() == pytest.approx(170 / 25.4 * 96, abs=1)


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *MANUAL.glob("*.md")):
        for target in re.findall(r"\]\((?!http|#)(.+?)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_readme_runs(run, tmp_path, monkeypatch, capsys):
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(
        r"^scoreviz ((?:explain|export|train|classes|list|check)\b.*)$", README, re.MULTILINE
    )
    assert len(commands) >= 4
    for command in commands:
        assert run(*shlex.split(command))[0] == 0, command
    Path("example.py").write_text(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], "utf-8")
    runpy.run_path("example.py")
    assert capsys.readouterr().out.startswith("0.633")


def test_help_shows_every_page(app):
    app.menu("shortcuts")
    manual = app.dialog(Manual)
    assert "Ctrl+E" in manual.page.toPlainText()
    shown = set()
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        shown.add(manual.page.toPlainText().splitlines()[0])
    pages = [page for page in MANUAL.glob("*.md") if page.name != "README.md"]
    assert shown == {page.read_text(encoding="utf-8").splitlines()[0][2:] for page in pages}
