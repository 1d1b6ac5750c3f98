"""Which of two labels is the positive class."""

import re
from collections.abc import Collection

from scoreviz.core.errors import NeedsChoice, quoted

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "?", "."}
MISSING_NUMBER = _MISSING | {"none", "-", "--", "–", "—", "-nan"}
_POSITIVE = {"1", "true", "t", "yes", "y", "positive", "pos", "+", "wahr", "vrai", "ja", "oui"}
_NEGATIVE = {"0", "-1", "false", "f", "no", "n", "negative", "neg", "-"}
_NEGATIVE |= {"falsch", "faux", "nein", "non"}
_WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:e\+?0+)?")


def class_of(label: object) -> str | None:
    """One spelling for ' Yes' and 'YES', or for '+1' and '1.0'. None if the label is missing."""
    text = "" if label is None else str(label).strip().strip("\"'").casefold().replace("−", "-")
    if whole := _WHOLE.fullmatch(text):
        return "0" if whole[1] == "-0" else whole[1]
    return None if text in _MISSING else text


def usual_sign(name: str | None) -> int:
    """+1 for a usual name of the positive class, −1 for one of the negative class, or else 0."""
    return (name in _POSITIVE) - (name in _NEGATIVE)


def real_classes(found: Collection[str]) -> list[str]:
    """Python's None and a dash are missing labels, unless they are needed to make two classes."""
    classes = list(found)
    for gap in ("none", "-"):
        if len(classes) > 2 and gap in classes:
            classes.remove(gap)
    return classes


def positive_class(classes: Collection[str], wanted: object = None) -> str | None:
    """None if only the negative class occurs."""
    listed = " and ".join(map(quoted, sorted(classes)))
    if wanted is not None:
        if (name := class_of(wanted)) not in classes:
            raise NeedsChoice(
                f"The labels are {listed}, so none is {quoted(str(wanted))}.", "positive", classes
            )
        return name
    positive = [name for name in classes if name in _POSITIVE]
    negative = [name for name in classes if name in _NEGATIVE]
    if len(classes) > 1 and not len(positive) == len(negative) == 1:
        raise NeedsChoice(
            f"The labels are {listed}. Say which is the positive class.", "positive", classes
        )
    return positive[0] if positive else None
