"""What the scenes of all workspaces share: which plots are shown, and how closely."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from scoreviz.core.errors import InputError, quoted
from scoreviz.core.view import View, parse_view

Reader = Callable[[object], Any]


@dataclass(frozen=True, kw_only=True)
class BaseScene:
    """Plots are only names here. The workspace's registry says what each name means."""

    kind: ClassVar[str] = ""  # the kind of its workspace, and its name in files

    plots: tuple[str, ...] = ()
    enlarged: str | None = None
    zoom: tuple[tuple[str, View], ...] = ()
    log: tuple[str, ...] = ()  # the plots whose y axis is logarithmic

    @property
    def shown(self) -> tuple[str, ...]:
        return (self.enlarged,) if self.enlarged else self.plots

    @property
    def named_plots(self) -> tuple[str, ...]:
        return (*self.plots, *self.shown, *dict(self.zoom), *self.log)

    def framing_options(self) -> dict[str, Any]:
        """Plain values that `FRAMING_READERS` read back."""
        return {
            "plots": list(self.plots),
            "enlarged": self.enlarged,
            "zoom": {name: list(view) for name, view in self.zoom},
            "log": list(self.log),
        }

    def view_of(self, plot: str) -> View | None:
        return dict(self.zoom).get(plot)

    def zoomed(self, plot: str, view: View | None) -> Self:
        """With one plot's view set, or reset. Raises InputError past the limits of a zoom."""
        views = dict(self.zoom) | {plot: view}
        return replace(self, zoom=_zoom({name: view for name, view in views.items() if view}))

    def with_log(self, plot: str, log: bool) -> Self:
        """With one plot's log axis on or off. Its zoom, chosen for the other axis, is reset."""
        names = {*self.log, plot} if log else set(self.log) - {plot}
        return replace(self.zoomed(plot, None), log=tuple(sorted(names)))

    def showing(self, plots: Sequence[str]) -> Self:
        return replace(self, plots=tuple(plots), enlarged=None)

    def with_usual_plots(self) -> Self:
        return replace(self, plots=type(self).plots, enlarged=None, zoom=(), log=())


def optional(read: Reader) -> Reader:
    return lambda value: None if value is None else read(value)


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise InputError(f"A plot is chosen by its name, not by {quoted(name)}.")
    return name.lower()


def _plots(names: object) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, Sequence) or not names:
        raise InputError("Choose at least one plot.")
    return tuple(dict.fromkeys(map(_name, names)))


def _log(names: object) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else [] if names is None else names
    if not isinstance(names, Sequence):
        raise InputError(f"log takes the names of plots, not {quoted(names)}.")
    return tuple(sorted(set(map(_name, names))))


def _zoom(views: object) -> tuple[tuple[str, View], ...]:
    if not isinstance(views, Mapping):
        raise InputError("zoom must map plot names to four edges each.")
    return tuple(sorted({_name(name): parse_view(v) for name, v in views.items()}.items()))


FRAMING_READERS: dict[str, Reader] = {
    "plots": _plots,
    "enlarged": optional(_name),
    "zoom": _zoom,
    "log": _log,
}
