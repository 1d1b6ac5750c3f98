"""What the results of the Python interface share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from scoreviz.core.errors import InputError, unknown_name
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import PageOptions, parse_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Drawable:
    _draw: Callable[[Mapping[str, object]], Any] | None = field(
        default=None, repr=False, compare=False
    )

    def figure(self, **options: object) -> Any:
        """This result's plots.

        Parameters
        ----------
        **options
            The page keywords of `scoreviz.figure`, such as `size` and `style`.

        Returns
        -------
        matplotlib.figure.Figure
        """
        if self._draw is None:
            raise InputError("Only a result that scoreviz has returned can be drawn.")
        return self._draw(options)


Result = TypeVar("Result", bound=Drawable)


def _drawn(make_figure: Callable[[], FigureSpec], options: Mapping[str, object]) -> "Figure":
    for key in options.keys() - PageOptions.__annotations__.keys():
        raise unknown_name("option", key, PageOptions.__annotations__)
    figure_spec = make_figure()
    page = parse_page(cast(PageOptions, options), len(figure_spec.plots))
    page.check_pixels()
    return figure_spec.figure(page)


def with_figure(result: Result, make_figure: Callable[[], FigureSpec]) -> Result:
    """The result with a working `figure` method. It pickles if `make_sheet` does."""
    return replace(result, _draw=partial(_drawn, make_figure))
