"""A verdict in sentences, and as the rows of a table."""

import math

import numpy as np

from scoreviz.check.verdict import FEWEST_ROWS, Candidate, Verdict
from scoreviz.report import text

HEADLINES = {
    "fits": "Fits",
    "unconfirmed": "Unconfirmed",
    "tie": "Tie",
    "none": "No standard link",
    "abstain": "Cannot tell",
}
COLUMNS = ("Map", "Log loss", "Excess", "Brier", "Miscalibration", "Discrimination", "Uncertainty")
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
    name = candidate.map.name
    return f"{_TITLES.get(name, name)}: {candidate.map.formula}"


def _noun(candidate: Candidate) -> str:
    name = candidate.map.name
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
    scale = "the score" if verdict.axis.symbol == "t" else "the score's logit"
    return (
        f"Log-odds against {scale}: "
        f"slope {text.number(line.slope)} ± {text.number(line.slope_se)}, "
        f"intercept {text.number(line.intercept)} ± {text.number(line.intercept_se)}."
    )


def cost_sentence(verdict: Verdict, name: str | None = None) -> str:
    """What a map costs beside the advised one. By default, the map that habit would pick."""
    if verdict.advised is None:
        return ""
    if name in (None, verdict.advised):
        habits = ("identity", "logistic", "exponential")
        name = next(n for n in habits if n in verdict.candidates and n != verdict.advised)
    right, wrong = verdict.candidate(None), verdict.candidate(name)
    scores = verdict.groups.scores
    worst = np.abs(wrong.map.probability(scores) - right.map.probability(scores)).max()
    how = (
        "Taking them as they stand"
        if name == "identity"
        else f"Reading them with {wrong.map.formula}"
    )
    moves = f"{how} instead moves a probability by up to {worst:.2f}"
    if not math.isfinite(right.log_loss):
        return f"{moves}."
    ratio = wrong.log_loss / right.log_loss
    if not math.isfinite(ratio):
        return f"{moves}, and makes the log loss infinite."
    if ratio > 10:
        return f"{moves}, and multiplies the log loss by {ratio:.3g}."
    return f"{moves}, and changes the log loss by {f'{ratio - 1:+.1%}'.replace('-', '−')}."


def notes(verdict: Verdict) -> list[str]:
    pool, found = verdict.pool, list(verdict.notes)
    if verdict.skipped:
        found.append(f"Skipped {_rows(verdict.skipped)} with a missing score or label.")
    low, high = pool.quantile(0.05), pool.quantile(0.95)
    reach = 10 * (high - low)
    if (
        verdict.axis.symbol == "t"
        and reach
        and (far := pool.rows_outside(low - reach, high + reach))
    ):
        extreme = max(pool.scores[0], pool.scores[-1], key=lambda score: abs(score - low))
        found.append(
            f"Outliers: {_rows(far)} far from the rest, out to {extreme:g}. "
            "One placeholder score can ruin the slope, so remove any."
        )
    if pool.scores[0] >= 0 and 5 < pool.scores[-1] <= 100:
        found.append("The scores lie between 0 and 100. If they are percentages, divide by 100.")
    if 0 < (outside := pool.rows_outside(0, 1)) <= pool.count / 100:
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
    return f"{count:,} row{'s' * (count != 1)}"


def counts_sentence(verdict: Verdict) -> str:
    auc = "" if verdict.auc is None else f", AUC {verdict.auc:.3f}"
    return f"{_rows(verdict.pool.count)}, {verdict.pool.positive_count:,} positive{auc}"


def table_rows(verdict: Verdict) -> dict[str, list[str]]:
    def figure(value: float) -> str:
        return (
            f"{value + 0.0:.4f}".replace("-", "−")
            if abs(value) < 1e4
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
        rows[name] = [
            map_title(c) + " ✓" * (name in (*verdict.links, verdict.advised)),
            *map(figure, values),
        ]
        if c.contradicted:
            rows[name][1] += f" ({_rows(c.contradicted)})"
    return rows


def fix_line(candidate: Candidate) -> str:
    return f"p = {candidate.map.python}"
