"""The curves, dots, bars and arrows of some plots as CSV, one row a point."""

import csv
import io
import math
from collections.abc import Iterator, Sequence

from scoreviz.model.functions import Floats
from scoreviz.plotting.marks import Arrows, Bars, Curve, Plot, Scatter


def _series(plot: Plot) -> Iterator[tuple[str, str, Floats, Floats]]:
    """The key, name, x and y of each. Arrows are two series, whose rows pair up in order."""
    for mark in plot.marks:
        if isinstance(mark, Curve | Scatter):
            yield mark.key, mark.name, mark.x, mark.y
        elif isinstance(mark, Bars):
            yield mark.key, mark.name, mark.places, mark.heights
        elif isinstance(mark, Arrows):
            yield f"{mark.key}.from", mark.name, mark.x, mark.y
            yield f"{mark.key}.to", mark.name, mark.to_x, mark.to_y


def curves_csv(plots: Sequence[Plot], caption: str) -> bytes:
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
    return stream.getvalue().encode("utf-8-sig")
