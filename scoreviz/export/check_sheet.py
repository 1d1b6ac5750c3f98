"""A check's pictures, ready to export."""

from scoreviz.check.scene import CheckScene
from scoreviz.export.save import Sheet
from scoreviz.plots.check.either import VerdictPlots
from scoreviz.report.check.wording import AnyVerdict, wording


def check_sheet(verdict: AnyVerdict, source: str, scene: CheckScene) -> Sheet:
    words = wording(verdict, scene.selected)
    status = words.answer.title.lower().removesuffix(".")
    parts = [source and f"Scores of {source}", words.counts, status]
    if (scene.selected or verdict.first_choice) != verdict.in_use.name:
        parts.append(f"drawn with {words.map_title}")
    return Sheet(VerdictPlots(verdict).of(scene), " · ".join(filter(None, parts)))
