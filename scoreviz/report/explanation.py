"""The status panel as a Python value, as terminal text and as JSON."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

from scoreviz.model.analysis import Analysis
from scoreviz.model.minimizer import Minimizer
from scoreviz.report import summary, text
from scoreviz.report.findings import SYMBOLS, Finding, findings


@dataclass(frozen=True)
class Explanation:
    """What `scoreviz.explain` returns. `print` it for the text, or take `to_dict()` for JSON."""

    eta: float
    loss: str
    link: str
    weight: float
    threshold: float
    minimizer: Minimizer
    min_risk: float
    probability: float | None
    bayes_class: int
    convex: bool | None
    calibrated: bool | None
    has_link: bool | None
    findings: tuple[Finding, ...]
    _heading: str = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return public | {
            "minimizer": self.minimizer.to_dict(),
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def __str__(self) -> str:
        paragraphs = [
            textwrap.fill(f"{SYMBOLS[f.severity]} {f.message}", 88, subsequent_indent="  ")
            for f in self.findings
        ]
        return "\n".join([self._heading, "", *paragraphs])


def _one_line(note: str) -> str:
    return note.replace("\n+", " +").replace("\n", ", ")


def explanation_of(analysis: Analysis) -> Explanation:
    scene, loss = analysis.scene, analysis.loss
    rows = [
        (
            step.caption,
            f"{step.value}  ({_one_line(step.note)})" if step.note else step.value,
        )
        for step in summary.chain(analysis)
    ]
    if analysis.rival and analysis.rival_optimum:
        rival = summary.loss_name(analysis.rival.loss)
        rows.append(("compared", f"{rival}: {text.statement(analysis.rival_optimum[0])}"))
    if scene.probe is not None:
        rows.append(("probe", ", ".join(summary.probe_lines(analysis.probe(scene.probe)))))
    heading = [summary.caption(analysis), "", *(f"  {name:<16}{value}" for name, value in rows)]
    return Explanation(
        eta=float(scene.eta),
        loss=loss.formula if loss.numerical else str(scene.loss),
        link=str(scene.link),
        weight=float(scene.weight),
        threshold=float(scene.threshold),
        minimizer=analysis.minimizer,
        min_risk=analysis.min_risk,
        probability=analysis.probability,
        bayes_class=analysis.bayes_class,
        convex=loss.convex,
        calibrated=loss.calibrated,
        has_link=loss.has_link,
        findings=findings(analysis),
        _heading="\n".join(heading),
    )
