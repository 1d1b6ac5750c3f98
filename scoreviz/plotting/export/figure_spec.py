"""Describes what a workspace exports, and writes it in any of the formats.

The renderers are imported on first use, since start-up must not import matplotlib.
"""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.model.functions import Floats
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.edits import check_names, edited, new_names
from scoreviz.plotting.export.page import Page, printable
from scoreviz.plotting.export.slider import Slider, SliderStop
from scoreviz.plotting.hidden_parts import ANSWERS, HiddenParts
from scoreviz.plotting.marks import Arrows, Bars, Curve, Plot, Scatter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COMMON_FORMATS = {
    "png": "PNG image",
    "svg": "SVG drawing",
    "pdf": "PDF document",
    "tex": "LaTeX (pgfplots)",
    "csv": "CSV of the curves",
}

# Each of these parts of a web page is left out while a lesson hides any part named here.
_HIDE_NUMBERS = {ANSWERS, "cards", "best", "link", "model"}
_HIDE_FINDINGS = {ANSWERS, "banner"}
_HIDE_SWITCH = {ANSWERS, "banner", "link", "fix"}


class AnimationFrame(NamedTuple):
    """One picture of an animation, and how long it is shown."""

    plots: Sequence[Plot]
    caption: str
    milliseconds: int


class Animation(NamedTuple):
    """An animation's title in the list of formats, and what makes its frames and its slider."""

    title: str
    frames: Callable[[], Iterable[AnimationFrame]]
    slider: Callable[[], Slider] | None = None


_Picture = TypeVar("_Picture", "FigureSpec", AnimationFrame, SliderStop)


class FigureSpec(NamedTuple):
    """The plots, caption, scene and animation that go into one exported file."""

    plots: Sequence[Plot]
    caption: str
    scene_text: str = ""  # the content of its scene file, if the workspace has one
    animation: Animation | None = None

    @property
    def formats(self) -> dict[str, str]:
        formats = dict(_COMMON_FORMATS)
        if self.animation:
            formats["gif"] = self.animation.title
            formats["html"] = "Web page with a slider"
        if self.scene_text:
            formats["scoreviz"] = "Scene file"
        return formats

    @property
    def saved_options(self) -> dict[str, Any]:
        """The options of the exported figure that the scene was opened from."""
        return dict(json.loads(self.scene_text or "{}").get("figure", {}))

    def _scene_with_options(self, page: Page) -> str:
        """Return the content of a scene file that reopens with this page's options."""
        options = {name: value for name, value in page.options.items() if name != "rename"}
        if names := new_names(self.plots, page.renamings):
            options["rename"] = names
        document = json.loads(self.scene_text) | {"figure": options}
        if not options:
            del document["figure"]
        return json.dumps(document, indent=2, default=dict) + "\n"

    def without(self, hidden: HiddenParts) -> "FigureSpec":
        """Return the figure, and every frame of its animation, without what a lesson hides."""

        def visible(picture: _Picture) -> _Picture:
            plots = [hidden.over(plot) for plot in picture.plots]
            return picture._replace(plots=plots, caption=hidden.over_caption(picture.caption))

        def slider(make: Callable[[], Slider]) -> Slider:
            def stop(link: int, position: int) -> SliderStop:
                shown = visible(whole.stop(link, position))
                numbers = () if hidden.parts & _HIDE_NUMBERS else shown.numbers
                findings = () if hidden.parts & _HIDE_FINDINGS else shown.findings
                return shown._replace(numbers=numbers, findings=findings)

            whole = make()
            links = whole.links[:1] if hidden.parts & _HIDE_SWITCH else whole.links
            return whole._replace(stop=stop, links=links)

        if animation := self.animation:
            title, frames, make = animation
            animation = Animation(
                title, lambda: map(visible, frames()), make and partial(slider, make)
            )
        return visible(self)._replace(animation=animation)

    def figure(self, page: Page) -> "Figure":
        from scoreviz.plotting.export.figure import draw_figure

        check_names(self.plots, page)
        return draw_figure(self.plots, self.caption, page)

    def image_bytes(self, kind: str, page: Page) -> bytes:
        """Return the figure as 'png', 'svg' or 'pdf'. The first two carry the scene."""
        if kind == "png":
            page.check_pixels()
        _, caption = edited(self.plots, self.caption, page)
        metadata = {"Title": page.title or printable(unmarked(caption))}
        if self.scene_text and kind != "pdf":
            metadata["Description"] = self._scene_with_options(page)
        stream = io.BytesIO()
        self.figure(page).savefig(stream, format=kind, metadata=metadata)
        return stream.getvalue()

    def _encoded(self, kind: str, page: Page, progress: Progress) -> bytes:
        check_names(self.plots, page)
        if kind == "csv":
            plots, caption = edited(self.plots, self.caption, page)
            return curves_csv(plots, printable(caption))
        if kind == "scoreviz":
            return self._scene_with_options(page).encode()
        if kind == "tex":
            from scoreviz.plotting.export.tex import tex_of

            return tex_of(self.plots, self.caption, page).encode()
        if kind == "gif" and self.animation:
            from scoreviz.plotting.export.gif import gif_of

            return gif_of(self.animation.frames(), page, progress)
        if kind == "html" and self.animation and self.animation.slider:
            from scoreviz.plotting.export.html import html_of

            return html_of(self.animation.slider(), self.caption, page, progress)
        return self.image_bytes(kind, page)

    def format_of(self, path: Path) -> str:
        """Return the format that the path's suffix names, or raise InputError."""
        kind = path.suffix.lower().removeprefix(".")
        if kind not in self.formats:
            endings = ", ".join(f".{name}" for name in self.formats)
            raise InputError(f"Cannot tell the format of {quoted(path.name)}: end it in {endings}.")
        return kind

    def save(self, path: Path, page: Page, progress: Progress) -> None:
        """Write the file whole or not at all, in the format that its suffix names."""
        kind = self.format_of(path)
        with replacing(path) as stream:
            stream.write(self._encoded(kind, page, progress))
            progress.reach(1)


def _series(plot: Plot) -> Iterator[tuple[str, str, Floats, Floats]]:
    """Yield each mark's key, name, x and y. Arrows give two series, whose rows pair up in order."""
    for mark in plot.marks:
        if isinstance(mark, Curve | Scatter):
            yield mark.key, mark.name, mark.x, mark.y
        elif isinstance(mark, Bars):
            yield mark.key, mark.name, mark.places, mark.heights
        elif isinstance(mark, Arrows):
            yield f"{mark.key}.from", mark.name, mark.x, mark.y
            yield f"{mark.key}.to", mark.name, mark.to_x, mark.to_y


def curves_csv(plots: Sequence[Plot], caption: str) -> bytes:
    """Return the curves, dots, bars and arrows of the plots as CSV, with one row per point."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(["plot", "curve", "label", "x", "y", "scene"])
    for plot in plots:
        for key, name, across, up in _series(plot):
            xs, ys = plot.x_spacing.values(across), plot.y_spacing.values(up)
            writer.writerows(
                [plot.name, key, name, x, y, caption]
                for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
                if math.isfinite(x) and math.isfinite(y)
            )
    # The byte-order mark is how a spreadsheet learns that η is UTF-8.
    return unmarked(stream.getvalue()).encode("utf-8-sig")
