"""Which columns a saved map of several classes should read."""

from typing import NamedTuple

from scoreviz.core.errors import InputError
from scoreviz.model.calibration.classes.maps import ClassMap
from scoreviz.workspaces.calibration.intake.labels import NeedsChoice
from scoreviz.workspaces.calibration.intake.spellings import finder, listed, whole_number
from scoreviz.workspaces.calibration.reading.choose import require_numbers
from scoreviz.workspaces.calibration.reading.classes import choose
from scoreviz.workspaces.calibration.reading.classes.families import (
    Families,
    headed_for,
    is_nameless,
    plain_family,
)
from scoreviz.workspaces.calibration.reading.classes.family import Family
from scoreviz.workspaces.calibration.reading.table import Table


class Ordered(NamedTuple):
    family: Family
    order: list[int]  # for each of the map's classes, its place in the family


def _order(names: tuple[str, ...], wanted: tuple[str, ...]) -> list[int] | None:
    """The place among `names` of each of `wanted`, if they are the same names."""
    found = list(map(finder(names), wanted))
    places = [place for place in found if place is not None]
    return places if len(set(places)) == len(wanted) == len(names) else None


def fitted_on(families: Families, parts: tuple[str, ...]) -> Ordered | None:
    """The columns, or the list, with just these names in any letter case."""
    for family in families.lists:
        if (order := _order(family.parts, parts)) is not None:
            return Ordered(family, order)
    names = families.table.names
    places = [place for place in map(finder(names), parts) if place is not None]
    if len(set(places)) < max(len(parts), 2):
        return None
    return Ordered(plain_family([names[k] for k in places]), list(range(len(parts))))


def family_to_map(table: Table, saved: ClassMap, score: str | None) -> tuple[Ordered, str]:
    """Also gives a sentence on it. Raises NeedsChoice if the columns are not clear."""
    require_numbers(table)
    families, classes = Families(table, saved.classes), list(saved.classes)
    has_names = bool(saved.columns) and not all(map(is_nameless, saved.columns))
    if score is None and has_names and (found := fitted_on(families, saved.columns)):
        return found, f"Scores: {found.family}, which the map was fitted on."
    if score is None:
        fits = choose.score_candidates(families, table.names, classes, classes)
        fits = [each for each in fits if len(each.heads) == len(classes)]
        # Other names may mean another kind of score, but an array has no names to differ by.
        if len(fits) > 1 and not has_names:
            fits = [
                each for each in fits if families.adds_up(each) == (saved.takes == "probabilities")
            ]
        if len(fits) != 1 or (has_names and not all(map(is_nameless, fits[0].parts))):
            fitted = (
                f"was fitted on {listed(saved.columns)}"
                if has_names
                else f"is for {listed(classes)}"
            )
            raise NeedsChoice(
                f"The map {fitted}, but this file has {listed(table.names)}. Say which are the "
                "scores.",
                "score",
                value=fits[0].title if len(fits) == 1 else "",
            )
        family = fits[0]
    elif named := families.named(score):
        family = headed_for(named, classes)
    else:
        raise InputError(f"The map is for {len(classes):,} classes, and needs a column for each.")
    if len(family.heads) != len(classes):
        raise InputError(
            f"The map is for {len(classes):,} classes, but {family} has {len(family.heads):,}."
        )
    return _by_class(family, saved, is_typed_out=score is not None and "," in score)


def _by_class(family: Family, saved: ClassMap, *, is_typed_out: bool) -> tuple[Ordered, str]:
    def are_numbers(names: tuple[str, ...]) -> bool:
        return all(whole_number(name) is not None for name in names)

    in_order = list(range(len(saved.classes)))
    numbers = [whole_number(head) for head in family.heads]
    only_counts = numbers in (in_order, [k + 1 for k in in_order])  # and so names no class
    order = _order(family.parts, saved.columns) if not is_nameless(family.parts[0]) else None
    if order is None and not only_counts:
        order = _order(family.heads, saved.classes)
    if order is not None:
        return Ordered(family, order), f"Scores: {family}, matched to the classes by name."
    if not (is_typed_out or only_counts or (are_numbers(saved.classes) and None in numbers)):
        raise NeedsChoice(
            f"The map is for {listed(saved.classes)}, but the columns are for "
            f"{listed(family.heads)}. List the columns in the order of the map's classes.",
            "score",
        )
    return Ordered(family, in_order), f"Scores: {family}, taken as {listed(saved.classes)} in turn."
