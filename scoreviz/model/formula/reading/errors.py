"""Errors in a formula that carry more than a message, so that the window can act on them."""

from scoreviz.core.errors import InputError, quoted

Span = tuple[int, int]  # of the text as it was typed
_CONTEXT = 14  # characters on each side of a mistake that its message shows


class FormulaError(InputError):
    """A mistake at a known place in a formula."""

    span: Span = (0, 0)
    in_negative = False


class UnclearLabelsError(InputError):
    """Raised when a formula has one meaning for y = 0 or 1, and another for y = ±1."""


def mistake(text: str, span: Span, problem: str, fix: str) -> FormulaError:
    """Make an error that quotes the text around `span`, names the problem and suggests a fix."""
    start, end = max(span[0] - _CONTEXT, 0), span[0] + _CONTEXT
    context = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    place = f"character {span[0] + 1}" if text[span[0] :].strip() else "the end"
    shown = quoted(context).replace("\\\\", "\\")
    error = FormulaError(f"{problem} at {place} of {shown}. {fix}")
    error.span = span
    return error
