"""The dialogs that add a step to a lesson file, and that edit one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QLayout, QPlainTextEdit, QWidget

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
    combo_box,
    digits_wide,
    named,
    resize_within_screen,
    row,
    scroll_area,
)
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading
from scoreviz.gui.worker import Worker
from scoreviz.lessons.lesson import Lesson, Step
from scoreviz.lessons.writer import add_step, data_files, edit_step
from scoreviz.notation.outlines import formula_svg
from scoreviz.notation.prose import Markup, formulas_in, validate_markup
from scoreviz.plotting.style import Space

_SUFFIX = ".toml"
_EXAMPLE = (
    "Text, with $\\LaTeX$, *emphasis*, **bold** and lists:\n\n- a line that starts with a dash"
)


def _typeset(text: str) -> str:
    if isinstance(text, Markup):
        validate_markup(text)
    for formula in formulas_in(text):
        formula_svg(formula)
    return text


class StepDialog(QDialog):
    """Asks for a step's title, text and plots, and previews the text. A subclass saves them."""

    saved = Signal(object, int, str)  # the file, the step's index, and a sentence that says so

    def __init__(
        self, window: QWidget, scene: BaseScene, workspaces: Workspaces, action: str
    ) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._scene, self._workspaces = scene, workspaces
        self._markup: type[str] = Markup
        self._unchanged = "", ""  # the title and the text that need no saving
        self._title = named(TextField(), "step_title", "The step's title")
        self._text = named(QPlainTextEdit(placeholderText=_EXAMPLE), "step_text", "The step's text")
        self._text.setFont(body_font())
        self._text.setTabChangesFocus(True)
        self._plots = combo_box("step_plots", "The step's plots")
        self._plots.addItem("The scene on screen", "screen")
        self._plots.addItem("None: the step is text alone", "none")
        self._preview, self._error = ProseView(), ErrorLabel()
        self._save_button = button(action, self._start_saving, "confirm_step", "primary")
        self._save_button.setDefault(True)
        self._cancel_button = button("Cancel", self.reject, "cancel_step")
        self._typesetter, self._writer = Worker(self, "typeset"), Worker(self, "formula")
        for worker in (self._typesetter, self._writer):
            worker.failed.connect(self._error.show_text)
        self._writer.busy_changed.connect(self._lock_while_saving)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._typeset)
        self._text.textChanged.connect(self._pause.start)

    def _save(self, title: str, text: str, plots: str) -> None:
        """Start the writer's job, or raise InputError."""
        raise NotImplementedError

    def _lay_out(self, *more: QLayout) -> None:
        names = " and ".join(path.name for path in data_files(self._scene, self._workspaces))
        note = ThemedLabel(hue="muted")
        written = column(heading("&Text", self._text), self._text)
        seen = column(heading("As it will look"), scroll_area(column(self._preview, None)))
        parts: tuple[QWidget | QLayout, ...] = (
            column(heading("T&itle", self._title), self._title),
            row(written, seen, spacing=Space.LARGE, growing=[written, seen]),
            column(heading("&Plots", self._plots), self._plots, note),
            *more,
            self._error,
            row(None, self._cancel_button, self._save_button, spacing=Space.MEDIUM),
        )
        self.setLayout(column(*parts, margin=Space.LARGE, spacing=Space.LARGE))
        note.show_text(names and f"The scene on screen needs {names}, which is copied along.")
        resize_within_screen(self, digits_wide(90), digits_wide(62))
        self._title.setFocus()

    @property
    def _typed(self) -> tuple[str, str]:
        return self._title.text().strip(), self._text.toPlainText()

    def _typeset(self) -> None:
        text = self._markup(self._text.toPlainText())
        self._typesetter.start(lambda _: _typeset(text), self._show_preview)

    def _show_preview(self, text: str) -> None:
        self._error.show_text("")
        self._preview.show_text(text)

    def _start_saving(self) -> None:
        title, text = self._typed
        self._pause.stop()  # a late preview would wipe out a refusal
        self._typesetter.cancel()
        try:
            if not title:
                raise InputError("Give the step a title.")
            self._save(title, text, self._plots.currentData())
        except InputError as error:
            self._error.show_text(str(error))

    def _lock_while_saving(self) -> None:
        for each in (self._save_button, self._cancel_button):
            each.setEnabled(not self._writer.busy)
        for field in (self._title, self._text):
            field.setReadOnly(self._writer.busy)

    def reject(self) -> None:
        """Ask before discarding typed text. Qt calls this for Esc and the close button too."""
        if self._writer.busy:  # the step would be saved all the same
            return
        if self._typed != self._unchanged:
            question = "This step has not been saved. Discard what you typed?"
            confirm(self, question, "Discard", partial(self.done, QDialog.DialogCode.Rejected))
        else:
            super().reject()


class AddStepDialog(StepDialog):
    """Adds a step to the end of a lesson file. It offers `path`, or else the last file used."""

    def __init__(
        self, window: QWidget, scene: BaseScene, workspaces: Workspaces, path: Path | None
    ) -> None:
        super().__init__(window, scene, workspaces, "Add the step")
        self.setWindowTitle("Add this scene as a step")
        self._file = TextField(str(path or settings().value("deck", "")))
        self._file.setPlaceholderText("A new file, or one to add to")
        named(self._file, "step_file", "The step's file")
        chooser = button("Choose…", self._ask_for_file, "choose_lesson_file")
        self._lay_out(column(heading("Lesson &file", self._file), row(self._file, chooser)))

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

    def _save(self, title: str, text: str, plots: str) -> None:
        path, scene = self._path(), self._scene if plots == "screen" else None
        self._writer.start(
            lambda _: add_step(path, title, text, scene, self._workspaces),
            partial(self._done, path),
        )

    def _done(self, path: Path, lesson: Lesson) -> None:
        settings().setValue("deck", str(path))
        self.saved.emit(path, len(lesson.steps) - 1, f"Added step {len(lesson.steps)} to {path}")
        self.accept()


class EditStepDialog(StepDialog):
    """Changes a step of a lesson file. Its question and its other keys stay as they are."""

    def __init__(
        self,
        window: QWidget,
        scene: BaseScene,
        workspaces: Workspaces,
        path: Path,
        index: int,
        step: Step,
    ) -> None:
        super().__init__(window, scene, workspaces, "Save the step")
        self.setWindowTitle(f"Edit step {index + 1} of {path.name}")
        self._path, self._index, self._step, self._markup = path, index, step, type(step.text)
        self._title.setText(step.title)
        self._text.setPlainText(step.text)
        self._unchanged = self._typed
        self._plots.insertItem(0, "The scene that the step has now", "kept")
        self._plots.setCurrentIndex(self._plots.findData("none" if step.text_only else "kept"))
        self._lay_out()

    def _save(self, title: str, text: str, plots: str) -> None:
        path, index, old = self._path, self._index, self._step
        new = old._replace(
            title=title,
            text=old.text if text == self._unchanged[1] else text,  # Qt alters no-break spaces
            scene=self._scene if plots == "screen" else old.scene,
            text_only=plots == "none",
        )
        self._writer.start(lambda _: edit_step(path, index, old, new, self._workspaces), self._done)

    def _done(self, _lesson: Lesson) -> None:
        self.saved.emit(self._path, self._index, f"Saved {self._path}")
        self.accept()
