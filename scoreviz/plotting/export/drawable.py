"""Gives the results of the Python interface their figure, text, JSON and notebook view."""

import html
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from scoreviz.core.errors import InputError
from scoreviz.model.minimizer import strict_json
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import parse_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Drawable:
    """A result that can draw its own plots, and shows itself with them in a notebook."""

    _draw: Callable[[Mapping[str, object]], Any] | None = field(
        default=None, repr=False, compare=False
    )

    def figure(self, **options: object) -> Any:
        """Draw this result's plots.

        Parameters
        ----------
        **options
            The figure options of `scoreviz.figure`, such as `size` and `style`.

        Returns
        -------
        matplotlib.figure.Figure
        """
        if self._draw is None:
            raise InputError("Only a result that scoreviz has returned can be drawn.")
        return self._draw(options)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """Give IPython the printed text. It asks for HTML apart, and only if it can show it."""
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        # Jupyter looks for no formulas in <pre>, so a dollar in a class's name stays a dollar.
        text = f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'
        if self._draw is None:
            return text
        png, size = self.figure()._repr_png_()
        source = f"data:image/png;base64,{b64encode(png).decode()}"
        return f'{text}<img src="{source}" width="{size["width"]}" alt="The plots of this result">'


@dataclass(frozen=True, kw_only=True)
class PrintedResult(Drawable):
    """A result that prints as its command does, and whose attributes are its JSON."""

    _text: str = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as plain values, as the command prints them with `--json`.

        Returns
        -------
        dict
            Fit for strict JSON: an infinite number is the string 'inf' or '-inf'.
        """
        return {key: _plain(value) for key, value in vars(self).items() if not key.startswith("_")}

    def __str__(self) -> str:
        return self._text


def _plain(value: Any) -> object:
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return strict_json(value) if isinstance(value, float) else value


Result = TypeVar("Result", bound=Drawable)


def draw_with_options(
    make_figure: Callable[[], FigureSpec], options: Mapping[str, object]
) -> "Figure":
    """Draw a figure with the figure options of `scoreviz.figure`."""
    figure_spec = make_figure()
    page = parse_page(options, len(figure_spec.plots), saved=figure_spec.saved_options)
    page.check_pixels()
    return figure_spec.figure(page)


def with_figure(result: Result, make_figure: Callable[[], FigureSpec]) -> Result:
    """Return the result with a working `figure` method. It pickles if `make_figure` does."""
    return replace(result, _draw=partial(draw_with_options, make_figure))
