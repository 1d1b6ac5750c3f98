"""Parses and builds a loss that is made for a link, as in 'log rule for probit:scale=2'."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from scoreviz.core.errors import InputError, name_among
from scoreviz.model.link_choice import LinkChoice, link_for, parse_link_choice
from scoreviz.model.losses.from_link import RULES, inverse_by_search, loss_for_link
from scoreviz.model.losses.loss import Loss
from scoreviz.model.minimizer import Minimizer, Posterior, Unique, point_or_limit, span
from scoreviz.model.specs import MATCHED, Spec, build_loss, without_shift

_SPELLING = re.compile(r"\s*(\w+)[\s_-]+rule\s+for\s+(.*)", re.IGNORECASE | re.DOTALL)
_LOSS_OF_LINK = {"linear": "squared", "identity": "least_squares"}  # the others share a name


@dataclass(frozen=True)
class MadeLoss:
    """A proper scoring rule with its own copy of a link, which the scene's link does not change."""

    rule: str
    link: LinkChoice

    def __str__(self) -> str:
        return f"{self.name} for {self.link}"

    @property
    def name(self) -> str:
        return f"{self.rule} rule"


def parse_rule(name: object) -> str:
    return name_among(name, "scoring rule", RULES)


def parse_made(given: object) -> MadeLoss | None:
    """Parse 'RULE rule for LINK', or return None for anything else."""
    if isinstance(given, str) and (found := _SPELLING.fullmatch(given)):
        return made_for(parse_rule(found[1]), parse_link_choice(found[2]))
    return given if isinstance(given, MadeLoss) else None


def made_for(rule: str, link: LinkChoice) -> MadeLoss:
    """Choose a rule's loss for a link, or raise InputError with the reason why there is none."""
    if link.name == MATCHED:
        raise InputError(
            "A loss is made for a named or typed link, since the matching link depends on the "
            "loss. Choose a link first, such as probit (--link probit)."
        )
    build_made(choice := MadeLoss(rule, link))
    return choice


@lru_cache(maxsize=32)
def build_made(choice: MadeLoss) -> Loss:
    rule, link = RULES[choice.rule], link_for(choice.link)
    if isinstance(choice.link, Spec):
        loss = loss_for_link(rule, link, partial(_named_inverse, choice.link))
    else:
        loss = loss_for_link(rule, link, inverse_by_search(link.function))
    return replace(loss, title=f"{rule.title}-rule (for {choice.link})")


def _named_inverse(link: Spec, p: Posterior) -> Minimizer:
    """Invert a named link by the minimizer of the catalogue's loss that it matches."""
    plain, scale, offset = without_shift(link)
    best = build_loss(replace(plain, name=_LOSS_OF_LINK.get(link.name, link.name))).minimizer(p)
    score = (span(best)[0] - float(offset)) / float(scale) + 0.0
    return Unique(score, best.exact) if isinstance(best, Unique) else point_or_limit(score)
