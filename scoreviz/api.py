"""The Python interface. Its keywords are the command line's options."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import Number
from scoreviz.core.progress import Progress
from scoreviz.export.open_scene import open_scene
from scoreviz.export.page import parse_page
from scoreviz.export.save import sheet_of
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.report.explanation import Explanation, explanation_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike
    from PySide6.QtWidgets import QMainWindow

    from scoreviz.report.check.result import ScoreCheck


class Options(TypedDict, total=False):
    scene: str | PathLike[str]
    eta: Number
    loss: str
    formula: str | None
    link: str
    compare: str | None
    weight: Number
    threshold: Number
    probe: Number | None
    terms: bool
    plot: str | Sequence[str]
    plots: Sequence[str]
    zoom: Mapping[str, Sequence[Number]]


def scene_from(options: Mapping[str, object]) -> Scene:
    given = dict(options)
    if "plot" in given:
        given["plots"] = given.pop("plot")
    if (path := given.pop("scene", None)) is None:
        return Scene().changed(**given)
    if not isinstance(path, str | PathLike):
        raise InputError(f"scene must be the path of a file, not {quoted(path)}.")
    return open_scene(Path(path)).changed(**given)


def explain(**options: Unpack[Options]) -> Explanation:
    """The best score at η, what the link makes of it, and the findings.

    >>> round(explain(eta="3/4", loss="exponential", link="logistic").probability, 3)
    0.634
    """
    return explanation_of(analyze(scene_from(options)))


def figure(
    *, size: str | None = None, dpi: Number = 300, theme: str = "light", **options: Unpack[Options]
) -> "Figure":
    """The plots as a matplotlib Figure. `size` is as in '170x80mm', '6x4in' or '1600x900px'."""
    sheet = sheet_of(scene_from(options))
    page = parse_page(size, dpi, theme, len(sheet.plots))
    page.check_pixels()
    return sheet.figure(page)


def check_scores(
    scores: "ArrayLike", labels: "ArrayLike", *, positive: object = None
) -> "ScoreCheck":
    """Which link a model's held-out scores behave like. Rows with a missing value are skipped.

    `positive` names the positive class, for labels that are not 0/1, ±1, True/False or yes/no.
    """
    from scoreviz.check.arrays import rows_of
    from scoreviz.check.verdict import judge
    from scoreviz.report.check.result import score_check_of

    return score_check_of(judge(rows_of(scores, labels, positive), Progress()))


def show(**options: Unpack[Options]) -> "QMainWindow":
    """Open the window, and return it.

    If your program already has a QApplication, its event loop runs the window and this returns at
    once. Otherwise it returns when the window is closed.
    """
    from scoreviz.gui.launch import launch

    return launch(scene_from(options))
