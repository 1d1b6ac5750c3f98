"""A scene as the command that opens it."""

import re
import shlex
from typing import TYPE_CHECKING

from scoreviz.export.scene_file import options_of
from scoreviz.model.scene import Scene

if TYPE_CHECKING:
    from scoreviz.check.scene import Source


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
    words += [_option("set", f"{name}={value}") for name, value in options.get("set", {}).items()]
    words += [_option("compare", choice) for choice in options["compare"]]
    if not scene.terms:
        words.append("--no-terms")
    if scene.shown != Scene().changed(precision=scene.precision).shown:
        words += [_option("plot", name) for name in scene.shown]
    words += [_option("zoom", f"{name}={','.join(map(repr, view))}") for name, view in scene.zoom]
    words += [_option("log", name) for name in scene.log]
    return " ".join(words)


def check_command_for(
    source: "Source", selected: str | None, threshold: float | None = None
) -> str:
    """Names in a file can hold anything, so these are quoted for a POSIX shell."""
    from scoreviz.check.scene import OPTIONS  # the explorer starts without the check

    roles = {role: getattr(source, role) for role in OPTIONS}
    if source.minus:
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
