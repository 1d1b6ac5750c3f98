"""An animated GIF of a scene as η runs from 0 to 1."""

import io
from dataclasses import replace
from fractions import Fraction

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from scoreviz.core.progress import Progress
from scoreviz.export.figure import draw_figure, house_style
from scoreviz.export.page import Page
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.build import shown_plots, steadied
from scoreviz.report.summary import caption

_STEPS = 40
_FRAME_MS, _PAUSE_MS = 120, 900
_MOST_PIXELS = 4_000_000


def sweep_gif(scene: Scene, page: Page, progress: Progress) -> bytes:
    page.check_pixels(_MOST_PIXELS)
    steady = steadied(scene)

    def frame(eta: Fraction) -> Image.Image:
        analysis = analyze(replace(steady, eta=eta))
        with house_style():
            canvas = FigureCanvasAgg(draw_figure(shown_plots(analysis), caption(analysis), page))
            canvas.draw()  # type: ignore[no-untyped-call]
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]

    # One palette for all frames, so that colours do not flicker.
    palette = frame(Fraction(3, 4)).quantize(255, Image.Quantize.MAXCOVERAGE)
    frames = []
    for step in range(_STEPS + 1):
        progress.reach(step / (_STEPS + 1))
        frames.append(
            frame(Fraction(step, _STEPS)).quantize(palette=palette, dither=Image.Dither.NONE)
        )
    durations = [_FRAME_MS if 2 * step % _STEPS else _PAUSE_MS for step in range(_STEPS + 1)]
    stream = io.BytesIO()
    frames[0].save(
        stream, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return stream.getvalue()
