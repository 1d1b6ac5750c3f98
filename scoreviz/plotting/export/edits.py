"""Applies an author's edits to plots: no callouts, and new names for curves, axes and plots."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.page import Page, Renaming, read_renamings
from scoreviz.plotting.mark_style import TEXTURES
from scoreviz.plotting.marks import Arrows, Bars, Curve, Label, Mark, Plot, Role, Scatter

_NAMED = Curve | Scatter | Bars | Arrows
_ETA_IN_CAPTION = re.compile(r"^η [=≈] [^·]*· ")
_LINE_LENGTH = 22  # letters, for a new name that finds no room on one line


def edited(plots: Sequence[Plot], caption: str, page: Page) -> tuple[list[Plot], str]:
    """Return the plots and the scene's caption as the page asks for them."""
    names = new_names(plots, page.renamings)
    if not page.callouts:
        plots = [_without_callouts(plot) for plot in plots]
        if all(isinstance(mark, Label) for plot in plots for mark in plot.moving):
            caption = _ETA_IN_CAPTION.sub("", caption)
    return [_renamed(plot, names) if names else plot for plot in plots], caption


def _without_callouts(plot: Plot) -> Plot:
    """Return the plot without what points to the current η. Curves that depend on η stay."""
    if plot.x_names:  # its bars and markers are all that it shows
        return plot
    # A level line across the plot marks an η on the y axis.
    curves = {
        mark.key
        for mark in plot.moving
        if isinstance(mark, Curve) and not (len(mark.y) == 2 and mark.y[0] == mark.y[1])
    }
    curves |= {mark.key for mark in plot.still}

    def stays(mark: Mark) -> bool:
        if isinstance(mark, Label):
            return mark.along in curves or mark.centred
        return mark.key in curves or isinstance(mark, Scatter | Bars) or mark.role is Role.DEPTH

    return replace(plot, moving=tuple(filter(stays, plot.moving)))


def _one_line(text: str) -> str:
    """Return a label's lines as one line of plain text."""
    return unmarked(text).replace("\n", ", ")


def _spelling(name: str) -> str:
    """Return what two spellings of a name share, since spaces and the minus sign vary."""
    return "".join(_one_line(name).replace(", ", "").split()).replace("−", "-")


def _names_of(mark: Mark, plot: Plot) -> list[str]:
    """Return every name that a mark goes by: its label's wordings, and its name in CSV."""
    key = mark.along if isinstance(mark, Label) and mark.along else mark.key
    names: list[str] = []
    for each in plot.marks:
        if isinstance(each, Label) and (key == each.along or each.key in (key, f"{key}.name")):
            names[:0] = each.text, *each.shorter
        elif isinstance(each, _NAMED) and key in (each.key, f"{each.key}.name") and each.name:
            names.append(each.name)
    return names


def new_names(plots: Sequence[Plot], renamings: Sequence[Renaming]) -> dict[str, str]:
    """Return the new name for each old one, of those renamings that apply to these plots."""
    known: dict[str, str] = {}
    names: dict[str, str] = {}
    for plot in plots if renamings else ():
        own = (name for mark in plot.marks for name in _names_of(mark, plot))
        for name in filter(None, (plot.x_title, plot.y_title, *own)):
            known |= {_spelling(each): _one_line(each) for each in (name, f"{plot.name}:{name}")}
    for readings in renamings:
        for old, new in [each for each in readings if _spelling(each[0]) in known][-1:]:
            names.pop(known[_spelling(old)], None)  # so that the latest comes last
            names[known[_spelling(old)]] = new
    return names


def with_new_name(names: Mapping[str, str], plot: Plot, key: str, new: str) -> dict[str, str]:
    """Return the renamings with one more: of a curve in every plot, or of other text in this one.

    `key` is that of a `Text`. An empty name undoes the renaming.
    """
    mark = plot.mark(key)
    own = [_one_line(name) for name in (_names_of(mark, plot) if mark else [getattr(plot, key)])]
    scoped = [f"{plot.name}:{name}" for name in own]
    everywhere = isinstance(mark, Curve) or (isinstance(mark, Label) and mark.along)
    replaced = own + scoped if everywhere or not new else scoped
    kept = {old: name for old, name in names.items() if old not in replaced}
    return kept | {replaced[0]: new} if new else kept


def check_names(plots: Sequence[Plot], page: Page) -> None:
    """Raise InputError if the author has just named a plot, curve or axis that is not there."""
    for name in page.new_titles if "titles" in page.given else ():
        look_up("plot", name, {plot.name: plot for plot in plots})
    for readings in read_renamings(page.given.get("rename")):
        if not new_names(plots, [readings]):
            curves = [
                name
                for plot in plots
                for mark in plot.marks
                if isinstance(mark, _NAMED) and mark.role not in TEXTURES
                for name in _names_of(mark, plot)[:1]
            ]
            axes = [title for plot in plots for title in (plot.x_title, plot.y_title) if title]
            known = ", ".join(repr(_one_line(name)) for name in dict.fromkeys(curves + axes))
            old = " or ".join(quoted(name) for name, _ in readings[:2])
            raise InputError(f"No curve or axis is called {old}. The names are {known}.")


def _renamed(plot: Plot, names: dict[str, str]) -> Plot:
    def new_name(*own: str) -> str | None:
        spellings = {_spelling(scope + name) for name in own for scope in ("", f"{plot.name}:")}
        return next((names[old] for old in reversed(names) if _spelling(old) in spellings), None)

    def renamed(marks: Sequence[Mark]) -> Iterator[Mark]:
        for mark in marks:
            new = new_name(*_names_of(mark, plot)) if isinstance(mark, _NAMED | Label) else None
            if new is not None and isinstance(mark, _NAMED):
                yield replace(mark, name=new)
            elif new and isinstance(mark, Label):
                wrapped = textwrap.fill(new, _LINE_LENGTH, break_long_words=False)
                yield mark._replace(text=new, shorter=(wrapped,), minor=False)
            elif new is None:  # an empty name removes a label
                yield mark

    x, y = (old if (new := new_name(old)) is None else new for old in (plot.x_title, plot.y_title))
    still, moving = tuple(renamed(plot.still)), tuple(renamed(plot.moving))
    return replace(plot, x_title=x, y_title=y, still=still, moving=moving)
