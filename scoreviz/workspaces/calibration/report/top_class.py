"""The result of any check, among them that of a predicted class and the confidence in it."""

from dataclasses import dataclass

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.workspaces.calibration.intake.rows import TopClass
from scoreviz.workspaces.calibration.report.classes.result import ClassCheck, class_check_of
from scoreviz.workspaces.calibration.report.result import ScoreCheck, score_check_of


@dataclass(frozen=True)
class TopClassCheck(ScoreCheck):
    """A two-class result in which a row is positive if its predicted class is right."""

    classes: int
    accuracy: float
    confidence: float

    def __str__(self) -> str:
        top = TopClass(self.classes, self.accuracy, self.confidence)
        return f"{top_class_sentence(top)}\n\n{ScoreCheck.__str__(self)}"


def top_class_sentence(top: TopClass) -> str:
    return (
        f"Of {top.classes:,} classes, the predicted one is right {top.accuracy:.1%} of the time, "
        f"at a mean confidence of {top.confidence:.1%}."
    )


def result_of(
    verdict: Verdict | ClassVerdict,
    map_name: str | None,
    threshold: float | None,
    top_class: TopClass | None,
) -> ScoreCheck | ClassCheck:
    """For the named or else the advised map."""
    if isinstance(verdict, ClassVerdict):
        if threshold is not None:
            raise InputError(
                f"A threshold decides between two classes, and there are {len(verdict.names):,}. "
                "Name a positive class, to judge it against the rest."
            )
        return class_check_of(verdict, map_name)
    result = score_check_of(verdict, map_name, threshold)
    return TopClassCheck(**vars(result), **top_class._asdict()) if top_class else result
