"""What Explore, Train and Three classes share: the layout of their tab, and their status panel."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic

from PySide6.QtWidgets import QMenu, QPushButton

from scoreviz.core.errors import InputError
from scoreviz.core.findings import Finding, Readout
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.controls.pair_formulas import FormulaStrip, Writer, written_pair
from scoreviz.gui.controls.player import Player
from scoreviz.gui.controls.sections import StoreT
from scoreviz.gui.dialogs.common import show_warning
from scoreviz.gui.store import GestureTimer
from scoreviz.gui.widgets.basic import column, container, named
from scoreviz.gui.widgets.buttons import add_action
from scoreviz.gui.widgets.status_panel import LONG_AND_SHORT, YOUR_TURN, StatusPanel
from scoreviz.gui.workspace import Workspace
from scoreviz.model.losses.from_link import RULES
from scoreviz.model.specs import MATCHED
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.marks import Plot
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.kind import SceneKind


class SceneStatus(StatusPanel, Generic[StoreT]):
    """A status panel that follows a store. A subclass writes `refresh`.

    Two buttons cure a mismatch: `fix` switches to the matching link, and `make` to a loss for the
    link in use.
    """

    def __init__(self, store: StoreT) -> None:
        super().__init__(f"{store.prefix}status", store)
        self.store = store
        match = partial(store.edit, link=MATCHED)
        self.fix = self.banner_button("", match, f"{store.prefix or 'use_'}matching_link")
        self.fix.setProperty(LONG_AND_SHORT, ["Use &matching link", "&Matching link"])
        self.make = self.banner_button("", lambda: None, f"{store.prefix}make_loss", "")
        self.make.setProperty(LONG_AND_SHORT, ["Make a loss for this link…", "Make a loss"])
        self.make.setMenu(menu := QMenu(self.make))
        menu.aboutToShow.connect(partial(self._list_rules, menu))
        store.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Show the store's result."""
        raise NotImplementedError

    def cures(self, found: Sequence[Finding]) -> list[QPushButton]:
        """Return both buttons if a mismatch is among the findings, and otherwise none."""
        return [self.fix, self.make] if any(each.code == "link_mismatch" for each in found) else []

    def _list_rules(self, menu: QMenu) -> None:
        menu.clear()
        # Under a class weight, the new loss would not match the link either.
        unweighted = "" if self.store.scene.weight == 1 else ", with no class weight"
        for key, rule in RULES.items():
            add_action(menu, f"{rule.title} rule{unweighted}", partial(self._make_loss, key))

    def _make_loss(self, rule: str) -> None:
        try:
            self.store.edit(loss_for_link=rule, weight=1)
        except InputError as error:
            show_warning(self.window(), str(error))

    def show_question(self, numbers: Sequence[Readout], given: int, hue: str) -> None:
        """Show the first `given` numbers, and a question mark in place of each of the others."""
        unknown = [each._replace(value="?", note="", hue=hue) for each in numbers[given:]]
        self.show_status([*numbers[:given], *unknown], YOUR_TURN)


class ChainStatus(SceneStatus[StoreT]):
    """Shows η → t* → what is reported."""

    figure_parts, chained = ("eta", "best", "link"), True
    meanings: Sequence[str]  # of the three numbers

    def chain(self, readouts: Sequence[Readout], right: bool) -> list[Readout]:
        """Colour and define the three numbers. `right` says whether the last one equals η."""
        hues = "text", "blue", "blue" if right else "orange"
        return [
            each._replace(hue=hue, definition=meaning)
            for each, hue, meaning in zip(readouts, hues, self.meanings, strict=True)
        ]


class SceneWorkspace(Workspace):
    """A workspace whose scene can be saved and played.

    A subclass makes its store, player, controls and status panel, and then calls `assemble`.
    """

    status: SceneStatus[Any]
    player: Player[Any]
    command_words: tuple[str, ...] = ()  # of the command that gives its scene

    def assemble(self, kind: SceneKind[Any], writer: Writer = written_pair) -> None:
        """Put the plots above the strip of formulas, and show the store's result from now on."""
        self._kind, self.plots = kind, PlotGrid(self.store, kind.plots)
        self._footer = named(FormulaStrip(writer), f"{self.store.prefix}footer")
        self.key_presses = GestureTimer()  # those in quick succession undo as one
        parts = column(self.plots, self._footer, spacing=0, growing=[self.plots])
        self.plot_area = container(parts)
        self.view_actions = [*self.view_actions, self.player]
        self.store.changed.connect(self._show_plots)
        self.status.refresh()
        self._show_plots()

    def current_plots(self) -> list[Plot]:
        """Return the plots of the store's result."""
        return self.plots.registry.plots(self.store.solved, self.store.result)

    def _show_plots(self) -> None:
        self.plots.show_plots(self.current_plots())
        self._footer.show_analysis(self.analysis(), self.store.hidden_parts)

    def analysis(self) -> object:
        """Return the analysis of the loss and link on screen, or None if there is none yet."""
        return self.store.result

    def step_key(self, stepped: Callable[[Any, int], Any], steps: int) -> Callable[[], None]:
        """Return the action of a key that moves the scene by some steps."""
        store = self.store
        return lambda: store.replace(stepped(store.scene, steps), self.key_presses.token())

    def figure_spec(self, scene: Any, result: Any) -> FigureSpec:
        return self._kind.figure_spec(scene)

    def command(self) -> str:
        return command_for(self.store.scene, *self.command_words)

    def present(self, scale: float | None) -> None:
        self.status.present(scale)
        self._footer.present(scale)
        self._show_plots()  # which leave out prompts such as "drag it" while presenting

    def pause(self) -> None:
        self.player.setChecked(False)
