"""What a check found: the answer, the pictures, the candidates and the fix."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.check.carry import scene_for
from scoreviz.check.reading.checked_file import CheckedFile
from scoreviz.check.verdict import Verdict
from scoreviz.export.applied import write_applied
from scoreviz.gui.check.store import CheckStore
from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.shell.workspace import Workspace
from scoreviz.gui.widgets.banner import Headline
from scoreviz.gui.widgets.basic import button, column, complain, digits_wide, holder, row
from scoreviz.gui.widgets.code_line import CodeLine
from scoreviz.gui.widgets.story import Figure, Story
from scoreviz.gui.widgets.words import Words, heading
from scoreviz.gui.worker import Worker
from scoreviz.plots.check.registry import CHECK_PLOTS, Pictured
from scoreviz.plots.explore.registry import warmed
from scoreviz.report.check import sentences
from scoreviz.report.findings import Severity
from scoreviz.report.text import number

_SEVERITIES: dict[str, Severity] = {"fits": "ok", "unconfirmed": "info", "tie": "info"}
_EXPLANATIONS = (
    "✓ marks the verdict's links. A fitted map has seen these rows, so it looks better than it is",
    "Mean log loss in nats. Lower is better",
    "Log loss above that of the Platt fit",
    "Mean squared error: miscalibration − discrimination + uncertainty",
    "What isotonic recalibration would save",
    "What the ranking is worth",
    "The Brier score of always saying the base rate",
)


class Results(QWidget):
    def __init__(self, workspace: Workspace, store: CheckStore, writer: Worker) -> None:
        super().__init__()
        self._workspace, self._store, self._writer = workspace, store, writer
        self._verdict: Verdict | None = None
        self._carrier = Worker(self, "formula")
        self._carrier.failed.connect(partial(complain, self))
        self.answer = Story("check_status")
        self.table = self._make_table()
        self._fix_title, self.code, self._cost = heading(""), CodeLine(), Words(hue="muted")
        self.code.buttons.insertWidget(1, button("Apply to the file…", self._ask_where, "apply"))
        more = row(
            button("Show in the explorer", self._carry, "explore"),
            None,
        )
        fix = holder(column(self._fix_title, self.code, self._cost, None, more))
        fix.setFixedWidth(digits_wide(44))
        self.details = holder(row(self.table, fix, spacing=12))
        layout = column(workspace.plots, self.details, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, len(sentences.COLUMNS))
        table.setObjectName("candidates")
        table.setAccessibleName("Candidate maps, by log loss")
        for index, (title, explanation) in enumerate(
            zip(sentences.COLUMNS, _EXPLANATIONS, strict=True)
        ):
            table.setHorizontalHeaderItem(index, header := QTableWidgetItem(title))
            header.setToolTip(explanation)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        table.verticalHeader().hide()
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.currentCellChanged.connect(self._select)
        return table

    def refresh(self) -> None:
        outcome = self._store.result
        self.answer.setVisible(outcome.checked is not None)
        if outcome.checked is None or outcome.plots is None:
            return
        verdict, selected = outcome.checked.verdict, self._shown()[1]
        with QSignalBlocker(self.table):
            if verdict is not self._verdict:
                self._verdict = verdict
                self._fill_table(verdict)
            self.table.selectRow(list(verdict.candidates).index(selected))
        self._tell(verdict)
        advised = selected == verdict.advised
        self._fix_title.setText("The fix, in Python" if advised else "The selected map, in Python")
        self.code.say(sentences.fix_line(verdict.candidate(selected)))
        self._cost.say(sentences.cost_sentence(verdict, selected))
        pictured = Pictured(outcome.plots, selected)
        self._workspace.plots.show_plots(CHECK_PLOTS.plots(self._store.solved, pictured))

    def present(self, scale: float | None) -> None:
        self.answer.present(scale)
        self.details.setVisible(scale is None)

    def _tell(self, verdict: Verdict) -> None:
        line, answer = verdict.platt, sentences.likeness(verdict)
        figures = [
            Figure("rows", f"{verdict.pool.count:,}", f"{verdict.pool.positive_count:,} positive"),
            Figure("slope", number(line.slope) if line else "none", "of the log-odds", "blue"),
            Figure("intercept", number(line.intercept) if line else "none", "", "blue"),
        ]
        severity, fit = _SEVERITIES.get(verdict.kind, "warning"), sentences.line_sentence(verdict)
        headline = Headline(severity, sentences.HEADLINES[verdict.kind], "", answer, fit)
        self.answer.tell(figures, headline, [answer, fit])

    def _fill_table(self, verdict: Verdict) -> None:
        rows = sentences.table_rows(verdict)
        self.table.setRowCount(len(rows))
        for down, cells in enumerate(rows.values()):
            for across, words in enumerate(cells):
                self.table.setItem(down, across, cell := QTableWidgetItem(words))
                if across:
                    cell.setTextAlignment(
                        Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )
        heights = self.table.horizontalHeader().sizeHint().height() + self.table.rowHeight(0) * max(
            len(rows), 7
        )
        self.table.setFixedHeight(heights + 4)

    def _select(self, down: int) -> None:
        if self._verdict and down >= 0:
            self._store.select(list(self._verdict.candidates)[down])

    def _shown(self) -> tuple[CheckedFile, str]:
        """The file on screen, and the name of the selected map."""
        checked = self._store.result.checked
        assert checked is not None
        return checked, self._store.solved.selected or checked.verdict.first_choice

    def _carry(self) -> None:
        checked, selected = self._shown()
        self._carrier.start(
            lambda _: warmed(scene_for(checked.verdict, selected)).scene,
            self._workspace.handed.emit,
        )

    def _ask_where(self) -> None:
        source = self._shown()[0].table.path
        name = f"{source.stem}-probabilities{'.parquet' if source.suffix == '.parquet' else '.csv'}"
        kinds = "Tables (*.csv *.tsv *.txt *.parquet)"
        ask_for_file(self, "Save the rows with probabilities", kinds, self._apply_to, name)

    def _apply_to(self, path: Path) -> None:
        checked, selected = self._shown()
        link = checked.verdict.candidate(selected).map
        self._writer.start(
            lambda progress: write_applied(checked, link, path, progress),
            lambda _: self._workspace.told.emit(f"Saved {path}"),
        )
