"""What a wrong report costs, in words."""

import math

from scoreviz.model.analysis import Analysis
from scoreviz.model.cost import Cost, NoCostReason
from scoreviz.notation import names, text

_LACKS = {
    NoCostReason.NO_REPORT: "No single report here",
    NoCostReason.NO_PROBABILITY: "The report is not a probability",
    NoCostReason.KINK: "H has a kink at the report",
    NoCostReason.TOO_NEAR_AN_END: "The report is too near 0 or 1 to cost",
}


def lack_note(analysis: Analysis, lack: NoCostReason) -> str:
    return names.missing_link(analysis.pair) if lack is NoCostReason.NO_LINK else _LACKS[lack]


def amount(cost: Cost) -> str:
    return "∞" if math.isinf(cost.excess) else text.number(cost.excess)


def in_full(cost: Cost) -> str:
    return f"{amount(cost)}  (risk above the least)"
