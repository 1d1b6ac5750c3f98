"""Parses and builds named losses and links, such as 'focal:gamma=2' or 'logistic:scale=0.5'."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache

from scoreviz.core.errors import InputError, quoted, unknown_name
from scoreviz.core.numbers import exact_text, parse_between, parse_number, short_text
from scoreviz.model.links.link import EXPONENTIAL, IDENTITY, LINEAR, LOGISTIC, PROBIT, Link
from scoreviz.model.losses.catalogue import LOSSES, Parameter
from scoreviz.model.losses.catalogue.entry import Built, CatalogueEntry
from scoreviz.model.losses.loss import Loss

MATCHED = "matched"
STANDARD_LINKS = {
    "logistic": LOGISTIC,
    "exponential": EXPONENTIAL,
    "probit": PROBIT,
    "linear": LINEAR,
    "identity": IDENTITY,
}
_SHIFT = {
    "scale": Parameter("scale", 1, -1e12, 1e12, 0.1),
    "offset": Parameter("offset", 0, -1e12, 1e12, 0.1),
}
_LONGEST_SPEC = 2000


@dataclass(frozen=True)
class Spec:
    """The name of a loss or link, with those settings that differ from their defaults."""

    name: str
    settings: tuple[tuple[str, Fraction], ...] = ()

    def __str__(self) -> str:
        listed = ",".join(f"{key}={exact_text(value)}" for key, value in self.settings)
        return f"{self.name}:{listed}" if listed else self.name

    def values(self, parameters: dict[str, Parameter]) -> dict[str, Fraction]:
        """Return each parameter's value. A parameter with a switch has none until it is set."""
        given = dict(self.settings)
        return {
            key: given.get(key, parse_number(p.default, key))
            for key, p in parameters.items()
            if key in given or not p.switch
        }

    def in_full(self, parameters: dict[str, Parameter]) -> str:
        """Write the name with every parameter's value, defaults included."""
        return str(Spec(self.name, tuple(self.values(parameters).items())))

    def with_setting(self, key: str, value: Fraction | None) -> "Spec":
        """Return a copy with this value for a parameter, or without one for None."""
        merged = dict(self.settings) | {key: value}
        return Spec(self.name, tuple((k, v) for k, v in merged.items() if v is not None))


@cache
def link_parameters() -> dict[str, dict[str, Parameter]]:
    """Return the name of every link, with the parameters that it takes."""
    own = {name: e.parameters for name, e in LOSSES.items() if build_loss(Spec(name)).link}
    return {MATCHED: {}} | {name: own.get(name, {}) | _SHIFT for name in [*STANDARD_LINKS, *own]}


def catalogue_specs() -> list[Spec]:
    """Return every loss at its defaults, each followed by its variants with a switch on."""
    specs = []
    for name, entry in LOSSES.items():
        switched = (f"{name}:{key}={p.default}" for key, p in entry.parameters.items() if p.switch)
        specs += [Spec(name), *map(parse_loss, switched)]
    return specs


def link_title(name: str) -> str:
    """Return the title of a link's name, or of any typed link."""
    if name == MATCHED:
        return "Matching"
    return entry.title if (entry := STANDARD_LINKS.get(name) or LOSSES.get(name)) else "Typed"


def parse_loss(text: object) -> Spec:
    return parse_spec(text, "loss", {name: entry.parameters for name, entry in LOSSES.items()})


def parse_link(text: object) -> Spec:
    if isinstance(text, str) and text in LOSSES and text not in link_parameters():
        hint = " The link σ(t) is called logistic." if text == "sigmoid" else ""
        raise InputError(f"The {text} loss has no link, so there is no link of that name.{hint}")
    spec = parse_spec(text, "link", link_parameters())
    if abs(dict(spec.settings).get("scale", Fraction(1))) * 10**12 < 1:
        raise InputError(
            "A link's scale must be at least 1e-12 in size: at 0 it ignores the score."
        )
    return spec


def parse_spec(given: object, kind: str, known: dict[str, dict[str, Parameter]]) -> Spec:
    """Parse 'name:key=value,…' against the `known` names. `kind` is the noun for messages."""
    text = str(given) if isinstance(given, Spec) else given
    if not isinstance(text, str) or len(text) > _LONGEST_SPEC:
        raise unknown_name(kind, text, known)
    typed_name, _, listed = text.partition(":")
    name = re.sub(r"[\s-]+", "_", typed_name.strip().lower())
    if name not in known:
        raise unknown_name(kind, typed_name, known)
    parameters, values = known[name], {}
    # A comma separates settings only before a name, so 'gamma=0,5' is one setting.
    for setting in filter(str.strip, re.split(r"[,;](?=\s*[A-Za-z])", listed)):
        key, equals, value = (part.strip().lower() for part in setting.partition("="))
        if not parameters:
            raise InputError(f"The {name} {kind} takes no settings, but got {quoted(setting)}.")
        if not equals:
            example = f"{name}:{next(iter(parameters))}=1"
            raise InputError(f"Write a setting as in '{example}', not {quoted(setting)}.")
        if key not in parameters:
            raise unknown_name(f"setting of the {name} {kind},", key, parameters)
        if key in values:
            raise InputError(f"The setting {key} is given twice.")
        values[key] = parse_between(value, key, parameters[key].low, parameters[key].high)
    defaults = Spec(name).values(parameters)
    changed = [key for key in parameters if key in values and values[key] != defaults.get(key)]
    return Spec(name, tuple((key, values[key]) for key in changed))


def build_entry(entry: CatalogueEntry[Built], spec: Spec) -> Built:
    """Build a loss of either catalogue, with its settings in its title."""
    values = spec.values(entry.parameters)
    built = entry.build(**{key: float(value) for key, value in values.items()})
    return replace(built, title=_title(entry.title, values, entry.parameters))  # type: ignore[type-var]


@lru_cache(maxsize=128)
def build_loss(spec: Spec) -> Loss:
    return build_entry(LOSSES[spec.name], spec)


def without_shift(link: Spec) -> tuple[Spec, Fraction, Fraction]:
    """Split a named link into the link without scale and offset, its scale, and its offset."""
    own = tuple(setting for setting in link.settings if setting[0] not in _SHIFT)
    given = dict(link.settings)
    return Spec(link.name, own), given.get("scale", Fraction(1)), given.get("offset", Fraction(0))


@lru_cache(maxsize=128)
def build_link(spec: Spec) -> Link:
    """Build a named link. The matching link depends on the loss, so `Objective` builds that."""
    plain, scale, offset = without_shift(spec)
    link = STANDARD_LINKS.get(spec.name)
    parameters = link_parameters()[spec.name]
    if link is None:
        link = build_loss(plain).link
        assert link is not None
    values = spec.values(parameters)
    shown = {k: v for k, v in values.items() if k not in _SHIFT or k in dict(spec.settings)}
    shifted = link.shifted(scale, offset)
    return replace(shifted, title=_title(link_title(spec.name), shown, parameters))


def _title(title: str, values: dict[str, Fraction], parameters: dict[str, Parameter]) -> str:
    """Return a title such as 'Focal (γ = 2)'."""
    listed = ", ".join(f"{parameters[key].symbol} = {short_text(v)}" for key, v in values.items())
    return f"{title} ({listed.replace('-', '−')})" if listed else title
