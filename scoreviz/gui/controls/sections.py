"""The panel of controls that a workspace puts in the dock, and the sections that fill it."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from fractions import Fraction
from functools import partial
from operator import attrgetter
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSize, SignalInstance
from PySide6.QtWidgets import QCheckBox, QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.options import declared
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider, as_fraction
from scoreviz.gui.store import Store
from scoreviz.gui.widgets.basic import Part, WidgetT, column, container, named, scroll_area
from scoreviz.gui.widgets.buttons import Fold
from scoreviz.plotting.registry import PlotRegistry
from scoreviz.plotting.style import Space

_WIDTH = 272
_PART = "lesson_part"


def as_part(part: str, widget: WidgetT) -> WidgetT:
    """Mark a widget that a lesson hides until it introduces `part`. Nothing else may hide it."""
    widget.setProperty(_PART, part)
    return widget


def parts_in(controls: QWidget) -> list[tuple[str, QWidget]]:
    """List the widgets that `as_part` has marked, each with its part."""
    found = ((each.property(_PART), each) for each in controls.findChildren(QWidget))
    return [(part, each) for part, each in found if part]


class ControlPanel(QWidget):
    """A scrolling column of sections."""

    def set_sections(
        self, sections: Sequence[Part], folds: Sequence[Fold] = (), gap: int = Space.LARGE
    ) -> None:
        """Lay out the sections that are always in view, and the folds below them."""
        folded = as_part("more", container(column(*folds, spacing=0)))
        margin = Space.LARGE, Space.LARGE, Space.LARGE, 0
        parts = column(*sections, folded, None, margin=margin, spacing=gap)
        self.setLayout(column(scroll_area(parts)))

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, 500)

    def minimumSizeHint(self) -> QSize:
        return QSize(_WIDTH, 120)


StoreT = TypeVar("StoreT", bound=Store[Any, Any])


class Section(QWidget, Generic[StoreT]):
    """A group of controls that edits the store's scene through its `changed` method."""

    def __init__(self, store: StoreT) -> None:
        super().__init__()
        self.store = store
        self._bound: list[tuple[str, Callable[[Any], object]]] = []

    def bind(
        self, field: str, chosen: SignalInstance, show: Callable[[Any], object], shown: str = ""
    ) -> None:
        """Tie a control to a field: its signal `chosen` writes it, and its method `show` shows it.

        `shown` names an attribute of the scene to show instead, such as the value in effect.
        """
        chosen.connect(lambda value, gesture=None: self.write(field, value, gesture))
        self._bound.append((shown or field, show))

    def refresh(self) -> None:
        """Make the controls show the scene. A subclass adds those that are not bound."""
        for name, show in self._bound:
            show(attrgetter(name)(self.store.scene))

    def describe(self) -> None:
        """Make the labels show the result. This may come late, so it must touch no control."""

    def write(self, field: str, value: object, gesture: object = None) -> None:
        """Set one field of the scene."""
        self.store.edit(gesture, **{field: value})

    def limits(self, field: str) -> tuple[float, float]:
        """Return a number's declared limits. One that has none is taken to be a probability."""
        scene_class: type = type(self.store.scene)
        return next(each.limits or (0, 1) for each in declared(scene_class) if each.name == field)

    def number_box(self, field: str, accessible_name: str, step: float) -> NumberBox:
        """Make a box that accepts what the scene accepts for this field."""

        def read(value: object) -> Fraction:
            number = getattr(self.store.scene.changed(**{field: value}), field)
            if number is None:
                raise InputError(f"{accessible_name} must be a number.")
            return as_fraction(number)

        low, high = self.limits(field)
        return named(NumberBox(accessible_name, read, low, high, step), field, accessible_name)

    def number_row(
        self, field: str, title: str, slider: NumberSlider, step: float, shown: str = ""
    ) -> NumberRow:
        """Make a box and a slider that are bound to this field. `step` is that of the box."""
        box = self.number_box(field, title.capitalize(), step)
        made = NumberRow(title, box, slider, self.store.prefix + field)
        self.bind(field, made.chosen, made.show_number, shown)
        return made


class FoldedSection(Section[StoreT]):
    """A section that is hidden under a heading until it is wanted.

    It unfolds when what `watched` reads from the scene becomes unusual, so that none acts unseen.
    """

    def __init__(
        self, store: StoreT, title: str, name: str, watched: Callable[[Any], object] = lambda _: ()
    ) -> None:
        super().__init__(store)
        self.fold, self._watched = Fold(title, name, self), watched
        self._usual = self._settings = watched(type(store.scene)())

    def refresh(self) -> None:
        super().refresh()
        before, self._settings = self._settings, self._watched(self.store.scene)
        if self._settings not in (before, self._usual):
            self.fold.unfold()


class PlotTicks(FoldedSection[StoreT]):
    """Has a check box for each plot."""

    def __init__(self, store: StoreT, plots: PlotRegistry[Any, Any]) -> None:
        super().__init__(store, "Mo&re plots", f"{store.prefix}plots_fold")
        self._plots = plots
        self._boxes: dict[str, QCheckBox] = {}
        for name, title in plots.titles.items():
            box = self._boxes[name] = named(QCheckBox(title), f"{store.prefix}tick_{name}")
            box.clicked.connect(partial(self._toggle, name))
        self._column = column(*self._boxes.values(), spacing=Space.HAIR)
        self.setLayout(self._column)

    def _toggle(self, name: str, _checked: bool = False) -> None:
        self.store.replace(self._plots.toggled(self.store.scene, name))
        self.refresh()  # the last plot stays

    def refresh(self) -> None:
        super().refresh()
        for name, box in self._boxes.items():
            box.setChecked(name in self.store.scene.plots)


class SceneControls(ControlPanel):
    """The dock of a scene, which keeps its sections up to date with the store.

    The options in `moving` change at every frame of a drag. Only the section `live` shows them.
    """

    moving: tuple[str, ...] = ("eta", "probe", "zoom")

    def __init__(
        self,
        live: Section[Any],
        in_view: Sequence[Section[Any]],
        folded: Sequence[FoldedSection[Any]],
        gap: int = Space.LARGE,
    ) -> None:
        """Lay out the sections from the top down, and fill them in from now on."""
        super().__init__()
        self._live, self._sections = live, [*in_view, *folded]
        self._edited = self._described = object()
        self.set_sections(in_view, [section.fold for section in folded], gap)
        live.store.edited.connect(self._refresh)
        live.store.changed.connect(self._describe)
        self._refresh()
        self._describe()

    def _steady_part(self, scene: Any) -> list[object]:
        return [getattr(scene, f.name) for f in fields(scene) if f.name not in self.moving]

    def _refresh(self) -> None:
        steady = self._steady_part(self._live.store.scene)
        for section in [self._live] if steady == self._edited else self._sections:
            section.refresh()
        self._edited = steady

    def _describe(self) -> None:
        store = self._live.store
        if (described := (self._steady_part(store.solved), store.hidden_parts)) != self._described:
            self._described = described
            for section in self._sections:
                section.describe()
