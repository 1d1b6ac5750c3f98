"""The View menu's choice of plots and of theme."""

from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from scoreviz.gui.appearance import SYSTEM, choose_theme
from scoreviz.gui.dialogs.files import settings
from scoreviz.gui.explore.pair_table import PairTable
from scoreviz.gui.store import Store
from scoreviz.gui.widgets.menus import add_action, add_menu
from scoreviz.model.view import PLOTS


class ViewMenu(QMenu):
    def __init__(self, store: Store, parent: QWidget) -> None:
        super().__init__("&View", parent)
        self._store = store
        self._plots = {
            name: add_action(
                self, title, partial(self._toggle, name), f"Ctrl+{key}", name=f"show_{name}"
            )
            for key, (name, title) in enumerate(PLOTS.items(), start=1)
        }
        for action in self._plots.values():
            action.setCheckable(True)
        self.addSeparator()
        add_action(self, "Loss × link ta&ble", self._show_table, "Ctrl+T", name="pair_table")
        add_action(self, "Reset &zoom", lambda: store.edit(zoom={}), "Ctrl+0", name="reset_zoom")
        self._add_themes(add_menu(self, "&Theme"))
        self.addSeparator()
        store.changed.connect(self._refresh)
        self._refresh()

    def _show_table(self) -> None:
        window = self.parentWidget()
        assert window is not None
        table = window.findChild(PairTable) or PairTable(self._store, window)
        table.show()
        table.raise_()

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

    def _toggle(self, name: str) -> None:
        names = set(self._store.wanted.plots) ^ {name}
        if names:
            self._store.edit(plots=[each for each in PLOTS if each in names])
        self._refresh()

    def _refresh(self) -> None:
        for name, action in self._plots.items():
            action.setChecked(name in self._store.scene.plots)
