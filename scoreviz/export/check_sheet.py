"""A check's pictures, ready to export."""

from collections.abc import Mapping

from scoreviz.check.verdict import Verdict
from scoreviz.core.view import View
from scoreviz.export.save import Sheet
from scoreviz.plots.check.pictures import CheckPlots
from scoreviz.report.check.sentences import HEADLINES, counts_sentence, map_title


def check_sheet(
    verdict: Verdict, source: str, names: list[str], selected: str, zoom: Mapping[str, View]
) -> Sheet:
    parts = (
        f"Scores of {source}",
        counts_sentence(verdict),
        f"verdict: {HEADLINES[verdict.kind].lower()}"
        + f" ({', '.join(verdict.links)})".replace("_", " ") * bool(verdict.links),
        f"drawn with {map_title(verdict.candidate(selected))}",
    )
    caption = " · ".join(parts)
    return Sheet(CheckPlots(verdict).plots(names, selected, zoom), caption)
