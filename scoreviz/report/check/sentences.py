"""A verdict in sentences, and as the rows of a table."""

import math

from scoreviz.check import diagnosis
from scoreviz.check.candidates import Candidate
from scoreviz.check.rule import FEWEST_ROWS
from scoreviz.check.verdict import Verdict
from scoreviz.report import text

HEADLINES = {
    "fits": "Fits",
    "unconfirmed": "Unconfirmed",
    "tie": "Tie",
    "none": "No standard link",
    "abstain": "Cannot tell",
}
COLUMNS = ("Map", "Log loss", "Excess", "Brier", "Miscalibration", "Discrimination", "Uncertainty")
_LARGEST_RATIO_IN_PERCENT = 10  # a larger one reads better as a factor
_LARGEST_IN_DECIMALS = 1e4  # a larger figure would widen its column
_TITLES = {
    "double_sigmoid": "double sigmoid",
    "offset": "offset (fitted)",
    "platt": "Platt (fitted)",
    "isotonic": "isotonic (fitted)",
}
_NOUNS = {
    "identity": "probabilities as they stand",
    "double_sigmoid": "probabilities that went through a sigmoid once too often",
    "offset": "{}: log-odds shifted by a class weight, undersampling or another base rate",
    "platt": "Platt scaling, {}",
    "isotonic": "isotonic regression",
}


def map_title(candidate: Candidate) -> str:
    name = candidate.name
    return f"{_TITLES.get(name, name)}: {candidate.map.formula}"


def _noun(candidate: Candidate) -> str:
    name = candidate.name
    return _NOUNS.get(name, f"{{}}, the {name} link").format(candidate.map.formula)


def reason(verdict: Verdict) -> str | None:
    pool = verdict.pool
    if verdict.obstacle is None:
        return None
    return {
        "few_rows": f"Each class needs {FEWEST_ROWS} rows, but the positive class has "
        f"{pool.positive_count:,} and the negative {pool.negative_count:,}.",
        "few_scores": "There are fewer than 3 distinct scores. Are these predicted classes?",
        "separation": "The scores separate the classes perfectly, so a steeper link always fits "
        "better. Are these the training rows?",
        "no_signal": "The scores carry no signal: they predict no better than the base rate. "
        "Are these the right columns?",
        "reversed": f"Higher scores go with the negative class (AUC {verdict.auc or 0:.3f}). "
        "Are the labels reversed?",
    }[verdict.obstacle]


def answer(verdict: Verdict) -> str:
    if verdict.advised is None:
        return reason(verdict) or ""
    best = _noun(verdict.candidate(None))
    if verdict.kind == "fits":
        return f"These scores behave like {best}."
    if verdict.kind == "unconfirmed":
        return f"These scores may behave like {best}, but there are too few rows to be sure."
    if verdict.kind == "tie":
        names = text.listed([name.replace("_", " ") for name in verdict.links])
        return f"These rows cannot tell the {names} links apart."
    return f"None of the standard links fits these scores. Use {best}."


def line_sentence(verdict: Verdict) -> str:
    if (line := verdict.platt) is None:
        return ""
    scale = "the score's logit" if verdict.axis.is_logit else "the score"
    return (
        f"Log-odds against {scale}: "
        f"slope {text.number(line.slope)} ± {text.number(line.slope_se)}, "
        f"intercept {text.number(line.intercept)} ± {text.number(line.intercept_se)}."
    )


def cost_sentence(verdict: Verdict, name: str | None = None) -> str:
    """What a map costs beside the advised one. By default, the map that habit would pick."""
    if verdict.advised is None:
        return ""
    if name is None or name == verdict.advised:
        name = diagnosis.habitual_map(verdict)
    move, ratio = diagnosis.cost_of(verdict, name)
    how = (
        "Taking them as they stand"
        if name == "identity"
        else f"Reading them with {verdict.candidate(name).map.formula}"
    )
    moves = f"{how} instead moves a probability by up to {move:.2f}"
    if ratio is None:
        return f"{moves}."
    if not math.isfinite(ratio):
        return f"{moves}, and makes the log loss infinite."
    if ratio > _LARGEST_RATIO_IN_PERCENT:
        return f"{moves}, and multiplies the log loss by {ratio:.3g}."
    return f"{moves}, and changes the log loss by {f'{ratio - 1:+.1%}'.replace('-', '−')}."


def notes(verdict: Verdict) -> list[str]:
    pool, found = verdict.pool, list(verdict.notes)
    if verdict.skipped:
        found.append(f"Skipped {_rows(verdict.skipped)} with a missing score or label.")
    if far := diagnosis.outliers(pool):
        found.append(
            f"Outliers: {_rows(far.rows)} far from the rest, out to {far.extreme:g}. "
            "One placeholder score can ruin the slope, so remove any."
        )
    if diagnosis.may_be_percentages(pool):
        found.append("The scores lie between 0 and 100. If they are percentages, divide by 100.")
    if outside := diagnosis.strays_from_unit(pool):
        found.append(
            f"The scores lie between 0 and 1, but for {_rows(outside)}. If they are "
            "probabilities, clip them to that range and check again."
        )
    for name in verdict.links:
        if count := verdict.candidates[name].contradicted:
            found.append(
                f"The {name} link gives probability 0 to the true label of {_rows(count)}, so its "
                "log loss is infinite. Clip it away from 0 and 1."
            )
    return found


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def counts_sentence(verdict: Verdict) -> str:
    auc = "" if verdict.auc is None else f", AUC {verdict.auc:.3f}"
    return f"{_rows(verdict.pool.count)}, {verdict.pool.positive_count:,} positive{auc}"


def table_rows(verdict: Verdict) -> dict[str, list[str]]:
    def figure(value: float) -> str:
        return (
            f"{value + 0.0:.4f}".replace("-", "−")
            if abs(value) < _LARGEST_IN_DECIMALS
            else text.number(value).lstrip("+")
        )

    rows = {}
    for name, c in verdict.candidates.items():
        values = (
            c.log_loss,
            verdict.excess(c),
            c.brier,
            c.miscalibration,
            c.discrimination,
            c.uncertainty,
        )
        tick = " ✓" if name in (*verdict.links, verdict.advised) else ""
        rows[name] = [map_title(c) + tick, *map(figure, values)]
        if c.contradicted:
            rows[name][1] += f" ({_rows(c.contradicted)})"
    return rows


def fix_line(candidate: Candidate) -> str:
    return f"p = {candidate.map.python}"
