"""Writes a sequence of frames as an animated GIF."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scoreviz.core.progress import Progress
from scoreviz.plotting.export.figure import FigurePainter, export_settings
from scoreviz.plotting.export.layout import FigureLayout, lay_out, legend_entries
from scoreviz.plotting.export.page import Page
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.style import blend

_MOST_PIXELS = 4_000_000
_PALETTE_SIZE = 255  # the last entry is left to mean "as in the frame before"
_MOST_BLENDS = 160
_COARSE = 0xFCFCFC  # Pillow matches colours by six bits a channel, and else would turn white grey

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
            for artist in painter.contents(layout):
                painter.figure.draw_artist(artist)
            yield rgba.view("<u4")[..., 0] & 0xFFFFFF


def _palette(layouts: list[FigureLayout]) -> Pixels:
    """Return one palette for all frames, so that colours do not flicker.

    It has each mark's colour and its antialiased shades, and then the commonest other colours.
    """
    first, theme = layouts[0], layouts[0].page.theme
    roles = {mark.role for each in layouts for p in each.panels for mark in p.plot.marks}
    used = sorted({theme.text, theme.muted} | {first.colour(role) for role in roles})
    steps = max(_MOST_BLENDS // len(used), 1)
    shades = [
        blend(theme.background, c, k / steps) for k in (0, *range(steps, 0, -1)) for c in used
    ]
    packed = [int.from_bytes(bytes.fromhex(shade[1:]), "little") for shade in shades]
    seen, counts = np.unique(next(_pictures([layouts[len(layouts) * 3 // 4]])), return_counts=True)
    colours = np.array([*packed, *seen[np.argsort(-counts)]], "<u4")
    _, distinct = np.unique(colours & _COARSE, return_index=True)
    return colours[np.sort(distinct)[:_PALETTE_SIZE]]


def _quantized(pixels: Pixels, palette: Pixels) -> Image.Image:
    """Return the image with each pixel in the nearest colour of the palette."""
    coarse = Image.new("P", (1, 1))
    coarse.putpalette((palette & _COARSE).tobytes(), "RGBX")
    image = Image.frombytes("RGB", pixels.shape[::-1], pixels.tobytes(), "raw", "RGBX")
    image = image.quantize(palette=coarse, dither=Image.Dither.NONE)
    image.putpalette(palette.tobytes(), "RGBX")
    return image


def _steady_layouts(
    plots: Sequence[Sequence[Plot]], captions: Sequence[str], page: Page
) -> list[FigureLayout]:
    """Lay out every frame with the same legends, which name a curve even while it is absent."""
    fullest = [
        max(each, key=lambda plot: len(legend_entries(plot))) for each in zip(*plots, strict=True)
    ]
    layouts = [lay_out(*frame, page, fullest) for frame in zip(plots, captions, strict=True)]
    if not page.legend and any(layout.page.legend for layout in layouts):
        return _steady_layouts(plots, captions, replace(page, legend=True))
    return layouts


def gif_of(
    frames: Iterable[tuple[Sequence[Plot], str, int]], page: Page, progress: Progress
) -> bytes:
    """Return a looping GIF. Each frame is its plots, its caption and its milliseconds."""
    page.check_pixels(_MOST_PIXELS)
    plots, captions, durations = zip(*frames, strict=True)
    images, stream = [], io.BytesIO()
    with export_settings():
        layouts = _steady_layouts(plots, captions, page)
        palette = _palette(layouts)
        for index, pixels in enumerate(_pictures(layouts)):
            progress.reach(index / len(layouts))
            images.append(_quantized(pixels, palette))
    first, *rest = images
    first.save(stream, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return stream.getvalue()
