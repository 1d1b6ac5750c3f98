"""From a scene to a figure, its bytes or a file."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scoreviz.export.files import replacing
from scoreviz.export.page import Page
from scoreviz.export.table import curves_csv
from scoreviz.model.analysis import analyze
from scoreviz.model.errors import InputError, quoted
from scoreviz.model.progress import Progress
from scoreviz.model.scene import Scene
from scoreviz.plots.build import shown_plots
from scoreviz.plots.marks import Plot
from scoreviz.report.summary import caption

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = {
    "png": "PNG image",
    "svg": "SVG drawing",
    "pdf": "PDF document",
    "csv": "CSV of the curves",
}


class Sheet(NamedTuple):
    """What goes into one exported file."""

    plots: Sequence[Plot]
    caption: str

    def figure(self, page: Page) -> "Figure":
        from scoreviz.export.figure import draw_figure

        return draw_figure(self.plots, self.caption, page)

    def encoded(self, kind: str, page: Page) -> bytes:
        if kind == "csv":
            return curves_csv(self.plots, self.caption)
        from scoreviz.export.figure import house_style

        if kind == "png":
            page.check_pixels()
        stream = io.BytesIO()
        with house_style():
            self.figure(page).savefig(stream, format=kind, metadata={"Title": self.caption})
        return stream.getvalue()

    def save(self, path: Path, page: Page, progress: Progress) -> None:
        kind = format_of(path)
        with replacing(path) as stream:
            stream.write(self.encoded(kind, page))
            progress.reach(1)


def sheet_of(scene: Scene) -> Sheet:
    analysis = analyze(scene)
    return Sheet(shown_plots(analysis), caption(analysis))


def format_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"Cannot tell the format of {quoted(path.name)}: end it in {endings}.")
    return kind
