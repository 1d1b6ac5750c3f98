"""Three classes as a workspace: its panels, and what the window may ask of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from scoreviz.export.classes_sheet import classes_sheet
from scoreviz.export.command import classes_command_for
from scoreviz.export.save import Sheet
from scoreviz.export.scene_file import scene_json
from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.classes.controls import ClassControls
from scoreviz.gui.classes.player import TourPlayer
from scoreviz.gui.classes.status import ClassStatus
from scoreviz.gui.classes.store import ClassStore
from scoreviz.gui.footer import FormulaStrip, Named
from scoreviz.gui.shell.presenter_keys import choice_keys
from scoreviz.gui.shell.workspace import PresenterKeys, Workspace
from scoreviz.gui.widgets.basic import column, holder
from scoreviz.gui.widgets.gesture import Burst
from scoreviz.model.classes.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.classes.links import CLASS_LINKS
from scoreviz.model.classes.losses import CLASS_LOSSES
from scoreviz.model.classes.scene import ClassScene
from scoreviz.model.specs import MATCHED
from scoreviz.plots.classes.drags import stepped_across, stepped_up
from scoreviz.plots.classes.registry import CLASS_PLOTS, shown_plots
from scoreviz.plots.marks import Label, Plot
from scoreviz.report.classes.formulas import link_lines, loss_in_one_line, matching_lines
from scoreviz.report.classes.summary import loss_name, named_link, weights_text

FIRST_SCENE = ClassScene().changed(loss="exponential", link="softmax")


class _Footer(FormulaStrip):
    def _refresh(self) -> None:
        setup, concealed = self._store.result.setup, self._store.concealed
        if self.isHidden() or (setup, concealed) == self._shown:
            return
        self._shown, secret = (setup, concealed), concealed and setup.link.name == MATCHED
        loss = loss_name(setup) + (
            f", weights {weights_text(setup.weight)}" if setup.weighted else ""
        )
        link = named_link(setup.link).removeprefix("the ") if setup.readable else "no link exists"
        hue = "text" if concealed else "blue" if setup.matched else "orange"
        matching = () if concealed else matching_lines(setup)
        self._show(
            Named(loss, loss_in_one_line(setup), "text"),
            Named(link, () if secret else link_lines(setup), hue),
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
        plots = shown_plots(self.store.result, concealed=self.store.concealed)
        if self.store.scene.eta != self._first_eta:
            self._first_eta = None
        self.plots.show_plots(list(map(_inviting, plots)) if self._first_eta else plots)

    def sheet(self, scene: ClassScene, result: ClassAnalysis) -> Sheet:
        concealed = self.store.concealed
        return classes_sheet(analyze_classes(scene), scene_json(scene), concealed=concealed)

    def scene_text(self) -> str:
        return scene_json(self.store.scene)

    def command(self) -> str:
        return classes_command_for(self.store.scene)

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
