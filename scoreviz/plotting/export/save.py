"""From some plots to a figure, its bytes or a file."""

import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.plotting.export.page import Page
from scoreviz.plotting.export.style import printable
from scoreviz.plotting.export.table import curves_csv
from scoreviz.plotting.marks import Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OF_ANY_PLOTS = {
    "png": "PNG image",
    "svg": "SVG drawing",
    "pdf": "PDF document",
    "tex": "LaTeX (pgfplots)",
    "csv": "CSV of the curves",
}


class AnimationFrame(NamedTuple):
    """One frame of a film."""

    plots: Sequence[Plot]
    caption: str
    milliseconds: int


class Animation(NamedTuple):
    title: str
    stills: Callable[[], Iterable[AnimationFrame]]


class FigureSpec(NamedTuple):
    """What goes into one exported file, from any workspace."""

    plots: Sequence[Plot]
    caption: str
    scene_text: str = ""  # the content of its scene file, if the workspace has one
    animation: Animation | None = None

    @property
    def formats(self) -> dict[str, str]:
        formats = dict(_OF_ANY_PLOTS)
        if self.animation:
            formats["gif"] = self.animation.title
        if self.scene_text:
            formats["scoreviz"] = "Scene file"
        return formats

    def figure(self, page: Page) -> "Figure":
        from scoreviz.plotting.export.figure import draw_figure

        return draw_figure(self.plots, self.caption, page)

    def picture(self, kind: str, page: Page) -> bytes:
        if kind == "png":
            page.check_pixels()
        metadata = {"Title": page.wording.title or printable(self.caption)}
        if self.scene_text and kind != "pdf":
            metadata["Description"] = self.scene_text
        stream = io.BytesIO()
        self.figure(page).savefig(stream, format=kind, metadata=metadata)
        return stream.getvalue()

    def _encoded(self, kind: str, page: Page, progress: Progress) -> bytes:
        if kind == "csv":
            return curves_csv(self.plots, printable(self.caption))
        if kind == "scoreviz":
            return self.scene_text.encode()
        if kind == "tex":
            from scoreviz.plotting.export.render.tex import tex_of

            return tex_of(self.plots, self.caption, page).encode()
        if kind == "gif" and self.animation:
            from scoreviz.plotting.export.render.gif import gif_of

            return gif_of(self.animation, page, progress)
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
