"""A lesson's last page: the tally, each question's outcome, and the file to hand in."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.gui.dialogs.files import ask_for_file, settings
from scoreviz.gui.lessons.marked_button import MarkedButton
from scoreviz.gui.widgets.basic import TextField, button, column, restyle, row
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.lessons.hand_in import summary_csv, tally_sentences
from scoreviz.lessons.record import Record
from scoreviz.plotting.style import Space, Type

_LONGEST_NAME = 100


class SummaryPage(QWidget):
    revisited = Signal(int)  # a step's index
    restarted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson_summary")
        self._record: Record | None = None
        self._score, self._rest, self._saved = (
            ThemedLabel(),
            ThemedLabel(hue="muted"),
            ThemedLabel(hue="green"),
        )
        restyle(self._score, scale=Type.LEAD, bold=True)
        self._rows: list[MarkedButton] = []
        self._list = column(spacing=0)
        self._name = TextField(placeholderText="Your name", maxLength=_LONGEST_NAME)
        self._name.setObjectName("student_name")
        self._name.setAccessibleName("Your name")
        self._name.setText(str(settings().value("student", "")))
        self._name.returnPressed.connect(self._ask_to_save)
        self._complaint = ErrorLabel()
        save = button("Save as CSV…", self._ask_to_save, "save_summary")
        again = button("Start again…", self.restarted.emit, "start_again", "quiet")
        again.setToolTip("Clear this lesson's answers. The CSV then counts one more attempt.")
        self.setLayout(
            column(
                column(self._score, self._rest, spacing=Space.HAIR),
                self._list,
                self._name,
                row(save, None, again),
                self._complaint,
                self._saved,
                spacing=Space.MEDIUM,
            )
        )

    def sum_up(self, record: Record) -> None:
        self._record = record
        score, rest = tally_sentences(record)
        self._score.setText(score)
        self._rest.say(rest)
        self._complaint.say("")
        self._saved.say("")
        for index in range(len(self._rows), len(record.work)):
            self._rows.append(MarkedButton(partial(self._revisit, index), f"summary_{index}"))
            self._list.addWidget(self._rows[-1])
        for index, each in enumerate(self._rows):
            each.setVisible(index < len(record.work))
        for each, (index, work) in zip(self._rows, record.work.items(), strict=False):
            each.say(record.lesson.steps[index].title, work.outcome)
            each.setToolTip(f"Step {index + 1}: {work.outcome}")

    def _revisit(self, row_index: int) -> None:
        assert self._record is not None
        self.revisited.emit(self._record.lesson.asked[row_index])

    def _ask_to_save(self) -> None:
        assert self._record is not None
        if not (name := self._name.text().strip()):
            self._complaint.say("Type your name first, so that the file says whose it is.")
            self._name.setFocus()
            return
        self._complaint.say("")
        settings().setValue("student", name)
        words = "".join(c if c.isalnum() else " " for c in f"{name} {self._record.lesson.title}")
        suggested = f"{'-'.join(words.split())[:_LONGEST_NAME]}.csv"
        save = partial(self._save, self._record, name)
        ask_for_file(self.window(), "Save the summary", "CSV (*.csv)", save, suggested)

    def _save(self, record: Record, name: str, path: Path) -> None:
        try:
            with replacing(path) as stream:
                stream.write(summary_csv(record, name, datetime.now().astimezone()))
        except InputError as error:
            self._complaint.say(str(error))
        else:
            self._saved.say(f"Saved {path.name}")
