"""What a lesson keeps out of sight: the parts it has not introduced yet, and open answers.

Plots and captions are always built whole. The window passes them through its store's
`HiddenParts` before it shows or exports them, and each panel asks it what to leave out.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from scoreviz.core.findings import match_note
from scoreviz.plotting.marks import Label, Mark, Plot

ANSWERS = "answers"  # the part that is hidden while a question is open

PlotFilter = Callable[[Plot, frozenset[str]], Plot]  # is given the names of the hidden parts


class HiddenParts(NamedTuple):
    """The parts of a workspace that one step of a lesson hides.

    Attributes
    ----------
    parts
        The names of the parts, such as "link", "banner" or `ANSWERS`.
    marks
        Patterns of "plot/key" for the marks that belong to those parts.
    titles
        Pairs of a plot's name and the title that it has meanwhile.
    plot_filter
        The workspace's rule for whatever patterns cannot express.
    """

    parts: frozenset[str] = frozenset()
    marks: tuple[str, ...] = ()
    titles: tuple[tuple[str, str], ...] = ()
    plot_filter: PlotFilter | None = None

    @property
    def answers(self) -> bool:
        """Whether everything that would answer an open question is hidden."""
        return ANSWERS in self.parts

    def over(self, plot: Plot) -> Plot:
        """Return the plot without its hidden marks."""
        if self.plot_filter:
            plot = self.plot_filter(plot, self.parts)
        if not self.marks and not self.titles:
            return plot
        plot = replace(plot, title=dict(self.titles).get(plot.name, plot.title))
        return only_marks(plot, lambda mark: not self._hides(f"{plot.name}/{mark.key}"))

    def over_caption(self, caption: str) -> str:
        """Return the caption, without whether a link matches or exists if that is an answer."""
        if self.answers:
            caption = re.sub(r" · no link \w+", "", caption)
            return caption.replace(match_note(True), "").replace(match_note(False), "")
        return caption

    def _hides(self, mark: str) -> bool:
        return any(fnmatchcase(mark, pattern) for pattern in self.marks)


NOTHING_HIDDEN = HiddenParts()


def only_marks(plot: Plot, keep: Callable[[Mark], bool]) -> Plot:
    """Return the plot with only the marks that pass the test."""
    still, moving = tuple(filter(keep, plot.still)), tuple(filter(keep, plot.moving))
    return replace(plot, still=still, moving=moving)


def is_remark(mark: Mark) -> bool:
    """Return whether the mark is a label that does more than name a curve."""
    return isinstance(mark, Label) and not mark.along
