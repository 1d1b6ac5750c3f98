"""Train's plots: the model against the truth, and its error against points and steps."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from scoreviz.core.progress import Progress
from scoreviz.core.view import View
from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.minimizer import span
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.diagnostics import SIZES, learning_curve, other_samples, risks_by_step
from scoreviz.model.training.result import CachedFit, TrainingResult, optimum_at
from scoreviz.model.training.scene import TrainScene
from scoreviz.notation.names import figure_name, link_name
from scoreviz.plotting import markers
from scoreviz.plotting.axis_ranges import UNIT, Spacing, from_zero, padded, round_up
from scoreviz.plotting.mark_style import role_of
from scoreviz.plotting.markers import Marks, cached_marks, curve_name, named_curve, note
from scoreviz.plotting.marks import Cell, Curve, Guide, Label, Mark, Plot, Point, Role, Scatter
from scoreviz.plotting.registry import Grip, PlotKind, PlotRegistry

_SQUARE = View(*UNIT, *UNIT)
_ACROSS = DOMAIN[0] - 0.06, DOMAIN[1] + 0.06
_ROW, _ROW_SPREAD = 0.085, 0.035  # of the points, beyond 0 and 1
_OVERSHOOT = 4  # times the minimizer's reach, beyond which a fitted score leaves the view
_HEADROOM = 1.2
_MOST_ARROWS = 12
_MOST_JAGGED = 3  # other samples, of a model whose score jumps
_DOTS = 90
_LIVE_STRIDE = 4
_GOLDEN = (5**0.5 - 1) / 2
_FROM_ZERO = np.r_[0, sigmoid(np.linspace(-9, -4, 12)), np.linspace(0.02, 0.98, 193)]
_ETAS = np.r_[_FROM_ZERO, 1 - _FROM_ZERO[12::-1]].tolist()
_MARGIN = 0.05  # decades
_ROOM = 0.06  # of the height, for a label under the lowest curve
_RISK_REACH = 3  # times the untrained risk, beyond which a true risk leaves the view


class TrainingFrame(NamedTuple):
    """What the plots are drawn from: a trained model at one step, and where it is shown."""

    trained: TrainingResult
    live: bool = False  # in the window, where the true curve has handles and no fit may be made
    prompts: bool = False  # whether a plot says what can be dragged
    waiting: str = "working…"  # the words that stand in for a further fit

    def lacks(self, fits: CachedFit[Any]) -> bool:
        """Return whether a plot must do without these further fits for now."""
        return self.live and fits.if_done(self.trained.scene) is None


def blank_plot(words: str, x_title: str = "", y_title: str = "", view: View = _SQUARE) -> Plot:
    """Return a plot that holds only these words. Without titles, it has no axes either."""
    marks = (note("empty", view, (0.5, 0.5), words),)
    return Plot(x_title, y_title, view, marks, diagram=not x_title)


def row_at(height: float) -> bool | None:
    """Return the class whose row of points lies at this height of the probability plot, or None."""
    return height > 1 if abs(height - 0.5) > 0.5 + _ROW - 2 * _ROW_SPREAD else None


def by_class(probabilities: Plot) -> Plot:
    """Return the probability plot with an axis of classes, for when only its points are drawn."""
    return replace(probabilities, y_title="class", y_names=((-_ROW, "−1"), (1 + _ROW, "+1")))


@lru_cache(maxsize=8)
def _score_range(*results: TrainingResult) -> tuple[float, float]:
    """Return a range that holds t* and the end of each run, so that it stays still in training."""
    best = np.array([span(each) for one in results for each in one.best])
    fitted = np.concatenate([one.run.scores(one.grid.x) for one in results])
    best, fitted = best[np.isfinite(best)], fitted[np.isfinite(fitted)]
    if best.size:
        reach = _OVERSHOOT * max(float(np.abs(best).max()), 0.5)
        fitted = fitted.clip(-reach, reach)
    seen = np.r_[best, fitted, 0.0]
    least = float(np.abs(seen).max()) / 4 or 1.0
    below, above = (round_up(_HEADROOM * max(end, least)) for end in (-seen.min(), seen.max()))
    return -1.04 * below, 1.04 * above


def _in_steps(trained: TrainingResult) -> bool:
    return trained.scene.model in ("bins", "boosting")


def _line(frame: TrainingFrame, y: Floats) -> tuple[Floats, Floats]:
    """Return x and y of a curve. In the window it is thinned, since every frame draws it again."""
    x = frame.trained.grid.x
    if not frame.live:
        return x, y
    moves = y[1:] != y[:-1]
    kept = np.r_[True, moves[1:] | moves[:-1], True]
    if not _in_steps(frame.trained):
        kept[1:-1] = np.arange(1, len(x) - 1) % _LIVE_STRIDE == 0
    return x[kept], y[kept]


def _arrows(key: str, role: Role, x: Floats, y: Floats, view: View, subject: str = "") -> Marks:
    """Yield an arrow on the view's edge for each interval of x on which y is infinite.

    If there is a `subject`, the widest interval of each sign has a label that begins with it.
    """
    sides = np.where(np.isinf(y), y, 0.0)
    if not sides.any():
        return
    runs = np.split(np.arange(len(x)), np.flatnonzero(sides[1:] != sides[:-1]) + 1)
    runs = sorted((run for run in runs if sides[run[0]]), key=len, reverse=True)[:_MOST_ARROWS]
    arrows = [
        markers.point_or_arrow(f"{key}.limit.{k}", role, place, float(sides[run[0]]), view)
        for k, run in enumerate(runs)
        if view.left <= (place := float(x[run].mean())) <= view.right
    ]
    yield from arrows
    for a in {arrow.shape: arrow for arrow in reversed(arrows) if subject}.values():
        words = f"{subject} → {'+' if a.shape == 'up' else '−'}∞"
        yield Label(f"{a.key}.label", role, a.x, a.y, words, minor=True)


def _loss_name(trained: TrainingResult) -> str:
    return figure_name(trained.scene.loss, trained.pair.loss)


def _model_name(trained: TrainingResult) -> tuple[str, ...]:
    return (_loss_name(trained), "trained") if trained.compared else ("trained model", "model")


def _rival_name(rival: TrainingResult, near: markers.Place) -> Label:
    return curve_name("rival", role_of(rival.scene.loss), near, _loss_name(rival), "compared")


def _others(trained: TrainingResult, view: View) -> Marks:
    x, others = trained.grid.x, other_samples(trained.scene, Progress())
    rows = np.array(others[:_MOST_JAGGED] if _in_steps(trained) else others)
    gaps = np.full((len(rows), 1), np.nan)
    joined = np.tile(np.r_[x, np.nan], len(rows)), np.hstack([rows, gaps]).ravel()
    yield Curve("others", Role.FAINT, *joined, "trained on another sample")
    middle = slice(len(x) // 4, -len(x) // 4)
    lowest = rows.min(axis=0)[middle]
    place = float(x[middle][lowest.argmin()]), float(lowest.min())
    if view.contains(*place):
        yield Label("others.label", Role.REFERENCE, *place, "other samples", minor=True)


@cached_marks
def _still_score_marks(trained: TrainingResult, view: View, alone: bool) -> Marks:
    x, words = trained.grid.x, ("minimizer t*(η(x))", "t*(η(x))", "t*")
    low, high = np.transpose([span(each) for each in trained.best])
    pieces = [each.pieces for each in trained.best]
    yield Guide("zero", Role.REFERENCE, view[:2], (0, 0))
    yield from () if alone or trained.compared else _others(trained, view)
    yield from markers.set_valued_curves("best", Role.OBSERVED, x.tolist(), pieces, words[0])
    limits = np.where(low == high, low, 0)
    yield from _arrows("best", Role.OBSERVED, x, limits, view, "no minimizer: t")
    yield curve_name("model", Role.MAIN, (0.78, 0.75), *_model_name(trained), bold=True)
    yield curve_name("best", Role.OBSERVED, (0.27, 0.92), *words)
    if rival := trained.compared:
        key, words = "other_best", (f"minimizer of {_loss_name(rival)}", "its t*(η(x))", "its t*")
        pieces = [each.pieces for each in rival.best]
        yield _rival_name(rival, (0.3, 0.2))
        yield from markers.set_valued_curves(key, Role.NEGATIVE, x.tolist(), pieces, words[0])
        yield curve_name(key, Role.NEGATIVE, (0.8, 0.9), *words, minor=True)


def score_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the model's score and the minimizer t*(η(x)) against x."""
    trained, rival = frame.trained, frame.trained.compared
    view = zoom or View(*_ACROSS, *_score_range(*filter(None, (trained, rival))))
    moving: list[Mark] = []
    if rival:
        role = role_of(rival.scene.loss)
        moving.append(Curve("rival", role, *_line(frame, rival.scores), _loss_name(rival)))
    moving.append(Curve("model", Role.MAIN, *_line(frame, trained.scores), _model_name(trained)[0]))
    moving += _arrows("model", Role.MAIN, trained.grid.x, trained.scores, view, "score")
    still = _still_score_marks(trained, view, frame.lacks(other_samples))
    return Plot("input x", "score", view, still, tuple(moving))


def _points(trained: TrainingResult, view: View) -> Marks:
    sample, drawn = trained.sample, trained.scene.points
    labels, rows = sample.positive.astype(float), np.where(sample.positive, _ROW, -_ROW)
    lift = rows[:drawn] + _ROW_SPREAD * (2 * (np.arange(drawn) * _GOLDEN % 1) - 1)
    look = (0.36, 0.7) if drawn <= 300 else (0.24, 0.45)  # the dots' size and opacity
    at = sample.x[:drawn], labels[:drawn]
    yield Scatter("points", Role.SAMPLE, *at, "training points", *look, lift)
    added = zip(sample.x[drawn:].tolist(), (labels + rows)[drawn:].tolist(), strict=True)
    if places := [place for place in added if view.contains(*place)]:
        yield from (Point(f"outlier.{k}", Role.PROBE, *p, "diamond") for k, p in enumerate(places))
        yield Label("outlier.label", Role.PROBE, *places[-1], "outlier", minor=True)


@cached_marks
def _still_probability_marks(frame: TrainingFrame, view: View) -> Marks:
    trained, pair, grid = frame.trained, frame.trained.pair, frame.trained.grid
    words = ("true η(x): drag it", "true η(x)", "η(x)")[not frame.prompts :]
    yield from _points(trained, view)
    yield Curve("truth", Role.OBSERVED, grid.x, grid.eta, "true η(x)")
    if pair.link is None:
        yield note("no_link", view, (0.5, 0.6), "no link matches this loss")
    elif not pair.matched:
        name = markers.link_words(pair)[0]
        yield curve_name("chosen", Role.CHOSEN, (0.5, 0.5), name, "chosen", bold=True)
    by_loss = pair.link and pair.matched and trained.compared
    matching = _model_name(trained) if by_loss else ("matching link", "matching")
    yield curve_name("matching", Role.MAIN, (0.78, 0.8), *matching, bold=True)
    yield curve_name("truth", Role.OBSERVED, (0.42, 0.85), *words)
    if trained.compared:
        yield _rival_name(trained.compared, (0.3, 0.3))
    for k, at in enumerate(trained.scene.handles if frame.live else ()):
        if view.contains(*at):
            yield Point(f"handle.{k}", Role.OBSERVED, *at, "ring", k)


def probability_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the reported and the true probability against x, with the training points."""
    trained, pair, rival = frame.trained, frame.trained.pair, frame.trained.compared
    view, moving = zoom or View(*_ACROSS, -0.14, 1.14), []
    if rival and rival.pair.link:
        role, name = role_of(rival.scene.loss), f"{_loss_name(rival)}, {link_name(rival.pair)}"
        line = _line(frame, rival.pair.link.probability(rival.scores))
        moving.append(Curve("rival", role, *line, name))
    if pair.matching:
        line = _line(frame, pair.matching.probability(trained.scores))
        moving.append(Curve("matching", Role.MAIN, *line, "matching link"))
    if pair.link and not pair.matched:
        line = _line(frame, pair.link.probability(trained.scores))
        moving.append(Curve("chosen", Role.CHOSEN, *line, link_name(pair)))
    still = _still_probability_marks(frame, view)
    across = f"input x of {trained.scene.points:,} points"
    return Plot(across, "probability", view, still, tuple(moving), unit_y=True)


@cached_marks
def _still_theory_marks(trained: TrainingResult, view: View) -> Marks:
    best = [optimum_at(trained.pair.objective, eta).minimizer.pieces for eta in _ETAS]
    yield Guide("zero", Role.REFERENCE, view[:2], (0, 0))
    yield from markers.set_valued_curves("best", Role.OBSERVED, _ETAS, best, "minimizer t*(η)")
    yield curve_name("best", Role.OBSERVED, (0.85, 0.9), "t*(η)", "t*")
    yield note("model.label", view, (0.7, 0.2), _model_name(trained)[0], role=Role.MAIN, bold=True)


def theory_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the model's score against η(x). Each dot stands for an equal share of the inputs."""
    trained, grid = frame.trained, frame.trained.grid
    view = zoom or View(*UNIT, *_score_range(trained))
    cells = np.searchsorted(grid.mass.cumsum(), (np.arange(_DOTS) + 0.5) / _DOTS)
    dots = Scatter("model", Role.MAIN, grid.eta[cells], trained.scores[cells], "trained model")
    order = dots.x.argsort()
    moving = dots, *_arrows("model", Role.MAIN, dots.x[order], dots.y[order], view)
    still = _still_theory_marks(trained, view)
    return Plot("true probability η(x)", "score", view, still, moving, unit_x=True)


def _largest(*curves: Floats, least: float = 0) -> float:
    values = np.concatenate(curves)
    return float(values[np.isfinite(values)].max(initial=least))


def _level(key: str, height: float, words: tuple[str, ...], view: View) -> Marks:
    if math.isfinite(height):
        yield from named_curve(key, Role.GUIDE, view[:2], height, (0.3, 0.1), *words, minor=True)


def learning_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the learning curve: the error against the number of training points."""
    if frame.lacks(learning_curve):
        view = View(math.log10(SIZES[0]), math.log10(SIZES[-1]), *from_zero(0.2))
        plot = blank_plot(frame.waiting, "points", "mean error", view)
        return replace(plot, x_spacing=Spacing.LOG)
    return _learning_plot(frame.trained, zoom)


@lru_cache(maxsize=4)
def _learning_plot(trained: TrainingResult, zoom: View | None) -> Plot:
    curve, pair = learning_curve(trained.scene, Progress()), trained.pair
    here, sizes = math.log10(trained.scene.points), np.log10(curve.sizes)
    across = min(math.log10(SIZES[0]), here - _MARGIN), max(math.log10(SIZES[-1]), here + _MARGIN)
    lines = []
    if curve.chosen is None:
        lines.append(("wrong", Role.MAIN, curve.error_rates, ("trained model", "model")))
    elif not pair.matched:
        lines.append(("chosen", Role.CHOSEN, curve.chosen, (markers.link_words(pair)[0], "chosen")))
    if curve.matched is not None:
        lines.append(("matching", Role.MAIN, curve.matched, ("matching link", "matching")))
    view = zoom or View(*across, *from_zero(1.1 * _largest(*(line[2] for line in lines))))
    marks: list[Mark] = [Guide("here", Role.GUIDE, (here, here), view[2:])]
    if view.left <= here <= view.right:
        height = view.bottom + 0.92 * view.height
        marks.append(Label("here.label", Role.GUIDE, here, height, "now", minor=True))
    for key, role, errors, words in lines:
        up = min((errors[-2] - view.bottom) / view.height + 0.15, 1)
        marks += named_curve(key, role, sizes, errors, (0.75, up), *words, bold=True)
    if curve.chosen is None:
        marks += _level("limit", trained.grid.bayes_error, ("Bayes error",), view)
    elif curve.limit:
        marks += _level("limit", curve.limit, ("its error at t*", "at t*"), view)
    y_title = "mean error" if pair.link else "error rate"
    return Plot("points", y_title, view, tuple(marks), x_spacing=Spacing.LOG)


@lru_cache(maxsize=4)
def _still_risk_plot(trained: TrainingResult, zoom: View | None) -> Plot:
    risks, last = risks_by_step(trained.scene, Progress()), float(max(trained.run.steps, 1))
    top = _largest(risks.training)
    top = max(top, min(_largest(risks.true), _RISK_REACH * top))
    lowest = -_largest(-risks.training, -risks.true, np.array([-risks.least]), least=-top)
    bottom, top = padded(lowest, top)
    view = zoom or View(0.0, last, bottom - _ROOM * (top - bottom), top)
    marks = [
        *_level("least", risks.least, ("least possible true risk", "least possible"), view),
        Curve("true", Role.OBSERVED, risks.steps, risks.true, "true risk"),
        Curve("training", Role.MAIN, risks.steps, risks.training, "training risk"),
        curve_name("training", Role.MAIN, (0.6, 0.2), "training risk", "training", bold=True),
        curve_name("true", Role.OBSERVED, (0.6, 0.9), "true risk", "true"),
    ]
    if np.isposinf(risks.true[-1]):
        end = markers.point_or_arrow("endless", Role.OBSERVED, last, math.inf, view)
        marks += [end, Label("endless.label", Role.OBSERVED, end.x, end.y, "true risk ∞")]
    return Plot("step", "mean loss", view, tuple(marks))


def risk_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the training risk and the true risk against the step."""
    if frame.lacks(risks_by_step):
        view = View(0, max(frame.trained.run.steps, 1), *from_zero(1))
        return blank_plot(frame.waiting, "step", "mean loss", view)
    plot, step = _still_risk_plot(frame.trained, zoom), float(frame.trained.step)
    return replace(plot, moving=(Guide("step", Role.PROBE, (step, step), plot.view[2:]),))


_WIDE, _NARROW = Cell(width=1.5, downward=True), Cell(downward=True)
_TO_EXPLORER = "open this η in the explorer"

TRAIN_PLOTS = PlotRegistry[TrainScene, TrainingFrame](
    PlotKind("score", "Score against x", score_plot, cell=_WIDE, click=_TO_EXPLORER),
    PlotKind(
        "probability",
        "Probability against x",
        probability_plot,
        cell=_WIDE,
        grip=Grip("reshape η(x)", lambda scene, hold: scene.with_handle(hold.handle, hold.y)),
        click=f"{_TO_EXPLORER}, or among the points to add an outlier",
    ),
    PlotKind("learning", "Learning curve", learning_plot, cell=_NARROW),
    PlotKind("risk", "Risk against step", risk_plot, cell=_NARROW, click="go to this step"),
    PlotKind("theory", "Score against η", theory_plot, cell=_NARROW, click=_TO_EXPLORER),
)
FURTHER_FITS: dict[str, CachedFit[Any]] = {  # by the plot that needs them, the quickest first
    "risk": risks_by_step,
    "score": other_samples,
    "learning": learning_curve,
}
