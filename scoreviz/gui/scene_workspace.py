"""What Explore, Train and Three classes share: the layout of their tab, and their status panel."""

from collections.abc import Callable, Sequence
from typing import Any, Generic

from PySide6.QtWidgets import QPushButton

from scoreviz.core.findings import Finding
from scoreviz.gui.controls.player import Player
from scoreviz.gui.controls.sections import StoreT
from scoreviz.gui.widgets.basic import button, column, container
from scoreviz.gui.widgets.formula_strip import FormulaStrip
from scoreviz.gui.widgets.gesture import GestureTimer
from scoreviz.gui.widgets.status_panel import (
    YOUR_TURN,
    Headline,
    KeyNumber,
    StatusPanel,
    headline_of,
)
from scoreviz.gui.workspace import Workspace
from scoreviz.plotting.marks import Plot
from scoreviz.scenes.files import scene_json


class SceneStatus(StatusPanel, Generic[StoreT]):
    """A status panel that follows a store. A subclass writes `refresh`."""

    def __init__(self, store: StoreT, name: str, *, chained: bool = False) -> None:
        super().__init__(name, chained=chained)
        self.store = store
        store.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Show the store's result."""
        raise NotImplementedError

    def banner_button(
        self, text: str, action: Callable[[], object], name: str, kind: str = "primary"
    ) -> QPushButton:
        """Make a button that stays hidden until it is put in the banner."""
        made = button(text, action, name, kind)
        made.setParent(self)
        made.hide()
        return made

    def show_question(self, numbers: Sequence[KeyNumber], given: int, hue: str) -> None:
        """Show the first `given` numbers, and a question mark in place of each of the others."""
        unknown = [each._replace(value="?", note="", hue=hue) for each in numbers[given:]]
        self.set_actions()
        self.show_status([*numbers[:given], *unknown], YOUR_TURN, [])

    def show_findings(
        self,
        numbers: Sequence[KeyNumber],
        findings: Sequence[Finding],
        more: Sequence[str],
        headline: Headline | None = None,
    ) -> None:
        """Show the numbers and a headline, with every finding and `more` behind the More button."""
        lines = [finding.line for finding in findings]
        self.show_status(numbers, headline or headline_of(tuple(findings)), [*lines, *more])


class SceneWorkspace(Workspace):
    """A workspace whose scene can be saved and played.

    A subclass makes its store, player, controls, status panel and plot grid, and then calls
    `assemble`.
    """

    status: SceneStatus[Any]
    player: Player[Any]

    def assemble(self, footer: FormulaStrip) -> None:
        """Put the plots above the footer, and show the store's result from now on."""
        self._footer = footer
        self.key_presses = GestureTimer()  # those in quick succession undo as one
        layout = column(self.plots, footer, spacing=0)
        layout.setStretch(0, 1)
        self.plot_area = container(layout)
        self.view_actions = [*self.view_actions, self.player]
        self.store.changed.connect(self._show_plots)
        self.status.refresh()
        self._show_plots()

    def current_plots(self) -> list[Plot]:
        """Return the plots of the store's result."""
        return self.plots.registry.plots(self.store.solved, self.store.result)

    def _show_plots(self) -> None:
        self.plots.show_plots(self.current_plots())

    def scene_text(self) -> str:
        return scene_json(self.store.scene)

    def present(self, scale: float | None) -> None:
        self.status.present(scale)
        self._footer.present(scale)

    def pause(self) -> None:
        self.player.setChecked(False)
