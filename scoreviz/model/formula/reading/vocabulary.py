"""Lists the functions that a formula may hold, their synonyms, and the usual roles of names."""

import re
from typing import Literal

# The functions that a tree may hold.
FUNCTIONS = (
    *("exp", "log", "log2", "log1p", "sqrt", "abs", "tanh", "atan", "erf"),
    *("sigmoid", "softplus", "expm1", "erfc", "cosh", "sinh", "max", "min", "if"),
)
# Functions that are written in terms of `FUNCTIONS`: their arguments, and what they stand for.
DEFINED = {
    "relu": ("x", "max(0, x)"),
    "logsigmoid": ("x", "-softplus(-x)"),
    "logaddexp": ("a b", "log(exp(a) + exp(b))"),
    "logit": ("x", "log(x / (1 - x))"),
    "log10": ("x", "log(x) / log(10)"),
    "exp2": ("x", "2^x"),
    "square": ("x", "x^2"),
    "pow": ("x a", "x^a"),
    "reciprocal": ("x", "1 / x"),
    "neg": ("x", "-x"),
    "multiply": ("a b", "a * b"),
    "xlogy": ("a x", "a * log(x)"),
    "sign": ("x", "if(x > 0, 1, if(x < 0, -1, 0))"),
    "ndtr": ("x", "erfc(-x / sqrt(2)) / 2"),
    "clamp_min": ("x a", "max(x, a)"),
    "clamp_max": ("x a", "min(x, a)"),
    "zeros_like": ("x", "0"),
    "ones_like": ("x", "1"),
    "mean": ("x", "x"),  # a formula is the loss of one example
    "mse_loss": ("x y", "(x - y)^2"),
    "l1_loss": ("x y", "abs(x - y)"),
    "soft_margin_loss": ("x y", "softplus(-y * x)"),
    "binary_cross_entropy": ("x y", "-y * log(x) - (1 - y) * log(1 - x)"),
    "binary_cross_entropy_with_logits": ("x y", "y * softplus(-x) + (1 - y) * softplus(x)"),
    "sigmoid_cross_entropy_with_logits": (
        "y logits",
        "binary_cross_entropy_with_logits(logits, y)",
    ),
}
# The optional arguments of a function. Each that is given, as a, is applied to x in turn.
OPTIONS = {
    "clip": {"min": "max(x, a)", "max": "min(x, a)"},
    "softplus": {"beta": "softplus(a * x) / a"},
    "log": {"base": "log(x) / log(a)"},
}
CALLS = (*FUNCTIONS, *DEFINED, "clip")
GRAMMAR = ("else", "none", "frac", "cases", "endcases")

_SYNONYMS = {
    "log": "ln",
    "atan": "arctan",
    "if": "where",
    "max": "maximum fmax a_max clip_value_max",
    "min": "minimum fmin a_min clip_value_min",
    "abs": "fabs absolute",
    "sigmoid": "expit logistic sigm",
    "logsigmoid": "log_sigmoid log_expit",
    "clip": "clamp clip_by_value",
    "pow": "power",
    "multiply": "mul",
    "sign": "sgn",
    "mean": "sum reduce_mean reduce_sum tensor float double long",
    "else": "otherwise",
}
ALIASES = {other: name for name, others in _SYNONYMS.items() for other in others.split()}

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta theta iota kappa lambda mu nu xi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζθικλμνξρστυφχψωΓΔΘΛΩ", strict=True))

Role = Literal["score", "probability", "label", "parameter", "true_class", "product"]
ROLES: dict[Role, str] = {
    "score": "the score",
    "probability": "the probability",
    "label": "the label",
    "parameter": "a fixed number",
    "true_class": "the probability of the true class",
    "product": "the product of its letters",
}
_USUAL_NAMES: dict[Role, str] = {
    "score": "t z x f f(x) logit logits score scores",
    "probability": "p prob probs proba probability p_hat phat",
    "label": "y y_true label labels target targets",
    "true_class": "p_t pt",
    "parameter": "alpha_t",
}
_USUAL_ROLES = {name: role for role, names in _USUAL_NAMES.items() for name in names.split()}
# A score or a probability, by how it is used.
PREDICTIONS = (
    *("y_hat", "yhat", "y_pred", "ypred", "pred", "preds", "prediction", "predictions"),
    *("output", "outputs", "input", "inputs", "h(x)"),
)
WORDS = (*GREEK, "eps", "lam", "margin", "weight", "scale", "temperature", "smoothing")
_PARAMETER = re.compile(
    rf"(?:pos_|neg_)?(?:(?![teypTEYP])[a-zA-Z]|{'|'.join(WORDS)})(?:_?\d|_[inp]|_pos|_neg)?"
)


def is_parameter(name: str) -> bool:
    return bool(_PARAMETER.fullmatch(name))


def without_index(name: str) -> str:
    """Return a name without a subscript that may only count the examples, such as q for q_i."""
    return re.sub("_[in]$", "", name)


def usual_role(name: str) -> Role | None:
    """Return the role that a name has by convention, or None if it has none."""
    return _USUAL_ROLES.get(name.lower(), "parameter" if is_parameter(name) else None)


def symbol(name: str) -> str:
    """Return a name as it is displayed, such as γ for gamma."""
    stem, mark, rest = name.partition("_")
    return "ŷ" if name == "y_hat" else GREEK.get(stem, stem) + mark + rest
