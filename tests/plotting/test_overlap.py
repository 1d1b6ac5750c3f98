"""Labels, measured in the real fonts, against matplotlib's geometry and not the placer's own."""

import pickle
from functools import cache, lru_cache
from itertools import permutations

import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from helpers.scores import sample
from scoreviz.core.progress import Progress
from scoreviz.gui.canvas.plot_grid import type_size
from scoreviz.gui.canvas.style import CanvasStyle
from scoreviz.gui.theme import body_font
from scoreviz.model.analysis import analyze
from scoreviz.model.calibration.calibrate import calibrate
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.catalogue import CLASS_LOSSES
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.scene import Scene
from scoreviz.model.training.demonstrations import DEMONSTRATIONS
from scoreviz.model.training.result import train_model
from scoreviz.plotting.export.layout import lay_out
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.layout.frame import Box
from scoreviz.plotting.layout.grid import cells, lined_up
from scoreviz.plotting.layout.labels import LabelPlacer
from scoreviz.plotting.mark_style import OUTLINES, style_of
from scoreviz.plotting.marks import Arrows, Bars, Curve, Guide, Label, Point, Role
from scoreviz.plotting.style import LIGHT, Type
from scoreviz.workspaces.calibration.figure import check_figure
from scoreviz.workspaces.calibration.reading.dataset import dataset_of_arrays
from scoreviz.workspaces.calibration.scene import CheckScene
from scoreviz.workspaces.explore.plots.registry import shown_plots
from scoreviz.workspaces.multiclass.plots import registry as classes
from scoreviz.workspaces.training.plots import TRAIN_PLOTS, TrainingFrame

pytestmark = pytest.mark.usefixtures("qapp")

ETAS = ("0", "0.02", "1/2", "3/4", "1")
LAPTOP, PROJECTOR = (1085, 592), (1280, 560)  # what is left for the plots, in pixels
FOCAL = [f"focal:gamma={gamma}" for gamma in (0, 1, 2, 5)]
MORE = ["loss", "bayes_risk", "psi", "risk"]
COSTS = ["tangent", "report_risk", "weight_function", "recovery"]
VIEWS = ["landscape", "risk", "link", "recovery"]
SCENES = {
    **{x: {"loss": x, "link": "exponential" if x == "logistic" else "logistic"} for x in LOSSES},
    "matched": {},
    "flips": {"link": "probit:scale=2,offset=1", "threshold": 0.75, "weight": 3, "probe": -1},
    "focal family": {"loss": FOCAL[0], "link": "logistic", "compare": FOCAL[1:]},
    "five": {"compare": ["exponential", "hinge", "squared", "savage", "exp(-t/2)"]},
    "five, more plots": {"compare": [*FOCAL, "exp(-t/2)"], "plots": MORE},
    "typed": {"compare": [r"\log_2(1+e^{-2t})", "sqrt(1+t^2)-t"], "link": "1/2+t/(2+2abs(t))"},
    "log": {"loss": "exponential", "log": ["risk", "loss"], "plots": MORE},
    "costs": {"loss": "exponential", "link": "logistic", "plots": COSTS},
    "costs, matched": {"plots": COSTS, "log": "weight_function"},
    "costs, overconfident": {"link": "probit:scale=2,offset=1", "weight": 3, "plots": COSTS},
    "costs, no link": {"loss": "hinge", "link": "logistic", "plots": COSTS},
    "costs, a kink": {"loss": "dwd", "link": "logistic", "plots": COSTS},
    "costs, compared": {"link": "probit", "compare": ["exponential", "squared"], "plots": COSTS},
    "costs, two-sided": {"loss": "asymmetric", "link": "logistic", "plots": COSTS},
    "slopes": {"slopes": True, "plots": VIEWS},
    "slopes, a kink": {"loss": "hinge", "link": "logistic", "slopes": True, "plots": VIEWS},
    "slopes, log": {"loss": "exponential", "link": "logistic", "slopes": True, "log": "risk"},
    "other η": {"loss": "exponential", "compare_eta": ["1/5", "0.6"], "plots": VIEWS},
    "other links": {"link": "probit", "compare_link": ["exponential", "linear"], "plots": VIEWS},
    "landscape, 0-1": {"loss": "zero_one", "link": "logistic", "plots": VIEWS},
    "bfloat16": {"precision": "bfloat16", "plots": ["precision", "link", "recovery"], "probe": 7},
    "float32": {"loss": "exponential", "link": "logistic", "precision": "float32"},
}


@cache
def canvas_style(em):
    return CanvasStyle(LIGHT, body_font(), em)


def on_screen(plots, size, large):
    boxes = cells(plots, *size)
    em = min(type_size(box.width, box.height, Type.BODY_PIXELS, large=large) for box in boxes)
    boxes, measure = [Box(*(side / em for side in box)) for box in boxes], canvas_style(em).measure
    frames = lined_up(plots, boxes, measure, ["1"] * len(plots))
    return [(plot, frame.axes, measure) for plot, frame in zip(plots, frames, strict=True)]


def in_paper(plots):
    layout = lay_out(plots, "", parse_page({"style": "paper"}, len(plots)))
    return [(each.plot, each.frame.axes, layout.typesetter.measure) for each in layout.panels]


def in_ems(x, y, plot, axes):
    left, right, bottom, top = plot.view
    with np.errstate(all="ignore"):
        if plot.log_y:
            y, bottom, top = np.log(y), np.log(bottom), np.log(top)
        shares = [(np.array(x) - left) / (right - left), (top - np.array(y)) / (top - bottom)]
    return np.column_stack(shares).clip(-1e3, 1e3) * axes[2:] + axes[:2]


def strokes(plot, axes):
    """The key, path and half the width of all that is drawn."""
    for mark in plot.marks:
        if isinstance(mark, Point):
            outline = np.array([*OUTLINES[mark.shape], OUTLINES[mark.shape][0]]) * (1, -1)
            yield mark.key, Path(in_ems([mark.x], [mark.y], plot, axes) + outline), 0.05
        elif style_of(LIGHT, mark.role).texture:
            continue  # labels lie on it, with a backing
        elif isinstance(mark, Arrows):
            tails = in_ems(mark.x, mark.y, plot, axes)
            for ends in zip(tails, in_ems(mark.to_x, mark.to_y, plot, axes), strict=True):
                yield mark.key, Path(ends), style_of(LIGHT, mark.role).width / 2
        elif isinstance(mark, Bars | Curve | Guide):
            points = in_ems(mark.x, mark.y, plot, axes)
            known = np.flatnonzero(~np.isnan(points).any(axis=1))
            for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
                if len(run) > 1:
                    yield mark.key, Path(points[run]), style_of(LIGHT, mark.role).width / 2


@lru_cache(maxsize=32)
def dots_in_sight(path, axes):
    """Points 0.1 em apart on the part of a path that is inside the axes."""
    low, high = np.array(axes[:2]), np.add(axes[:2], axes[2:])
    corners = path.vertices.clip(low - axes[2:], high + axes[2:])
    travelled = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    even = np.arange(0, travelled[-1], 0.1)
    dots = np.column_stack([np.interp(even, travelled, side) for side in corners.T])
    return dots[((low <= dots) & (dots <= high)).all(axis=1)]


def gaps(dots, box):
    """How far some dots are from a box, and from the box's middle."""
    away = abs(dots - (box.min + box.max) / 2)
    return [np.hypot(*each.T).min(initial=np.inf) for each in ((away - box.size / 2).clip(0), away)]


def nearer_curves(plot, axes, label, box, drawn):
    """The other curves that a curve's name, or a tangent's slope, is nearer to than its own."""
    curves = {m.key for m in plot.marks if isinstance(m, Curve) and m.role is not Role.FAINT}
    is_slope = label.role is Role.TANGENT
    own = {label.key.replace("label", side) for side in ("left", "right")} | {label.along}
    others = curves - own - {label.key.split(".")[1] if is_slope else ""}
    if not (others and (label.along or is_slope)):
        return []
    found = [
        (key, gaps(dots_in_sight(path, axes), box)) for key, path, _ in drawn if key in own | others
    ]
    nearest = np.min([gap for key, gap in found if key in own], axis=0)
    # Curves that run together are equally near, to within the thickness of a line.
    return [key for key, gap in found if key in others and (gap < nearest - 0.15).any()]


def faults(plot, axes, measure, placed=None):
    placed, drawn = placed or LabelPlacer().place(plot, axes, measure), list(strokes(plot, axes))
    room, boxes, halves = Bbox.from_bounds(*axes), {}, {half for *_, half in drawn}
    for each in placed:
        key = each.label.key
        corners = [
            (line.x + side * measure(line.text, line.bold) / 2, line.y + side * 0.6)
            for line in each.texts(plot.name)
            for side in (-1, 1)
        ]
        box = boxes[key] = Bbox([np.min(corners, axis=0), np.max(corners, axis=0)])
        if not (room.contains(*box.min) and room.contains(*box.max)):
            yield f"{key} leaves the plot"
        padded = {half: box.padded(half) for half in halves}
        for other, path, half in drawn:
            if path.intersects_bbox(padded[half], filled=False):
                yield f"{key} touches {other}"
        if not each.leader:
            for other in nearer_curves(plot, axes, each.label, box, drawn):
                yield f"{key} is nearer to {other}"
    for one, other in permutations(placed, 2):
        box, leader = boxes[other.label.key], one.leader and Path(np.reshape(one.leader, (2, 2)))
        if boxes[one.label.key].overlaps(box) or (leader and leader.intersects_bbox(box, False)):
            yield f"{one.label.key} touches {other.label.key}"
    seen = {key for key, path, _ in drawn if path.intersects_bbox(room.padded(0.01), False)}
    labels = [mark for mark in plot.marks if isinstance(mark, Label)]
    needed = {x.key for x in labels if not x.minor and (not x.along or x.along in seen)}
    if plot.name in ("risk", "minimizer") and plot.x_title != "step":
        needed.add("best.label")
    for key in seen:
        if key in ("risk", "loss", "matching", "chosen") or key.rstrip("2345") == "rival":
            needed.add(f"{key}.name")
    yield from (f"{key} is left out" for key in needed - boxes.keys())


_seen = {}


def faults_once(plot, axes, measure):
    """Many scenes have some plots in common, and each is looked at once."""
    if (key := (pickle.dumps(plot), axes, measure)) not in _seen:
        _seen[key] = list(faults(plot, axes, measure))
    return _seen[key]


def all_faults(plots):
    settings = {
        "laptop": on_screen(plots, LAPTOP, large=False),
        "projector": on_screen(plots, PROJECTOR, large=True),
        "projector, alone": on_screen(plots[:1], PROJECTOR, large=True),
        "paper": in_paper(plots),
    }
    return [
        f"{where}, {plot.name}: {fault}"
        for where, panels in settings.items()
        for plot, axes, measure in panels
        for fault in faults_once(plot, axes, measure)
    ]


@pytest.mark.parametrize("name", SCENES)
def test_the_explorers_labels_are_all_there_and_touch_nothing(name):
    scenes = {eta: Scene().changed(eta=eta, **SCENES[name]) for eta in ETAS}
    found = [
        f"η = {eta}, {fault}"
        for eta, scene in scenes.items()
        for fault in all_faults(shown_plots(analyze(scene)))
    ]
    assert not found, "\n".join(found)


def test_the_checks_labels_are_all_there_and_touch_nothing():
    verdict = calibrate(dataset_of_arrays(*sample("gb_exponential.csv")), Progress())
    assert not all_faults(check_figure(verdict, "scores", CheckScene()).plots)


@pytest.mark.parametrize("name", DEMONSTRATIONS)
def test_trains_labels_are_all_there_and_touch_nothing(name):
    trained = train_model(DEMONSTRATIONS[name].scene, Progress())
    for live in (False, True):
        plots = TRAIN_PLOTS.plots(trained.scene, TrainingFrame(trained, live, prompts=live))
        assert not all_faults(plots)


CLASS_ETAS = ("6:3:1", "1:1:1", "5:3:2", "7:3:0", "1:0:0", "0:0:1", "3:1", "9:5:3:2:1:1:1:1:1:0")
CLASS_SCENES = {
    **{loss: {"loss": loss, "link": "softmax"} for loss in CLASS_LOSSES},
    "no link": {"loss": "crammer_singer"},
    "rescaled": {"loss": "squared", "link": "sigmoid"},
    "out of range": {"loss": "one_vs_rest", "link": "identity"},
}


@pytest.mark.parametrize("name", CLASS_SCENES)
def test_the_labels_of_classes_are_all_there_and_touch_nothing(name):
    scenes = {eta: ClassScene().changed(eta=eta, **CLASS_SCENES[name]) for eta in CLASS_ETAS}
    found = [
        f"η = {eta}, {fault}"
        for eta, scene in scenes.items()
        for fault in all_faults(classes.shown_plots(analyze_classes(scene)))
    ]
    assert not found, "\n".join(found)


def test_a_label_on_a_curve_would_be_noticed():
    plot, axes, measure = on_screen(shown_plots(analyze(Scene())), LAPTOP, large=False)[0]
    first, *others = LabelPlacer().place(plot, axes, measure)
    best = plot.mark("best")
    ((x, y),) = in_ems([best.x], [best.y], plot, axes)
    astray = first._replace(box=Box(x - 1, y - 1, 2, 2))
    assert "best.label touches risk" in faults(plot, axes, measure, [astray, *others])
    assert "best.label is left out" in faults(plot, axes, measure, others)


def test_a_name_beside_the_wrong_curve_would_be_noticed():
    plot, axes, measure = on_screen(shown_plots(analyze(Scene())), PROJECTOR, large=False)[0]
    placed = {each.label.key: each for each in LabelPlacer().place(plot, axes, measure)}
    swapped = placed["risk.name"]._replace(label=placed["negative.name"].label, has_leader=False)
    assert "negative.name is nearer to risk" in faults(plot, axes, measure, [swapped])


def test_labels_stay_clear_while_eta_is_dragged():
    placers = {}
    for step in range(60, 100):
        plots = shown_plots(analyze(Scene().changed(eta=step / 100, **SCENES["exponential"])))
        for plot, axes, measure in on_screen(plots, LAPTOP, large=False):
            placed = placers.setdefault(plot.name, LabelPlacer()).place(plot, axes, measure)
            assert not list(faults(plot, axes, measure, placed)), (step, plot.name)


def test_labels_stay_clear_while_a_links_scale_is_dragged():
    placers = {}
    for step in range(12):
        scene = Scene().changed(loss="exponential", link=f"logistic:scale={1 + step / 20}")
        for plot, axes, measure in on_screen(shown_plots(analyze(scene)), LAPTOP, large=False):
            placed = placers.setdefault(plot.name, LabelPlacer()).place(plot, axes, measure)
            assert not list(faults(plot, axes, measure, placed)), (step, plot.name)
