"""The View menu's choice of plots and of theme."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.gui.dialogs.files import settings
from scoreviz.gui.look.theme import SYSTEM, choose_theme
from scoreviz.gui.shell.tabs import Tabs
from scoreviz.gui.widgets.menus import add_action, add_menu


def _plot_keys() -> list[str]:
    """Ctrl with a digit, then Alt with one. Qt gives no Alt key on macOS, where it types a sign."""
    digits = range(1, 10)
    alts = [QKeySequence.mnemonic(f"&{digit}").toString() for digit in digits]
    return [*(f"Ctrl+{digit}" for digit in digits), *alts]


class ViewMenu(QMenu):
    def __init__(self, tabs: Tabs, parent: QWidget) -> None:
        super().__init__("&View", parent)
        self._tabs = tabs
        self._toggles = [
            add_action(self, "", partial(self._toggle, index), key)
            for index, key in enumerate(_plot_keys())
        ]
        for action in self._toggles:
            action.setCheckable(True)
        self.addSeparator()
        self._reset = add_action(self, "Reset &zoom", self._unzoom, "Ctrl+0", name="reset_zoom")
        self._add_themes(add_menu(self, "&Theme"))
        self.addSeparator()
        tabs.switched.connect(self._name_plots)
        self.aboutToShow.connect(self._name_plots)  # a result may bring plots of another kind
        tabs.changed.connect(self._tick_plots)

    def add_own(self, actions: Sequence[QAction]) -> None:
        """The actions that a workspace brings."""
        self.insertActions(self._reset, actions)

    @property
    def _titles(self) -> dict[str, str]:
        return self._tabs.current.plots.registry.titles

    def _unzoom(self) -> None:
        store = self._tabs.current.store
        store.replace(replace(store.scene, zoom=()))

    def _add_themes(self, menu: QMenu) -> None:
        group, saved = QActionGroup(menu), str(settings().value("theme", SYSTEM))
        for name, title in ((SYSTEM, "Follow the &system"), ("light", "&Light"), ("dark", "&Dark")):
            action = add_action(
                menu, title, partial(self._choose_theme, name), name=f"theme_{name}"
            )
            action.setCheckable(True)
            action.setChecked(name == saved)
            group.addAction(action)
        if saved != SYSTEM:
            choose_theme(saved)

    def _choose_theme(self, name: str) -> None:
        settings().setValue("theme", name)
        choose_theme(name)

    def _toggle(self, index: int) -> None:
        store, registry = self._tabs.current.store, self._tabs.current.plots.registry
        store.replace(registry.toggled(store.scene, list(self._titles)[index]))
        self._tick_plots()

    def _name_plots(self) -> None:
        for index, action in enumerate(self._toggles):
            action.setVisible(index < len(self._titles))
        for action, (name, title) in zip(self._toggles, self._titles.items(), strict=False):
            action.setText(title)
            action.setObjectName(f"show_{name}")

    def _tick_plots(self) -> None:
        shown = self._tabs.current.store.scene.plots
        for action, name in zip(self._toggles, self._titles, strict=False):
            action.setChecked(name in shown)
