"""The Train tab, with its status panel and what it hands to the explorer and the check."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from PySide6.QtCore import QTemporaryDir
from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.core.findings import Readout
from scoreviz.gui.controls.presenter_keys import loss_keys
from scoreviz.gui.scene_workspace import SceneStatus, SceneWorkspace
from scoreviz.gui.widgets.status_panel import Headline, headline_of
from scoreviz.gui.workspace import Exportable, PresenterKeys
from scoreviz.model.specs import MATCHED, link_parameters
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.demonstrations import FIRST_SCENE
from scoreviz.model.training.diagnostics import diagnose
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.scene import FEWEST_POINTS, MOST_POINTS, TrainScene
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.marks import Plot
from scoreviz.workspaces.training.findings import caption, findings, key_numbers
from scoreviz.workspaces.training.gui.controls import TrainControls
from scoreviz.workspaces.training.gui.store import RunPlayer, TrainStore
from scoreviz.workspaces.training.plots import TRAIN_PLOTS, TrainingFrame, blank_plot, row_at
from scoreviz.workspaces.training.result import save_columns
from scoreviz.workspaces.training.scene_kind import KIND

_HELD_OUT_POINTS = 10_000
_NO_FIGURES = [
    Readout(name, "–", hue="muted") for name in ("error rate", "matching link", "excess risk")
]
_CLICK = "Click any x to open its η in the explorer."


class TrainStatus(SceneStatus[TrainStore]):
    """Shows three errors of the model, and the findings."""

    figure_parts = ("model", "link", "link")

    def __init__(self, store: TrainStore, check: Callable[[], object]) -> None:
        super().__init__(store)
        self._bins = self.banner_button("Use bins", lambda: store.edit(model="bins"), "use_bins")
        self._check = self.banner_button("Check it", check, "send_to_check", "quiet")
        self._check.setToolTip("Send this model's scores of fresh points to Check a model")

    def refresh(self) -> None:
        trained, _, problem = self.store.result
        if trained is None:
            self._show_untrained(problem)
        elif self.store.hidden_parts.answers:
            self.show_question(key_numbers(trained), 0, "text")
        elif trained.is_final:
            self._show_trained(trained, problem)
        else:
            where = f"Step {trained.step:,} of {trained.last_step:,}."
            headline = Headline("info", "Training", where, "The findings follow at the last step.")
            self.show_status(key_numbers(trained), headline, actions=[self._check])

    def _show_untrained(self, problem: str) -> None:
        headline = Headline("info", "Training", "The first fit is on its way.")
        if problem:
            headline = Headline("warning", "Cannot train", "Not with these choices.", problem)
        actions = [self._bins] if problem and self.store.solved.model != "bins" else []
        self.show_status(_NO_FIGURES, headline, actions=actions)

    def _show_trained(self, trained: TrainingResult, problem: str) -> None:
        found = findings(trained, diagnose.if_done(trained.scene))
        headline = headline_of((found[0], *(x for x in found[1:] if x.severity == "warning")))
        more = [each.line for each in found[1:]]
        if problem:
            more.append(f"⚠ The further fits failed. {problem}")
        headline = headline._replace(aside=headline.aside or _CLICK)
        self.show_status(key_numbers(trained), headline, more, [*self.cures(found), self._check])


class TrainWorkspace(SceneWorkspace):
    """The Train tab."""

    store: TrainStore
    player: RunPlayer
    command_words = ("train",)

    def __init__(self, window: QWidget, scene: TrainScene | None) -> None:
        super().__init__(window)
        self._folder = QTemporaryDir()
        self.store = store = TrainStore(scene or FIRST_SCENE, self)
        self.player = RunPlayer(store, window, "Play the tr&aining run", "play_run", "Ctrl+R")
        self.controls = TrainControls(store, self.player)
        self.status = TrainStatus(store, self._send_to_check)
        self.assemble(KIND)
        self.plots.clicked.connect(self._answer_click)

    def analysis(self) -> object:
        return self.store.result.theory

    def current_plots(self) -> list[Plot]:
        (trained, _, problem), scene = self.store.result, self.store.solved
        if trained:
            waiting = "the further fits failed" if problem else "working…"
            frame = TrainingFrame(trained, True, not self.scale, waiting)
            return TRAIN_PLOTS.plots(scene, frame)
        if not problem:  # the plots are made with the first fit, so that the tab opens sooner
            return []
        blank = blank_plot("not trained")
        kinds = [TRAIN_PLOTS.kinds[name] for name in scene.shown]
        return [replace(blank, name=each.name, title=each.title, cell=each.cell) for each in kinds]

    def _answer_click(self, plot: str, x: float, y: float) -> None:
        scene = self.store.scene
        if self.store.result.trained is None:
            return
        if plot == "risk":
            self.player.go_to(round(x))
        elif plot == "probability" and (positive := row_at(y)) is not None:
            try:
                self.store.replace(scene.with_outlier(x, positive))
            except InputError as error:
                self.notified.emit(str(error))
        elif self.store.hidden_parts.parts:
            self.notified.emit("Close the lesson to open this η in the explorer.")
        else:
            eta = x if plot == "theory" else scene.population.eta(np.clip([x], *DOMAIN))[0]
            rarer = Fraction(f"{max(min(eta, 1 - eta), 0):.3g}")  # three digits of the rarer share
            explored = scene.explored.changed(eta=rarer if eta < 0.5 else 1 - rarer)
            self.scene_requested.emit("explore", explored.options())

    def _send_to_check(self) -> None:
        """Send the scores of fresh points. A link that has no name is applied to them first."""
        trained, scene = self.store.result.trained, self.store.solved
        if trained is None:
            return
        scores, positive = trained.held_out_scores(_HELD_OUT_POINTS)
        using, column = _named_link(scene), "score"
        if using is None and trained.pair.link:
            scores, using, column = trained.pair.link.probability(scores), "identity", "probability"
        path = Path(mkdtemp(dir=self._folder.path())) / "held-out from Train.csv"
        origin = f"Fresh held-out points from Train: {unmarked(caption(trained))}"
        source = {"path": path, "score": column, "label": "label", "using": using, "origin": origin}
        try:
            save_columns({column: scores, "label": positive.astype(int)}, path)
            self.scene_requested.emit("check", {"source": source})
        except InputError as error:
            self.notified.emit(str(error))

    def exportable(self) -> Exportable | None:
        return super().exportable() if self.store.result.trained else None

    def presenter_keys(self) -> list[PresenterKeys]:
        store = self.store
        steps = {
            "Left": partial(self._step, -1),
            "Right": partial(self._step, 1),
            "Home": partial(store.edit, step=0),
            "End": partial(store.edit, step=None),
        }
        points = {"[": partial(self._scale_points, 0.1), "]": partial(self._scale_points, 10)}
        return [
            PresenterKeys("Space train", {"Space": self.player.toggle}, "run"),
            PresenterKeys("← → step", steps, "run"),
            PresenterKeys("[ ] points", points),
            PresenterKeys("N sample", {"N": lambda: store.replace(store.scene.with_new_sample())}),
            *loss_keys(store),
        ]

    def _step(self, steps: int) -> None:
        self.player.step_by(steps, self.key_presses.token())

    def _scale_points(self, factor: float) -> None:
        points = round(self.store.scene.points * factor)
        self.store.edit(points=min(max(points, FEWEST_POINTS), MOST_POINTS))


def _named_link(scene: TrainScene) -> str | None:
    """Return the link in use as the check spells it, if it has a name."""
    if scene.link.name != MATCHED:
        return str(scene.link)
    return str(scene.loss) if scene.loss.name in link_parameters() and scene.weight == 1 else None
