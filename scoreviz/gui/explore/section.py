"""A group of the explorer's controls."""

from fractions import Fraction

from PySide6.QtWidgets import QWidget

from scoreviz.gui.explore.store import ExplorerStore
from scoreviz.gui.widgets.buttons import Fold
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.model.scene import Scene


class Section(QWidget):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__()
        self.store = store

    def refresh(self) -> None:
        """Make the controls show the scene."""
        raise NotImplementedError

    def describe(self) -> None:
        """Make the labels show the result. This may come late, so it must touch no control."""

    def write(self, field: str, value: object, gesture: object = None) -> None:
        self.store.edit(gesture, **{field: value})

    def number_box(
        self, field: str, spoken: str, low: float, high: float, step: float
    ) -> NumberBox:
        def read(value: object) -> Fraction:
            number: Fraction = getattr(Scene().changed(**{field: value}), field)
            return number

        box = NumberBox(spoken, read, low, high, step)
        box.setObjectName(field)
        return box


class FoldedSection(Section):
    def __init__(self, store: ExplorerStore, title: str, name: str) -> None:
        super().__init__(store)
        self.fold = Fold(title, name, self)
        self._settings: object = None

    def reveal(self, settings: object, usual: object) -> None:
        """Unfold when the settings become unusual, so that none acts unseen."""
        if settings not in (self._settings, usual):
            self.fold.unfold()
        self._settings = settings
