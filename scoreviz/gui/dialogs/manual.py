"""The manual, inside the app. Its index page gives the order of the others."""

import re
from importlib.resources import files

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextTable
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from scoreviz.gui.dialogs.common import ToolWindow
from scoreviz.gui.widgets.basic import resize_within_screen, row

_FOLDER = files("scoreviz_resources") / "manual"


def _page(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text(encoding="utf-8")


class _PageView(QTextBrowser):
    """Shows a page, with its pictures at half their size in pixels, as they were made for."""

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        picture = QImage.fromData((_FOLDER / QUrl(name).fileName()).read_bytes())
        ratio, smooth = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
        picture = picture.scaledToWidth(round(ratio * picture.width() / 2), smooth)
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(ToolWindow):
    """Shows the list of the manual's pages beside the chosen page."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "scoreviz manual")
        listed = re.findall(r"\[(.+?)\]\(([\w-]+)\.md\)", _page("README"))
        self._names = [name for _, name in listed]
        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages of the manual")
        self.contents.addItems([title for title, _ in listed])
        self.contents.setSpacing(2)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 30)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._show_row)
        self.page = _PageView(openLinks=False)
        self.page.setAccessibleName("Manual page")
        self.page.anchorClicked.connect(self._follow)
        self.page.document().setDocumentMargin(18)
        self.setLayout(row(self.contents, self.page, margin=8))
        resize_within_screen(self, 1000, 640)

    def open_page(self, name: str) -> None:
        self.contents.setCurrentRow(self._names.index(name))
        self.show()
        self.raise_()

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            self.open_page(link.fileName().removesuffix(".md"))
        else:
            QDesktopServices.openUrl(link)

    def _show_row(self, index: int) -> None:
        self.page.setMarkdown(_page(self._names[index]))
        # Qt's Markdown has no style sheet, and its tables and headings come out cramped.
        document = self.page.document()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setCellPadding(4)
                style.setBottomMargin(10)
                table.setFormat(style)
        block = document.begin().next()
        while block.isValid():
            if (heading := block.blockFormat()).headingLevel():
                heading.setTopMargin(16)
                heading.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(heading)
            block = block.next()
