"""The lesson panel, which shows one page: a step with its question, or the summary."""

from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QWidget

from scoreviz.core.files import replacing
from scoreviz.gui.dialogs.common import ask_for_file, settings
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.lessons.question_box import OUTCOME_STYLES, OutcomeButton, QuestionBox
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import (
    SIDE_DIGITS,
    Part,
    column,
    container,
    digits_wide,
    named,
    row,
    scroll_area,
    scroll_to,
)
from scoreviz.gui.widgets.buttons import Button
from scoreviz.gui.widgets.fields import TextField
from scoreviz.gui.widgets.labels import CodeLine, ErrorLabel, ThemedLabel, small_print
from scoreviz.lessons.answers import AnswerRecord, summary_csv, tally_sentences
from scoreviz.lessons.lesson import LANDMARKS, Step
from scoreviz.lessons.reader import open_lesson
from scoreviz.lessons.shipped import course_titles
from scoreviz.plotting.style import Space, Type

_MIN_WIDTH_DIGITS = 35  # enough for the tally to fit between Back and Next
_BAR_HEIGHT, _THIN, _THICK, _GAP = 14, 4, 8, 3  # pixels
_MAX_NAME_LENGTH = 100
_SIDES = Space.LARGE, 0, Space.LARGE, 0  # margins


class LessonPanel(QWidget):
    """Shows the course's page. Its widgets are made anew at each turn and each settled question."""

    def __init__(self, course: Course) -> None:
        super().__init__(minimumWidth=digits_wide(_MIN_WIDTH_DIGITS))
        self.setObjectName("lesson")
        self._course = course
        self._question: QuestionBox | None = None
        self._ending: QWidget = self  # what must be in view once the question is settled
        self._place, self._bar, self._elsewhere = small_print(), _StepBar(course), ThemedLabel()
        header = column(self._place, self._bar, margin=_SIDES, spacing=Space.HAIR)
        self._recall = Button("Return to the lesson", course.stage.recall, "return_to_lesson")
        self._away = container(column(self._elsewhere, self._recall, None, margin=Space.LARGE))
        self._problem, self._hand_in = ErrorLabel(), _HandIn(course)
        self._area = scroll_area(column())
        problem = column(self._problem, margin=_SIDES)
        self._page = container(column(problem, self._area, self._hand_in))
        self.setLayout(column(header, self._away, self._page, self._make_footer(), spacing=0))
        self._away.hide()
        # These work in the whole window, since a task leaves the focus on a plot.
        self._page_keys = [
            QShortcut(key, self, partial(course.turn, pages))
            for key, pages in ((Qt.Key.Key_PageUp, -1), (Qt.Key.Key_PageDown, 1))
        ]
        course.paged.connect(self._show_page)
        course.ready.connect(self._take_focus)
        for signal in (course.tabs.changed, course.staged):
            signal.connect(self._follow_workspace)
        course.stage.enter.activated.connect(lambda: self._question and self._question.check())

    def _show_page(self) -> None:
        course, lesson, step = self._course, self._course.record.lesson, self._course.step
        where = f"{course.index + 1} of {len(lesson.steps)}" if step else "Summary"
        self._place.setText(f"{lesson.title} · {where}")
        # An audience sees no results beside a recap.
        results = not step and bool(lesson.questions) and not (course.presenting and lesson.recap)
        self._question = None
        parts = self._step_parts(step) if step else _summary_parts(course, results)
        page = container(column(*parts, None, margin=_SIDES, spacing=Space.MEDIUM))
        page.setContentsMargins(0, Space.MEDIUM, 0, 0)
        self._area.takeWidget().deleteLater()  # one of its buttons may be what was clicked
        self._area.setWidget(page)
        inputs = [
            w for w in page.findChildren(QWidget) if Qt.FocusPolicy.TabFocus & w.focusPolicy()
        ]
        for before, after in pairwise([self._recall, *inputs]):
            self.setTabOrder(before, after)
        self._hand_in.setVisible(results)
        self._hand_in.save_course.setVisible(course.number > 0)
        self._back.setEnabled(course.has_page_before)
        self._next.setText(course.next_page or "Next")
        self._next.setEnabled(bool(course.next_page))
        for each in self._page_keys:  # while presenting, they are the presenter's
            each.setEnabled(not course.presenting)
        self._show_tally()

    def _step_parts(self, step: Step) -> list[Part]:
        course, title = self._course, ThemedLabel(step.title, scale=1.2, bold=True)
        if step.text_only:  # the middle of the window shows the rest
            return [title]
        parts: list[Part] = [title, ProseView(step.text)] if step.text else [title]
        if step.look and not course.record[course.index].settled:
            landmark = LANDMARKS.get(step.look, "the outlined plot")
            parts.append(ThemedLabel(f"▣ Look at {landmark}.", "purple"))
        if step.code:
            parts.append(container(column(code := CodeLine())))
            code.show_text(step.code)
        if step.question:
            parts.append(question := QuestionBox(course, step.question))
            question.tried.connect(self._show_tally)
            self._question, self._ending = question, question.reply
        if step.after and not course.asking:
            self._ending = ProseView(step.after)
            parts.append(self._ending)
        return parts

    def _make_footer(self) -> QWidget:
        self._back = Button("Back", partial(self._course.turn, -1), "lesson_back")
        self._next = Button("Next", partial(self._course.turn, 1), "lesson_next", "primary")
        self._next.setAutoDefault(True)
        self._tally = small_print(objectName="lesson_tally", alignment=Qt.AlignmentFlag.AlignCenter)
        parts = self._back, self._tally, self._next
        margin = Space.LARGE, Space.MEDIUM, Space.LARGE, Space.LARGE
        return container(row(*parts, margin=margin, spacing=Space.MEDIUM, growing=[self._tally]))

    def _show_tally(self) -> None:
        record = self._course.record
        tally = f"{record.right_at_first_try} of {record.attempted} at first try"
        self._tally.setText(tally if record.attempted and self._course.step else "")
        self._problem.show_text(record.problem)
        self._bar.update()

    def _follow_workspace(self) -> None:
        """Show where a task's handle is now or, from another tab, where the lesson is waiting."""
        if workspace := self._course.workspace:
            tabs, scene = self._course.tabs, workspace.store.scene
            tab = tabs.entries.named(scene.kind).title
            self._elsewhere.setText(f"This lesson is waiting for you in the {tab} tab.")
            self._away.setVisible(workspace is not tabs.current)
            self._page.setVisible(workspace is tabs.current)
            if self._question:
                self._question.show_position(scene)

    def _take_focus(self, settled: bool) -> None:
        """Focus what is to be done next. While presenting, that is always the plots."""
        if settled:
            scroll_to(self._ending)
        if self._question and self._course.asking:
            self._question.take_focus()
        elif self._course.presenting:
            self._course.tabs.current.plots.setFocus()
        else:
            (self._next if self._next.isEnabled() else self._back).setFocus()

    def sizeHint(self) -> QSize:
        return QSize(digits_wide(SIDE_DIGITS), 500)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self._question and self._question.choose(event.text())):
            super().keyPressEvent(event)


def _summary_parts(course: Course, with_results: bool) -> list[Part]:
    """Return the recap, and the outcome of each question on a button that goes back to it."""
    record, lesson = course.record, course.record.lesson
    parts: list[Part] = []
    if lesson.recap:
        parts += ThemedLabel("Recap", scale=1.2, bold=True), ProseView(lesson.recap)
    if not with_results:
        return parts
    score, rest = tally_sentences(record)
    results = column(ThemedLabel(score, scale=Type.LEAD, bold=True), spacing=Space.HAIR)
    if rest:
        results.addWidget(ThemedLabel(rest, "muted"))
    for index, answer in record.answers.items():
        title, go_back = lesson.steps[index].title, partial(course.go_to, index)
        revisit = OutcomeButton(title, go_back, f"summary_{index}")
        revisit.show_outcome(answer.outcome)
        revisit.setToolTip(f"Step {index + 1}: {answer.outcome}")
        results.addWidget(revisit)
    again = Button("Start again…", course.start_again, "start_again", "quiet")
    again.setToolTip("Clear this lesson's answers. The CSV then counts one more attempt.")
    return [*parts, results, row(again, None)]


class _HandIn(QWidget):
    """Saves a student's answers as CSV. It lies below what scrolls, so it is always in view."""

    def __init__(self, course: Course) -> None:
        super().__init__()
        self._course, self._error = course, ErrorLabel()
        self._name = TextField("student_name", "Your name", placeholderText="Your name")
        self._name.setMaxLength(_MAX_NAME_LENGTH)
        self._name.setText(str(settings().value("student", "")))
        self._name.returnPressed.connect(self._ask_to_save)
        save = Button("Save this lesson as CSV…", self._ask_to_save, "save_summary")
        save_course = partial(self._ask_to_save, whole_course=True)
        self.save_course = Button("Save the whole course as CSV…", save_course, "save_course")
        self.setLayout(column(self._error, self._name, save, self.save_course, margin=_SIDES))

    def _ask_to_save(self, whole_course: bool = False) -> None:
        course, name, record = self._course, self._name.text().strip(), self._course.record
        if not name:
            self._error.show_text("Type your name first, so that the file says whose it is.")
            self._name.setFocus()
            return

        def write(path: Path) -> None:
            lessons = (open_lesson(p, course.tabs.entries, solve=False) for p in course_titles())
            every = (AnswerRecord(lesson, course.answers_folder) for lesson in lessons)
            records = list(every) if whole_course else [record]
            with replacing(path) as stream:
                stream.write(summary_csv(records, name, datetime.now().astimezone()))

        def save(path: Path) -> None:
            record.reload()
            course.tabs.notified.emit("Collecting your answers…")
            course.save(path, partial(write, path))

        self._error.show_text("")
        settings().setValue("student", name)
        title = "scoreviz course" if whole_course else record.lesson.title
        words = "".join(c if c.isalnum() else " " for c in f"{name} {title}")
        suggested = f"{'-'.join(words.split())[:_MAX_NAME_LENGTH]}.csv"
        ask_for_file(self.window(), "Save the summary", "CSV (*.csv)", save, suggested)


class _StepBar(QWidget):
    """Shows one dash for each page, coloured by its outcome. A click goes to that page."""

    def __init__(self, course: Course) -> None:
        super().__init__()
        named(self, "lesson_steps", "Steps of the lesson")
        self._course = course
        self.setFixedHeight(_BAR_HEIGHT)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        count = self._course.record.lesson.page_count
        self._course.go_to(max(int(event.position().x() / self.width() * count), 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        count = self._course.record.lesson.page_count
        theme, pitch = current_theme(), (self.width() + _GAP) / count
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for index in range(count):
                outcome, here = self._course.record[index].outcome, index == self._course.index
                untried = "text" if here else "border"
                hue = untried if outcome == "not tried" else OUTCOME_STYLES[outcome][1]
                thick = _THICK if here else _THIN
                dash = QRectF(index * pitch, (_BAR_HEIGHT - thick) / 2, max(pitch - _GAP, 1), thick)
                painter.setBrush(QColor(getattr(theme, hue)))
                painter.drawRoundedRect(dash, thick / 2, thick / 2)
