"""A verdict on K classes in sentences, and as the rows of a table."""

import numpy as np

from scoreviz.model.calibration.classes.contest import ClassCandidate
from scoreviz.model.calibration.classes.verdict import ClassVerdict
from scoreviz.model.calibration.classes.worst import worst_predictions
from scoreviz.model.calibration.fitting.maps import IN_USE
from scoreviz.notation import text
from scoreviz.workspaces.calibration.report.sentences import (
    SHARED_COLUMNS,
    cell_text,
    row_notes,
    rows_text,
)

COLUMNS = SHARED_COLUMNS | {
    "Brier": "Mean squared error, summed over the classes. Out of fold for a fitted map",
    "Accuracy": "The share of rows whose likeliest class is the true one",
    "Confidence": "The mean probability of the likeliest class, which should equal the accuracy",
}
_LONGEST_NAME = 24
_NAMES_LISTED = 3


def short_name(name: str, longest: int = _LONGEST_NAME) -> str:
    """On one line. Both ends are kept, since long names often differ only at one."""
    line = "".join(c if c.isprintable() else " " for c in name)
    tail = longest // 3
    return line if len(line) <= longest else f"{line[: longest - tail - 1]}…{line[-tail:]}"


def class_name(name: str) -> str:
    return f"class {short_name(name)}" if name.isdecimal() else f"'{short_name(name)}'"


def map_title(candidate: ClassCandidate) -> str:
    return f"{candidate.map.title}: {candidate.map.formula}"


def counts_sentence(verdict: ClassVerdict) -> str:
    accuracy = verdict.in_use.scored.accuracy
    return f"{rows_text(verdict.rows)}, {len(verdict.names):,} classes, accuracy {accuracy:.3f}"


def confidence_sentence(verdict: ClassVerdict) -> str:
    now = verdict.in_use.scored
    return (
        f"The likeliest class is given {now.confidence:.1%} on average, and is right in "
        f"{now.accuracy:.1%} of rows."
    )


def worst_sentence(verdict: ClassVerdict) -> str:
    if verdict.status != "miscalibrated":
        return ""
    groups, worst = verdict.in_use.scored.by_prediction, worst_predictions(verdict, 1)[0]
    right = groups.positives[worst] / groups.rows[worst]
    return (
        f"The worst is {class_name(verdict.names[worst])}: when predicted, it is given "
        f"{groups.scores[worst]:.1%} and is right in {right:.1%}."
    )


def cost_sentence(verdict: ClassVerdict, name: str | None = None) -> str:
    """The log loss of the map in use beside a named map's, by default the advised one's."""
    if (name or verdict.first_choice) == verdict.in_use.name:
        return ""
    other = verdict.candidate(name)
    now, then = cell_text(verdict.in_use.scored.log_loss), cell_text(other.scored.log_loss)
    how = ", cross-validated" if other.parameters else ""
    return (
        f"The log loss is {now} as the scores are read, and {then} with the {other.name} map{how}."
    )


def notes(verdict: ClassVerdict) -> list[str]:
    effective = verdict.effective_rows if verdict.weighted else None
    found = [*verdict.notes, *row_notes(verdict.rows, verdict.skipped, effective)]
    if sums := verdict.survey.sums:
        found.append(
            "The rows add up to between {:.3g} and {:.3g}, not to 1, as with a sigmoid each or "
            "coarse rounding. Each was divided by its sum.".format(*sums)
        )
    elif verdict.survey.in_proportion and verdict.in_use.map.reading != "log":
        found.append(
            "The scores are probabilities already. If you use them as they stand, the map in use "
            "is 'probability', or with a temperature 'probability:temperature=2'."
        )
    if count := verdict.in_use.contradicted:
        found.append(
            f"The map in use gives probability 0 to the true label of {rows_text(count)}, so its "
            "log loss is infinite. No map that is saved or applied does that."
        )
    if absent := [verdict.names[k] for k in np.flatnonzero(verdict.counts == 0)]:
        named = list(map(class_name, absent[:_NAMES_LISTED]))
        if more := len(absent) - len(named):
            named.append(f"{more:,} more")
        lowered = verdict.advised and verdict.candidate(None).map.offsets
        warning = " The class offsets assume that new rows are alike in this." if lowered else ""
        found.append(f"There are no rows of {text.listed(named)}.{warning}")
    if verdict.left_over:
        which = "Even with the advised map, the" if verdict.needs_fix else "The"
        found.append(
            f"{which} confidence is off by {verdict.left_over:.3f} on average: "
            "none of the maps tried has the shape of this fault."
        )
    return found


def table_rows(verdict: ClassVerdict) -> dict[str, list[str]]:
    """By name, the cells under `COLUMNS`."""
    rows = {}
    for name, each in verdict.candidates.items():
        marks = " (in use)" if name == verdict.in_use.name != IN_USE else ""
        marks += " ✓" if name == verdict.advised else ""
        scored = each.scored
        losses = [cell_text(scored.log_loss), ""]
        if each.own_log_loss is not None:
            losses = [cell_text(each.own_log_loss), losses[0]]
        figures = scored.ece, scored.brier, scored.accuracy, scored.confidence
        rows[name] = [
            f"{each.map.title}{marks}: {each.map.formula}",
            *losses,
            *map(cell_text, figures),
        ]
    return rows


def fix_line(candidate: ClassCandidate) -> str:
    return f"p = {candidate.map.python}"
