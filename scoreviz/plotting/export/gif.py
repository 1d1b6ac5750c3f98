"""Writes a sequence of frames as an animated GIF."""

import io
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import NDArray
from PIL import Image

from scoreviz.core.progress import Progress
from scoreviz.plotting.export.figure import FigurePainter, blank_figure, export_settings, layout_of
from scoreviz.plotting.export.layout import FigureLayout
from scoreviz.plotting.export.page import Page
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.style import blend

_MOST_PIXELS = 4_000_000
_PALETTE_SIZE = 255  # the last entry is left to mean "as in the frame before"
_MOST_BLENDS = 160

Pixels = NDArray[np.uint32]  # each is red + 256 green + 65536 blue


class _FrameRenderer:
    """Renders layouts to pixels, and redraws the axes and headings only when they change."""

    def __init__(self) -> None:
        self._backdrop_of: object = None

    def render(self, layout: FigureLayout) -> Pixels:
        panels = [(plot.view, cell, frame) for plot, cell, frame in layout.panels]
        if (backdrop_of := (layout.em, layout.headings, panels)) != self._backdrop_of:
            self._backdrop_of, self._figure = backdrop_of, blank_figure(layout)
            self._painter = FigurePainter(self._figure, layout)
            canvas = FigureCanvasAgg(self._figure)
            canvas.draw()  # type: ignore[no-untyped-call]
            self._rgba = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
            self._backdrop = self._rgba.copy()
        self._rgba[:] = self._backdrop
        for artist in self._painter.add_contents(layout):
            self._figure.draw_artist(artist)
            artist.remove()
        pixels: Pixels = self._rgba.view("<u4")[..., 0] & 0xFFFFFF
        return pixels


class _Palette:
    """One palette for all frames, so that colours do not flicker. Pillow would turn white grey."""

    def __init__(self, layouts: list[FigureLayout], sample: Pixels) -> None:
        first, theme = layouts[0], layouts[0].theme
        roles = {mark.role for each in layouts for p in each.panels for mark in p.plot.marks}
        used = sorted({theme.text, theme.muted} | {first.mark_style(role).colour for role in roles})
        # Take each mark's colour and its antialiased shades, and then the commonest other colours.
        steps = max(_MOST_BLENDS // len(used), 1)
        shades = [blend(theme.background, c, k / steps) for c in used for k in range(steps + 1)]
        packed = [int.from_bytes(bytes.fromhex(shade[1:]), "little") for shade in shades]
        seen, counts = np.unique(sample, return_counts=True)
        chosen = list(dict.fromkeys([*packed, *seen[np.argsort(-counts)].tolist()]))
        self._colours = _channels(np.array(chosen[:_PALETTE_SIZE], np.uint32))
        self._nearest = np.zeros(1 << 24, np.uint8)  # by colour: its index plus 1, once known

    def quantize(self, pixels: Pixels) -> Image.Image:
        """Return the image with each pixel in the nearest colour of the palette."""
        new = np.unique(pixels[self._nearest[pixels] == 0])
        distances = np.square(_channels(new)[:, None] - self._colours).sum(axis=2)
        self._nearest[new] = distances.argmin(axis=1) + 1
        image = Image.fromarray(self._nearest[pixels] - np.uint8(1))
        image.putpalette(self._colours.astype(np.uint8).tobytes())
        return image


def _channels(colours: Pixels) -> NDArray[np.int32]:
    return np.array([colours >> shift & 0xFF for shift in (0, 8, 16)], np.int32).T


def gif_of(
    frames: Iterable[tuple[Sequence[Plot], str, int]], page: Page, progress: Progress
) -> bytes:
    """Return a looping GIF. Each frame is its plots, its caption and its milliseconds."""
    page.check_pixels(_MOST_PIXELS)
    plots, captions, durations = zip(*frames, strict=True)
    renderer, images, stream = _FrameRenderer(), [], io.BytesIO()
    with export_settings():
        layouts = [layout_of(*frame, page) for frame in zip(plots, captions, strict=True)]
        palette = _Palette(layouts, renderer.render(layouts[len(layouts) * 3 // 4]))
        for index, layout in enumerate(layouts):
            progress.reach(index / len(layouts))
            images.append(palette.quantize(renderer.render(layout)))
    first, *rest = images
    first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return stream.getvalue()
