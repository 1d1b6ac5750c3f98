"""The dialog that adds a step to a lesson file, or edits one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QPlainTextEdit

from scoreviz.core.errors import InputError
from scoreviz.gui.controls.formula_field import TYPING_PAUSE_MS
from scoreviz.gui.dialogs.common import ask_for_file, confirm, resize_within_screen, settings
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import column, container, digits_wide, named, row, scroll_area
from scoreviz.gui.widgets.buttons import Button
from scoreviz.gui.widgets.fields import ChoiceBox, TextField
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading, reporting
from scoreviz.gui.worker import Worker
from scoreviz.lessons.lesson import Lesson, Step
from scoreviz.lessons.writer import Draft, data_files, rewrite
from scoreviz.notation.outlines import formula_svg
from scoreviz.notation.prose import Markup, formulas_in, validate_markup
from scoreviz.plotting.style import Space

_SUFFIX = ".toml"
_PLOTS = {"screen": "The scene on screen", "none": "None: the step is text alone"}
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
    """Asks for a step's title, text and plots, previews the text, and saves them.

    It changes `old`, the step on the course's page, whose question and other keys stay as they
    are. For None, it adds a step to the open file, the last one used, or another.
    """

    def __init__(self, course: Course, old: Step | None) -> None:
        super().__init__(course.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._course, self._old, self._index = course, old, course.index
        self._scene = course.tabs.current.store.scene
        self._title = TextField("step_title", "The step's title")
        self._text = QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True)
        named(self._text, "step_text", "The step's text").setFont(body_font())
        self._plots = ChoiceBox("step_plots", "The step's plots", _PLOTS)
        last = str(course.file or settings().value("deck", ""))
        self._file = TextField("step_file", "The step's file", text=last)
        self._file.setPlaceholderText("A new file, or one to add to")
        self._preview, self._error = ProseView(), ErrorLabel()
        action = "Save the step" if old else "Add the step"
        self._save_button = Button(action, self._start_saving, "confirm_step", "primary")
        self._save_button.setDefault(True)
        self._cancel_button = Button("Cancel", self.reject, "cancel_step")
        self._typesetter = Worker(self, "typeset", self._error.show_text)
        self._writer = Worker(self, "formula", self._error.show_text)
        self._writer.busy_changed.connect(self._lock_while_saving)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._typeset)
        self._text.textChanged.connect(self._pause.start)
        self.setWindowTitle("Add this scene as a step")
        if old and course.file:
            self.setWindowTitle(f"Edit step {course.index + 1} of {course.file.name}")
            self._title.setText(old.title)
            self._text.setPlainText(old.text)
            self._plots.insertItem(0, "The scene that the step has now", "kept")
            self._plots.show_choice("none" if old.text_only else "kept")
        self._unchanged = self._typed  # the title and the text that need no saving
        self._lay_out()

    def _lay_out(self) -> None:
        note = ThemedLabel(hue="muted")
        written = column(heading("&Text", self._text), self._text)
        seen = column(heading("As it will look"), scroll_area(column(self._preview, None)))
        chooser = Button("Choose…", self._ask_for_file, "choose_lesson_file")
        filing = container(column(heading("Lesson &file", self._file), row(self._file, chooser)))
        buttons = row(None, self._cancel_button, self._save_button, spacing=Space.MEDIUM)
        parts = (
            column(heading("T&itle", self._title), self._title),
            row(written, seen, spacing=Space.LARGE, growing=[written, seen]),
            column(heading("&Plots", self._plots), self._plots, note),
            *(filing, self._error, buttons),
        )
        self.setLayout(column(*parts, margin=Space.LARGE, spacing=Space.LARGE))
        filing.setVisible(not self._old)
        names = " and ".join(p.name for p in data_files(self._scene, self._course.tabs.entries))
        note.show_text(names and f"The scene on screen needs {names}, which is copied along.")
        resize_within_screen(self, digits_wide(90), digits_wide(62))
        self._title.setFocus()

    @property
    def _typed(self) -> tuple[str, str]:
        return self._title.text().strip(), self._text.toPlainText()

    def _typeset(self) -> None:
        text = (type(self._old.text) if self._old else Markup)(self._text.toPlainText())
        self._typesetter.start(lambda _: _typeset(text), self._show_preview)

    def _show_preview(self, text: str) -> None:
        self._error.show_text("")
        self._preview.show_text(text)

    def _ask_for_file(self) -> None:
        suggested = self._file.text() or f"lesson{_SUFFIX}"
        title, kinds = "The lesson to add to", f"Lessons (*{_SUFFIX})"
        show = self._file.show_text
        ask_for_file(self, title, kinds, lambda path: show(str(path)), suggested, adding=True)

    def _path(self) -> Path:
        if self._old:
            return Path(self._file.text())
        if not (typed := self._file.text().strip()):
            raise InputError("Choose the lesson's file.")
        path = Path(str(settings().value("folder", Path.home()))) / Path(typed).expanduser()
        return path if path.suffix.lower() == _SUFFIX else Path(f"{path}{_SUFFIX}")

    def _start_saving(self) -> None:
        (title, text), old, plots = self._typed, self._old, self._plots.currentData()
        if old and text == self._unchanged[1]:
            text = str(old.text)  # Qt alters no-break spaces

        def change(draft: Draft) -> None:
            scene = self._scene if plots == "screen" else None
            if old:
                alone = plots == "none" or None
                draft.edit(self._index, old, scene, title=title, text=text, text_only=alone)
            else:
                draft.add(title, text, scene)

        self._pause.stop()  # a late preview would wipe out a refusal
        self._typesetter.cancel()
        with reporting(self._error.show_text):
            if not title:
                raise InputError("Give the step a title.")
            save = partial(rewrite, path := self._path(), self._course.tabs.entries, change)
            self._writer.start(lambda _: save(), partial(self._done, path))

    def _done(self, path: Path, lesson: Lesson) -> None:
        if self._old:
            self._course.show_saved(path, self._index)
        else:
            count = len(lesson.steps)
            settings().setValue("deck", str(path))
            self._course.show_saved(path, count - 1, f"Added step {count} to {path}")
        self.accept()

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
