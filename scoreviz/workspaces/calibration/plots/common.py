"""What the plots of two classes and of many share: the reliability diagram and its marks."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scoreviz.core.view import View
from scoreviz.model.calibration import diagrams
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.calibrate import AnyCalibration
from scoreviz.model.calibration.diagrams import Estimate
from scoreviz.model.functions import Floats
from scoreviz.plotting import axis_ranges
from scoreviz.plotting.axis_ranges import Spacing, padded
from scoreviz.plotting.markers import band, curve_name
from scoreviz.plotting.marks import Curve, Mark, Plot, Point, Role, Shape

LOG_ODDS_SCALE = ", on a log-odds scale"
THIN = {Role.MAIN: Role.MAIN_THIN, Role.CHOSEN: Role.CHOSEN_THIN}


class MapStyle(NamedTuple):
    """How one map is drawn."""

    name: str
    key: str
    role: Role
    labels: tuple[str, ...]  # longest first


def map_styles(calibration: AnyCalibration, selected: str) -> list[MapStyle]:
    """Return the styles of the map in use and, if it is another, of the selected map."""
    if selected == calibration.in_use_name:
        role = Role.MAIN if calibration.status == "calibrated" else Role.CHOSEN
        return [MapStyle(selected, "now", role, ("as you read them", "now"))]
    name = selected.replace("_", " ")
    labels = f"the {name} map", name
    if selected == calibration.advised and calibration.status == "miscalibrated":
        labels = "with the fix", "the fix"
    now = MapStyle(calibration.now.name, "now", Role.CHOSEN, ("as you read them now", "now"))
    return [*([now] if calibration.in_use else []), MapStyle(selected, "fixed", Role.MAIN, labels)]


def reliability_plot(calibration: AnyCalibration, selected: str, zoom: View | None) -> Plot:
    """Plot the observed frequency against the reported probability, before and after a map."""
    log_odds, styles = diagrams.wants_log_odds(calibration), map_styles(calibration, selected)
    title, across, up = "Are the probabilities right?", "reported probability", "share of positives"
    if not isinstance(calibration, BinaryCalibration):
        title, across, up = "Is the top class as likely as it says?", "confidence", "accuracy"
    shown = (calibration.candidate(style.name).predicted for style in styles)
    found = [diagrams.reliability(each, log_odds=log_odds) for each in shown]
    places = np.concatenate([np.r_[each.x, each.value] for each in found])
    ends = padded(places.min(), places.max()) if log_odds else axis_ranges.PROBABILITIES
    view = zoom or View(*ends, *ends)
    diagonal = np.array(view[:2] if log_odds else axis_ranges.UNIT, float)
    marks: list[Mark] = [Curve("diagonal", Role.POSITIVE, diagonal, diagonal, "perfect")]
    for (name, key, role, labels), each in zip(styles, found, strict=True):
        is_fitted = calibration.candidate(name).out_of_fold is not None
        longest = (f"{labels[0]}\ncross-validated",) if is_fitted else ()
        marks.append(Curve(key, role, each.x, each.value, labels[0]))
        marks += estimate_marks(key, role, each, labels[0], view)
        spot = (0.75, 0.35) if role is Role.CHOSEN else (0.4, 0.6)
        marks.append(curve_name(key, role, *spot, *longest, *labels)._replace(bold=True))
    marks.append(curve_name("diagonal", Role.POSITIVE, 0.85, 0.95, "perfect"))
    spacing = Spacing.ODDS if log_odds else Spacing.EVEN
    across += LOG_ODDS_SCALE if log_odds else ""
    return Plot(title, across, up, view, tuple(marks), x_spacing=spacing, y_spacing=spacing)


def estimate_marks(key: str, role: Role, found: Estimate, name: str, view: View) -> list[Mark]:
    """Return a point with an upright interval for each bin."""
    x, value, low, high = found
    bars = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    return [
        Curve(f"{key}.interval", THIN.get(role, role), x.repeat(3), bars, f"{name}, 95% interval"),
        *points(key, role, x, value, view),
    ]


def points(key: str, role: Role, x: Floats, y: Floats, view: View) -> list[Mark]:
    """Return the points that are in view. Their shape tells the two maps apart without colour."""
    shape: Shape = "diamond" if role is Role.CHOSEN else "dot"
    places = enumerate(zip(x.tolist(), y.tolist(), strict=True))
    return [Point(f"{key}.{k}", role, *at, shape) for k, at in places if view.contains(*at)]


def steps(heights: Floats, edges: Floats) -> tuple[Floats, Floats]:
    """Return the outline of a histogram."""
    return edges.repeat(2), np.r_[0, heights.repeat(2), 0]


def two_histograms(
    edges: Floats, shares: Iterable[Floats], labels: dict[str, str]
) -> tuple[tuple[Mark, ...], tuple[float, float]]:
    """Return the marks of a positive and a negative histogram, and a range that holds them."""
    marks, top = list[Mark](), 0.0
    styles = (Role.POSITIVE, 0.8), (Role.NEGATIVE, 0.25)
    for (key, label), heights, (role, across) in zip(labels.items(), shares, styles, strict=True):
        if heights.any():
            (x, y), top = steps(heights, edges), max(top, float(heights.max()))
            marks += [
                band(f"{key}.fill", role, x, 0 * y, y),
                Curve(key, role, x, y, label),
                curve_name(key, role, across, 0.7, label),
            ]
    return tuple(marks), axis_ranges.from_zero(1.05 * top)
