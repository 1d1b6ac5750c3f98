"""What a column's name says about its role, and about the class that it is for."""

import re
from collections.abc import Collection, Sequence

from scoreviz.workspaces.calibration.labels import finder


def _words(words: str) -> re.Pattern[str]:
    """Match any of these as a whole word of a name, so that `prediabetes` is no prediction."""
    return re.compile(rf"(^|_)({words})s?\d*(_|$)")


def _names(names: str) -> re.Pattern[str]:
    return re.compile(rf"^({names})$")


_PREDICTION = "y?pred|predict|predicted|prediction|y?hat|guess|assigned"
_LOGIT = "logit|log_?odd|log_?prob|log_?proba|logp"
_PROBABILITY = "y?proba?|probability|probabilities|p|phat|softmax|sigmoid|confidence|conf"
_OUTPUT = f"{_PREDICTION}|{_LOGIT}|{_PROBABILITY}|forecast|oof|posterior|propensity"
_TRUTH = "truth|groundtruth|true|actual|gold|observed|gt"
_ID = r"(.*_)?(id|uuid)"

LABEL = _names(r"(y|label|target|class|outcome|obs)s?|ytrue|y_?(test|val|valid|obs)")
TRUTH = _words(_TRUTH)
LIKE_LABEL = _words(f"{_TRUTH}|y|label|target|outcome")
CORRECT = _words("correct|right|hit|acc|accuracy")  # whether the predicted class was right
PREDICTION = _words(_PREDICTION)
LOGIT = _words(_LOGIT)
PROBABILITY = re.compile(f"^(?!.*log).*{_words(_PROBABILITY).pattern}")
OUTPUT = _words(_OUTPUT)  # only a model's output is called so
SCORE = _names("(y_?|raw_|model_|decision_)?scores?|margin|decision_(function|value)")
LIKE_SCORE = _words(
    f"{_OUTPUT}|y?score|margin|raw|output|risk|decision"
)  # a feature may be called so too
CONFIDENCE = _words("confidence|conf|max|top")
DERIVED = _words("loss|logloss|brier|residual|entropy|threshold|cutoff|std|se|lower|upper|p_value")
SUMMARY = _names("max|min|sum|mean|top1?|best|margin|entropy|total|true|pred(icted)?|correct|gap")
FEATURE = _names("x|f|v|feat(ure)?s?|emb(ed(ding)?)?s?|pca?|dim|pixels?|hidden|inputs?")
WEIGHT = _names("sample_weights?")
LIKE_WEIGHT = re.compile(r"weights?(_|$)|wgt|(^|_)(wt|ipw)(_|$)|^(w|n|count|freq|frequency)$")
ID = _names(_ID)
INDEX = _names(rf"{_ID}|(.*_)?(index|idx|k?fold)|row|unnamed_\d+|index_level_\d+|split|seed|epoch")

_NAMELESS = re.compile(r"column \d+|\[\d+\]")
_WORD_START = re.compile(r"(?<=[\W_])(?=[^\W_])|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")
_WORD_END = re.compile(r"(?<=[^\W_])(?=[\W_])|(?<=[a-z])(?=[A-Z])")


def plain_name(name: str) -> str:
    """Return one spelling for 'True Label', 'trueLabel' and 'true.label'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def says(name: str, *patterns: re.Pattern[str]) -> bool:
    """Return whether a name matches any of this module's patterns."""
    plain = plain_name(name)
    return any(pattern.search(plain) for pattern in patterns)


def is_nameless(name: str) -> bool:
    """Return whether only its place names a column, as in a file with no header."""
    return _NAMELESS.fullmatch(name) is not None


def counted(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def natural_order(name: str) -> list[str]:
    """Return a sorting key that puts logit_10 after logit_9."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def affixes(name: str) -> set[tuple[str, str]]:
    """Return each prefix and suffix that could stand round a class's name, as in P(cat)."""
    closing = name[-1] if name.endswith((")", "]")) else ""
    starts = {(name[: edge.start()], closing) for edge in _WORD_START.finditer(name)}
    ends = {("", name[edge.start() :]) for edge in _WORD_END.finditer(name)}
    around = {(name[: run.start()], name[run.end() :]) for run in re.finditer(r"\d+", name)}
    return {each for each in starts | ends | around if re.search(r"[^\W\d_]", "".join(each))}


def count_named(names: Sequence[str], classes: Collection[str]) -> int:
    """Count the classes that are among the names."""
    find = finder(names)
    return sum(find(name) is not None for name in classes)


def class_parts(names: Sequence[str], classes: Collection[str] = ()) -> tuple[str, ...]:
    """Return the class that each column is for, which is its name less what all the names share.

    In p_Iris-setosa the class is 'setosa', unless the labels' `classes` have 'Iris-setosa'.
    """
    if all(map(is_nameless, names)):
        return counted(len(names))
    shared = set.intersection(*map(affixes, names)) | {("", "")}
    readings = [
        tuple(name[len(start) : len(name) - len(end)] for name in names)
        for start, end in sorted(shared, key=lambda each: (-len("".join(each)), each))
    ]
    return max(readings, key=lambda parts: count_named(parts, classes))
