"""What a column's name says about its role."""

import re

LABEL_NAMES = {"label", "labels", "y", "y_true", "ytrue", "y_test", "target", "class", "truth"}
LABEL_NAMES |= {"true_label", "true", "actual", "outcome", "ground_truth", "groundtruth"}
LABEL_NAMES |= {"observed", "gold", "gt", "true_class", "targets", "y_val"}
SCORE_NAMES = {"score", "scores", "y_score", "margin", "raw_score", "decision_function", "logit"}
WEIGHT_NAMES = {"sample_weight", "sample_weights"}


def _any_word(words: str) -> re.Pattern[str]:
    """Whole words only: `prediabetes` is no prediction."""
    return re.compile(rf"(^|_)({words})s?\d*(_|$)")


_PREDICTION = "y?pred|predict|predicted|prediction|y?hat|guess|decision"
_OUTPUT = f"{_PREDICTION}|y?proba?|probability|probabilities|p|phat|logit|log_?odd|logprob"
_OUTPUT += "|confidence|conf|forecast"

PREDICTION_WORDS = _any_word(_PREDICTION)
OUTPUT_WORDS = _any_word(_OUTPUT)  # only a model's output is called so
SCORE_WORDS = _any_word(f"{_OUTPUT}|y?score|margin|raw|output|risk")  # a feature may be, too
CONFIDENCE_WORDS = _any_word("confidence|conf|max|top")
TRUTH_WORDS = _any_word("truth|groundtruth|true|actual|gold|observed")
LABEL_WORDS = _any_word("label|target|outcome|truth")
WEIGHT_WORDS = re.compile(r"weights?(_|$)|wgt|(^|_)(wt|ipw)(_|$)|^(w|n|count|freq|frequency)$")
ID_NAMES = re.compile(r"(.*_)?(id|uuid)")
INDEX_NAMES = re.compile(rf"{ID_NAMES.pattern}|(.*_)?(index|idx)|row|unnamed_\d+|index_level_\d+")


def plain_name(name: str) -> str:
    """One spelling for 'True Label', 'trueLabel' and 'true.label'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def says(words: re.Pattern[str], name: str) -> bool:
    return words.search(plain_name(name)) is not None
