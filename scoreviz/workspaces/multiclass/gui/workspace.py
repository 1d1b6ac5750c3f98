"""The Three classes tab, with its status panel and its footer."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from scoreviz.gui.controls.presenter_keys import choice_keys, eta_keys
from scoreviz.gui.scene_workspace import ChainStatus, SceneWorkspace
from scoreviz.gui.widgets.status_panel import headline_of
from scoreviz.gui.workspace import PresenterKeys, TypedOption
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.plotting.marks import Label, Plot
from scoreviz.workspaces.multiclass.findings import class_table, findings, fixable, key_numbers
from scoreviz.workspaces.multiclass.gui.controls import ClassControls, written_class_pair
from scoreviz.workspaces.multiclass.gui.store import ClassStore, TourPlayer
from scoreviz.workspaces.multiclass.plots.registry import stepped_across, stepped_up
from scoreviz.workspaces.multiclass.scene_kind import KIND

FIRST_SCENE = ClassScene().changed(loss="exponential", link="softmax")


def _every_class(analysis: ClassAnalysis) -> list[str]:
    """List the numbers of every class, because a card has room for only three."""
    names = analysis.scene.names
    return [
        f"{title.capitalize()}: {', '.join(map(' '.join, zip(names, cells, strict=True)))}."
        for title, cells in class_table(analysis).items()
    ]


class ClassStatus(ChainStatus[ClassStore]):
    """Shows η → t* → the reported probabilities, and the findings."""

    meanings = (
        "η is the true probability of each class, among cases that look alike.",
        "The minimizer t* holds the best scores, one a class: those of least conditional risk.",
        "The reported probabilities q(t*) are the link at the minimizer. They should equal η.",
    )

    def __init__(self, store: ClassStore) -> None:
        super().__init__(store)
        self.banner.more.toggled.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self.store.result
        *cards, risk = key_numbers(analysis)
        figures = self.chain(cards, analysis.recovers)
        if self.store.hidden_parts.answers:
            self.show_question(figures, 1, "blue")
            return
        found = findings(analysis)
        more = [each.line for each in found[1:]]
        if self.banner.more.isChecked():
            more += [*_every_class(analysis), f"{risk.caption.capitalize()}: {risk.value}."]
        self.show_status(figures, headline_of(found), more, [self.fix] if fixable(analysis) else [])


def _with_drag_hint(plot: Plot) -> Plot:
    """Return the plot with η's label saying that it can be dragged."""
    moving = (
        mark._replace(text=f"{mark.text}: drag it", shorter=(mark.text, *mark.shorter))
        if isinstance(mark, Label) and mark.key == "true.label"
        else mark
        for mark in plot.moving
    )
    return replace(plot, moving=tuple(moving))


class ClassWorkspace(SceneWorkspace):
    """The Three classes tab."""

    store: ClassStore
    command_words = ("classes",)

    def __init__(self, window: QWidget, scene: ClassScene | None) -> None:
        super().__init__(window)
        scene = scene or FIRST_SCENE
        self.store = store = ClassStore(scene, analyze_classes(scene), self)
        self._first_eta: object = store.scene.eta  # until η has moved
        self.player = TourPlayer(store, window, "Play a t&our of η", "classes_play", "Ctrl+Shift+P")
        self.controls = ClassControls(store, self.player)
        self.status = ClassStatus(store)
        self.assemble(KIND, written_class_pair)

    def current_plots(self) -> list[Plot]:
        plots = super().current_plots()
        if self.store.scene.eta != self._first_eta:
            self._first_eta = None
        prompting = self._first_eta and not self.scale
        return list(map(_with_drag_hint, plots)) if prompting else plots

    def presenter_keys(self) -> list[PresenterKeys]:
        store = self.store
        steps: dict[str, Callable[[], object]] = {
            "Left": self.step_key(stepped_across, -1),
            "Right": self.step_key(stepped_across, 1),
            "[": self.step_key(stepped_up, -1),
            "]": self.step_key(stepped_up, 1),
            "Home": lambda: store.edit(eta=[1] * store.scene.count),
            "End": lambda: store.edit(eta=[1, *[0] * (store.scene.count - 1)]),
        }
        losses = {name: entry.title for name, entry in CLASS_LOSSES.items()}
        links = {name: name.replace("_", " ") for name in CLASS_LINKS}
        loss = TypedOption("loss", "Loss", "focal or focal:gamma=3", losses)
        link = TypedOption("link", "Link", "softmax or softmax:temperature=2", links)
        return [
            PresenterKeys("← → [ ] η", steps),
            eta_keys("6:3:1 or 0.6, 0.3, 0.1"),
            *choice_keys(store, loss, link, list(links)),
            PresenterKeys("Space play", {"Space": self.player.toggle}),
        ]
