"""What the results of the Python interface share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scoreviz.core.errors import InputError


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
