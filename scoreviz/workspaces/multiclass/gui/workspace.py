"""Three classes as a workspace: its panels, and what the window may ask of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.footer import FormulaStrip, Named
from scoreviz.gui.shell.presenter_keys import choice_keys
from scoreviz.gui.shell.workspace import PresenterKeys, Workspace
from scoreviz.gui.widgets.basic import column, holder
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.specs import MATCHED
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.marks import Label, Plot
from scoreviz.scenes.command_text import command_for
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.multiclass.figure import classes_figure
from scoreviz.workspaces.multiclass.formulas import link_lines, loss_in_one_line, matching_lines
from scoreviz.workspaces.multiclass.gui.controls import ClassControls
from scoreviz.workspaces.multiclass.gui.player import TourPlayer
from scoreviz.workspaces.multiclass.gui.status import ClassStatus
from scoreviz.workspaces.multiclass.gui.store import ClassStore
from scoreviz.workspaces.multiclass.plots.drags import stepped_across, stepped_up
from scoreviz.workspaces.multiclass.plots.registry import CLASS_PLOTS, shown_plots
from scoreviz.workspaces.multiclass.summary import loss_name, named_link, weights_text

FIRST_SCENE = ClassScene().changed(loss="exponential", link="softmax")


class _Footer(FormulaStrip):
    def _refresh(self) -> None:
        pair, hidden = self._store.result.pair, self._store.hidden_parts.answers
        if self.isHidden() or (pair, hidden) == self._shown:
            return
        self._shown, secret = (pair, hidden), hidden and pair.link.name == MATCHED
        loss = loss_name(pair) + (f", weights {weights_text(pair.weight)}" if pair.weighted else "")
        link = named_link(pair.link).removeprefix("the ") if pair.has_link else "no link exists"
        hue = "text" if hidden else "blue" if pair.matched else "orange"
        matching = () if hidden else matching_lines(pair)
        self._show(
            Named(loss, loss_in_one_line(pair), "text"),
            Named(link, () if secret else link_lines(pair), hue),
            Named("matching link" if matching else "", matching, "blue"),
        )


def _inviting(plot: Plot) -> Plot:
    """With η's label saying that it can be dragged."""
    moving = (
        mark._replace(text=f"{mark.text}: drag it", shorter=(mark.text, *mark.shorter))
        if isinstance(mark, Label) and mark.key == "true.label"
        else mark
        for mark in plot.moving
    )
    return replace(plot, moving=tuple(moving))


class ClassWorkspace(Workspace):
    store: ClassStore
    status: ClassStatus

    def __init__(self, window: QWidget, scene: ClassScene | None) -> None:
        super().__init__(window)
        self._burst = Burst()
        self.store = store = ClassStore(scene or FIRST_SCENE, self)
        self._first_eta: object = store.scene.eta  # until η has moved
        self.player = TourPlayer(store, window)
        self.controls = ClassControls(store, self.player)
        self.status = ClassStatus(store)
        self.plots = PlotGrid(store, CLASS_PLOTS, "classes_")
        self._footer = _Footer(store, "classes_footer")
        stage = column(self.plots, self._footer, spacing=0)
        stage.setStretch(0, 1)
        self.stage = holder(stage)
        self.view_actions = [self.player]
        store.changed.connect(self._show_plots)
        self._show_plots()

    def _show_plots(self) -> None:
        plots = shown_plots(self.store.result)
        if self.store.scene.eta != self._first_eta:
            self._first_eta = None
        self.plots.show_plots(list(map(_inviting, plots)) if self._first_eta else plots)

    def figure_spec(self, scene: ClassScene, result: ClassAnalysis) -> FigureSpec:
        return classes_figure(analyze_classes(scene), scene_json(scene))

    def scene_text(self) -> str:
        return scene_json(self.store.scene)

    def command(self) -> str:
        return command_for(self.store.scene, "classes")

    def present(self, scale: float | None) -> None:
        self.status.present(scale)
        self._footer.present(scale)

    def pause(self) -> None:
        self.player.setChecked(False)

    def presenter_keys(self) -> list[PresenterKeys]:
        store = self.store
        steps: dict[str, Callable[[], object]] = {
            "Left": partial(self._step, stepped_across, -1),
            "Right": partial(self._step, stepped_across, 1),
            "[": partial(self._step, stepped_up, -1),
            "]": partial(self._step, stepped_up, 1),
            "Home": lambda: store.edit(eta=[1] * store.scene.count),
            "End": lambda: store.edit(eta=[1, *[0] * (store.scene.count - 1)]),
        }
        return [
            PresenterKeys("← → [ ] η", steps),
            *choice_keys(store, list(CLASS_LOSSES), list(CLASS_LINKS)),
            PresenterKeys("Space play", {"Space": self.player.toggle}),
        ]

    def _step(self, stepped: Callable[[ClassScene, int], ClassScene], steps: int) -> None:
        self.store.replace(stepped(self.store.scene, steps), self._burst.token())


WORKSPACE = ClassWorkspace
