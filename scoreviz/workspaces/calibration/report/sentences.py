"""A verdict in sentences, and as the rows of a table."""

from scoreviz.model.calibration import diagnosis
from scoreviz.model.calibration.fitting.candidates import Candidate
from scoreviz.model.calibration.fitting.maps import CATALOGUE, IN_USE
from scoreviz.model.calibration.fitting.rule import FEWEST_ROWS
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.notation import text

HEADLINES = {
    "fits": "Fits",
    "unconfirmed": "Unconfirmed",
    "tie": "Tie",
    "none": "No standard link",
    "abstain": "Cannot tell",
}
SHARED_COLUMNS = {
    "Map": "✓ marks the advised map. Select a row to draw, copy, save or apply that map",
    "Log loss": "Mean log loss on these rows, in nats. A fitted map has seen them, so it looks "
    "too good",
    "Out of fold": "Mean log loss on rows that were left out of the fit: what to expect on new "
    "rows",
    "ECE": "Expected calibration error, over ten bins of equal width. Out of fold for a fitted map",
}
COLUMNS = SHARED_COLUMNS | {
    "Brier": "Mean squared error: miscalibration − discrimination + uncertainty",
    "Miscalibration": "What isotonic recalibration would save",
    "Discrimination": "What the ranking is worth",
}
_LARGEST_IN_DECIMALS = 1e4  # a larger figure would widen its column
_TITLES = {
    "offset": "offset (fitted)",
    "temperature": "temperature (fitted)",
    "smooth": "smooth (fitted)",
    "platt": "Platt (fitted)",
    "isotonic": "isotonic (fitted)",
}
_NOUNS = {
    "identity": "probabilities as they stand",
    "double_sigmoid": "probabilities that went through a sigmoid once too often",
    "offset": "{}: log-odds shifted by a class weight, undersampling or another base rate",
    "platt": "Platt scaling, {}",
    "temperature": "a temperature, {}",
    "smooth": "the smooth map, {}",
    "log_probability": "the logarithms of probabilities",
    IN_USE: "the map in use",
}


def map_title(candidate: Candidate) -> str:
    name = candidate.name
    return (
        f"{_TITLES.get(name, name.replace('_', ' '))}: {text.formula_plain(candidate.map.formula)}"
    )


def _noun(candidate: Candidate) -> str:
    name = candidate.name
    if name in CATALOGUE:
        return candidate.map.formula
    return _NOUNS.get(name, f"{{}}, the {name} link").format(candidate.map.formula)


def reason(verdict: Verdict) -> str | None:
    if verdict.obstacle is None:
        return None
    line = verdict.platt
    slope = f": the slope is {line.slope:.3g} ± {line.slope_se:.2g}" if line else ""
    return {
        "few_rows": f"Each class needs {FEWEST_ROWS} rows, but the positive class has "
        f"{verdict.positives:,} and the negative {verdict.rows - verdict.positives:,}.",
        "few_scores": "There are fewer than 3 distinct scores. Are these predicted classes?",
        "separation": "The scores separate the classes perfectly, so a steeper link always fits "
        "better. Are these the training rows, or are the labels only predictions?",
        "weak_signal": f"There are too few rows to choose a link{slope}.".replace("-", "−"),
        "no_signal": "The scores carry no signal: they predict no better than the base rate. "
        "Are these the right columns?",
        "reversed": f"Higher scores go with the negative class (AUC {verdict.auc or 0:.3f}). "
        "Are the labels reversed?",
    }[verdict.obstacle]


def likeness(verdict: Verdict) -> str:
    """Which link the scores behave like."""
    if verdict.obstacle:
        return reason(verdict) or ""
    best = _noun(verdict.candidate(verdict.links[0] if verdict.links else None))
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
    """The log loss of the map in use beside a named map's, by default the advised one's."""
    if (name or verdict.first_choice) == verdict.in_use.name:
        return ""
    other = verdict.candidate(name)
    now, then = cell_text(verdict.in_use.log_loss), cell_text(other.fresh_log_loss)
    how = "" if other.out_of_fold is None else ", cross-validated"
    return (
        f"The log loss is {now} as the scores are read, and {then} with the {other.name} map{how}."
    )


def row_notes(rows: int, skipped: int, effective: float | None) -> list[str]:
    """`effective` is the number that the rows count as, if they are weighted."""
    found = []
    if skipped:
        found.append(f"Skipped {rows_text(skipped)} with a missing or unusable value.")
    if effective is not None:
        found.append(
            f"The rows are weighted, so the {rows:,} of them count as {effective:,.0f} "
            "in errors and tolerances."
        )
    return found


def notes(verdict: Verdict) -> list[str]:
    pool = verdict.pool
    effective = pool.count if pool.tally else None
    found = [*verdict.notes, *row_notes(verdict.rows, verdict.skipped, effective)]
    if stuck := diagnosis.saturation(pool):
        found.append(
            f"{stuck.share:.0%} of the scores are exactly {stuck.value}, and no map can tell those "
            "rows apart. If they were rounded, as in low precision, keep the logits."
        )
    if far := diagnosis.outliers(pool):
        found.append(
            f"Outliers: {rows_text(far.rows)} far from the rest, out to {far.extreme:g}. "
            "One placeholder score can ruin the slope, so remove any."
        )
    if diagnosis.may_be_percentages(pool):
        found.append("The scores lie between 0 and 100. If they are percentages, divide by 100.")
    if outside := diagnosis.strays_from_unit(pool):
        found.append(
            f"The scores lie between 0 and 1, but for {rows_text(outside)}. If they are "
            "probabilities, clip them to that range and check again."
        )
    for name in dict.fromkeys([verdict.in_use.name, *verdict.links]):
        if count := verdict.candidates[name].contradicted:
            which = "map in use" if name == verdict.in_use.name else f"{name} link"
            found.append(
                f"The {which} gives probability 0 to the true label of {rows_text(count)}, so its "
                "log loss is infinite. Clip it away from 0 and 1."
            )
    return found


def rows_text(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def counts_sentence(verdict: Verdict) -> str:
    auc = "" if verdict.auc is None else f", AUC {verdict.auc:.3f}"
    return f"{rows_text(verdict.rows)}, {verdict.positives:,} positive{auc}"


def cell_text(value: float) -> str:
    if abs(value) < _LARGEST_IN_DECIMALS:
        return f"{value + 0.0:.4f}".replace("-", "−")
    return text.number(value).lstrip("+")


def table_rows(verdict: Verdict) -> dict[str, list[str]]:
    """By name, the cells under `COLUMNS`."""
    rows = {}
    for name, c in verdict.candidates.items():
        marks = " (in use)" if name == verdict.in_use.name != IN_USE else ""
        marks += " ✓" if name == verdict.advised else ""
        loss = cell_text(c.log_loss) + (f" ({rows_text(c.contradicted)})" if c.contradicted else "")
        held_out = "" if c.out_of_fold is None else cell_text(c.out_of_fold)
        figures = c.ece, c.brier, c.miscalibration, c.discrimination
        rows[name] = [map_title(c) + marks, loss, held_out, *map(cell_text, figures)]
    return rows


def fix_line(candidate: Candidate) -> str:
    return f"p = {candidate.map.python}"
