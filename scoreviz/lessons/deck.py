"""Adds a scene to a lesson file as its last step. All that the file held stays, comments too."""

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
from scoreviz.core.framing import BaseScene
from scoreviz.lessons.latex import vet_markup
from scoreviz.lessons.lesson import FORMAT, LARGEST, Lesson, parse_document, parse_lesson
from scoreviz.lessons.prose import Markup, paragraphs
from scoreviz.lessons.subject import subject_named

_FORMAT_1 = re.compile(r"""(?m)^(\ufeff?[ \t]*["']?format["']?[ \t]*=[ \t]*["']?)1([^\r\n]*)""")
_NEEDS_ESCAPE = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


def data_files(scene: BaseScene) -> list[Path]:
    """Those that a lesson with this scene must have beside it."""
    return [value for value in _options_of(scene).values() if isinstance(value, Path)]


def add_step(path: Path, title: str, text: str, scene: BaseScene) -> Lesson:
    """Append a step, or start a lesson named after the file, and give the lesson as it then is.

    `text` is markup. Data files that lie elsewhere are copied beside the lesson. Raises InputError,
    and changes nothing, if the result would not open.
    """
    vet_markup(Markup(text))
    folder, copies = path.absolute().parent, list[Path]()
    try:
        with located(path.name):
            old = _content(path)
            options = {
                key: _brought(value, folder, copies) if isinstance(value, Path) else value
                for key, value in _options_of(scene).items()
            }
            new = _appended(old, title, text, scene.kind, options)
            if len(new) > LARGEST:
                raise InputError(f"A lesson may have at most {LARGEST // 1000} kB.")
            lesson = parse_lesson(new, folder)
        with replacing(path) as stream:
            stream.write(new)
    except InputError:
        for copy in copies:
            copy.unlink()
        raise
    return lesson


def _options_of(scene: BaseScene) -> dict[str, Any]:
    options = subject_named(scene.kind).options_of(scene)
    return {key: value for key, value in options.items() if value not in (None, [], {})}


def _content(path: Path) -> bytes:
    if path.exists():
        check_size(path, LARGEST)
        if (content := path.read_bytes()).strip():
            return content
    return f"format = {FORMAT}\ntitle = {_toml(path.stem)}\n".encode()


def _brought(source: Path, folder: Path, copies: list[Path]) -> str:
    """The file's name from the lesson's folder, after copying it there if need be."""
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


def _appended(old: bytes, title: str, text: str, kind: str, options: dict[str, Any]) -> bytes:
    document, written = parse_document(old), old.decode()
    newline = "\r\n" if "\r\n" in written else "\n"
    styled = paragraphs(Markup(text)) != paragraphs(text)
    plain = int(document["format"]) == 1 or document.get("plain") is True
    if int(document["format"]) == 1 and (styled or kind != "explore"):
        # Its text must go on showing as it is written.
        written = _FORMAT_1.sub(rf"\g<1>{FORMAT}\2{newline}plain = true", written, count=1)
    step: dict[str, object] = {"title": title, "text": text}
    if plain and styled:
        step["plain"] = False
    scene = options if kind == "explore" else {"kind": kind} | options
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
