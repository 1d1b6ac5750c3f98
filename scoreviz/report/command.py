"""A scene as the command that opens it."""

import re

from scoreviz.model.scene import Scene
from scoreviz.model.scene_file import options_of


def command_for(scene: Scene) -> str:
    options, usual = options_of(scene), options_of(Scene())
    options.pop("loss" if scene.formula else "formula")
    words = ["scoreviz"]
    for key in ("eta", "loss", "formula", "link", "compare", "weight", "threshold", "probe"):
        if key in options and (options[key] != usual[key] or key in ("eta", "loss", "link")):
            words.append(_option(key, str(options[key])))
    words += ["--no-terms"] * (not scene.terms)
    if scene.shown != Scene().shown:
        words += [_option("plot", name) for name in scene.shown]
    words += [_option("zoom", f"{name}={','.join(map(repr, view))}") for name, view in scene.zoom]
    return " ".join(words)


def _option(key: str, value: str) -> str:
    # Double quotes suit every shell, and no valid value holds what they would expand.
    quoted = value if re.fullmatch(r"[\w./:=+-]+", value, re.ASCII) else f'"{value}"'
    return f"--{key}{'=' if value.startswith('-') else ' '}{quoted}"
