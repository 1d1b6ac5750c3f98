"""Which formulas a scene of format 1 may hold: those that its first reader understood."""

import re

from scoreviz.model.formula.reading.grammar import written

_NAMES = (
    "t|e|pi|exp|log|ln|log2|log1p|sqrt|abs|tanh|atan|arctan|erf|sigmoid|softplus|max|maximum|min|"
    "minimum|if|where|else"
)
_TOKENS = re.compile(
    rf"(?>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|(?:{_NAMES})(?!\w)|[<>=!]=|[-+*/^(),<> −–×·÷≤≥≠²³½π√σ])*+",
    re.ASCII | re.IGNORECASE,
)
# A trailing comma, a positive part, or a synonym straight after a bare exponent.
_LATER = re.compile(
    r", *$|\^\+ *(?:$|[)*/^,×·÷²³])|(?:\^|\*\*|[²³]).*[^-+*/^(,<>= ] *(?:ln|arctan|m..imum|where)",
    re.IGNORECASE,
)


def in_format_1(text: str) -> bool:
    """For a formula that can be read. In doubt it says no, since format 2 holds any."""
    if not _TOKENS.fullmatch(text) or _LATER.search(text):
        return False
    tree, _, basic = written(text)
    return basic and set(tree.letters) <= {"t"}
