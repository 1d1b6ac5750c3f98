"""The README and the manual say what the code does."""

import argparse
import re
import runpy
import shlex
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from helpers import ROOT
from helpers.driver import CONTROL, LEFT
from scoreviz.app.cli import COMMANDS, _main_parser
from scoreviz.core.arguments import Parser
from scoreviz.gui.dialogs.manual import Manual

MANUAL = ROOT / "resources" / "manual"
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = {page.stem: page.read_text(encoding="utf-8") for page in sorted(MANUAL.glob("*.md"))}


@pytest.fixture
def manual(app):
    app.menu("manual")
    manual = app.dialog(Manual)
    app.wait(lambda: manual.isAncestorOf(QApplication.focusWidget()))
    return manual


def title_of(manual):
    return manual.page.toPlainText().splitlines()[0]


def cursor_is_in_view(manual):
    return manual.page.viewport().rect().contains(manual.page.cursorRect())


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
    manual.resize(1100, 680)  # the tests' screen is narrower
    manual.open_page("gallery")
    document = manual.page.document()
    picture = document.resource(document.ResourceType.ImageResource, QUrl("gallery-risk.png"))
    assert picture.deviceIndependentSize().width() == pytest.approx(170 / 25.4 * 96, abs=1)


def test_help_shows_the_window_s_picture_within_the_page(manual):
    document = manual.page.document()
    picture = document.resource(document.ResourceType.ImageResource, QUrl("window.png"))
    assert 400 < picture.deviceIndependentSize().width() < manual.page.viewport().width()
    assert manual.page.horizontalScrollBar().maximum() == 0


def test_every_picture_is_used_and_small():
    for picture in MANUAL.glob("*.png"):
        assert any(f"]({picture.name})" in text for text in PAGES.values()), picture.name
        assert picture.stat().st_size < 100_000, picture.name


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *MANUAL.glob("*.md")):
        links = re.findall(r"\]\((?!http)([^#)]*)#?(.*?)\)", page.read_text(encoding="utf-8"))
        for file, anchor in links:
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                anchors = [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
                assert anchor in anchors, (page.name, file, anchor)


def test_every_command_in_the_manual_parses():
    text = "\n".join([README, *PAGES.values()]).replace("\\\n", "")
    blocks = "".join(re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.M | re.DOTALL))
    commands = re.findall(r"^(?:\$ )?scoreviz (.*)$", blocks, re.M)
    assert len(commands) > 40
    for command in commands:
        words, arguments = shlex.split(command, comments=True), argparse.Namespace()
        _main_parser().read(words, arguments)
        if arguments.rest and not Path(words[0]).suffix:  # else it opens the window
            name, *rest = arguments.rest
            parser = Parser(name, "")
            COMMANDS[name].add_arguments(parser)
            parser.read(rest, arguments)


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


def test_a_search_covers_every_page_and_leads_to_the_place(app, manual):
    app.press(Qt.Key.Key_F, CONTROL)
    QTest.keyClicks(QApplication.focusWidget(), "XECJK latex")
    assert manual.contents.count() == 1 and title_of(manual) == "Exporting"
    assert manual.page.textCursor().selectedText() == "xeCJK" and cursor_is_in_view(manual)
    assert manual.page.verticalScrollBar().value() > 0

    app.press(Qt.Key.Key_F, CONTROL)  # selects the old words, so typing replaces them
    QTest.keyClicks(QApplication.focusWidget(), "bfloat16")
    titles = set()
    for _ in range(manual.contents.count()):
        app.press(Qt.Key.Key_Return)
        assert manual.page.textCursor().selectedText() == "bfloat16" and cursor_is_in_view(manual)
        titles.add(title_of(manual))
    having = [text for name, text in PAGES.items() if "bfloat16" in text and name != "README"]
    assert titles == {text.splitlines()[0][2:] for text in having} and len(titles) > 1


def test_a_click_opens_a_result_and_an_empty_search_lists_the_pages(app, manual):
    pages = manual.contents.count()
    app.type(manual.search, "landscape", enter=False)
    assert manual.page.textCursor().block().text() == "The landscape"  # headings come first
    second = manual.contents.visualItemRect(manual.contents.item(1)).center()
    QTest.mouseClick(manual.contents.viewport(), LEFT, pos=second)
    assert manual.page.textCursor().block().text() != "The landscape"
    assert manual.page.textCursor().selectedText() == "landscape" and cursor_is_in_view(manual)
    app.type(manual.search, "([zzz")
    assert manual.contents.item(0).text() == "No page has these words." and manual.isVisible()
    app.type(manual.search, "", enter=False)
    assert manual.contents.count() == pages


def test_a_link_leads_to_its_heading(manual):
    manual.open_page("formulas")
    assert manual.page.find("any name")
    cursor = manual.page.textCursor()
    cursor.setPosition(cursor.position() - 2)
    QTest.mouseClick(manual.page.viewport(), LEFT, pos=manual.page.cursorRect(cursor).center())
    assert manual.page.textCursor().block().text() == "Names and their roles"
    assert cursor_is_in_view(manual)
