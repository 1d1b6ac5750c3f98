"""Adds, edits, moves and deletes the steps of a lesson file, and keeps all else that it holds.

A file is cut into one block of text for each step, so that a step's comments move with it.
"""

import filecmp
import re
import shutil
import tomllib
from codecs import BOM_UTF8
from collections.abc import Callable
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import tomlkit

from scoreviz.core.documents import check_size, located
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import replacing
from scoreviz.core.scene import BaseScene
from scoreviz.core.workspaces import Workspaces
from scoreviz.lessons.formats import DEFAULT_KIND, FORMAT, MAX_BYTES, parse_document
from scoreviz.lessons.lesson import Lesson, Step, subject_of
from scoreviz.lessons.reader import parse_lesson
from scoreviz.notation.prose import Markup, paragraphs, validate_markup
from scoreviz.scenes.files import NEWEST_FORMAT, migrated

_STEP_HEADER = re.compile(r"""(?m)^[ \t]*\[\[[ \t]*["']?step["']?[ \t]*\]\]""")
_NEEDS_ESCAPE = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")
_COMMENT = re.compile(r"""[ \t]*#(?!.*('''|"{3}))""")  # and not the last line of a long string


class Draft:
    """A lesson file that is being changed: its `head`, and then the `blocks` of its steps."""

    def __init__(self, content: bytes, folder: Path, workspaces: Workspaces) -> None:
        self.document, self._folder, self._workspaces = parse_document(content), folder, workspaces
        head, *self.blocks = _split(content.decode("utf-8-sig").replace("\r\n", "\n"))
        self.copies: list[Path] = []  # of data files
        steps = self.document.setdefault("step", [])
        if not isinstance(steps, list) or len(steps) != len(self.blocks):
            raise InputError("Steps can be changed here only if each begins with [[step]].")
        self.head = tomlkit.parse(head)  # it gets the keys that bring it to the newest format
        _update(self.head, {key: value for key, value in self.document.items() if key != "step"})

    @property
    def text(self) -> str:
        return "".join([self.head.as_string(), *self.blocks]).rstrip("\n") + "\n"

    def add(self, title: str, text: str, scene: BaseScene | None) -> None:
        """Append a step. `text` is markup, and stands alone if there is no scene."""
        validate_markup(Markup(text))
        values: dict[str, object] = {"title": title, "text": text, "text_only": not scene or None}
        if self.document.get("plain") is True and paragraphs(Markup(text)) != paragraphs(text):
            values["plain"] = False
        self._insert(len(self.blocks), "[[step]]")
        self._update(-1, values, scene)

    def edit(self, index: int, step: Step, scene: BaseScene | None, **values: object) -> None:
        """Set some keys of a step, and its scene if one is given. None removes a key."""
        self._update(self._find(index, step), values, scene)

    def move(self, index: int, step: Step, places: int) -> None:
        """Move a step later by some places, or earlier if they are negative."""
        place = self._find(index, step)
        self._insert(max(place + places, 0), self.blocks.pop(place))

    def delete(self, index: int, step: Step) -> None:
        """Delete a step with the comments in and just above it. Comments that follow it stay."""
        block = self.blocks[place := self._find(index, step)]
        self.blocks[place] = block[_start_of_comments(block, blank_lines=True) :].lstrip("\n")

    def _insert(self, index: int, block: str) -> None:
        """Put a step's block at a place, with a blank line on either side."""
        before = "".join([self.head.as_string(), *self.blocks[:index]])
        gap = "" if before.endswith("\n\n") else "\n" if before.endswith("\n") else "\n\n"
        self.blocks.insert(index, gap + block.rstrip("\n") + "\n\n")

    def _find(self, index: int, step: Step) -> int:
        """Return where a step is now. It was at `index`, but an editor may have moved it."""
        found = [
            place
            for place, table in enumerate(self.document["step"])
            if (table.get("title"), table.get("text", "")) == (step.title, step.text)
        ]
        if index not in found and len(found) != 1:
            raise InputError(
                f"The step {quoted(step.title)} has been changed elsewhere. "
                "Copy any text that you typed, and open the step again."
            )
        return index if index in found else found[0]

    def _update(self, index: int, values: dict[str, object], scene: BaseScene | None) -> None:
        content = self.blocks[index].rstrip("\n")
        block, gap = tomlkit.parse(f"{content}\n"), self.blocks[index][len(content) + 1 :]
        (table,) = block["step"]
        _update(table, values)
        if scene:
            options = {
                key: self._copy_beside(value) if isinstance(value, Path) else value
                for key, value in _options_of(scene, self._workspaces).items()
            }
            if older := table.get("scene_format", self.document.get("scene_format")):
                if "then" in table:  # it shares the scene's format
                    _update(table["then"], migrated(table["then"].unwrap(), int(older)))
                table["scene_format"] = NEWEST_FORMAT
            if "scene" not in table:
                table["scene"] = tomlkit.table(is_super_table=False)
            _update(table["scene"], dict.fromkeys(table["scene"]) | options)
        self.blocks[index] = block.as_string() + gap

    def _copy_beside(self, source: Path) -> str:
        """Copy a data file to the lesson's folder unless it is there, and return its name there."""
        if source.resolve().is_relative_to(self._folder.resolve()):
            return source.resolve().relative_to(self._folder.resolve()).as_posix()
        stem, dot, suffixes = source.name.partition(".")
        target, numbers = self._folder / source.name, count(2)
        with located(source.name):
            while target.exists() and not filecmp.cmp(source, target, shallow=False):
                target = self._folder / f"{stem}-{next(numbers)}{dot}{suffixes}"
            if not target.exists():
                with source.open("rb") as rows, replacing(target) as stream:
                    shutil.copyfileobj(rows, stream)
                self.copies.append(target)
        return target.name


def data_files(scene: BaseScene, workspaces: Workspaces) -> list[Path]:
    """Return the data files that a lesson with this scene must have beside it."""
    return [value for value in _options_of(scene, workspaces).values() if isinstance(value, Path)]


def rewrite(path: Path, workspaces: Workspaces, change: Callable[[Draft], None]) -> Lesson:
    """Change a lesson, or start one named after the file, and return it as it now is.

    If it would not open, raise InputError and leave the file and its folder as they were.
    """
    folder = path.absolute().parent
    with located(path.name):
        draft = Draft(old := _content(path), folder, workspaces)
    try:
        with located(path.name):
            change(draft)
            newline = "\r\n" if b"\r\n" in old else "\n"
            encoding = "utf-8-sig" if old.startswith(BOM_UTF8) else "utf-8"
            new = draft.text.replace("\n", newline).encode(encoding, "replace")
            if len(new) > MAX_BYTES:
                raise InputError(f"A lesson may have at most {MAX_BYTES // 1000} kB.")
            lesson = parse_lesson(new, workspaces, folder)
            if _content(path) != old:  # solving the scenes can take seconds
                raise InputError("The file has just been changed elsewhere. Try again.")
        with replacing(path) as stream:
            stream.write(new)
    except InputError:
        for copy in draft.copies:
            copy.unlink()
        raise
    return lesson


def _split(text: str) -> list[str]:
    """Cut a file before each [[step]], and before the comment lines just above that."""
    starts = [0]
    for header in _STEP_HEADER.finditer(text):
        before = text[starts[-1] : header.start()]
        with suppress(tomllib.TOMLDecodeError):  # what looks like a header is inside a string
            tomllib.loads(before)
            starts.append(starts[-1] + _start_of_comments(before, blank_lines=False))
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _start_of_comments(text: str, blank_lines: bool) -> int:
    """Return where the comment lines that end a text begin. `blank_lines` may lie among them."""
    lines = re.findall(r".*\n|.+", text)
    while lines and (_COMMENT.match(lines[-1]) or (blank_lines and lines[-1].isspace())):
        lines.pop()
    return sum(map(len, lines))


def _update(table: Any, values: dict[str, Any]) -> None:
    """Write only the values that differ, so that the others keep their spelling."""
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = _readable(value)


def _readable(value: object) -> object:
    """Return a value in a form that is easy to edit, in which LaTeX stays as it was typed."""
    if isinstance(value, dict):  # tomlkit would misplace a table of its own below a dotted key
        inline = tomlkit.inline_table()
        inline.update(value)
        return inline
    if isinstance(value, str) and re.search(r"[\\\n]", value) and not _NEEDS_ESCAPE.search(value):
        return tomlkit.value(f"'''\n{value}'''")
    return value


def _options_of(scene: BaseScene, workspaces: Workspaces) -> dict[str, Any]:
    kind = {} if scene.kind == DEFAULT_KIND else {"kind": scene.kind}
    options = kind | subject_of(workspaces, scene.kind).options_of(scene)
    return {key: value for key, value in options.items() if value not in (None, [], {})}


def _content(path: Path) -> bytes:
    if path.exists():
        check_size(path, MAX_BYTES)
        if (content := path.read_bytes()).strip():
            return content
    return tomlkit.dumps({"format": FORMAT, "title": path.stem}).encode()
