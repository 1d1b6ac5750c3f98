"""The field for a typed loss, with its errors."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from scoreviz.gui.widgets.basic import TextField, column
from scoreviz.gui.widgets.words import Complaint
from scoreviz.gui.worker import Worker
from scoreviz.model.losses.choice import Formula, parse_formula

_TYPING_PAUSE_MS = 450


class FormulaField(QWidget):
    """`solve` is tried on each formula off the window's thread, and may raise InputError."""

    chosen = Signal(object)  # a Formula that has been solved

    def __init__(self, name: str, solve: Callable[[Formula], object]) -> None:
        super().__init__()
        self._solve = solve
        self._formula: Formula | None = None
        self.field = TextField("exp(-t/2)")
        self.field.setObjectName(name)
        self.field.setAccessibleName("Formula of the loss, in t")
        self.field.setToolTip("A loss in t, such as max(0, 1 - t)^2 or if(t < 0, 1 - t, exp(-t))")
        self._complaint = Complaint()
        self._worker = Worker(self, "formula")
        self._worker.failed.connect(self._complaint.say)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.submit)
        self.field.textEdited.connect(self._typing)
        self.field.returnPressed.connect(self.submit)
        self.setLayout(column(self.field, self._complaint))

    def begin(self) -> None:
        """Come up with an example that is ready to be typed over."""
        self.show()
        self.submit()
        self.field.setFocus()
        self.field.selectAll()

    def _typing(self) -> None:
        self._worker.cancel()
        self._pause.start()

    def submit(self) -> None:
        self._pause.stop()
        text = self.field.text()
        self._worker.start(lambda _: self._solved(text), self._adopt)

    def _solved(self, text: str) -> Formula:
        self._solve(formula := parse_formula(text))
        return formula

    def _adopt(self, formula: Formula) -> None:
        self._formula = formula
        self._complaint.say("")
        self.chosen.emit(formula)

    def show_formula(self, formula: Formula | None) -> None:
        """Follow the scene. The text is left alone if that is where the formula came from."""
        self._pause.stop()
        self._worker.cancel()
        self._complaint.say("")
        self.setVisible(formula is not None)
        if formula is not None and formula != self._formula:
            self.field.setText(formula.text)
            self.field.setCursorPosition(0)
        self._formula = formula
