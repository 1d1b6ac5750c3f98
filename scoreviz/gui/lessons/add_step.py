"""The dialog that adds the scene on screen to a lesson file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.gui.controls.formula_field import TYPING_PAUSE_MS
from scoreviz.gui.dialogs.common import ask_for_file, confirm, settings
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import (
    TextField,
    button,
    column,
    digits_wide,
    named,
    resize_within_screen,
    row,
    scroll_area,
)
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading
from scoreviz.gui.worker import Worker
from scoreviz.lessons.lesson import Lesson
from scoreviz.lessons.writer import add_step, data_files
from scoreviz.notation.outlines import formula_svg
from scoreviz.notation.prose import Markup, formulas_in, validate_markup
from scoreviz.plotting.style import Space

_SUFFIX = ".toml"
_EXAMPLE = (
    "Text, with $\\LaTeX$, *emphasis*, **bold** and lists:\n\n- a line that starts with a dash"
)


def _typeset(text: Markup) -> Markup:
    validate_markup(text)
    for formula in formulas_in(text):
        formula_svg(formula)
    return text


class AddStepDialog(QDialog):
    """Asks for a step's title, text and file, and previews the text."""

    added = Signal(str)  # carries a sentence that says where the step went

    def __init__(self, window: QWidget, scene: BaseScene, workspaces: Workspaces) -> None:
        super().__init__(window)
        self.setWindowTitle("Add this scene as a step")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._scene, self._workspaces = scene, workspaces
        self._title, self._text = TextField(), QPlainTextEdit(placeholderText=_EXAMPLE)
        self._file = TextField(str(settings().value("deck", "")))
        self._file.setPlaceholderText("A new file, or one to add to")
        for field, name in ((self._title, "title"), (self._text, "text"), (self._file, "file")):
            named(field, f"step_{name}", f"The step's {name}")
        self._text.setFont(body_font())
        self._text.setTabChangesFocus(True)
        self._preview, self._error = ProseView(), ErrorLabel()
        self._add_button = button("Add the step", self._add, "confirm_step", "primary")
        self._add_button.setDefault(True)
        self._cancel_button = button("Cancel", self.reject, "cancel_step")
        self._lay_out()
        self._typesetter, self._writer = Worker(self, "typeset"), Worker(self, "formula")
        for worker in (self._typesetter, self._writer):
            worker.failed.connect(self._error.show_text)
        self._writer.busy_changed.connect(self._enable_buttons)
        pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        pause.timeout.connect(self._typeset)
        self._text.textChanged.connect(pause.start)

    def _lay_out(self) -> None:
        names = " and ".join(path.name for path in data_files(self._scene, self._workspaces))
        note = ThemedLabel(hue="muted")
        chooser = button("Choose…", self._ask_for_file, "choose_lesson_file")
        written = column(heading("&Text", self._text), self._text)
        seen = column(heading("As it will look"), scroll_area(column(self._preview, None)))
        parts = (
            column(heading("T&itle", self._title), self._title),
            row(written, seen, spacing=Space.LARGE, growing=[written, seen]),
            column(heading("Lesson &file", self._file), row(self._file, chooser), note),
            self._error,
            row(None, self._cancel_button, self._add_button, spacing=Space.MEDIUM),
        )
        self.setLayout(column(*parts, margin=Space.LARGE, spacing=Space.LARGE))
        note.show_text(
            names and f"A copy of {names} is put beside the lesson, unless it is there already."
        )
        resize_within_screen(self, digits_wide(90), digits_wide(56))
        self._title.setFocus()

    def _typeset(self) -> None:
        text = Markup(self._text.toPlainText())
        self._typesetter.start(lambda _: _typeset(text), self._show_preview)

    def _show_preview(self, text: Markup) -> None:
        self._error.show_text("")
        self._preview.show_text(text)

    def _ask_for_file(self) -> None:
        suggested = self._file.text() or f"lesson{_SUFFIX}"
        title, kinds = "The lesson to add to", f"Lessons (*{_SUFFIX})"
        ask_for_file(self, title, kinds, self._name_file, suggested, adding=True)

    def _name_file(self, path: Path) -> None:
        self._file.setText(str(path))

    def _path(self) -> Path:
        if not (typed := self._file.text().strip()):
            raise InputError("Choose the lesson's file.")
        path = Path(str(settings().value("folder", Path.home()))) / Path(typed).expanduser()
        return path if path.suffix.lower() == _SUFFIX else Path(f"{path}{_SUFFIX}")

    def _add(self) -> None:
        title, text, scene = self._title.text().strip(), self._text.toPlainText(), self._scene
        try:
            if not title:
                raise InputError("Give the step a title.")
            path = self._path()
        except InputError as error:
            self._error.show_text(str(error))
        else:
            self._writer.start(
                lambda _: add_step(path, title, text, scene, self._workspaces),
                partial(self._done, path),
            )

    def _enable_buttons(self) -> None:
        for each in (self._add_button, self._cancel_button):
            each.setEnabled(not self._writer.busy)

    def reject(self) -> None:
        """Ask before discarding typed text. Qt calls this for Esc and the close button too."""
        if self._writer.busy:  # the step would be added all the same
            return
        if self._title.text().strip() or self._text.toPlainText().strip():
            question = "This step has not been added. Discard what you typed?"
            confirm(self, question, "Discard", partial(self.done, QDialog.DialogCode.Rejected))
        else:
            super().reject()

    def _done(self, path: Path, lesson: Lesson) -> None:
        settings().setValue("deck", str(path))
        self.added.emit(f"Added step {len(lesson.steps)} to {path}")
        self.accept()
