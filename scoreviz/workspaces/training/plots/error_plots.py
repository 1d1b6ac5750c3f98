"""The plots of how the error falls with more points and with more steps."""

import math
from functools import lru_cache

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.functions import Floats
from scoreviz.model.training.diagnostics import SIZES
from scoreviz.model.training.result import TrainingResult
from scoreviz.plotting.axis_ranges import Spacing, from_zero, padded
from scoreviz.plotting.markers import curve_name, link_words, note, point_or_arrow
from scoreviz.plotting.marks import Curve, Guide, Label, Mark, Plot, Role
from scoreviz.workspaces.training.plots.common import FurtherFits, TrainingFrame

LEARNING = "points", "mean error"
RISK = "step", "mean loss"

_MARGIN = 0.05  # decades
_ROOM = 0.06  # of the height, for a label under the lowest curve
_RISK_REACH = 3  # times the untrained risk, beyond which a true risk leaves the view


def _waiting_note(further: FurtherFits, view: View) -> tuple[Mark, ...]:
    words = "the further fits failed" if further.problem else "working…"
    return (note("awaited", words, 0.5, 0.5, view),)


def _largest(*curves: Floats, least: float = 0) -> float:
    values = np.concatenate(curves)
    return float(values[np.isfinite(values)].max(initial=least))


def _level(key: str, height: float, words: tuple[str, ...], view: View) -> list[Mark]:
    if not math.isfinite(height):
        return []
    return [
        Curve(key, Role.GUIDE, np.array(view[:2]), np.full(2, height), words[0]),
        curve_name(key, Role.GUIDE, 0.3, 0.1, *words)._replace(minor=True),
    ]


def learning_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the learning curve: the error against the number of training points."""
    return _learning_plot(frame.trained, frame.extras, zoom)


@lru_cache(maxsize=4)
def _learning_plot(trained: TrainingResult, further: FurtherFits, zoom: View | None) -> Plot:
    curve, pair, here = further.learning, trained.pair, math.log10(trained.scene.points)
    across = min(math.log10(SIZES[0]), here - _MARGIN), max(math.log10(SIZES[-1]), here + _MARGIN)
    titles = LEARNING if pair.link else (LEARNING[0], "error rate")
    if curve is None:
        view = zoom or View(*across, *from_zero(0.2))
        return Plot(*titles, view, _waiting_note(further, view), x_spacing=Spacing.LOG)
    lines = []
    if curve.chosen is None:
        lines.append(("wrong", Role.MAIN, curve.error_rates, ("trained model", "model")))
    elif not pair.matched:
        lines.append(("chosen", Role.CHOSEN, curve.chosen, (link_words(pair)[0], "chosen")))
    if curve.matched is not None:
        lines.append(("matching", Role.MAIN, curve.matched, ("matching link", "matching")))
    view = zoom or View(*across, *from_zero(1.1 * _largest(*(line[2] for line in lines))))
    marks: list[Mark] = [Guide("here", Role.GUIDE, (here, here), view[2:])]
    if view.left <= here <= view.right:
        height = view.bottom + 0.92 * view.height
        marks.append(Label("here.label", Role.GUIDE, here, height, "now", minor=True))
    for key, role, errors, words in lines:
        marks.append(Curve(key, role, np.log10(curve.sizes), errors, words[0]))
        up = min((errors[-2] - view.bottom) / view.height + 0.15, 1)
        marks.append(curve_name(key, role, 0.75, up, *words)._replace(bold=True))
    if curve.chosen is None:
        marks += _level("limit", trained.grid.bayes_error, ("Bayes error",), view)
    elif curve.limit:
        marks += _level("limit", curve.limit, ("its error at t*", "at t*"), view)
    return Plot(*titles, view, tuple(marks), x_spacing=Spacing.LOG)


@lru_cache(maxsize=4)
def _still_risk_marks(
    trained: TrainingResult, further: FurtherFits, zoom: View | None
) -> tuple[View, tuple[Mark, ...]]:
    risks, across = further.risk, (0.0, float(max(trained.run.steps, 1)))
    if risks is None:
        view = zoom or View(*across, *from_zero(1))
        return view, _waiting_note(further, view)
    top = _largest(risks.training)
    top = max(top, min(_largest(risks.true), _RISK_REACH * top))
    lowest = -_largest(-risks.training, -risks.true, np.array([-risks.least]), least=-top)
    bottom, top = padded(lowest, top)
    view = zoom or View(*across, bottom - _ROOM * (top - bottom), top)
    marks = [
        *_level("least", risks.least, ("least possible true risk", "least possible"), view),
        Curve("true", Role.OBSERVED, risks.steps, risks.true, "true risk"),
        Curve("training", Role.MAIN, risks.steps, risks.training, "training risk"),
        curve_name("training", Role.MAIN, 0.6, 0.2, "training risk", "training")._replace(
            bold=True
        ),
        curve_name("true", Role.OBSERVED, 0.6, 0.9, "true risk", "true"),
    ]
    if np.isposinf(risks.true[-1]):
        end = point_or_arrow("endless", Role.OBSERVED, across[1], math.inf, view)
        marks += [end, Label("endless.label", Role.OBSERVED, end.x, end.y, "true risk ∞")]
    return view, tuple(marks)


def risk_plot(frame: TrainingFrame, zoom: View | None) -> Plot:
    """Plot the training risk and the true risk against the step."""
    view, still = _still_risk_marks(frame.trained, frame.extras, zoom)
    step = float(frame.now.step)
    return Plot(*RISK, view, still, (Guide("step", Role.PROBE, (step, step), view[2:]),))
