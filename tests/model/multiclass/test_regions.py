"""What is drawn over the whole simplex agrees with the analysis of each point."""

import numpy as np
import pytest
from matplotlib.path import Path
from pytest import approx
from scipy.optimize import minimize_scalar

from helpers.classes import ALL_LOSSES, risk
from scoreviz.model.multiclass.analysis import analyze_classes
from scoreviz.model.multiclass.geometry import (
    attained_outline,
    failure_region,
    link_field,
    risk_on_grid,
)
from scoreviz.model.multiclass.scene import ClassScene

POINTS = np.random.default_rng(0).dirichlet([2, 2, 2], 150)


def inside(polygon, point):
    return Path(polygon[:, :2]).contains_point(point[:2])


@pytest.mark.parametrize("loss", ["cross_entropy", "crammer_singer"])
@pytest.mark.parametrize("weight", [None, "1:1:4", "3:1:0.5"])
def test_the_failure_region_covers_each_failure_once(loss, weight):
    scene = ClassScene().changed(loss=loss, weight=weight)
    region = failure_region(analyze_classes(scene).pair)
    for point in POINTS:
        failed = not analyze_classes(scene.changed(eta=point)).class_recovered
        assert sum(inside(polygon, point) for polygon in region) == failed


def test_the_outline_holds_the_attained_points():
    scene = ClassScene().changed(loss="softmax_twice", weight="1:1:2")
    outline = attained_outline(analyze_classes(scene).pair)
    for point in POINTS:
        attained = analyze_classes(scene.changed(eta=point)).minimizer.kind == "unique"
        assert inside(outline, point) == attained


@pytest.mark.parametrize("loss", ALL_LOSSES)
def test_each_arrow_ends_at_what_is_reported(loss):
    scene = ClassScene().changed(loss=loss, link="softmax", weight="1:1:3")
    for true, reported in zip(*link_field(analyze_classes(scene).pair), strict=True):
        reading = analyze_classes(scene.changed(eta=true)).reading
        assert (reading.low - 1e-9 <= reported).all() and (reported <= reading.high + 1e-9).all()


@pytest.mark.parametrize("loss", ALL_LOSSES)
def test_the_surface_is_the_risk_at_the_best_shift(loss):
    analysis = analyze_classes(ClassScene().changed(loss=loss, weight="1:1:3"))
    x, y = np.linspace(-2, 3, 4), np.linspace(-1, 4, 4)
    risks = risk_on_grid(analysis, 4, (-2, 3), (-1, 4))
    for (row, column), value in np.ndenumerate(risks):
        scores = np.array([x[column], y[row], 0])
        least = minimize_scalar(
            lambda shift, t=scores: risk(loss, [0.6, 0.3, 0.3], t + shift), bounds=(-9, 9)
        )
        assert value == approx(least.fun, rel=1e-7)
