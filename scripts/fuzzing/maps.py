"""Damaged map files, of two classes and of more."""

import json

import numpy as np
from fuzzing.mutation import DATA, damaged_json, pick, random

from scoreviz import InputError, load_map
from scoreviz.workspaces.calibration.map_format import MAP_TYPES

TWO, MANY = (
    json.loads((DATA / name).read_text("utf-8"))
    for name in ("map-format-2.json", "class-map-format-2.json")
)
FIELDS = {"knots": [-1, 0, 2], "log_odds": [-2, 0, 1], "low": [0, 0.6], "high": [0.5, 1]}
FIELDS |= {"positives": [1, 4], "negatives": [3, 1], "logit": True}
SCORES = [[-1e100, -800, -1, 0, 1e-300, 0.5, 1, 40, 1e100], [0, 1e-300, 0.3, 0.5, 1], [-800, -1, 0]]


def _shape():
    name = pick(list(MAP_TYPES))
    keys = MAP_TYPES[name].keys
    return {"type": name} | {
        key: _shape() if key == "map" else FIELDS.get(key, 0.3) for key in keys
    }


def map_file():
    takes = pick(["probabilities", "log_probabilities", None])
    if random.random() < 0.6:
        return damaged_json(TWO | {"map": _shape(), "input": takes or "scores"})
    reading = pick(["raw", "log", "log_sigmoid", "undo_softmax", "undo_log_softmax"])
    softmax = MANY["map"] | {"reading": reading, "least_log": pick([None, -20])}
    return damaged_json(MANY | {"map": softmax, "input": takes or "logits"})


def apply_map_file(content, folder):
    (path := folder / "map.json").write_bytes(content)
    saved = load_map(path)
    str(saved)
    classes = saved.classes if saved.many_classes else ()
    for scores in SCORES:
        rows = [[first, *[rest] * (len(classes) - 1)] for first in scores for rest in scores]
        try:
            found = saved.probabilities(rows if classes else scores)
        except InputError:  # the map is for another kind of score
            continue
        assert not np.isnan(found).any(), scores
        assert not classes or np.allclose(found.sum(axis=1), 1)
