"""Asks for a title and text, and adds the scene on screen to a lesson file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.framing import BaseScene
from scoreviz.gui.dialogs.files import ask_for_file, settings
from scoreviz.gui.lessons.prose_view import ProseView, outlines
from scoreviz.gui.look.theme import body_font
from scoreviz.gui.widgets.basic import TextField, button, column, digits_wide, row, scrolling
from scoreviz.gui.widgets.inputs.formula_field import TYPING_PAUSE_MS
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading
from scoreviz.gui.worker import Worker
from scoreviz.lessons.deck import add_step, data_files
from scoreviz.lessons.latex import vet_markup
from scoreviz.lessons.lesson import Lesson
from scoreviz.lessons.prose import Markup, formulas_in
from scoreviz.plotting.style import Space

_SUFFIX = ".toml"
_EXAMPLE = (
    "Text, with $\\LaTeX$, *emphasis*, **bold** and lists:\n\n- a line that starts with a dash"
)


def _typeset(text: Markup) -> Markup:
    vet_markup(text)
    for formula in formulas_in(text):
        outlines(formula)
    return text


class AddStepDialog(QDialog):
    added = Signal(str)  # the news of it

    def __init__(self, window: QWidget, scene: BaseScene) -> None:
        super().__init__(window)
        self.setWindowTitle("Add this scene as a step")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._scene = scene
        self._title, self._text = TextField(), QPlainTextEdit(placeholderText=_EXAMPLE)
        self._file = TextField(str(settings().value("deck", "")))
        self._file.setPlaceholderText("A new file, or one to add to")
        for field, name in ((self._title, "title"), (self._text, "text"), (self._file, "file")):
            field.setObjectName(f"step_{name}")
            field.setAccessibleName(f"The step's {name}")
        self._text.setFont(body_font())
        self._text.setTabChangesFocus(True)
        self._preview, self._complaint = ProseView(), ErrorLabel()
        self._adder = button("Add the step", self._add, "confirm_step", "primary")
        self._adder.setDefault(True)
        self._cancel = button("Cancel", self.reject)
        self._lay_out()
        self._setter, self._writer = Worker(self, "typeset"), Worker(self, "formula")
        for worker in (self._setter, self._writer):
            worker.failed.connect(self._complaint.say)
        self._writer.busy_changed.connect(self._show_work)
        pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        pause.timeout.connect(self._typeset)
        self._text.textChanged.connect(pause.start)

    def _lay_out(self) -> None:
        names = " and ".join(path.name for path in data_files(self._scene))
        note = ThemedLabel(hue="muted")
        chooser = button("Choose…", self._ask_for_file, "choose_lesson_file")
        written = column(heading("&Text", self._text), self._text)
        seen = column(heading("As it will look"), scrolling(column(self._preview, None)))
        halves = row(written, seen, spacing=Space.LARGE)
        halves.setStretch(0, 1)
        halves.setStretch(1, 1)
        parts = (
            column(heading("T&itle", self._title), self._title),
            halves,
            column(heading("Lesson &file", self._file), row(self._file, chooser), note),
            self._complaint,
            row(None, self._cancel, self._adder, spacing=Space.MEDIUM),
        )
        self.setLayout(column(*parts, margin=Space.LARGE, spacing=Space.LARGE))
        note.say(
            names and f"A copy of {names} is put beside the lesson, unless it is there already."
        )
        self.resize(digits_wide(90), digits_wide(56))
        self._title.setFocus()

    def _typeset(self) -> None:
        text = Markup(self._text.toPlainText())
        self._setter.start(lambda _: _typeset(text), self._show_preview)

    def _show_preview(self, text: Markup) -> None:
        self._complaint.say("")
        self._preview.say(text)

    def _ask_for_file(self) -> None:
        suggested = self._file.text() or f"lesson{_SUFFIX}"
        ask_for_file(
            self,
            "The lesson to add to",
            f"Lessons (*{_SUFFIX})",
            lambda path: self._file.setText(str(path)),
            suggested,
            adding=True,
        )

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
            self._complaint.say(str(error))
        else:
            self._writer.start(
                lambda _: add_step(path, title, text, scene), partial(self._done, path)
            )

    def _show_work(self) -> None:
        for each in (self._adder, self._cancel):
            each.setEnabled(not self._writer.busy)

    def reject(self) -> None:
        if not self._writer.busy:  # the step would be added all the same
            super().reject()

    def _done(self, path: Path, lesson: Lesson) -> None:
        settings().setValue("deck", str(path))
        self.added.emit(f"Added step {len(lesson.steps)} to {path}")
        self.accept()
