"""The pictures of a verdict, whether on two classes or on more."""

from typing import Any

from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.registry import PlotRegistry
from scoreviz.workspaces.calibration.plots.class_pictures import ClassPlots
from scoreviz.workspaces.calibration.plots.pictures import CheckPlots
from scoreviz.workspaces.calibration.plots.registry import (
    CHECK_PLOTS,
    CLASS_CHECK_PLOTS,
    Pictured,
    PicturedClasses,
)
from scoreviz.workspaces.calibration.scene import CheckScene


class VerdictPlots:
    """Keeps what it has drawn, so that a change of scene is quick."""

    def __init__(self, verdict: Verdict | ClassVerdict) -> None:
        self._first_choice = verdict.first_choice
        self._plots = CheckPlots(verdict) if isinstance(verdict, Verdict) else ClassPlots(verdict)

    @property
    def registry(self) -> PlotRegistry[CheckScene, Any]:
        return CHECK_PLOTS if isinstance(self._plots, CheckPlots) else CLASS_CHECK_PLOTS

    def of(self, scene: CheckScene) -> list[Plot]:
        selected = scene.selected or self._first_choice
        if isinstance(self._plots, CheckPlots):
            return CHECK_PLOTS.plots(scene, Pictured(self._plots, selected, scene.cut))
        return CLASS_CHECK_PLOTS.plots(scene, PicturedClasses(self._plots, selected))
