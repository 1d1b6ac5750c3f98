"""The last page of a lesson."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import ask_for_file, settings
from scoreviz.gui.lessons.outcomes import OutcomeButton
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.widgets.basic import TextField, button, column, container, named, row, scroll_to
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.gui.worker import Worker
from scoreviz.lessons.answers import AnswerRecord, summary_csv, tally_sentences
from scoreviz.plotting.style import Space, Type

_MAX_NAME_LENGTH = 100

ReadRecords = Callable[[Progress], Sequence[AnswerRecord]]


class SummaryPage(QWidget):
    """Shows the recap and the outcome of each question, and saves the CSV to hand in."""

    revisited = Signal(int)  # a step's index
    restarted = Signal()

    def __init__(self, read_course: ReadRecords) -> None:
        super().__init__()
        self.setObjectName("lesson_summary")
        self._record: AnswerRecord
        self._read_course, self._reader = read_course, Worker(self, "formula")
        self._heading, self._recap = ThemedLabel(scale=1.2, bold=True), ProseView()
        self._score = ThemedLabel(scale=Type.LEAD, bold=True)
        self._rest, self._saved = ThemedLabel(hue="muted"), ThemedLabel(hue="green")
        self._rows: list[OutcomeButton] = []
        self._list = column(spacing=0)
        self._name = TextField(placeholderText="Your name", maxLength=_MAX_NAME_LENGTH)
        named(self._name, "student_name", "Your name").setText(str(settings().value("student", "")))
        self._name.returnPressed.connect(self._ask_to_save)
        self._error = ErrorLabel()
        self._reader.failed.connect(self._error.show_text)
        save = button("Save this lesson as CSV…", self._ask_to_save, "save_summary")
        self.save_course = button(
            "Save the whole course as CSV…", partial(self._ask_to_save, True), "save_course"
        )
        again = button("Start again…", self.restarted.emit, "start_again", "quiet")
        again.setToolTip("Clear this lesson's answers. The CSV then counts one more attempt.")
        score = column(self._score, self._rest, spacing=Space.HAIR)
        saving = self._name, save, self.save_course, self._error, self._saved
        parts = score, column(*saving), self._list, row(again, None)
        self._results = container(column(*parts, spacing=Space.MEDIUM))
        self.setLayout(column(self._heading, self._recap, self._results, spacing=Space.MEDIUM))

    def show_record(self, record: AnswerRecord, presenting: bool) -> None:
        """Show a lesson's recap and its results. An audience sees no results beside a recap."""
        self._record, recap = record, record.lesson.recap
        self._heading.show_text(recap and "Recap")
        self._recap.show_text(recap)
        self._results.setVisible(bool(record.answers) and not (presenting and recap))
        score, rest = tally_sentences(record)
        self._score.setText(score)
        self._rest.show_text(rest)
        self._error.show_text("")
        self._saved.show_text("")
        for index in range(len(self._rows), len(record.answers)):
            self._rows.append(OutcomeButton(partial(self._revisit, index), f"summary_{index}"))
            self._list.addWidget(self._rows[-1])
        for index, each in enumerate(self._rows):
            each.setVisible(index < len(record.answers))
        for each, (index, answer) in zip(self._rows, record.answers.items(), strict=False):
            each.show_text(record.lesson.steps[index].title, answer.outcome)
            each.setToolTip(f"Step {index + 1}: {answer.outcome}")

    def _revisit(self, row_index: int) -> None:
        self.revisited.emit(list(self._record.answers)[row_index])

    def _ask_to_save(self, whole_course: bool = False) -> None:
        if not (name := self._name.text().strip()):
            self._error.show_text("Type your name first, so that the file says whose it is.")
            self._name.setFocus()
            return
        self._error.show_text("")
        settings().setValue("student", name)
        title = "scoreviz course" if whole_course else self._record.lesson.title
        words = "".join(c if c.isalnum() else " " for c in f"{name} {title}")
        suggested = f"{'-'.join(words.split())[:_MAX_NAME_LENGTH]}.csv"
        save = partial(self._save_course if whole_course else self._save_lesson, name)
        ask_for_file(self.window(), "Save the summary", "CSV (*.csv)", save, suggested)

    def _save_lesson(self, name: str, path: Path) -> None:
        self._record.reload()
        self.show_record(self._record, presenting=False)
        self._save(name, path, [self._record])

    def _save_course(self, name: str, path: Path) -> None:
        self._saved.show_text("Collecting your answers…")
        self._reader.start(self._read_course, partial(self._save, name, path))

    def _save(self, name: str, path: Path, records: Sequence[AnswerRecord]) -> None:
        self._saved.show_text("")
        try:
            with replacing(path) as stream:
                stream.write(summary_csv(records, name, datetime.now().astimezone()))
        except InputError as error:
            self._error.show_text(str(error))
        else:
            self._saved.show_text(f"Saved {path.name}")
        scroll_to(self._saved if self._saved.text() else self._error)
