"""A scene as JSON, the content of a .scoreviz file."""

import json
from typing import Any

from scoreviz.core.documents import check_format
from scoreviz.core.errors import InputError
from scoreviz.core.numbers import exact_text
from scoreviz.model.losses.choice import as_option
from scoreviz.model.scene import Scene
from scoreviz.plots.explore.registry import PLOTS

FORMAT = 1
LARGEST = 64_000  # bytes


def options_of(scene: Scene) -> dict[str, Any]:
    """Plain values that `Scene().changed` turns back into this scene."""
    return {
        "eta": exact_text(scene.eta),
        **as_option(scene.loss),
        "link": str(scene.link),
        "compare": scene.compare and str(scene.compare),
        "weight": exact_text(scene.weight),
        "threshold": exact_text(scene.threshold),
        "probe": scene.probe,
        "terms": scene.terms,
        "plots": list(scene.plots),
        "enlarged": scene.enlarged,
        "zoom": {name: list(view) for name, view in scene.zoom},
    }


def scene_json(scene: Scene) -> str:
    return json.dumps({"format": FORMAT} | options_of(scene), indent=2) + "\n"


def parse_scene(content: bytes | str, *, typed: bool = True) -> Scene:
    """A file may name a loss beside its formula. That loss counts only without `typed`."""
    if len(content) > LARGEST:
        raise InputError(f"The scene is larger than {LARGEST // 1000} kB.")
    try:  # numbers stay text, so that 0.1 is read exactly
        options = json.loads(content, parse_float=str, parse_int=str, parse_constant=str)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The scene is damaged at {place} ({error.msg}).") from None
    except (UnicodeError, RecursionError):
        raise InputError("This is not a scene: it is not plain JSON text.") from None
    check_format(
        options.pop("format", None) if isinstance(options, dict) else None, "scene", FORMAT
    )
    formula = options.pop("formula", None)
    return PLOTS.vetted(Scene().changed(**options).changed(formula=formula if typed else None))
