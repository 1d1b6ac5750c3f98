"""Gives the results of the Python interface their figure, text, JSON and notebook view."""

import html
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass
from typing import TYPE_CHECKING, Any

from scoreviz.model.minimizer import strict_json
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import parse_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class PrintedResult:
    """A result that prints as its command does, draws its plots, and shows both in a notebook."""

    _text: str = field(repr=False)
    _figure_spec: Callable[[], FigureSpec] = field(repr=False, compare=False)  # it must pickle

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
        return draw_with_options(self._figure_spec(), options)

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

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """Give IPython the printed text. It asks for HTML apart, and only if it can show it."""
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        # Jupyter looks for no formulas in <pre>, so a dollar in a class's name stays a dollar.
        text = f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'
        png, size = self.figure()._repr_png_()
        source = f"data:image/png;base64,{b64encode(png).decode()}"
        return f'{text}<img src="{source}" width="{size["width"]}" alt="The plots of this result">'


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


def draw_with_options(figure_spec: FigureSpec, options: Mapping[str, object]) -> "Figure":
    """Draw a figure with the figure options of `scoreviz.figure`."""
    page = parse_page(options, len(figure_spec.plots), saved=figure_spec.saved_options)
    page.check_pixels()
    return figure_spec.figure(page)
