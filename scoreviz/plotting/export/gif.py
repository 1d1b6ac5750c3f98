"""Writes a sequence of frames as an animated GIF."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scoreviz.core.progress import Progress
from scoreviz.plotting.export.figure import FigurePainter, export_settings, layout_of
from scoreviz.plotting.export.layout import FigureLayout
from scoreviz.plotting.export.page import Page
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.style import blend

_MOST_PIXELS = 4_000_000
_PALETTE_SIZE = 255  # the last entry is left to mean "as in the frame before"
_MOST_BLENDS = 160

Pixels = NDArray[np.uint32]  # each is red + 256 green + 65536 blue


def _pictures(layouts: Iterable[FigureLayout]) -> Iterator[Pixels]:
    """Yield each layout's pixels. The axes and headings are drawn again only when they change."""
    for _, (*alike,) in groupby(layouts, lambda layout: layout.backdrop):
        painter = FigurePainter(alike[0])
        canvas: Any = painter.canvas
        canvas.draw()
        rgba = np.asarray(canvas.buffer_rgba())
        backdrop = rgba.copy()
        for layout in alike:
            rgba[:] = backdrop
            for artist in painter.add_contents(layout):
                painter.figure.draw_artist(artist)
                artist.remove()
            yield rgba.view("<u4")[..., 0] & 0xFFFFFF


class _Palette:
    """One palette for all frames, so that colours do not flicker. Pillow would turn white grey."""

    def __init__(self, layouts: list[FigureLayout], sample: Pixels) -> None:
        first, theme = layouts[0], layouts[0].page.theme
        roles = {mark.role for each in layouts for p in each.panels for mark in p.plot.marks}
        used = sorted({theme.text, theme.muted} | {first.colour(role) for role in roles})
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
    images, stream = [], io.BytesIO()
    with export_settings():
        layouts = [layout_of(*frame, page) for frame in zip(plots, captions, strict=True)]
        palette = _Palette(layouts, *_pictures([layouts[len(layouts) * 3 // 4]]))
        for index, pixels in enumerate(_pictures(layouts)):
            progress.reach(index / len(layouts))
            images.append(palette.quantize(pixels))
    first, *rest = images
    first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return stream.getvalue()
