"""Scores that are a weighted sum of a few neighbouring coefficients."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from scoreviz.model.functions import Floats


class Basis:
    """Row i scores `values[i] @ coefficients[first[i]:][:width]`, so all its sums cost O(rows)."""

    def __init__(self, first: NDArray[np.integer], values: Floats, size: int) -> None:
        self.size, self._width = size, values.shape[1]
        self._matrix = _sparse(first, np.arange(self._width), values, size)
        self._transpose = self._matrix.T
        low, high = np.array([(a, b) for b in range(self._width) for a in range(b + 1)]).T
        products = values[:, low] * values[:, high]
        self._bands = _sparse(first, (high - low) * size + low, products, self._width * size).T

    def scores(self, coefficients: Floats) -> Floats:
        return np.asarray(self._matrix @ coefficients)

    def gradient(self, slopes: Floats) -> Floats:
        """In the coefficients, from the slope in each row's score."""
        return np.asarray(self._transpose @ slopes)

    def hessian(self, curvatures: Floats, jacobian: Floats) -> Floats:
        """In parameters that move the coefficients by `jacobian`, taken as constant."""
        bands = np.asarray(self._bands @ curvatures).reshape(self._width, self.size, 1)
        half = bands[0] * jacobian / 2
        for offset in range(1, self._width):
            half[:-offset] += bands[offset, :-offset] * jacobian[offset:]
        upper = jacobian.T @ half
        return np.asarray(upper + upper.T)


def _sparse(
    first: NDArray[np.integer], offsets: NDArray[np.integer], values: Floats, columns: int
) -> "csr_array[np.float64, tuple[int, int]]":
    places = first.astype(np.int32)[:, None] + offsets.astype(np.int32)
    starts = np.arange(0, values.size + 1, len(offsets), dtype=np.int32)
    return csr_array((values.ravel(), places.ravel(), starts), shape=(len(first), columns))
