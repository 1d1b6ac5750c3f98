"""A film as an animated GIF."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from scoreviz.core.progress import Progress
from scoreviz.export.figure import draw_figure, house_style
from scoreviz.export.page import Page
from scoreviz.export.save import Film, Still

_MOST_PIXELS = 4_000_000


def _picture(still: Still, page: Page) -> Image.Image:
    with house_style():
        canvas = FigureCanvasAgg(draw_figure(still.plots, still.caption, page))
        canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def gif_of(film: Film, page: Page, progress: Progress) -> bytes:
    page.check_pixels(_MOST_PIXELS)
    stills = list(film.stills())
    # One palette for all frames, so that colours do not flicker.
    palette = _picture(stills[len(stills) * 3 // 4], page).quantize(255, Image.Quantize.MAXCOVERAGE)
    frames = []
    for index, still in enumerate(stills):
        progress.reach(index / len(stills))
        frames.append(_picture(still, page).quantize(palette=palette, dither=Image.Dither.NONE))
    stream, durations = io.BytesIO(), [still.milliseconds for still in stills]
    frames[0].save(
        stream, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return stream.getvalue()
