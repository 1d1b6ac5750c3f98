"""The export dialog's preview, in which each label can be edited where it stands."""

import io
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QMargins, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton, QSizePolicy

from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import digits_wide, named
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import Page
from scoreviz.plotting.style import Space

_EDITOR_DIGITS = 24

TextSource = tuple[str, str]  # the `plot` and `key` of a `Text`


class PreviewPicture(NamedTuple):
    """A figure as a PNG, with the wording of each text and its place in pixels."""

    png: bytes
    texts: dict[TextSource, tuple[str, QRectF]]


def draw_preview(figure_spec: FigureSpec, page: Page) -> PreviewPicture:
    """Draw the figure and find its texts. This is slow, so it belongs on another thread."""
    from scoreviz.plotting.export.typesetting import MathTextLine

    figure, stream = figure_spec.figure(page), io.BytesIO()
    figure.savefig(stream, format="png")
    texts: dict[TextSource, tuple[str, QRectF]] = {}
    for drawn in figure.findobj(MathTextLine):
        line, box = drawn.line, drawn.get_window_extent()
        if line.key != "number":
            words, area = texts.get((line.plot, line.key), ("", QRectF()))
            area = area.united(QRectF(box.x0, figure.bbox.height - box.y1, box.width, box.height))
            texts[line.plot, line.key] = f"{words} {unmarked(line.text)}".strip(), area
    return PreviewPicture(stream.getvalue(), texts)


class FigurePreview(QLabel):
    """Shows a figure, with a see-through button on each text that opens an editor there."""

    edited = Signal(object, str)  # a TextSource, and its new words

    def __init__(self) -> None:
        super().__init__("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Preview")
        self.setMinimumSize(320, 200)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setStyleSheet(
            "QPushButton {background: transparent; border: none; min-height: 0; padding: 0}"
            f"QPushButton:hover, QPushButton:focus {{border: 2px solid {current_theme().blue}}}"
        )
        self.buttons: dict[TextSource, QPushButton] = {}
        self._editing: TextSource | None = None
        self.editor = named(QLineEdit(self), "", "New words for this label")
        self.editor.setPlaceholderText("Empty restores it")
        self.editor.hide()
        QApplication.instance().focusChanged.connect(self._follow_focus)  # type: ignore[union-attr]

    def show_picture(self, picture: PreviewPicture) -> None:
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap.fromImage(QImage.fromData(picture.png))
        pixmap.setDevicePixelRatio(ratio)
        self.setPixmap(pixmap)
        margin = (self.size().toSizeF() - pixmap.deviceIndependentSize()) / 2
        for source, button in self.buttons.items():
            button.setVisible(source in picture.texts)
        for source, (words, area) in picture.texts.items():
            if source not in self.buttons:  # buttons are kept, and so is the focus
                self.buttons[source] = QPushButton(self, autoDefault=False)
                self.buttons[source].clicked.connect(partial(self._edit, source))
            button = named(self.buttons[source], "", words, "Click to edit")
            place = QRectF(area.topLeft() / ratio, area.size() / ratio)
            place.translate(margin.width(), margin.height())
            button.setGeometry(place.toRect().marginsAdded(QMargins() + Space.SMALL))
            button.setCursor(Qt.CursorShape.IBeamCursor)
            button.show()
        self.editor.raise_()

    def _edit(self, source: TextSource) -> None:
        self.finish_editing()
        self._editing, button = source, self.buttons[source]
        width = min(max(button.width() + Space.WIDE, digits_wide(_EDITOR_DIGITS)), self.width())
        place = QRect(0, 0, width, self.editor.sizeHint().height())
        place.moveCenter(button.geometry().center())
        place.moveLeft(min(max(place.left(), 0), self.width() - width))
        place.moveTop(min(max(place.top(), 0), self.height() - place.height()))
        self.editor.setGeometry(place)
        self.editor.setText(button.accessibleName())
        self.editor.selectAll()
        self.editor.show()
        self.editor.setFocus()

    def _follow_focus(self, left: object) -> None:
        if left is self.editor:
            self.finish_editing()

    def finish_editing(self) -> None:
        """Close the editor, and announce what was typed in it."""
        source, self._editing = self._editing, None
        if source:
            if self.editor.hasFocus():
                self.buttons[source].setFocus()
            self.editor.hide()
            if self.editor.isModified():
                self.edited.emit(source, self.editor.text().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keep Enter and Esc on a label from saving the figure or closing the dialog."""
        if event.key() == Qt.Key.Key_Escape and self._editing:
            self.editor.setModified(False)
            self.finish_editing()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self._editing:
            self.finish_editing()
        elif isinstance(focused := self.focusWidget(), QPushButton):
            focused.click()
