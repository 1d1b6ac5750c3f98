"""The curves and dots of some plots as CSV, one row a point."""

import csv
import io
import math
from collections.abc import Sequence

from scoreviz.plots.marks import Curve, Plot, Scatter


def curves_csv(plots: Sequence[Plot], caption: str) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(["plot", "curve", "label", "x", "y", "scene"])
    for plot in plots:
        for mark in plot.marks:
            if isinstance(mark, Curve | Scatter):
                xs, ys = plot.x_spacing.values(mark.x), plot.y_spacing.values(mark.y)
                writer.writerows(
                    [plot.name, mark.key, mark.name, x, y, caption]
                    for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
                    if math.isfinite(x) and math.isfinite(y)
                )
    # The byte-order mark is how a spreadsheet learns that η is UTF-8.
    return stream.getvalue().encode("utf-8-sig")
