"""Groups of controls, for a workspace whose scene is `changed` by keywords."""

from fractions import Fraction
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtWidgets import QCheckBox, QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.store import Store
from scoreviz.gui.widgets.basic import column
from scoreviz.gui.widgets.buttons import Fold
from scoreviz.gui.widgets.inputs.number_box import NumberBox
from scoreviz.gui.widgets.inputs.sliders import NumberRow, NumberSlider
from scoreviz.plotting.registry import PlotRegistry
from scoreviz.plotting.style import Space

StoreT = TypeVar("StoreT", bound=Store[Any, Any])


class Section(QWidget, Generic[StoreT]):
    def __init__(self, store: StoreT) -> None:
        super().__init__()
        self.store = store

    def refresh(self) -> None:
        """Make the controls show the scene."""
        raise NotImplementedError

    def describe(self) -> None:
        """Make the labels show the result. This may come late, so it must touch no control."""

    def write(self, field: str, value: object, gesture: object = None) -> None:
        self.store.replace(self.store.scene.changed(**{field: value}), gesture)

    def number_box(
        self, field: str, spoken: str, low: float, high: float, step: float
    ) -> NumberBox:
        def read(value: object) -> Fraction:
            number = getattr(self.store.scene.changed(**{field: value}), field)
            if number is None:
                raise InputError(f"{spoken} must be a number.")
            return Fraction(repr(number) if isinstance(number, float) else number)

        box = NumberBox(spoken, read, low, high, step)
        box.setObjectName(field)
        return box

    def number_row(
        self, field: str, title: str, slider: NumberSlider, limits: tuple[float, ...], name: str
    ) -> NumberRow:
        """A row that writes to this field. `limits` are its box's low, high and step."""
        made = NumberRow(title, self.number_box(field, title.capitalize(), *limits), slider)
        made.box.setObjectName(name)
        slider.setObjectName(f"{name}_slider")
        made.chosen.connect(partial(self.write, field))
        return made


class FoldedSection(Section[StoreT]):
    def __init__(self, store: StoreT, title: str, name: str) -> None:
        super().__init__(store)
        self.fold = Fold(title, name, self)
        self._settings: object = None

    def reveal(self, settings: object, usual: object) -> None:
        """Unfold when the settings become unusual, so that none acts unseen."""
        if settings not in (self._settings, usual):
            self.fold.unfold()
        self._settings = settings


class PlotTicks(FoldedSection[StoreT]):
    """A tick for each plot. `prefix` keeps the names of two workspaces' widgets apart."""

    def __init__(self, store: StoreT, plots: PlotRegistry[Any, Any], prefix: str = "") -> None:
        super().__init__(store, "Mo&re plots", f"{prefix}plots_fold")
        self._plots = plots
        self._boxes = {name: QCheckBox(title) for name, title in plots.titles.items()}
        for name, box in self._boxes.items():
            box.setObjectName(f"{prefix}tick_{name}")
            box.clicked.connect(partial(self._toggle, name))
        self._column = column(*self._boxes.values(), spacing=Space.HAIR)
        self.setLayout(self._column)

    def _toggle(self, name: str, _checked: bool = False) -> None:
        self.store.replace(self._plots.toggled(self.store.scene, name))
        self.refresh()  # the last plot stays

    def refresh(self) -> None:
        for name, box in self._boxes.items():
            box.setChecked(name in self.store.scene.plots)
