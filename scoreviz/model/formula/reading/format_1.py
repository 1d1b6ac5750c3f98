"""Which formulas a scene of format 1 may hold: those that its first reader understood."""

import re

from scoreviz.model.formula.reading.grammar import parse_text

_NAMES = (
    "t|e|pi|exp|log|ln|log2|log1p|sqrt|abs|tanh|atan|arctan|erf|sigmoid|softplus|max|maximum|min|"
    "minimum|if|where|else"
)
_TOKENS = re.compile(
    rf"(?>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|(?:{_NAMES})(?!\w)"
    r"|[<>=!]=|[-+*/^(),<> −–×·÷≤≥≠²³½π√σ])*+",
    re.ASCII | re.IGNORECASE,
)
_LATER = re.compile(r", *$|\^\+ *(?:$|[)*/^,×·÷²³])")  # a trailing comma, or a positive part


def in_format_1(text: str) -> bool:
    """For a formula that can be read."""
    if not _TOKENS.fullmatch(text) or _LATER.search(text):
        return False
    tree, _, basic = parse_text(text)
    return basic and set(tree.letters) <= {"t"}
