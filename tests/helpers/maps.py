"""Links of every kind, and a way to run a printed line of Python."""

import warnings

import numpy as np
import scipy

from scoreviz.model.specs import MATCHED, build_link, link_parameters, parse_link

EXTREMES = [0, 1e-30, 1e-7, 0.3, 0.999, 1, 1.5, 17, 37, 89, 104, 700, 746, 1e4, 1e30, np.inf]
RAW_SCORES = np.r_[EXTREMES, np.negative(EXTREMES), np.linspace(-8, 8, 321)]
PROBABILITIES = np.r_[1e-38, 1e-20, 1e-7, 1 - 6e-8, 1 - 1e-15, np.linspace(0, 1, 401)]


def _specs():
    for name, parameters in link_parameters().items():
        if name != MATCHED:
            yield name
            yield f"{name}:scale=-1/3,offset=0.7"
            for key in sorted(parameters.keys() - {"scale", "offset"}):
                yield from (
                    f"{name}:{key}={v}" for v in (parameters[key].low, parameters[key].high)
                )


CATALOGUE = {spec: build_link(parse_link(spec)) for spec in _specs()}


def run_line(line, score, **names):
    """The names that a line leaves behind. It may use NumPy and SciPy, and may not warn."""
    names |= {"numpy": np, "scipy": scipy, "score": score}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        exec(line, names)
    return names
