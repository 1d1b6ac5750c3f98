"""The control for the threshold at which decisions are compared."""

from dataclasses import replace
from fractions import Fraction

from PySide6.QtWidgets import QWidget

from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider
from scoreviz.gui.widgets.basic import column
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.model.scene import Scene
from scoreviz.workspaces.calibration.gui.store import CheckStore


class ThresholdSection(QWidget):
    def __init__(self, store: CheckStore) -> None:
        super().__init__()
        self._store = store
        box = NumberBox(
            "Decision threshold", lambda v: Scene().changed(threshold=v).threshold, 0, 1, 0.05
        )
        box.setObjectName("check_threshold")
        self._row = NumberRow("act from", box, NumberSlider(0.01, 0.99, 0.01))
        self._row.chosen.connect(self._choose)
        self.outcome = ThemedLabel(hue="muted")
        self.setLayout(column(self._row, self.outcome))
        store.edited.connect(self._refresh)
        self._refresh()

    def _choose(self, threshold: Fraction, gesture: object) -> None:
        self._store.replace(replace(self._store.scene, threshold=float(threshold)), gesture)

    def _refresh(self) -> None:
        self._row.show_number(Fraction(repr(self._store.scene.cut)))
