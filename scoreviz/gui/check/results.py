"""What a check found: the answer, the pictures, the candidates and the fix."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from scoreviz.check.carry import scene_for
from scoreviz.check.verdict import Verdict
from scoreviz.core.errors import InputError
from scoreviz.core.view import View, parse_view
from scoreviz.export.check_sheet import check_sheet
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.canvas.plot_view import PlotView
from scoreviz.gui.check.session import Session, State
from scoreviz.gui.dialogs.export import Exportable
from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.explore.status import Card
from scoreviz.gui.widgets.basic import (
    button,
    column,
    complain,
    digits_wide,
    heading,
    holder,
    restyle,
    row,
)
from scoreviz.gui.widgets.code_line import CodeLine
from scoreviz.gui.widgets.words import Words
from scoreviz.gui.worker import Worker
from scoreviz.plots.check.pictures import CHECK_PLOTS
from scoreviz.plots.explore.build import warmed
from scoreviz.report.check import sentences
from scoreviz.report.findings import SYMBOLS, Severity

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


class _Pictures(PlotGrid):
    def __init__(self) -> None:
        super().__init__()
        self.zoom: dict[str, View] = {}
        self.names = list(CHECK_PLOTS)
        self._state: State | None = None

    def show_state(self, state: State) -> None:
        if self._state is None or state.plots is not self._state.plots:
            self.zoom = {}
        self._state = state
        self._refresh()

    def shape(self, count: int) -> tuple[int, int]:
        return 1, count

    def _refresh(self) -> None:
        assert self._state is not None and self._state.plots is not None
        self.show_plots(self._state.plots.plots(self.names, self._state.selected, self.zoom))
        for name in self.names:
            self.views[name].reset_button.setVisible(name in self.zoom)

    def adopt(self, name: str, view: PlotView) -> None:
        view.drag_pans = True
        view.setStatusTip("Hover to read a curve.   Scroll to zoom.   Drag to pan.")
        view.view_chosen.connect(partial(self._look, name))
        view.enlarge_toggled.connect(partial(self._toggle_enlarged, name))

    def _look(self, name: str, view: View | None, _gesture: object) -> None:
        with suppress(InputError):  # the zoom simply stops at its limits
            if view:
                self.zoom[name] = parse_view(view)
            else:
                self.zoom.pop(name, None)
        self._refresh()

    def _toggle_enlarged(self, name: str) -> None:
        self.names = [name] if len(self.names) > 1 else list(CHECK_PLOTS)
        self._refresh()


class Results(QWidget):
    explore = Signal(object)  # a Scene
    export = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._verdict: Verdict | None = None
        self._carrier = Worker(self, "formula")
        self._carrier.failed.connect(partial(complain, self))
        self._answer, self._figures = Card(), Words()
        restyle(self._answer, scale=1.25)
        self._figures.setContentsMargins(12, 0, 6, 0)
        self.pictures, self.table = _Pictures(), self._make_table()
        self._fix_title, self.code, self._cost = heading(""), CodeLine(), Words(hue="muted")
        self.code.buttons.insertWidget(1, button("Apply to the file…", self._ask_where, "apply"))
        more = row(
            button("Show in the explorer", self._carry, "explore"),
            button("Export figure…", self.export.emit, "export_check"),
            None,
        )
        fix = holder(column(self._fix_title, self.code, self._cost, None, more))
        fix.setFixedWidth(digits_wide(self, 42))
        layout = column(
            self._answer, self._figures, self.pictures, row(self.table, fix, spacing=12), margin=8
        )
        layout.setStretch(2, 1)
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

    def show_state(self, state: State) -> None:
        assert state.checked is not None
        verdict = state.checked.verdict
        with QSignalBlocker(self.table):
            if verdict is not self._verdict:
                self._verdict = verdict
                self._fill_table(verdict)
            self.table.selectRow(list(verdict.candidates).index(state.selected))
        severity = _SEVERITIES.get(verdict.kind, "warning")
        self._answer.say(
            SYMBOLS[severity],
            f"{sentences.HEADLINES[verdict.kind]}.",
            sentences.answer(verdict),
            severity,
        )
        self._figures.say(sentences.line_sentence(verdict))
        advised = state.selected == verdict.advised
        self._fix_title.setText("The fix, in Python" if advised else "The selected map, in Python")
        self.code.say(sentences.fix_line(verdict.candidate(state.selected)))
        self._cost.say(sentences.cost_sentence(verdict, state.selected))
        self.pictures.show_state(state)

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
            self._session.select(list(self._verdict.candidates)[down])

    def _shown(self) -> tuple[State, Verdict]:
        assert self._session.state is not None and self._verdict is not None
        return self._session.state, self._verdict

    def _carry(self) -> None:
        state, verdict = self._shown()
        self._carrier.start(lambda _: warmed(scene_for(verdict, state.selected)), self.explore.emit)

    def _ask_where(self) -> None:
        source = self._shown()[0].table.path
        name = f"{source.stem}-probabilities{'.parquet' if source.suffix == '.parquet' else '.csv'}"
        kinds = "Tables (*.csv *.tsv *.txt *.parquet)"
        ask_for_file(self, "Save the rows with probabilities", kinds, self._session.apply_to, name)

    def exportable(self) -> Exportable:
        (state, verdict), zoom = self._shown(), dict(self.pictures.zoom)
        return Exportable(
            CHECK_PLOTS,
            self.pictures.names,
            lambda names: check_sheet(verdict, state.table.path.name, names, state.selected, zoom),
            state.table.path,
        )
