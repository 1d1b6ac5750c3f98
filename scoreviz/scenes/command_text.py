"""Writes a scene as the command that gives it, for "Copy as command"."""

from collections.abc import Iterator

from scoreviz.core.arguments import shell_text
from scoreviz.core.options import Option, declared
from scoreviz.core.scene import BaseScene


def command_for(scene: BaseScene, *command: str) -> str:
    """Return `scoreviz COMMAND` with the flags of the options that are not at their defaults."""
    scene_class: type = type(scene)
    default = scene_class()
    values, defaults = scene.options(), default.options()
    # Another option can bring a plot with it, and an enlarged plot is asked for as the only one.
    others = {key: value for key, value in values.items() if key not in ("plots", "enlarged")}
    values["plots"], defaults["plots"] = list(scene.shown), list(default.changed(**others).shown)
    words = list(command)
    for option in sorted(declared(scene_class), key=lambda each: not each.always_copied):
        value = values.get(option.name)
        is_wanted = option.always_copied or value != defaults.get(option.name)
        if option.flag_name and value is not None and is_wanted:
            words += _words(option, value)
    return f"scoreviz {shell_text(words)}"


def _words(option: Option, value: object) -> Iterator[str]:
    flag = f"--{option.flag_name}"
    if option.sets is not None:
        yield flag
        return
    if isinstance(value, dict):
        value = [f"{key}={_text(each)}" for key, each in value.items()]
    for text in map(_text, value if option.repeated and isinstance(value, list) else [value]):
        yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def _text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
