"""The Explore tab and its status panel."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.core.findings import Readout
from scoreviz.gui.controls.presenter_keys import eta_keys, loss_keys
from scoreviz.gui.dialogs.common import show_warning
from scoreviz.gui.scene_workspace import ChainStatus, SceneWorkspace
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import named, row
from scoreviz.gui.widgets.buttons import Button, add_action
from scoreviz.gui.widgets.status_panel import Headline, headline_of
from scoreviz.gui.widgets.typeset import FormulaView
from scoreviz.gui.workspace import PresenterKeys, SidePanel
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import COMPARISONS, MOST_COMPARED, Scene
from scoreviz.notation.formulas import risk_lines
from scoreviz.notation.glossary import DEFINITIONS
from scoreviz.plotting.style import Space, Type
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.gui.controls import ExplorerControls
from scoreviz.workspaces.explore.gui.derivation import DerivationPanel
from scoreviz.workspaces.explore.gui.pair_table import PairTable
from scoreviz.workspaces.explore.gui.store import ExplorerStore, SweepPlayer
from scoreviz.workspaces.explore.plots.registry import draft_plots, stepped_eta
from scoreviz.workspaces.explore.scene_kind import KIND
from scoreviz.workspaces.explore.summary import key_numbers

_DRAFT = Headline(
    "info", "Draft", "Nothing here is verified yet.", "The checked results follow once you pause."
)


def _as_sentence(readout: Readout) -> str:
    form = readout.exact or readout.note
    return f"{readout.caption.capitalize()}: {readout.value}{f' ({form})' if form else ''}."


class ExplorerStatus(ChainStatus[ExplorerStore]):
    """Shows η → t* → the reported probability, and the findings."""

    meanings = (
        DEFINITIONS["eta"],
        f"{DEFINITIONS['score']}\n{DEFINITIONS['minimizer']}",
        DEFINITIONS["reported"],
    )

    def __init__(self, store: ExplorerStore, show_working: Callable[[], None]) -> None:
        super().__init__(store)
        self._definition = FormulaView(across=True)
        named(
            self._definition, "risk_definition", "Conditional risk", DEFINITIONS["conditional risk"]
        )
        self._definition.setFont(body_font(Type.SMALL))
        working = Button("Show the working", show_working, "show_working", "quiet")
        working.setToolTip("Derive the minimizer and the link from the conditional risk")
        self.under_numbers.setLayout(
            row(Space.MEDIUM, self._definition, None, working, Space.MEDIUM)
        )
        store.drafted.connect(self._show_draft)

    def _show_draft(self) -> None:
        if self.store.draft and not self.store.hidden_parts.answers:
            eta, *rough = key_numbers(self.store.draft)[:3]
            figures = [each._replace(note="not verified", hue="muted") for each in rough]
            self.show_status([eta, *figures], _DRAFT)

    def refresh(self) -> None:
        analysis = self.store.result
        self._definition.show_lines(risk_lines(analysis.pair.objective))
        eta, score, reported, risk = key_numbers(analysis)
        figures = self.chain((eta, score, reported), analysis.agrees)
        if self.store.hidden_parts.answers:
            figures[2] = figures[2]._replace(caption="reported q(t*)")  # "limit" would be an answer
            self.show_question(figures, 1, "blue")
            return
        found = findings(analysis)
        numbers = " ".join(map(_as_sentence, (risk, reported) if reported.exact else (risk,)))
        more = [*(each.line for each in found[1:]), numbers]
        self.show_status(figures, headline_of(found), more, self.cures(found))


class Explorer(SceneWorkspace):
    """The Explore tab."""

    store: ExplorerStore

    def __init__(self, window: QWidget, scene: Scene | None) -> None:
        super().__init__(window)
        self._window = window
        scene = scene or Scene()
        self.store = store = ExplorerStore(scene, analyze(scene), self)
        store.refused.connect(self._refuse)
        self.player = SweepPlayer(store, window, "&Play a sweep of η", "play", "Ctrl+P")
        self.controls = ExplorerControls(store, self.player, self._show_table)
        self.derivation = DerivationPanel(store)
        self.status = ExplorerStatus(store, self.derivation.open)
        self.side_panels = [SidePanel("Derivation", self.derivation, "Ctrl+D")]
        table = add_action(
            window, "Loss × link ta&ble", self._show_table, "Ctrl+T", name="pair_table"
        )
        self.view_actions = [table]
        store.drafted.connect(self._show_draft)
        self.assemble(KIND)

    def _show_draft(self) -> None:
        if self.store.draft and not self.store.hidden_parts.answers:
            self.plots.show_plots(draft_plots(self.store.draft))

    def _refuse(self, reason: str) -> None:
        if QApplication.mouseButtons():  # a message box would take the drag away
            self.notified.emit(reason)
        else:
            show_warning(self._window, reason)

    def _show_table(self) -> None:
        table = self._window.findChild(PairTable) or PairTable(self.store, self._window)
        table.show()
        table.raise_()
        table.activateWindow()

    def _toggle_kept_eta(self) -> None:
        """Compare the present η if there is room, or stop comparing it."""
        scene = self.store.scene
        if scene.eta in scene.compare_eta:
            self.store.edit(compare_eta=[eta for eta in scene.compare_eta if eta != scene.eta])
        elif sum(len(getattr(scene, name)) for name in COMPARISONS) < MOST_COMPARED:
            self.store.edit(compare_eta=[*scene.compare_eta, scene.eta])

    def escape(self) -> None:
        if self.store.scene.probe is None:
            super().escape()
        else:
            self.store.edit(probe=None)

    def presenter_keys(self) -> list[PresenterKeys]:
        edit = self.store.edit
        eta: dict[str, Callable[[], object]] = {
            "Left": self.step_key(stepped_eta, -1),
            "Right": self.step_key(stepped_eta, 1),
            "Home": partial(edit, eta=0),
            "End": partial(edit, eta=1),
        }
        return [
            PresenterKeys("← → η", eta),
            eta_keys("0.75, 2/3 or 90%"),
            *loss_keys(self.store),
            PresenterKeys("K keep η", {"K": self._toggle_kept_eta}, "more"),
            PresenterKeys("Space play", {"Space": self.player.toggle}),
        ]
