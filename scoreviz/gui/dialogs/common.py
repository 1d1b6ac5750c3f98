"""Small dialogs for any part of the window: files, warnings and questions. Also the settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QSettings, QSize, Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QPlainTextEdit, QWidget

from scoreviz.gui.theme import app_icon, apply_theme
from scoreviz.gui.widgets.basic import column, named, row
from scoreviz.gui.widgets.buttons import Button
from scoreviz.gui.widgets.labels import ThemedLabel, heading
from scoreviz.plotting.style import Space

_FRAME = QSize(16, 40)  # room for a title bar and borders, whose size is unknown until they show
_WIDTH, _SIZE_WITH_DETAILS = 460, (760, 480)


def settings() -> QSettings:
    """Return the user's settings, which are kept between runs."""
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "scoreviz", "scoreviz")


def ask_for_file(
    parent: QWidget,
    title: str,
    kinds: str,
    then: Callable[[Path], object],
    save_as: str = "",
    *,
    adding: bool = False,
) -> None:
    """Ask for a file without blocking, call `then` with it, and remember its folder.

    `kinds` is a Qt name filter. With `save_as`, a suggested name, the file is one to write. With
    `adding`, it will be added to and not replaced, so choosing an old one needs no warning.
    """
    dialog = QFileDialog(parent, title, str(settings().value("folder", "")), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
        if adding:
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.setLabelText(QFileDialog.DialogLabel.Accept, "Choose")
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def chosen(name: str) -> None:
        settings().setValue("folder", str(Path(name).parent))
        then(Path(name))

    dialog.fileSelected.connect(chosen)
    dialog.open()


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Resize a window to no more than fits on its screen, and centre a dialog over its parent."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - _FRAME))
    if parent := window.parentWidget():  # Qt's own centring can put the title bar off the screen
        move_onto_screen(window, parent.window().geometry().center() - window.rect().center())


def move_onto_screen(window: QWidget, corner: QPoint) -> None:
    """Move a window's top left corner as near to `corner` as keeps all of it on its screen."""
    screen = window.screen().availableGeometry()
    spare = screen.size() - _FRAME - window.size()
    window.move(
        max(screen.x(), min(corner.x(), screen.x() + spare.width())),
        max(screen.y(), min(corner.y(), screen.y() + spare.height())),
    )


class ToolWindow(QDialog):
    """A window beside the main one. Qt lets the main window's shortcuts work in a tool window."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle(title)


def _warning(parent: QWidget, message: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "scoreviz", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_warning(parent: QWidget, message: str) -> None:
    """Show a message in a box, without blocking."""
    _warning(parent, message).open()


def confirm(parent: QWidget, question: str, action_text: str, then: Callable[[], object]) -> None:
    """Ask before work is lost, and call `then` if the user agrees. Enter and Esc cancel."""
    box = _warning(parent, question)
    agree = box.addButton(action_text, QMessageBox.ButtonRole.DestructiveRole)
    agree.setObjectName("confirm")
    agree.clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    box.open()


class MessageWindow(QDialog):
    """Shows a message, and details that keep their columns and lines and can be copied.

    It needs no parent, since it also stands in for a console where there is no main window.
    """

    def __init__(
        self, title: str, message: str, details: str, parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWindowIcon(app_icon())
        if parent is None:
            apply_theme(self)
        page = named(QPlainTextEdit(details, self, readOnly=True), "details", "Details")
        page.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        copy_details = partial(QGuiApplication.clipboard().setText, details)
        copy = Button("&Copy the details", copy_details, "copy_details")
        close = Button("Close", self.accept, kind="primary", default=True)
        parts = heading(title), ThemedLabel(message), page, row(copy, None, close)
        self.setLayout(column(*parts, margin=Space.LARGE, spacing=Space.MEDIUM))
        self.setMinimumWidth(_WIDTH)
        if details:
            resize_within_screen(self, *_SIZE_WITH_DETAILS)
        else:
            page.hide()
            copy.hide()
