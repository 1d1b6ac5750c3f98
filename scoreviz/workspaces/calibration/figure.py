"""A check's pictures, ready to export."""

from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.workspaces.calibration.plots.either import VerdictPlots
from scoreviz.workspaces.calibration.report.wording import AnyVerdict, wording
from scoreviz.workspaces.calibration.scene import CheckScene


def check_figure(verdict: AnyVerdict, source: str, scene: CheckScene) -> FigureSpec:
    words = wording(verdict, scene.selected)
    status = words.answer.title.lower().removesuffix(".")
    parts = [source and f"Scores of {source}", words.counts, status]
    if (scene.selected or verdict.first_choice) != verdict.in_use.name:
        parts.append(f"drawn with {words.map_title}")
    return FigureSpec(VerdictPlots(verdict).of(scene), " · ".join(filter(None, parts)))
