"""The base of every scene: which plots are shown, and how each is zoomed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.options import listed, option, pairs, read_options, write_options
from scoreviz.core.view import View, parse_view


def _plot_name(name: object) -> str:
    if not isinstance(name, str):
        raise InputError(f"A plot is chosen by its name, not by {quoted(name)}.")
    return name.lower()


def _read_plots(names: object) -> tuple[str, ...]:
    if names is None or not listed(names):
        raise InputError("Choose at least one plot.")
    return tuple(dict.fromkeys(map(_plot_name, listed(names))))


def _read_zoom(given: object) -> tuple[tuple[str, View], ...]:
    views = pairs(given, "zoom must map plot names to four edges each, as in risk=-1,2,0,3.")
    return tuple(sorted({_plot_name(name): parse_view(v) for name, v in views.items()}.items()))


@dataclass(frozen=True, kw_only=True)
class BaseScene:
    """Everything that the user has chosen in one workspace, as a frozen value.

    A subclass adds its options as fields; see `scoreviz.core.options`. Plots are only names here,
    and the workspace's registry says what each name means.
    """

    kind: ClassVar[str] = ""  # the name of its workspace in scene files and lessons

    plots: tuple[str, ...] = option(
        (),
        _read_plots,
        "The plots to show; 'scoreviz list' names them.",
        takes="str or sequence of str",
        flag="plot",
        metavar="NAME",
        repeated=True,
    )
    enlarged: str | None = option(None, _plot_name, "The one plot that fills the window.", flag="")
    zoom: tuple[tuple[str, View], ...] = option(
        (),
        _read_zoom,
        "A plot's left, right, bottom and top edges, as in risk=-1,2,0,3 or, in Python, "
        "{'risk': (-1, 2, 0, 3)}.",
        write=lambda views: {name: list(view) for name, view in views},
        takes="mapping of str to four numbers",
        metavar="PLOT=L,R,B,T",
        repeated=True,
    )
    log: tuple[str, ...] = option(
        (),
        lambda names: tuple(sorted(set(map(_plot_name, listed(names))))),
        "The plots whose y axis is logarithmic.",
        takes="str or sequence of str",
        metavar="PLOT",
        repeated=True,
    )

    # As JSON, so that a scene stays hashable. Only an exported file sets it.
    saved_figure: str = "{}"

    @property
    def figure_options(self) -> dict[str, Any]:
        """The options of the exported figure that this scene was opened from."""
        return dict(json.loads(self.saved_figure))

    def changed(self, /, **options: object) -> Self:
        """Return the scene with these options changed, or raise InputError. Nothing is solved."""
        values = read_options(type(self), options)
        self._reconcile(values)
        return replace(self, **values)

    def _reconcile(self, values: dict[str, Any]) -> None:
        """Edit the new `values` in place, where one option bears on another."""
        if "plots" in values:
            values.setdefault("enlarged", None)

    def options(self) -> dict[str, Any]:
        """Return the plain values with which `changed` turns the default scene into this one."""
        return write_options(type(self), self)

    @property
    def shown(self) -> tuple[str, ...]:
        """The names of the plots on screen."""
        return (self.enlarged,) if self.enlarged else self.plots

    def view_of(self, plot: str) -> View | None:
        """Return a plot's zoom, or None if it has not been zoomed."""
        return dict(self.zoom).get(plot)

    def zoomed(self, plot: str, view: View | None) -> Self:
        """Return the scene with one plot's zoom set or reset. A bad zoom raises InputError."""
        views = dict(self.zoom) | {plot: view}
        return replace(self, zoom=_read_zoom({name: view for name, view in views.items() if view}))

    def with_log(self, plot: str, log: bool) -> Self:
        """Return the scene with one plot's log axis on or off, and that plot's zoom reset."""
        names = {*self.log, plot} if log else set(self.log) - {plot}
        return replace(self.zoomed(plot, None), log=tuple(sorted(names)))

    def showing(self, plots: Sequence[str]) -> Self:
        """Return the scene with just these plots shown."""
        return replace(self, plots=tuple(plots), enlarged=None)

    def with_usual_plots(self) -> Self:
        """Return the scene with the default plots, and no zoom or log axis."""
        return replace(self, plots=type(self).plots, enlarged=None, zoom=(), log=())
