"""The Python interface. Its keywords are the command line's options."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.numbers import Number
from scoreviz.core.progress import Progress
from scoreviz.export.open_scene import open_scene
from scoreviz.export.page import PageOptions, parse_page
from scoreviz.export.scene_sheet import sheet_of
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.registry import PLOTS
from scoreviz.report.explanation import Explanation, explanation_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike
    from PySide6.QtWidgets import QMainWindow

    from scoreviz.check.map_file import ScoreMap
    from scoreviz.report.check.result import ScoreCheck


class Options(TypedDict, total=False):
    """The keywords that describe a scene. `explain` documents each."""

    scene: str | PathLike[str]
    eta: Number
    loss: str
    formula: str | None
    negative: str | None
    set: Mapping[str, Number] | None
    labels: str | Sequence[int] | None
    link: str
    compare: str | Sequence[str] | None
    weight: Number
    threshold: Number
    precision: str | None
    probe: Number | None
    terms: bool
    plot: str | Sequence[str]
    plots: Sequence[str]
    zoom: Mapping[str, Sequence[Number]]
    log: str | Sequence[str]


def scene_from(options: Mapping[str, object]) -> Scene:
    given = dict(options)
    if "plot" in given:
        given["plots"] = given.pop("plot")
    if (path := given.pop("scene", None)) is None:
        return PLOTS.vetted(Scene().changed(**given))
    if not isinstance(path, str | PathLike):
        raise InputError(f"scene must be the path of a file, not {quoted(path)}.")
    typed = given.get("formula", "") is not None
    return PLOTS.vetted(open_scene(Path(path), typed=typed).changed(**given))


def explain(**options: Unpack[Options]) -> Explanation:
    """The best score at η, what the link makes of it, and the findings.

    Every parameter is an optional keyword. A number may be an int, a float, a Fraction, or text
    such as '3/4', '75%' or '1e-9'. A float is taken as the simple fraction that it rounds from,
    such as 2/3, if there is one with a denominator of at most 1000.

    Parameters
    ----------
    scene : str or path-like
        A .scoreviz file, or an exported PNG or SVG, to start from. Other keywords override it.
    eta : number, default 3/4
        The probability η of the positive class, from 0 to 1.
    loss : str, default 'logistic'
        A name with any parameters, as in 'focal:gamma=2'. `scoreviz list` names the losses, links
        and plots.
    formula : str or None
        A loss of your own, in place of `loss`: in the score t, as in 'exp(-t)', or with the label y
        and p = σ(t), as in '(y - p)^2'. LaTeX and NumPy or PyTorch spellings will do. It is parsed,
        and never run as code.
    negative : str or None
        The loss on negatives. `formula` is then the loss on positives.
    set : mapping of str to number, or None
        The values of a formula's parameters, as in {'a': 2} for 'exp(-a*t)'. Each defaults to 1.
    labels : {'0,1', '-1,1'} or None
        The values of y. Needed only for a formula that could mean either.
    link : str, default 'matched'
        The map from score to probability, as in 'logistic:scale=0.5,offset=1'. 'matched' is the
        loss's own.
    compare : str, sequence of str, or None
        Up to five losses to set beside the first, each named as for `loss` or typed as for
        `formula`, as in ['focal:gamma=1', 'exp(-t/2)'].
    weight : number, default 1
        The weight on the positive class, from 1e-6 to 1e6.
    threshold : number, default 1/2
        Act when the reported probability exceeds this.
    precision : {'exact', 'float64', 'float32', 'float16', 'bfloat16'}, default 'exact'
        The type to which the score, and then the reported probability, are rounded. Names such as
        'fp16', 'half' and 'bf16' do too. It adds the plot 'precision', unless plots are named.
    probe : number or None
        A score at which to read the risk, its slope and the probability.
    terms : bool, default True
        Whether the risk's plot shows each class's term.
    plot, plots : str or sequence of str
        The plots to show, as in ['risk', 'psi']; by default, the first four. Either keyword does.
    zoom : mapping of str to four numbers
        For each plot named, its left, right, bottom and top edges, as in {'risk': (-1, 2, 0, 3)}.
    log : str or sequence of str
        The plots whose y axis is logarithmic: any of 'risk', 'loss' and 'weight_function'.

    Returns
    -------
    Explanation
        The numbers and findings. `print` it for text, or take `to_dict()` for JSON.

    Raises
    ------
    InputError
        If a keyword, value, formula or scene file cannot be used.

    Examples
    --------
    >>> round(explain(eta="3/4", loss="exponential", link="logistic").probability, 3)
    0.634
    """
    return explanation_of(analyze(scene_from(options)))


class FigureOptions(Options, PageOptions, total=False):
    """The keywords of `figure`."""


def figure(**options: Unpack[FigureOptions]) -> "Figure":
    """The plots as a matplotlib Figure. Needs no display.

    Parameters
    ----------
    size : str, optional
        As in '170x80mm', '6x4in' or '1600x900px', with each side from 20 to 2000 mm. A width alone,
        as in '85mm', leaves the height to the plots. By default one plot is 85 mm wide, and
        several are 170 mm.
    dpi : number, default 300
        Dots per inch, from 30 to 2400.
    theme : {'light', 'dark'}, default 'light'
        The colours.
    style : {'screen', 'slides', 'paper'}, default 'screen'
        'screen' looks like the window. 'slides' has large type and thick lines, and is 16:9.
        'paper' has serif type and panel letters, and by default no plot titles or caption.
    title : str, optional
        The figure's title. It replaces a single plot's own.
    titles : bool or mapping of str to str, optional
        Whether the plots have their titles; or other titles by plot, as in {'risk': 'Risk'}.
    caption : str, optional
        In place of the caption that describes the scene. '' removes it.
    font_size : number, optional
        In points, from 3 to 200. By default it suits the page.
    **options
        The scene, with the keywords of `explain`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, to change further or to save with `savefig`, which embeds fonts as
        `scoreviz export` does.

    Raises
    ------
    InputError
        If an option cannot be used, the type does not fit, or the figure would have over 100
        megapixels.
    """
    scene = {key: value for key, value in options.items() if key not in PageOptions.__annotations__}
    sheet = sheet_of(scene_from(scene))
    page = parse_page(options, len(sheet.plots))
    page.check_pixels()
    return sheet.figure(page)


def check_scores(
    scores: "ArrayLike",
    labels: "ArrayLike",
    *,
    positive: object = None,
    using: str | None = None,
    sample_weight: "ArrayLike | None" = None,
    threshold: float | str | None = None,
) -> "ScoreCheck":
    """Whether a model's probabilities are right on held-out rows, and what to use if not.

    Rows with a missing value or an infinite score are skipped, and counted.

    Parameters
    ----------
    scores : array-like of shape (n,) or (n, 2)
        The model's score for each row, such as a logit, margin or probability; or the two columns
        of `predict_proba`, for the classes in sorted order. Use rows that it was not trained on.
    labels : array-like of shape (n,)
        The true class of each row, of two classes.
    positive : object, optional
        The label of the positive class. Needed unless the labels are 0/1, ±1, True/False or yes/no.
    using : str, optional
        The map in use: a link as `explain` takes it, 'probability' or 'log_probability'. By
        default, scores in [0, 1] are taken as they stand, and others through σ(t).
    sample_weight : array-like of shape (n,), optional
        Each row's weight, at least 0. Errors and tolerances use the effective number of rows.
    threshold : float or str, optional
        The probability at which you act, to count the decisions that the advised map changes.

    Returns
    -------
    ScoreCheck
        `print` it for text, or take `to_dict()` for JSON. `probabilities(scores, map=None)` puts
        any scores through a map, by default the advised one, and `save_map(path, map=None)` saves
        it for `load_map`. Its attributes:

        status, using : str
            'calibrated', 'miscalibrated' or 'cannot_tell', of the map in use; and that map.
        error, largest_error, ece : float or None
            The mean and the largest error of its probabilities, and its calibration error.
        summary, cause, decisions
            The answer in words; the likely cause, or None; and what changes at the threshold.
        rows, positives, skipped : int
            The rows used, the positives among them, and the rows left out.
        verdict : str
            'fits', 'unconfirmed', 'tie', 'none' or 'abstain'.
        links
            The names of the links that survive, best first.
        answer, reason, notes
            The verdict as a sentence; why it abstains, or None; and any warnings.
        slope, intercept, slope_se, intercept_se, auc : float or None
            The logistic regression of the labels on the scores (Platt's line), its standard
            errors, and the area under the ROC curve.
        candidates
            Each map's log loss, Brier score and their parts, by name, lowest log loss first.
        map, fix : str or None
            The advised map, and a line of Python that applies it.

    Raises
    ------
    InputError
        If the scores or labels cannot be used, as when their lengths differ or the positive class
        is unclear.
    """
    from scoreviz.check.arrays import rows_of
    from scoreviz.check.scene import threshold_of
    from scoreviz.check.verdict import judge
    from scoreviz.report.check.result import score_check_of

    cut = threshold_of(threshold)
    if using is not None and not isinstance(using, str):
        raise InputError(f"using must be the name of a link, not {quoted(using)}.")
    rows = rows_of(scores, labels, positive, sample_weight)
    return score_check_of(judge(rows, Progress(), using=using), threshold=cut)


def load_map(path: str | PathLike[str]) -> "ScoreMap":
    """A map that `scoreviz check --save-map`, or a result's `save_map`, wrote.

    Parameters
    ----------
    path : str or path-like
        The map's JSON file. Nothing in it is run as code.

    Returns
    -------
    ScoreMap
        `probabilities(scores)` puts an array of any shape through the map, and gives float64.

    Raises
    ------
    InputError
        If the file cannot be read, is not a map, is damaged, or is from a newer scoreviz.
    """
    from scoreviz.check.map_file import path_of, read_map

    return read_map(path_of(path))


def show(**options: Unpack[Options]) -> "QMainWindow":
    """Open the window, and return it.

    If your program already has a QApplication, its event loop runs the window and this returns at
    once. Otherwise it returns when the window is closed.

    Parameters
    ----------
    **options
        The scene, with the keywords of `explain`.

    Returns
    -------
    PySide6.QtWidgets.QMainWindow
        The window. Scripts can find the widgets named 'eta', 'loss', 'link' and 'status' in it.

    Raises
    ------
    InputError
        If an option cannot be used, or there is no display.
    """
    from scoreviz.gui.launch import launch

    return launch(scene_from(options))
