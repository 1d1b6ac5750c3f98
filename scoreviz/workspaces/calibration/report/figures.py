"""The three figures at the top of a check."""

from scoreviz.core.findings import DefinedReadout
from scoreviz.model.calibration.verdict import Verdict
from scoreviz.notation.text import number

ERROR = "Mean error: how far a reported probability is from the true one, on average over the rows."
LOG_LOSS = "Log loss: the mean of −log p, where p is the probability given to the true label."


def headline_figures(
    verdict: Verdict, selected: str
) -> tuple[DefinedReadout, DefinedReadout, DefinedReadout]:
    """The error and log loss of the map in use, and the log loss of the selected map."""
    gap, now, other = verdict.gap, verdict.in_use, verdict.candidate(selected)
    error = DefinedReadout("mean error now", "unknown", "", ERROR)
    if gap:
        sure = verdict.status == "miscalibrated"
        note = f"up to {gap.largest:#.2g}" if sure else "an estimate"
        error = error._replace(value=f"{gap.mean:.3f}", note=note)
    loss = DefinedReadout(
        "log loss now", number(now.log_loss).lstrip("+"), f"ECE {now.ece:.3f}", LOG_LOSS
    )
    if selected == now.name:
        return (
            error,
            loss,
            DefinedReadout("rows", f"{verdict.rows:,}", f"{verdict.positives:,} positive", ""),
        )
    caption = "with the fix" if selected == verdict.advised else "with this map"
    note = f"ECE {other.ece:.3f}" if other.out_of_fold is None else "cross-validated"
    return (
        error,
        loss,
        DefinedReadout(caption, number(other.fresh_log_loss).lstrip("+"), note, LOG_LOSS),
    )
