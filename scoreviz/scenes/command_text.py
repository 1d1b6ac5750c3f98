"""A scene as the command that opens it."""

import re
import shlex
from typing import TYPE_CHECKING, Any

from scoreviz.core.framing import BaseScene
from scoreviz.model.scene import Scene
from scoreviz.scenes.files import options_of

if TYPE_CHECKING:
    from scoreviz.model.multiclass.scene import ClassScene
    from scoreviz.model.training.scene import TrainScene
    from scoreviz.workspaces.calibration.scene import Source


def command_for(scene: Scene) -> str:
    options, usual = options_of(scene), options_of(Scene())
    words = ["scoreviz"]
    for key in (
        "eta",
        "loss",
        "formula",
        "negative",
        "labels",
        "link",
        "weight",
        "threshold",
        "precision",
        "probe",
    ):
        if key in options and (options[key] != usual.get(key) or key in ("eta", "loss", "link")):
            words.append(_option(key, str(options[key])))
    words += _listed(options)
    if not scene.terms:
        words.append("--no-terms")
    usual_plots = Scene().changed(precision=scene.precision).shown
    return " ".join([*words, *_framing(scene, usual_plots)])


def _listed(options: dict[str, Any]) -> list[str]:
    """A typed loss's parameters, and the compared losses."""
    settings = [_option("set", f"{name}={value}") for name, value in options.get("set", {}).items()]
    return settings + [_option("compare", choice) for choice in options["compare"]]


def _framing(scene: BaseScene, usual_plots: tuple[str, ...]) -> list[str]:
    words = [_option("plot", name) for name in scene.shown if scene.shown != usual_plots]
    words += [_option("zoom", f"{name}={','.join(map(repr, view))}") for name, view in scene.zoom]
    return words + [_option("log", name) for name in scene.log]


def train_command_for(scene: "TrainScene") -> str:
    usual, losses = type(scene)(), options_of(scene.explored)
    options: dict[str, object] = {"truth": scene.truth} if scene.truth else {"data": scene.data}
    options["curve"] = scene.curve and ",".join(map(repr, scene.curve))
    options |= {"points": scene.points, "model": scene.model}
    for key in ("seed", "noise", "capacity", "penalty", "steps", "step"):
        if getattr(scene, key) != getattr(usual, key):
            options[key] = getattr(scene, key)
    options |= {key: losses.get(key) for key in ("loss", "formula", "negative", "labels", "link")}
    options["weight"] = losses["weight"] if scene.weight != usual.weight else None
    words = [_option(key, str(value)) for key, value in options.items() if value is not None]
    words += [_option("outlier", str(each)) for each in scene.outliers]
    return " ".join(["scoreviz train", *words, *_listed(losses), *_framing(scene, usual.shown)])


def classes_command_for(scene: "ClassScene") -> str:
    from scoreviz.model.multiclass.vectors import eta_text, vector_text

    options = {"eta": eta_text(scene.eta), "loss": str(scene.loss), "link": str(scene.link)}
    if set(scene.weight) != {1}:
        options["weight"] = vector_text(scene.weight)
    words = [_option(key, value) for key, value in options.items()]
    return " ".join(["scoreviz classes", *words, *_framing(scene, type(scene)().shown)])


def check_command_for(
    source: "Source", selected: str | None, threshold: float | None = None
) -> str:
    """Names in a file can hold anything, so these are quoted for a POSIX shell."""
    from scoreviz.workspaces.calibration.scene import OPTIONS

    roles = {role: getattr(source, role) for role in OPTIONS}
    if source.score and source.minus:
        roles["score"] = f"{source.score}-{source.minus}"
    if source.label_file:
        roles["label_file"] = source.label_file.absolute()
    skipped = [("skip-label", label) for label in roles.pop("skip_labels")]
    options = [*((OPTIONS[role], value) for role, value in roles.items()), *skipped]
    options += [("map", selected), ("threshold", threshold)]
    given = [f"--{key}={value}" for key, value in options if value]
    return shlex.join(["scoreviz", "check", str(source.path.absolute()), *given])


def _option(key: str, value: str) -> str:
    # Double quotes suit every shell, but a POSIX one would expand some of LaTeX inside them.
    quoted = value if re.fullmatch(r"[\w./:=+-]+", value, re.ASCII) else f'"{value}"'
    if re.search(r'[\\$`"]|!(?!=)', value):
        quoted = shlex.quote(value)
    return f"--{key}{'=' if value.startswith('-') else ' '}{quoted}"
