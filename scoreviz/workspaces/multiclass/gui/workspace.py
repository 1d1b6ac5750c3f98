"""The Three classes tab, with its status panel and its footer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from scoreviz.gui.canvas.plot_grid import PlotGrid
from scoreviz.gui.controls.presenter_keys import choice_keys
from scoreviz.gui.scene_workspace import SceneStatus, SceneWorkspace
from scoreviz.gui.widgets.formula_strip import FormulaStrip, StripEntry
from scoreviz.gui.widgets.status_panel import KeyNumber
from scoreviz.gui.workspace import PresenterKeys
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.multiclass.catalogue import CLASS_LINKS, CLASS_LOSSES
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.specs import MATCHED
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.marks import Label, Plot
from scoreviz.scenes.command_text import command_for
from scoreviz.workspaces.multiclass.figure import figure_of
from scoreviz.workspaces.multiclass.findings import findings, fixable
from scoreviz.workspaces.multiclass.gui.controls import ClassControls
from scoreviz.workspaces.multiclass.gui.store import ClassStore, TourPlayer
from scoreviz.workspaces.multiclass.plots.registry import CLASS_PLOTS, stepped_across, stepped_up
from scoreviz.workspaces.multiclass.summary import (
    key_numbers,
    link_lines,
    loss_in_one_line,
    loss_name,
    matching_lines,
    named_link,
    reported_texts,
    score_texts,
    true_texts,
    weights_text,
)

FIRST_SCENE = ClassScene().changed(loss="exponential", link="softmax")
_MEANINGS = (
    "η: how often each class is the right one, among cases that look alike.",
    "The scores, one for each class, that have the least risk under this loss.",
    "What the chosen link makes of the best scores.",
)


def _every_class(analysis: ClassAnalysis) -> list[str]:
    """List the numbers of every class, because a card has room for only three."""
    rows = {"True": true_texts, "Best scores": score_texts, "Reported": reported_texts}
    names = analysis.scene.names
    return [
        f"{title}: {', '.join(map(' '.join, zip(names, texts(analysis), strict=True)))}."
        for title, texts in rows.items()
    ]


class ClassStatus(SceneStatus[ClassStore]):
    """Shows η → t* → the reported probabilities, and the findings."""

    figure_parts = ("eta", "best", "link")

    def __init__(self, store: ClassStore) -> None:
        super().__init__(store, "classes_status", chained=True)
        self._fix = self.banner_button(
            "Use &matching link", lambda: store.edit(link=MATCHED), "classes_matching_link"
        )
        self.banner.more.toggled.connect(self.refresh)

    def refresh(self) -> None:
        analysis = self.store.result
        *cards, risk = key_numbers(analysis)
        hues = ("text", "blue", "blue" if analysis.pair.matched and analysis.agrees else "orange")
        figures = [
            KeyNumber(each.caption, each.value, each.note, hue, meaning)
            for each, hue, meaning in zip(cards, hues, _MEANINGS, strict=True)
        ]
        if self.store.hidden_parts.answers:
            self.show_question(figures, 1, "blue")
            return
        more = []
        if self.banner.more.isChecked():
            more = [*_every_class(analysis), f"{risk.caption.capitalize()}: {risk.value}."]
        self.set_actions(*([self._fix] if fixable(analysis) else []))
        self.show_findings(figures, findings(analysis), more)


class _ClassFooter(FormulaStrip):
    """Shows the loss and the link while presenting."""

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
            StripEntry(loss, loss_in_one_line(pair), "text"),
            StripEntry(link, () if secret else link_lines(pair), hue),
            StripEntry("matching link" if matching else "", matching, "blue"),
        )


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

    def __init__(self, window: QWidget, scene: ClassScene | None) -> None:
        super().__init__(window)
        self.store = store = ClassStore(scene or FIRST_SCENE, self)
        self._first_eta: object = store.scene.eta  # until η has moved
        self.player = TourPlayer(store, window, "Play a t&our of η", "classes_play", "Ctrl+Shift+P")
        self.controls = ClassControls(store, self.player)
        self.status = ClassStatus(store)
        self.plots = PlotGrid(store, CLASS_PLOTS, "classes_")
        footer = _ClassFooter(store, "classes_footer")
        self.assemble(footer)

    def current_plots(self) -> list[Plot]:
        plots = super().current_plots()
        if self.store.scene.eta != self._first_eta:
            self._first_eta = None
        return list(map(_with_drag_hint, plots)) if self._first_eta else plots

    def figure_spec(self, scene: ClassScene, result: ClassAnalysis) -> FigureSpec:
        return figure_of(scene)

    def command(self) -> str:
        return command_for(self.store.scene, "classes")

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
        self.store.replace(stepped(self.store.scene, steps), self.key_presses.token())


WORKSPACE = ClassWorkspace
