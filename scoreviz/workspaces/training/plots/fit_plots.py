"""The plots of the model against the truth: its score, its probability, and t*(η)."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats, sigmoid
from scoreviz.model.minimizer import span
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.metrics import optimum_at
from scoreviz.model.training.result import TrainingResult
from scoreviz.notation.names import figure_name, link_name
from scoreviz.plotting.axis_ranges import UNIT, round_up
from scoreviz.plotting.mark_style import role_of
from scoreviz.plotting.markers import (
    curve_name,
    link_words,
    note,
    point_or_arrow,
    set_valued_curves,
)
from scoreviz.plotting.marks import AnyRole, Curve, Guide, Label, Mark, Plot, Point, Role, Scatter
from scoreviz.workspaces.training.plots.common import FurtherFits, TrainingFrame

SCORE = "input x", "score"
PROBABILITY = "input x", "probability"
THEORY = "true probability η(x)", "score"

ACROSS = DOMAIN[0] - 0.06, DOMAIN[1] + 0.06
_ROW, _ROW_SPREAD = 0.085, 0.035  # of the points, beyond 0 and 1
PROBABILITY_VIEW = View(*ACROSS, -0.14, 1.14)
_OVERSHOOT = 4  # times the minimizer's reach, beyond which a fitted score leaves the view
_HEADROOM = 1.2
_MOST_ARROWS = 12
_MOST_JAGGED = 3  # other samples, of a model whose score jumps
_DOTS = 90
_LIVE_STRIDE = 4
_GOLDEN = (5**0.5 - 1) / 2
_ETAS = np.r_[0, sigmoid(np.linspace(-9, -4, 12)), np.linspace(0.02, 0.98, 193)]
_ETAS = np.r_[_ETAS, 1 - _ETAS[12::-1]]


def row_at(height: float) -> bool | None:
    """Return the class whose row of points lies at this height of the probability plot, or None."""
    return height > 1 if abs(height - 0.5) > 0.5 + _ROW - 2 * _ROW_SPREAD else None


def by_class(probabilities: Plot) -> Plot:
    """Return the probability plot with an axis of classes, for when only its points are drawn."""
    return replace(probabilities, y_title="class", y_names=((-_ROW, "−1"), (1 + _ROW, "+1")))


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


@lru_cache(maxsize=8)
def _score_range(*results: TrainingResult) -> tuple[float, float]:
    """Return a range that holds t* and the end of each run, so that it stays still in training."""
    best = _finite(np.array([span(each) for one in results for each in one.best]))
    fitted = _finite(np.concatenate([one.run.scores(one.grid.x) for one in results]))
    if best.size:
        reach = _OVERSHOOT * max(float(np.abs(best).max()), 0.5)
        fitted = fitted.clip(-reach, reach)
    seen = np.r_[best, fitted, 0.0]
    least = float(np.abs(seen).max()) / 4 or 1.0
    below, above = (round_up(_HEADROOM * max(end, least)) for end in (-seen.min(), seen.max()))
    return -1.04 * below, 1.04 * above


def _in_steps(trained: TrainingResult) -> bool:
    return trained.scene.model in ("bins", "boosting")


def _line(key: str, role: AnyRole, frame: TrainingFrame, y: Floats, name: str) -> Curve:
    """Return a curve over x. In the window it is thinned, because every frame draws it again."""
    x = frame.trained.grid.x
    if not frame.live:
        return Curve(key, role, x, y, name)
    moves = y[1:] != y[:-1]
    kept = np.r_[True, moves[1:] | moves[:-1], True]
    if not _in_steps(frame.trained):
        kept[1:-1] = np.arange(1, len(x) - 1) % _LIVE_STRIDE == 0
    return Curve(key, role, x[kept], y[kept], name)


def _arrows(key: str, role: AnyRole, x: Floats, y: Floats, view: View) -> list[Point]:
    """Return an arrow on the view's edge for each interval of x on which y is infinite."""
    sides = np.where(np.isinf(y), y, 0.0)
    if not sides.any():
        return []
    runs = np.split(np.arange(len(x)), np.flatnonzero(sides[1:] != sides[:-1]) + 1)
    runs = sorted((run for run in runs if sides[run[0]]), key=len, reverse=True)[:_MOST_ARROWS]
    places = [(float(x[run].mean()), float(sides[run[0]])) for run in runs]
    return [
        point_or_arrow(f"{key}.limit.{k}", role, *at, view)
        for k, at in enumerate(places)
        if view.left <= at[0] <= view.right
    ]


def _name_limits(arrows: list[Point], subject: str) -> list[Mark]:
    widest = {arrow.shape: arrow for arrow in reversed(arrows)}
    return [
        Label(f"{a.key}.label", a.role, a.x, a.y, f"{subject} → {sign}∞", minor=True)
        for a in widest.values()
        for sign in ["+" if a.shape == "up" else "−"]
    ]


def _loss_name(trained: TrainingResult) -> str:
    return figure_name(trained.scene.loss, trained.pair.loss)


def _model_name(trained: TrainingResult) -> tuple[str, ...]:
    return (_loss_name(trained), "trained") if trained.compared else ("trained model", "model")


def _compared_role(trained: TrainingResult) -> AnyRole:
    return role_of(trained.scene.compare[0])


def _compared_label(trained: TrainingResult, across: float, up: float) -> list[Mark]:
    if trained.compared is None:
        return []
    words = _loss_name(trained.compared), "compared"
    return [curve_name("rival", _compared_role(trained), across, up, *words)]


def _others(trained: TrainingResult, others: tuple[Floats, ...], view: View) -> list[Mark]:
    x, rows = trained.grid.x, np.array(others[:_MOST_JAGGED] if _in_steps(trained) else others)
    gaps = np.full((len(rows), 1), np.nan)
    joined = np.tile(np.r_[x, np.nan], len(rows)), np.hstack([rows, gaps]).ravel()
    marks: list[Mark] = [Curve("others", Role.FAINT, *joined, "trained on another sample")]
    middle = slice(len(x) // 4, -len(x) // 4)
    lowest = rows.min(axis=0)[middle]
    place = float(x[middle][lowest.argmin()]), float(lowest.min())
    if view.contains(*place):
        marks.append(Label("others.label", Role.REFERENCE, *place, "other samples", minor=True))
    return marks


@lru_cache(maxsize=4)
def _still_score_marks(
    trained: TrainingResult, further: FurtherFits, view: View
) -> tuple[Mark, ...]:
    x, words = trained.grid.x, ("minimizer t*(η(x))", "t*(η(x))", "t*")
    ends = np.array([span(each) for each in trained.best])
    arrows = _arrows(
        "best", Role.OBSERVED, x, np.where(ends[:, 0] == ends[:, 1], ends[:, 0], 0), view
    )
    marks: list[Mark] = [
        Guide("zero", Role.REFERENCE, view[:2], (0, 0)),
        *(_others(trained, further.score, view) if further.score and not trained.compared else ()),
        *set_valued_curves(
            "best", Role.OBSERVED, x.tolist(), [each.pieces for each in trained.best], words[0]
        ),
        *arrows,
        *_name_limits(arrows, "no minimizer: t"),
        curve_name("model", Role.MAIN, 0.78, 0.75, *_model_name(trained))._replace(bold=True),
        curve_name("best", Role.OBSERVED, 0.27, 0.92, *words),
        *_compared_label(trained, 0.3, 0.2),
    ]
    if trained.compared:
        pieces = [each.pieces for each in trained.compared.best]
        name = f"minimizer of {_loss_name(trained.compared)}"
        marks += set_valued_curves("other_best", Role.NEGATIVE, x.tolist(), pieces, name)
        words = name, "its t*(η(x))", "its t*"
        marks.append(curve_name("other_best", Role.NEGATIVE, 0.8, 0.9, *words)._replace(minor=True))
    return tuple(marks)


def score_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the model's score and the minimizer t*(η(x)) against x."""
    trained, scores = frame.trained, frame.now.scores
    view = zoom or View(*ACROSS, *_score_range(*filter(None, (trained, trained.compared))))
    arrows = _arrows("model", Role.MAIN, trained.grid.x, scores, view)
    moving: list[Mark] = []
    if trained.compared and frame.compared:
        name = _loss_name(trained.compared)
        moving.append(_line("rival", _compared_role(trained), frame, frame.compared.scores, name))
    moving += [_line("model", Role.MAIN, frame, scores, _model_name(trained)[0]), *arrows]
    still = _still_score_marks(trained, frame.extras, view)
    return Plot(*SCORE, view, still, (*moving, *_name_limits(arrows, "score")))


def _points(trained: TrainingResult, view: View) -> list[Mark]:
    sample = trained.sample
    drawn = len(sample.x) - sample.outliers
    labels, rows = sample.positive.astype(float), np.where(sample.positive, _ROW, -_ROW)
    lift = rows[:drawn] + _ROW_SPREAD * (2 * (np.arange(drawn) * _GOLDEN % 1) - 1)
    size, opacity = (0.36, 0.7) if drawn <= 300 else (0.24, 0.45)
    at = sample.x[:drawn], labels[:drawn]
    marks: list[Mark] = [
        Scatter("points", Role.SAMPLE, *at, "training points", size, opacity, lift)
    ]
    added = zip(sample.x[drawn:].tolist(), (labels + rows)[drawn:].tolist(), strict=True)
    places = [place for place in added if view.contains(*place)]
    marks += [
        Point(f"outlier.{k}", Role.PROBE, *place, "diamond") for k, place in enumerate(places)
    ]
    return marks + [
        Label("outlier.label", Role.PROBE, *p, "outlier", minor=True) for p in places[-1:]
    ]


@lru_cache(maxsize=4)
def _still_probability_marks(
    trained: TrainingResult, view: View, live: bool, prompts: bool
) -> tuple[Mark, ...]:
    pair, grid = trained.pair, trained.grid
    words = ("true η(x): drag it", "true η(x)", "η(x)")[not (live and prompts) :]
    marks = [*_points(trained, view), Curve("truth", Role.OBSERVED, grid.x, grid.eta, "true η(x)")]
    if pair.link is None:
        marks.append(note("no_link", "no link matches this loss", 0.5, 0.6, view))
    elif not pair.matched:
        name = curve_name("chosen", Role.CHOSEN, 0.5, 0.5, link_words(pair)[0], "chosen")
        marks.append(name._replace(bold=True))
    matching = (
        _model_name(trained) if trained.compared and pair.matched else ("matching link", "matching")
    )
    marks += [
        curve_name("matching", Role.MAIN, 0.78, 0.8, *matching)._replace(bold=True),
        curve_name("truth", Role.OBSERVED, 0.42, 0.85, *words),
        *_compared_label(trained, 0.3, 0.3),
    ]
    handles = enumerate(trained.scene.handles if live else ())
    marks += [
        Point(f"handle.{k}", Role.OBSERVED, *at, "ring", k)
        for k, at in handles
        if view.contains(*at)
    ]
    return tuple(marks)


def probability_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the reported and the true probability against x, with the training points."""
    trained, now, view = frame.trained, frame.now, zoom or PROBABILITY_VIEW
    moving: list[Mark] = []
    if trained.compared and frame.compared and frame.compared.probabilities is not None:
        name = f"{_loss_name(trained.compared)}, {link_name(trained.compared.pair)}"
        moving.append(
            _line("rival", _compared_role(trained), frame, frame.compared.probabilities, name)
        )
    if now.matched is not None:
        moving.append(_line("matching", Role.MAIN, frame, now.matched, "matching link"))
    if now.probabilities is not None and not trained.pair.matched:
        moving.append(
            _line("chosen", Role.CHOSEN, frame, now.probabilities, link_name(trained.pair))
        )
    across, up = PROBABILITY
    still = _still_probability_marks(trained, view, frame.live, frame.prompts)
    across += f" of {trained.scene.points:,} points"
    return Plot(across, up, view, still, tuple(moving), unit_y=True)


@lru_cache(maxsize=4)
def _still_theory_marks(trained: TrainingResult, view: View) -> tuple[Mark, ...]:
    etas = _ETAS.tolist()
    best = [optimum_at(trained.pair.objective, eta).minimizer.pieces for eta in etas]
    return (
        Guide("zero", Role.REFERENCE, view[:2], (0, 0)),
        *set_valued_curves("best", Role.OBSERVED, etas, best, "minimizer t*(η)"),
        curve_name("best", Role.OBSERVED, 0.85, 0.9, "t*(η)", "t*"),
        note("model.label", _model_name(trained)[0], 0.7, 0.2, view)._replace(
            role=Role.MAIN, bold=True
        ),
    )


def theory_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the model's score against η(x). Each dot stands for an equal share of the inputs."""
    trained, grid = frame.trained, frame.trained.grid
    view = zoom or View(*UNIT, *_score_range(trained))
    cells = np.searchsorted(grid.mass.cumsum(), (np.arange(_DOTS) + 0.5) / _DOTS)
    dots = Scatter("model", Role.MAIN, grid.eta[cells], frame.now.scores[cells], "trained model")
    order = dots.x.argsort()
    arrows = _arrows("model", Role.MAIN, dots.x[order], dots.y[order], view)
    return Plot(*THEORY, view, _still_theory_marks(trained, view), (dots, *arrows), unit_x=True)
