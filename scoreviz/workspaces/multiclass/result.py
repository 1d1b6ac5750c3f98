"""The result of `explain_classes`: a Python value that prints as text and converts to JSON."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from scoreviz.core.console import prints_anywhere
from scoreviz.core.findings import Finding, with_findings
from scoreviz.model.functions import Floats
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.scene import CLASS_NAMES, ClassScene
from scoreviz.model.specs import MATCHED
from scoreviz.plotting.export.drawable import PrintedResult
from scoreviz.workspaces.multiclass.findings import caption, class_table, findings, key_numbers
from scoreviz.workspaces.multiclass.scene_kind import figure_of

Numbers = tuple[float, ...]


@prints_anywhere
@dataclass(frozen=True, kw_only=True)
class ClassExplanation(PrintedResult):
    """What `explain_classes` returns. It prints as the command does, and pickles.

    Numbers come one for each class, in the order of `classes`.

    Attributes
    ----------
    classes : tuple of str
        'A', 'B' and so on.
    eta, loss, link, weight
        The scene. `eta` adds up to 1.
    kind : {'unique', 'set', 'unattained'}
        What the minimizer is. Scores that differ only by a shift that changes nothing count as one.
    scores : tuple of float, or None
        The unique minimizer, centred where a shift changes nothing.
    vertices, falling : tuple, or None
        For a set: it holds every mixture of these centred scores, with those of the classes named
        in `falling` lowered by any amounts.
    limit : tuple of float, or None
        If unattained, where the scores head. Some are infinite. Each is less the largest, except
        for `one_vs_rest`.
    exact : bool
        Whether a closed form gave the minimizer.
    min_risk : float
        The infimum of the weighted risk.
    probabilities : tuple of float, or None
        The link at the minimizer, or its limit. None where there is no single finite value.
    probability_range : tuple of (low, high), or None
        What the link reports over all the minimizers. None where there is no link.
    likeliest, predicted : tuple of str
        The classes with the largest η, and those with the largest score in some minimizer.
    class_recovered : bool
        Whether every predicted class is a likeliest one.
    has_link : bool
        Whether some link gives back every η.
    matched : bool
        Whether the chosen link is, as a function, the matching one.
    matching_link : str or None
        A value of `link` that matches: a named link if there is one, or else 'matched'.
    findings : tuple
        Most important first. Each has a `code`, a `severity` and a `message`.
    """

    classes: tuple[str, ...]
    eta: Numbers
    loss: str
    link: str
    weight: Numbers
    kind: Literal["unique", "set", "unattained"]
    scores: Numbers | None
    vertices: tuple[Numbers, ...] | None
    falling: tuple[str, ...] | None
    limit: Numbers | None
    exact: bool
    min_risk: float
    probabilities: Numbers | None
    probability_range: tuple[tuple[float, float], ...] | None
    likeliest: tuple[str, ...]
    predicted: tuple[str, ...]
    class_recovered: bool
    has_link: bool
    matched: bool
    matching_link: str | None
    findings: tuple[Finding, ...]


def _numbers(values: Floats | None) -> Numbers | None:
    return None if values is None else tuple(values.tolist())


def _named(indices: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(CLASS_NAMES[k] for k in indices)


def _heading(analysis: ClassAnalysis) -> str:
    """Return the caption, a table with a row for each class, and the least risk."""
    table = {"class": list(analysis.scene.names)} | class_table(analysis)
    columns = [[heading, *cells] for heading, cells in table.items()]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    rows = [f"  {'   '.join(row)}".rstrip() for row in zip(*padded, strict=True)]
    risk = key_numbers(analysis)[-1]
    last = f"  {risk.caption} {risk.value}" + (f" ({risk.note})" if risk.note else "")
    return "\n".join([caption(analysis), "", *rows, "", last])


def explained(scene: ClassScene) -> ClassExplanation:
    """Solve a scene, and return the result that `explain_classes` gives."""
    analysis = analyze_classes(scene)
    pair, best, reading = analysis.pair, analysis.minimizer, analysis.reading
    many, found = best.kind == "set", findings(analysis)
    ranges = reading and tuple(zip(reading.low.tolist(), reading.high.tolist(), strict=True))
    return ClassExplanation(
        classes=tuple(scene.names),
        eta=tuple(map(float, scene.eta)),
        loss=str(scene.loss),
        link=str(scene.link),
        weight=tuple(map(float, scene.weight)),
        kind=best.kind,
        scores=_numbers(analysis.scores),
        vertices=tuple(map(tuple, pair.shown(best.points).tolist())) if many else None,
        falling=_named(best.falling) if many else None,
        limit=_numbers(best.points[0] if best.kind == "unattained" else None),
        exact=best.exact,
        min_risk=analysis.min_risk,
        probabilities=_numbers(analysis.probabilities),
        probability_range=ranges or None,
        likeliest=_named(analysis.likeliest),
        predicted=_named(best.top_classes),
        class_recovered=analysis.class_recovered,
        has_link=pair.loss.link is not None and not pair.loss.bounded,
        matched=pair.matched,
        matching_link=str(pair.matching_link or MATCHED) if pair.loss.link else None,
        findings=found,
        _text=with_findings(_heading(analysis), found),
        _figure_spec=partial(figure_of, scene),
    )
