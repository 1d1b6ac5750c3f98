"""What a console would have shown, when there is no window to show it in."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit

from scoreviz.gui.look.theme import app_icon, dress
from scoreviz.gui.widgets.basic import button, column, row
from scoreviz.gui.widgets.labels import ThemedLabel, heading
from scoreviz.plotting.style import Space

_WIDTH, _SIZE_WITH_DETAILS = 460, (760, 480)


class Notice(QDialog):
    """`details` keep their columns and lines, as a traceback and a page of help need."""

    def __init__(self, title: str, message: str, details: str) -> None:
        super().__init__()
        self.setWindowTitle("scoreviz")
        self.setWindowIcon(app_icon())
        dress(self)
        page = QPlainTextEdit(details, self, readOnly=True)
        page.setAccessibleName("Details")
        page.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        page.setVisible(bool(details))
        close = button("Close", self.accept, kind="primary")
        close.setDefault(True)
        parts = heading(title), ThemedLabel(message), page, row(None, close)
        self.setLayout(column(*parts, margin=Space.LARGE, spacing=Space.MEDIUM))
        self.setMinimumWidth(_WIDTH)
        if details:
            self.resize(*_SIZE_WITH_DETAILS)
