"""What a lesson has not introduced yet, and so keeps out of sight."""

from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from scoreviz.plotting.marks import Mark, Plot


class HiddenParts(NamedTuple):
    parts: frozenset[str] = frozenset()  # as a lesson names them: "link", "banner"
    marks: tuple[str, ...] = ()  # patterns of "plot/key"
    titles: tuple[tuple[str, str], ...] = ()  # a plot's name, and its title meanwhile

    def over(self, plot: Plot) -> Plot:
        """The plot without its hidden marks."""
        if not self.marks and not self.titles:
            return plot

        def kept(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
            return tuple(mark for mark in marks if not self._hides(f"{plot.name}/{mark.key}"))

        title = dict(self.titles).get(plot.name, plot.title)
        return replace(plot, title=title, still=kept(plot.still), moving=kept(plot.moving))

    def _hides(self, mark: str) -> bool:
        return any(fnmatchcase(mark, pattern) for pattern in self.marks)


NOTHING_HIDDEN = HiddenParts()
