"""The field for a typed loss, with its preview and its errors."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from scoreviz.gui.store import Store
from scoreviz.gui.widgets.basic import TextField, column
from scoreviz.gui.widgets.typeset import Typeset
from scoreviz.gui.widgets.words import Complaint
from scoreviz.gui.worker import Worker
from scoreviz.model.formula.syntax import parse
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.build import warmed
from scoreviz.report.latex import latex_lines


class FormulaField(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.field = TextField("exp(-t/2)")
        self.field.setObjectName("formula")
        self.field.setAccessibleName("Formula of the loss, in t")
        self.field.setToolTip("A loss in t, such as max(0, 1 - t)^2 or if(t < 0, 1 - t, exp(-t))")
        self.preview, self._complaint = Typeset(), Complaint()
        self._worker = Worker(self, "formula")
        self._worker.failed.connect(self._complaint.say)
        self._pause = QTimer(self, singleShot=True, interval=450)
        self._pause.timeout.connect(self.submit)
        self.field.textEdited.connect(self._typing)
        self.field.returnPressed.connect(self.submit)
        self.setLayout(column(self.field, self._complaint, self.preview))

    def _typing(self) -> None:
        self._worker.cancel()
        self._pause.start()

    def submit(self) -> None:
        self._pause.stop()
        scene, text = self._store.scene, self.field.text()
        self._worker.start(lambda _: warmed(scene.changed(formula=text)), self._adopt)

    def _adopt(self, scene: Scene) -> None:
        self._complaint.say("")
        self._store.edit(formula=scene.formula)

    def show_formula(self, formula: str | None) -> None:
        self._pause.stop()
        self._worker.cancel()
        self._complaint.say("")
        self.setVisible(formula is not None)
        if formula is not None:
            if self.field.text().split() != formula.split():
                self.field.setText(formula)
                self.field.setCursorPosition(0)
            self.preview.show_lines(latex_lines(parse(formula)))
