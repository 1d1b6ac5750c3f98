"""From a scene to a figure, its bytes or a file."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.export.page import Page
from scoreviz.export.table import curves_csv
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.model.scene_file import scene_json
from scoreviz.plots.explore.build import shown_plots
from scoreviz.plots.marks import Plot
from scoreviz.report.summary import caption

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OF_ANY_PLOTS = {
    "png": "PNG image",
    "svg": "SVG drawing",
    "pdf": "PDF document",
    "csv": "CSV of the curves",
}
_OF_A_SCENE = {"gif": "GIF of a sweep of η", "scoreviz": "Scene file"}


class Sheet(NamedTuple):
    """What goes into one exported file."""

    plots: Sequence[Plot]
    caption: str
    scene: Scene | None = None

    @property
    def formats(self) -> dict[str, str]:
        return _OF_ANY_PLOTS | (_OF_A_SCENE if self.scene else {})

    def figure(self, page: Page) -> "Figure":
        from scoreviz.export.figure import draw_figure

        return draw_figure(self.plots, self.caption, page)

    def picture(self, kind: str, page: Page) -> bytes:
        from scoreviz.export.figure import house_style

        if kind == "png":
            page.check_pixels()
        metadata = {"Title": self.caption}
        if self.scene and kind != "pdf":
            metadata["Description"] = scene_json(self.scene)
        stream = io.BytesIO()
        with house_style():
            self.figure(page).savefig(stream, format=kind, metadata=metadata)
        return stream.getvalue()

    def _encoded(self, kind: str, page: Page, progress: Progress) -> bytes:
        if kind == "csv":
            return curves_csv(self.plots, self.caption)
        if kind == "scoreviz" and self.scene:
            return scene_json(self.scene).encode()
        if kind == "gif" and self.scene:
            from scoreviz.export.sweep import sweep_gif

            return sweep_gif(self.scene, page, progress)
        return self.picture(kind, page)

    def format_of(self, path: Path) -> str:
        kind = path.suffix.lower().removeprefix(".")
        if kind not in self.formats:
            endings = ", ".join(f".{name}" for name in self.formats)
            raise InputError(f"Cannot tell the format of {quoted(path.name)}: end it in {endings}.")
        return kind

    def save(self, path: Path, page: Page, progress: Progress) -> None:
        kind = self.format_of(path)
        with replacing(path) as stream:
            stream.write(self._encoded(kind, page, progress))
            progress.reach(1)


def sheet_of(scene: Scene, *, concealed: bool = False) -> Sheet:
    analysis = analyze(scene)
    return Sheet(shown_plots(analysis, concealed=concealed), caption(analysis, concealed), scene)
