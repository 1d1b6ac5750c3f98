"""A film as an animated GIF."""

import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import NDArray
from PIL import Image

from scoreviz.core.progress import Progress
from scoreviz.plotting.export.figure import FigurePainter, blank_figure, export_settings, layout_of
from scoreviz.plotting.export.figure_spec import Animation
from scoreviz.plotting.export.layout import FigureLayout
from scoreviz.plotting.export.page import Page
from scoreviz.plotting.export.typesetting import MathTextLine
from scoreviz.plotting.style import blend

_MOST_PIXELS = 4_000_000
_PALETTE_SIZE = 255  # the last entry is left to mean "as in the frame before"
_MOST_BLENDS = 160
_OVERHANG = 4  # pixels of ink beyond the box of a line of text

Pixels = NDArray[np.uint32]  # each is red + 256 green + 65536 blue


class _Stamp(NamedTuple):
    place: tuple[slice, slice]
    ground: NDArray[np.uint8]
    written: NDArray[np.uint8]


class _Camera:
    """Draws the axes and headings only when they change."""

    def __init__(self) -> None:
        self._backdrop_of: object = None

    def shoot(self, layout: FigureLayout) -> Pixels:
        panels = [(plot.view, cell, frame) for plot, cell, frame in layout.panels]
        if (backdrop_of := (layout.em, layout.headings, panels)) != self._backdrop_of:
            self._backdrop_of, self._figure = backdrop_of, blank_figure(layout)
            self._drawing = FigurePainter(self._figure, layout)
            canvas = FigureCanvasAgg(self._figure)
            canvas.draw()  # type: ignore[no-untyped-call]
            self._rgba = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
            self._backdrop = self._rgba.copy()
            self._stamps: dict[object, _Stamp] = {}
        self._rgba[:] = self._backdrop
        for artist in self._drawing.add_contents(layout):
            if isinstance(artist, MathTextLine):
                self._write(artist)
            else:
                self._figure.draw_artist(artist)
            artist.remove()
        pixels: Pixels = self._rgba.view("<u4")[..., 0] & 0xFFFFFF
        return pixels

    def _write(self, line: MathTextLine) -> None:
        """Letters are slow to draw, so the same words on the same ground are copied."""
        key = line.get_text(), line.get_position(), line.get_color(), line.get_fontproperties()
        stamp = self._stamps.get(key)
        if stamp and np.array_equal(self._rgba[stamp.place], stamp.ground):
            self._rgba[stamp.place] = stamp.written
            return
        box, height = line.get_window_extent().padded(_OVERHANG), len(self._rgba)
        left, bottom, right, top = (max(round(side), 0) for side in box.extents)
        place = slice(max(height - top, 0), height - bottom), slice(left, right)
        ground = self._rgba[place].copy()
        self._figure.draw_artist(line)
        self._stamps[key] = _Stamp(place, ground, self._rgba[place].copy())


class _Palette:
    """One for all frames, so that colours do not flicker. Pillow's own would make white grey."""

    def __init__(self, layouts: list[FigureLayout], sample: Pixels) -> None:
        first, theme = layouts[0], layouts[0].theme
        roles = {mark.role for each in layouts for p in each.panels for mark in p.plot.marks}
        inks = sorted({theme.text, theme.muted} | {first.ink(role).colour for role in roles})
        # Each ink exactly, and the shades of its smoothed edges; then the commonest other colours.
        steps = max(_MOST_BLENDS // len(inks), 1)
        shades = [blend(theme.background, ink, k / steps) for ink in inks for k in range(steps + 1)]
        packed = [int.from_bytes(bytes.fromhex(shade[1:]), "little") for shade in shades]
        seen, counts = np.unique(sample, return_counts=True)
        chosen = list(dict.fromkeys([*packed, *seen[np.argsort(-counts)].tolist()]))
        self._colours = _channels(np.array(chosen[:_PALETTE_SIZE], np.uint32))
        self._nearest = np.zeros(1 << 24, np.uint8)  # by colour: its index plus 1, once known

    def _indices(self, pixels: Pixels) -> NDArray[np.uint8]:
        new = np.unique(pixels[self._nearest[pixels] == 0])
        distances = np.square(_channels(new)[:, None] - self._colours).sum(axis=2)
        self._nearest[new] = distances.argmin(axis=1) + 1
        return self._nearest[pixels] - np.uint8(1)

    def pictures(self, shots: Iterable[Pixels]) -> Iterator[Image.Image]:
        """Only the pixels that differ from the shot before are looked up."""
        before = indices = None
        for pixels in shots:
            if before is None or indices is None:
                indices = self._indices(pixels)
            else:
                changed = np.flatnonzero(pixels != before)
                indices.flat[changed] = self._indices(pixels.ravel()[changed])
            before, picture = pixels, Image.fromarray(indices.copy())
            picture.putpalette(self._colours.astype(np.uint8).tobytes())
            yield picture


def _channels(colours: Pixels) -> NDArray[np.int32]:
    return np.array([colours >> shift & 0xFF for shift in (0, 8, 16)], np.int32).T


def gif_of(animation: Animation, page: Page, progress: Progress) -> bytes:
    page.check_pixels(_MOST_PIXELS)
    stills, camera = list(animation.frames()), _Camera()

    def shots() -> Iterator[Pixels]:
        for index, layout in enumerate(layouts):
            progress.reach(index / len(layouts))
            yield camera.shoot(layout)

    with export_settings():
        layouts = [layout_of(still.plots, still.caption, page) for still in stills]
        palette = _Palette(layouts, camera.shoot(layouts[len(layouts) * 3 // 4]))
        first, *rest = palette.pictures(shots())
    stream, durations = io.BytesIO(), [still.milliseconds for still in stills]
    first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return stream.getvalue()
