"""The links that can be chosen for K scores."""

from dataclasses import dataclass, field
from fractions import Fraction

from scoreviz.core.errors import InputError
from scoreviz.model.losses.catalogue import Parameter
from scoreviz.model.specs import MATCHED, Spec, parse_spec


@dataclass(frozen=True)
class ClassLinkEntry:
    title: str
    formula: str
    parameters: dict[str, Parameter] = field(default_factory=dict)


CLASS_LINKS = {
    MATCHED: ClassLinkEntry("Matching", "whatever matches the loss and the weights"),
    "softmax": ClassLinkEntry(
        "Softmax", "softmax(t / T)", {"temperature": Parameter("T", 1, 1e-12, 1e12, 0.1)}
    ),
    "sigmoid": ClassLinkEntry("A sigmoid each", "σ(t_k)"),
    "identity": ClassLinkEntry("Identity", "t_k"),
}


def parse_class_link(text: object) -> Spec:
    if isinstance(text, str) and text.partition(":")[0].strip().lower() == "logistic":
        raise InputError("The logistic link is for one score. Did you mean 'softmax' or 'sigmoid'?")
    return parse_spec(text, "link", {name: e.parameters for name, e in CLASS_LINKS.items()})


def temperature_of(link: Spec) -> Fraction:
    return dict(link.settings).get("temperature", Fraction(1))
