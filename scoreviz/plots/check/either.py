"""The pictures of a verdict, whether on two classes or on more."""

from typing import Any

from scoreviz.check.classes.verdict import ClassVerdict
from scoreviz.check.scene import CheckScene
from scoreviz.check.verdict import Verdict
from scoreviz.plots.check.class_pictures import ClassPlots
from scoreviz.plots.check.pictures import CheckPlots
from scoreviz.plots.check.registry import CHECK_PLOTS, CLASS_CHECK_PLOTS, Pictured, PicturedClasses
from scoreviz.plots.marks import Plot
from scoreviz.plots.registry import Registry


class VerdictPlots:
    """Keeps what it has drawn, so that a change of scene is quick."""

    def __init__(self, verdict: Verdict | ClassVerdict) -> None:
        self._first_choice = verdict.first_choice
        self._plots = CheckPlots(verdict) if isinstance(verdict, Verdict) else ClassPlots(verdict)

    @property
    def registry(self) -> Registry[CheckScene, Any]:
        return CHECK_PLOTS if isinstance(self._plots, CheckPlots) else CLASS_CHECK_PLOTS

    def of(self, scene: CheckScene) -> list[Plot]:
        selected = scene.selected or self._first_choice
        if isinstance(self._plots, CheckPlots):
            return CHECK_PLOTS.plots(scene, Pictured(self._plots, selected, scene.cut))
        return CLASS_CHECK_PLOTS.plots(scene, PicturedClasses(self._plots, selected))
