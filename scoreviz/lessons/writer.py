"""Appends a step to a lesson file, and keeps all that the file held, comments too."""

import filecmp
import json
import re
import shutil
from itertools import count
from pathlib import Path
from typing import Any

from scoreviz.core.documents import check_size, located
from scoreviz.core.errors import InputError
from scoreviz.core.files import replacing
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.lessons.formats import DEFAULT_KIND, FORMAT, MAX_BYTES, parse_document, upgraded_text
from scoreviz.lessons.lesson import Lesson, subject_of
from scoreviz.lessons.reader import parse_lesson
from scoreviz.notation.prose import Markup, paragraphs, validate_markup
from scoreviz.scenes.files import NEWEST_FORMAT

_NEEDS_ESCAPE = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


def data_files(scene: BaseScene, workspaces: Workspaces) -> list[Path]:
    """Return the data files that a lesson with this scene must have beside it."""
    return [value for value in _options_of(scene, workspaces).values() if isinstance(value, Path)]


def add_step(path: Path, title: str, text: str, scene: BaseScene, workspaces: Workspaces) -> Lesson:
    """Append a step to a lesson, or start one named after the file, and return the lesson.

    `text` is markup. Data files that lie elsewhere are copied beside the lesson. If the result
    would not open, raise InputError and change nothing.
    """
    validate_markup(Markup(text))
    folder, copies = path.absolute().parent, list[Path]()
    try:
        with located(path.name):
            old = _content(path)
            options = {
                key: _copy_beside(value, folder, copies) if isinstance(value, Path) else value
                for key, value in _options_of(scene, workspaces).items()
            }
            new = _appended(old, title, text, options)
            if len(new) > MAX_BYTES:
                raise InputError(f"A lesson may have at most {MAX_BYTES // 1000} kB.")
            lesson = parse_lesson(new, workspaces, folder)
            if _content(path) != old:  # solving the scenes can take seconds
                raise InputError("The file has just been changed elsewhere. Add the step again.")
        with replacing(path) as stream:
            stream.write(new)
    except InputError:
        for copy in copies:
            copy.unlink()
        raise
    return lesson


def _options_of(scene: BaseScene, workspaces: Workspaces) -> dict[str, Any]:
    kind = {} if scene.kind == DEFAULT_KIND else {"kind": scene.kind}
    options = kind | subject_of(workspaces, scene.kind).options_of(scene)
    return {key: value for key, value in options.items() if value not in (None, [], {})}


def _content(path: Path) -> bytes:
    if path.exists():
        check_size(path, MAX_BYTES)
        if (content := path.read_bytes()).strip():
            return content
    return f"format = {FORMAT}\ntitle = {_toml(path.stem)}\n".encode()


def _copy_beside(source: Path, folder: Path, copies: list[Path]) -> str:
    """Copy a data file into `folder` unless it is there, and return its name in that folder."""
    if source.resolve().is_relative_to(folder.resolve()):
        return source.resolve().relative_to(folder.resolve()).as_posix()
    stem, dot, suffixes = source.name.partition(".")
    names = (source.name if k == 1 else f"{stem}-{k}{dot}{suffixes}" for k in count(1))
    with located(source.name):
        target = next(
            each
            for each in map(folder.joinpath, names)
            if not each.exists() or filecmp.cmp(source, each, shallow=False)
        )
        if not target.exists():
            with source.open("rb") as rows, replacing(target) as stream:
                shutil.copyfileobj(rows, stream)
            copies.append(target)
    return target.name


def _appended(old: bytes, title: str, text: str, scene: dict[str, Any]) -> bytes:
    written = upgraded_text(old)
    newline = "\r\n" if "\r\n" in written else "\n"
    step: dict[str, object] = {"title": title, "text": text}
    if parse_document(old).get("plain") is True and paragraphs(Markup(text)) != paragraphs(text):
        step["plain"] = False
    if "scene_format" in parse_document(old):
        step["scene_format"] = NEWEST_FORMAT
    lines = ["", "[[step]]", *_assignments(step), "", "[step.scene]", *_assignments(scene), ""]
    ending = "" if written.endswith("\n") else newline
    new = (written + ending + "\n".join(lines).replace("\n", newline)).encode(errors="replace")
    try:
        parse_document(new)
    except InputError:
        raise InputError("A step can be added only after steps that begin with [[step]].") from None
    return new


def _assignments(table: dict[str, Any]) -> list[str]:
    return [
        f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _toml(key)} = {_toml(value)}"
        for key, value in table.items()
    ]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_assignments(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str) and re.search(r"[\\\n]", value) and not _NEEDS_ESCAPE.search(value):
        # LaTeX stays as it was typed, for whoever edits the file.
        return f"'''\n{value}'''"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
