"""The manual, inside the app, with a search. Its index page gives the order of the others."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

from scoreviz.gui.dialogs.common import ToolWindow, resize_within_screen
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import column, named, row
from scoreviz.gui.widgets.buttons import add_action
from scoreviz.gui.widgets.fields import TextField

_FOLDER = files("scoreviz_resources") / "manual"
_PLACE = Qt.ItemDataRole.UserRole  # a page's name, and a position in that page's text


def _page(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text(encoding="utf-8")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


@cache
def _paragraphs(name: str) -> list[tuple[int, str, int]]:
    """Return the heading level, the text and the position of each paragraph or cell of a page."""
    document = QTextDocument()
    document.setMarkdown(_page(name))
    return [(b.blockFormat().headingLevel(), b.text(), b.position()) for b in _blocks(document)]


def _search(index: list[tuple[str, str]], words: list[str]) -> list[tuple[str, str, int]]:
    """Return a label, a page and a position for each paragraph with every word, headings first."""
    found = []
    for title, name in index:
        for is_heading, text, position in _paragraphs(name) if name else ():
            if all(word in text.lower() for word in words):
                start = text.rfind(" ", 0, max(0, text.lower().index(words[0]) - 8)) + 1
                label = f"{title}\n    {'…' if start else ''}{text[start : start + 60]}"
                found.append((not is_heading, (label, name, position)))
    found.sort(key=lambda each: each[0])
    return [match for _, match in found] or [("No page has these words.", "", 0)]


class _PageView(QTextBrowser):
    """Shows a page, with its pictures at half their size in pixels, or less if room is short."""

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        picture = QImage.fromData((_FOLDER / QUrl(name).fileName()).read_bytes())
        ratio, smooth = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
        width = min(picture.width() / 2, self.width() - 60)  # less margins and scroll bar
        picture = picture.scaledToWidth(round(ratio * width), smooth)
        picture.setDevicePixelRatio(ratio)
        return picture

    def show_place(self, name: str, position: int) -> None:
        """Show a page, scrolled to a position in its text."""
        self.setMarkdown(_page(name))
        (batch := QTextCursor(self.document())).beginEditBlock()  # to lay the page out only once
        # Qt's Markdown has no style sheet, and its tables and paragraphs come out cramped.
        for table in self.document().rootFrame().childFrames():
            style = table.format().toTableFormat()
            style.setCellPadding(4)
            style.setBottomMargin(10)
            table.setFrameFormat(style)
        for block in _blocks(self.document()):
            spacing, cursor = block.blockFormat(), QTextCursor(block)
            if not (spacing.hasProperty(spacing.Property.BlockCodeFence) or cursor.currentTable()):
                spacing.setTopMargin(18 if spacing.headingLevel() > 1 else 8)
                spacing.setBottomMargin(8)
                cursor.setBlockFormat(spacing)
        batch.endEditBlock()
        block = self.document().findBlock(position)
        self.setTextCursor(QTextCursor(block))
        top = self.document().documentLayout().blockBoundingRect(block).top()
        self.verticalScrollBar().setValue(round(top) - 60)


class Manual(ToolWindow):
    """Shows the list of the manual's pages, or of a search's results, beside the chosen page."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "scoreviz manual")
        # A group of pages is a heading of the index, and has no name.
        self._index = re.findall(r"^(?:## |\| \[)([^]\n]+)(?:]\((.+?)\.md)?", _page("README"), re.M)
        field = self.search = TextField("manual_search", "Search the manual")
        field.setClearButtonEnabled(True)
        field.setPlaceholderText("Search all pages (Ctrl+F)")
        self.search.textChanged.connect(self._fill_list)
        self.search.returnPressed.connect(self._show_next)
        self.contents = named(QListWidget(), "manual_list", "Pages or search results")
        self.contents.setSpacing(2)
        self.contents.setFixedWidth(280)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentItemChanged.connect(self._show_item)
        self.page = named(_PageView(openLinks=False), "manual_page", "Manual page")
        self.page.anchorClicked.connect(self._follow)
        self.page.document().setDocumentMargin(18)
        self.setLayout(row(column(field, self.contents), self.page, margin=8, growing=[self.page]))
        add_action(self, "Search", field.setFocus, "Ctrl+F").triggered.connect(field.selectAll)
        resize_within_screen(self, 1100, 680)

    def open_page(self, name: str, anchor: str = "") -> None:
        """Show a page, at the heading that a link's `anchor` names."""
        self.show()
        self.raise_()
        self.activateWindow()
        self.page.setFocus()
        self.search.clear()
        self._fill_list("")
        self.contents.setCurrentRow([each for _, each in self._index].index(name))
        for is_heading, text, position in _paragraphs(name):
            if is_heading and re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) == anchor:
                self.page.show_place(name, position)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            self.open_page(link.fileName().removesuffix(".md") or self._shown, link.fragment())
        else:
            QDesktopServices.openUrl(link)

    def _fill_list(self, query: str) -> None:
        """List the paragraphs that have every word of the query, or with no query the pages."""
        self.contents.clear()
        words = query.lower().split()
        pages = [(title, name, 0) for title, name in self._index]
        for label, name, position in _search(self._index, words) if words else pages:
            item = QListWidgetItem(label, self.contents)
            item.setData(_PLACE, (name, position))
            if not name:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(body_font(bold=True))
        if words:
            self._show_next()

    def _show_next(self) -> None:
        self.contents.setCurrentRow((self.contents.currentRow() + 1) % self.contents.count())

    def _show_item(self, item: QListWidgetItem | None) -> None:
        if item is None or not item.flags():
            return
        self._shown, position = item.data(_PLACE)
        self.page.show_place(self._shown, position)
        if words := self.search.text().split():
            self.page.find(words[0])  # selects it
