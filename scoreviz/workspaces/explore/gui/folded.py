"""The explorer's rarely used controls."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox

from scoreviz.gui.section import FoldedSection, PlotTicks
from scoreviz.gui.widgets.basic import button, column, combo, restyle, row
from scoreviz.gui.widgets.inputs.pickers import shift_rows
from scoreviz.gui.widgets.inputs.selectors import Selector
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider, RatioSlider
from scoreviz.gui.widgets.labels import ThemedLabel
from scoreviz.model.links.rounding import EXACT, TYPES
from scoreviz.model.scene import Scene
from scoreviz.model.specs import MATCHED
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.explore.gui.store import ExplorerStore
from scoreviz.workspaces.explore.plots.registry import PLOTS


class ShiftSection(FoldedSection[ExplorerStore]):
    """The link's selector owns the rows of scale and offset, and keeps them up to date."""

    def __init__(self, store: ExplorerStore, link: Selector) -> None:
        super().__init__(store, "&Scale, offset and precision", "shift_fold")
        self._note = ThemedLabel(hue="muted")
        restyle(self._note, scale=Type.SMALL)
        self._precision = combo("precision", "Precision")
        self._precision.setToolTip("Rounds the score, and then the reported probability.")
        for name in (EXACT, *TYPES):
            self._precision.addItem(name, name)
        self._precision.currentIndexChanged.connect(self._choose_precision)
        precision = row(ThemedLabel("precision", "muted"), self._precision, spacing=Space.MEDIUM)
        precision.setStretch(1, 1)
        self.setLayout(column(self._note, *shift_rows(link), Space.SMALL, precision))

    def _choose_precision(self) -> None:
        self.write("precision", self._precision.currentData())

    def refresh(self) -> None:
        link, precision = self.store.scene.link, self.store.scene.precision
        with QSignalBlocker(self._precision):
            self._precision.setCurrentText(str(precision or EXACT))
        self._note.setText(
            "Choose a named link to scale or shift it."
            if link.name == MATCHED
            else "The link reads scale × t + offset."
        )
        shifts = [each for each in link.settings if each[0] in ("scale", "offset")]
        self.reveal((shifts, precision), ([], None))


class WeightSection(FoldedSection[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store, "Class &weight and threshold", "weight_fold")
        weight = self.number_box("weight", "Weight on class +1", 1e-6, 1e6, 1)
        threshold = self.number_box("threshold", "Decision threshold", 0, 1, 0.05)
        self._rows = {
            "weight": NumberRow("weight on class +1", weight, RatioSlider(0.01, 100)),
            "threshold": NumberRow("act when above", threshold, NumberSlider(0.01, 0.99, 0.01)),
        }
        for field, each in self._rows.items():
            each.chosen.connect(partial(self.write, field))
        self.setLayout(column(*self._rows.values()))

    def refresh(self) -> None:
        scene = self.store.scene
        for field, each in self._rows.items():
            each.show_number(getattr(scene, field))
        self.reveal((scene.weight, scene.threshold), (Scene().weight, Scene().threshold))


class PlotsSection(PlotTicks[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__(store, PLOTS)
        self._terms = QCheckBox("Each class's part of the risk")
        self._terms.setObjectName("terms")
        self._terms.clicked.connect(lambda: self.write("terms", self._terms.isChecked()))
        self._column.addSpacing(Space.SMALL)
        self._column.addWidget(self._terms)

    def offer(self, actions: Sequence[QAction]) -> None:
        for action in actions:
            text = action.text().replace("&", "")
            self._column.addLayout(row(button(text, action.trigger, kind="quiet"), None))

    def refresh(self) -> None:
        super().refresh()
        self._terms.setChecked(self.store.scene.terms)
