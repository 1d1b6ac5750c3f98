"""A scene is everything the user has chosen: one frozen value, validated in one place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import parse_between, parse_eta
from scoreviz.core.view import View, parse_view
from scoreviz.model.formula.syntax import tidy
from scoreviz.model.losses.loss import Loss
from scoreviz.model.specs import MATCHED, Spec, parse_link, parse_loss
from scoreviz.model.view import DEFAULT_PLOTS, parse_plot


@dataclass(frozen=True)
class Scene:
    """Make one with `Scene().changed(...)`, which reads and checks each option."""

    eta: Fraction = Fraction(3, 4)
    loss: Spec = Spec("logistic")  # noqa: RUF009 (a Spec is immutable)
    link: Spec = Spec(MATCHED)  # noqa: RUF009
    compare: Spec | None = None
    weight: Fraction = Fraction(1)
    threshold: Fraction = Fraction(1, 2)
    probe: float | None = None
    terms: bool = True
    plots: tuple[str, ...] = DEFAULT_PLOTS
    enlarged: str | None = None
    zoom: tuple[tuple[str, View], ...] = ()
    formula: str | None = None  # a typed loss, which stands in for `loss`

    def changed(self, /, **options: object) -> "Scene":
        if unknown := [key for key in options if key not in _READERS]:
            raise unknown_name("option", unknown[0], _READERS)
        if options.get("formula") is not None and "loss" in options:
            raise InputError("Give a loss or a formula, not both.")
        values = {key: _READERS[key](value) for key, value in options.items()}
        if "loss" in values:
            values["formula"] = None
        if "plots" in values:
            values.setdefault("enlarged", None)
        return replace(self, **values)

    def zoomed(self, plot: str, view: View | None) -> "Scene":
        """The scene with one plot's view set, or reset."""
        views = dict(self.zoom) | {plot: view}
        return self.changed(zoom={name: view for name, view in views.items() if view})

    def view_of(self, plot: str) -> View | None:
        return dict(self.zoom).get(plot)

    @property
    def other_loss(self) -> str:
        """The natural loss to compare with."""
        return "exponential" if self.loss.name == "logistic" and not self.formula else "logistic"

    @property
    def shown(self) -> tuple[str, ...]:
        return (self.enlarged,) if self.enlarged else self.plots


def formula_loss(formula: str) -> Loss:
    from scoreviz.model.formula.typed_loss import typed_loss  # slow to import

    return typed_loss(formula)


def _optional(read: Callable[[object], Any]) -> Callable[[object], Any]:
    return lambda value: None if value is None else read(value)


def _threshold(value: object) -> Fraction:
    threshold = parse_between(value, "The threshold", 0, 1)
    if not 1e-7 < threshold < 1 - 1e-7:
        raise InputError("The threshold must lie strictly between 0 and 1, over 1e-7 from each.")
    return threshold


def _terms(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"terms must be true or false, not {quoted(value)}.")
    return value


def _plots(names: object) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, Sequence) or not names:
        raise InputError("Choose at least one plot.")
    return tuple(dict.fromkeys(parse_plot(name) for name in names))


def _zoom(views: object) -> tuple[tuple[str, View], ...]:
    if not isinstance(views, Mapping):
        raise InputError("zoom must map plot names to four edges each.")
    return tuple(sorted({parse_plot(name): parse_view(v) for name, v in views.items()}.items()))


_READERS: dict[str, Callable[[object], Any]] = {
    "eta": parse_eta,
    "loss": parse_loss,
    "formula": _optional(lambda text: formula_loss(tidy(text)).formula),
    "link": parse_link,
    "compare": _optional(parse_loss),
    "weight": lambda value: parse_between(value, "The class weight", 1e-6, 1e6),
    "threshold": _threshold,
    "probe": _optional(lambda value: float(parse_between(value, "The probe", -1e305, 1e305))),
    "terms": _terms,
    "plots": _plots,
    "enlarged": _optional(parse_plot),
    "zoom": _zoom,
}
