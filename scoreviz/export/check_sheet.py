"""A check's pictures, ready to export."""

from scoreviz.check.scene import CheckScene
from scoreviz.check.verdict import Verdict
from scoreviz.export.save import Sheet
from scoreviz.plots.check.pictures import CheckPlots
from scoreviz.plots.check.registry import CHECK_PLOTS, Pictured
from scoreviz.report.check.answer import answer
from scoreviz.report.check.sentences import counts_sentence, map_title


def check_sheet(verdict: Verdict, source: str, scene: CheckScene) -> Sheet:
    selected = scene.selected or verdict.first_choice
    said = answer(verdict)
    parts = [
        source and f"Scores of {source}",
        counts_sentence(verdict),
        said.title.lower().removesuffix("."),
    ]
    if selected != verdict.in_use.name:
        parts.append(f"drawn with {map_title(verdict.candidate(selected))}")
    plots = CHECK_PLOTS.plots(scene, Pictured(CheckPlots(verdict), selected, scene.cut))
    return Sheet(plots, " · ".join(filter(None, parts)))
