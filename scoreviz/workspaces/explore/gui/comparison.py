"""The explorer's Compare fold, which adds other links and other values of η to other losses."""

from collections.abc import Sequence
from functools import partial

from scoreviz.core.numbers import parse_eta
from scoreviz.gui.controls.comparison import (
    ComparedLosses,
    ComparedRows,
    ComparisonSection,
    RowEditor,
)
from scoreviz.gui.controls.numbers import NumberBox, NumberRow, NumberSlider
from scoreviz.gui.controls.pickers import link_picker, shift_rows
from scoreviz.gui.widgets.basic import column, container, row
from scoreviz.gui.widgets.buttons import IconButton
from scoreviz.model.link_choice import LinkChoice
from scoreviz.model.scene import COMPARISONS, MOST_COMPARED
from scoreviz.model.specs import MATCHED, Spec, link_parameters
from scoreviz.plotting.mark_style import link_and_eta_roles
from scoreviz.plotting.marks import AnyRole
from scoreviz.workspaces.explore.gui.store import ExplorerStore
from scoreviz.workspaces.explore.plots.registry import solve_and_cache


class _ComparedLinks(ComparedRows[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        add = IconButton("plus", "Add a link", self._add_link, "add_compared_link", "quiet")
        super().__init__(store, "compare_link", "compare_link", "link", add)

    def editor(self, index: int, name: str) -> RowEditor:
        picker = link_picker(name, f"Compared link {index + 1}")
        picker.chosen.connect(partial(self.choose, index))
        shifts = container(column(*shift_rows(picker)))

        def show(link: LinkChoice) -> None:
            picker.show_spec(link)
            shifts.setVisible(isinstance(link, Spec) and link.name != MATCHED)

        return RowEditor(container(column(picker, shifts)), picker.top_line, show)

    def roles(self) -> Sequence[AnyRole]:
        return link_and_eta_roles(self.store.scene)[0]

    def _add_link(self) -> None:
        """Add the first link that is not yet drawn, under its own name or as the loss's."""
        scene = self.store.scene
        drawn = {each.name for each in (scene.link, scene.loss, *self.values)} | {MATCHED}
        self.append(next(Spec(name) for name in link_parameters() if name not in drawn))


class _ComparedEtas(ComparedRows[ExplorerStore]):
    def __init__(self, store: ExplorerStore) -> None:
        keep = IconButton("pin", "Keep this η", self._keep, "keep_eta", "quiet")
        keep.setToolTip("Keeps the present curve in the plots while η moves on.")
        super().__init__(store, "compare_eta", "compare_eta", "η", keep)
        store.edited.connect(self._offer)
        self._offer()

    def editor(self, index: int, name: str) -> RowEditor:
        box = NumberBox(f"Compared eta {index + 1}", parse_eta, 0, 1, 0.01)
        number = NumberRow("η", box, NumberSlider(0, 1, 0.01))
        number.set_name(name)
        number.chosen.connect(partial(self.choose, index))
        line = row(number)
        return RowEditor(container(line), line, number.show_number)

    def roles(self) -> Sequence[AnyRole]:
        return link_and_eta_roles(self.store.scene)[1]

    def _keep(self) -> None:
        self.append(self.store.scene.eta)

    def _offer(self) -> None:
        self.add.setEnabled(self.store.scene.eta not in self.values)


def comparison_section(store: ExplorerStore) -> ComparisonSection[ExplorerStore]:
    """Make the explorer's Compare fold."""
    lists = [_ComparedEtas(store), ComparedLosses(store, solve_and_cache), _ComparedLinks(store)]
    return ComparisonSection("&Compare η, losses and links", lists, MOST_COMPARED)


def toggle_kept_eta(store: ExplorerStore) -> None:
    """Compare the present η if there is room, or stop comparing it."""
    scene = store.scene
    if scene.eta in scene.compare_eta:
        store.edit(compare_eta=[eta for eta in scene.compare_eta if eta != scene.eta])
    elif sum(len(getattr(scene, name)) for name in COMPARISONS) < MOST_COMPARED:
        store.edit(compare_eta=[*scene.compare_eta, scene.eta])
