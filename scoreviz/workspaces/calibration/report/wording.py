"""A verdict in words, alike in form for two classes and for more: what windows and figures show."""

from typing import NamedTuple

from scoreviz.core.findings import DefinedReadout
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.workspaces.calibration.report import sentences
from scoreviz.workspaces.calibration.report.answer import Answer, answer
from scoreviz.workspaces.calibration.report.classes import answer as class_answer
from scoreviz.workspaces.calibration.report.classes import sentences as class_sentences
from scoreviz.workspaces.calibration.report.figures import headline_figures

AnyVerdict = Verdict | ClassVerdict


class Wording(NamedTuple):
    answer: Answer
    figures: tuple[DefinedReadout, DefinedReadout, DefinedReadout]
    details: tuple[str, ...]  # sentences, of which some may be empty
    counts: str
    columns: dict[str, str]  # of the table of maps: each heading, with its explanation
    table: dict[str, list[str]]  # by the map's name
    map_title: str  # of the selected map
    python: str  # the same as a line of code


def wording(verdict: AnyVerdict, selected: str | None = None) -> Wording:
    """With a map singled out: by default the advised one, or else the one in use."""
    selected = selected or verdict.first_choice
    if isinstance(verdict, ClassVerdict):
        return _of_classes(verdict, selected)
    return Wording(
        answer(verdict),
        headline_figures(verdict, selected),
        ("" if verdict.obstacle else sentences.likeness(verdict), sentences.line_sentence(verdict)),
        sentences.counts_sentence(verdict),
        sentences.COLUMNS,
        sentences.table_rows(verdict),
        sentences.map_title(verdict.candidate(selected)),
        sentences.fix_line(verdict.candidate(selected)),
    )


def _of_classes(verdict: ClassVerdict, selected: str) -> Wording:
    return Wording(
        class_answer.answer(verdict),
        class_answer.headline_figures(verdict, selected),
        (class_sentences.confidence_sentence(verdict), class_sentences.worst_sentence(verdict)),
        class_sentences.counts_sentence(verdict),
        class_sentences.COLUMNS,
        class_sentences.table_rows(verdict),
        class_sentences.map_title(verdict.candidate(selected)),
        class_sentences.fix_line(verdict.candidate(selected)),
    )
