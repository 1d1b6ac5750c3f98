"""The points of a training run as CSV, one row each."""

import csv
import io
from pathlib import Path

from scoreviz.core.files import replacing
from scoreviz.workspaces.training.result import TrainingPoints


def save_points(points: TrainingPoints, path: Path) -> None:
    """An unattained score is written as inf or -inf. Without a link, probability is empty."""
    reported = [""] * len(points.x) if points.probability is None else points.probability.tolist()
    columns = (points.x, points.label, points.eta, points.score)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["x", "label", "eta", "score", "probability"])
    writer.writerows(zip(*(column.tolist() for column in columns), reported, strict=True))
    with replacing(path) as stream:
        stream.write(text.getvalue().encode())
