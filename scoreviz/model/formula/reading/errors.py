"""Mistakes in a formula that the window does more with than print."""

from scoreviz.core.errors import InputError, quoted

Span = tuple[int, int]  # of the text as it was typed
_CONTEXT = 14  # characters on each side of a mistake that its message shows


class FormulaError(InputError):
    """A mistake at a known place."""

    span: Span = (0, 0)
    in_negative = False


class UnclearLabelsError(InputError):
    """The formula has a meaning for y = 0 or 1, and another for y = ±1."""


def mistake(text: str, span: Span, problem: str, fix: str) -> FormulaError:
    start, end = max(span[0] - _CONTEXT, 0), span[0] + _CONTEXT
    context = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    place = f"character {span[0] + 1}" if text[span[0] :].strip() else "the end"
    shown = quoted(context).replace("\\\\", "\\")
    error = FormulaError(f"{problem} at {place} of {shown}. {fix}")
    error.span = span
    return error
