"""The bar at the foot of a presentation. It lists the keys, or takes a typed η, loss or link."""

import re
from collections.abc import Mapping
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.core.errors import InputError, quoted, quoted_list
from scoreviz.core.progress import Progress
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import column, container, named, row, styled
from scoreviz.gui.widgets.fields import TextField
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, small_print
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import TypedOption
from scoreviz.plotting.style import Space
from scoreviz.scenes.kind import kind_named

_LONGEST_ENTRY = 2000


def _words(text: str) -> str:
    return " " + re.sub(r"[\s_–-]+", " ", text.casefold())


def _found(text: str, titles: Mapping[str, str]) -> list[str]:
    """List the choice with just this name or title, or else all with a word that starts so."""
    typed = _words(text)
    known = {name: (_words(name), _words(title)) for name, title in titles.items()}
    exact = [name for name, spellings in known.items() if typed in spellings]
    return exact or [name for name, each in known.items() if any(typed in one for one in each)]


class PresenterBar(QWidget):
    """Shows `hints`, or a field for one option of the scene while `typing` is set."""

    toggled = Signal()  # the field has opened or closed

    def __init__(self, tabs: Tabs) -> None:
        super().__init__()
        self._tabs = tabs
        self.typing: TypedOption | None = None
        self.hints = small_print(alignment=Qt.AlignmentFlag.AlignCenter)
        self._prompt, self._advice = ThemedLabel(wrap=False, bold=True), ThemedLabel(hue="muted")
        self._field, self._error = TextField(maxLength=_LONGEST_ENTRY), ErrorLabel()
        line = row(self._prompt, self._field, spacing=Space.LARGE, growing=[self._field])
        self._entry = container(column(line, self._advice, self._error, margin=Space.LARGE))
        styled(self._entry, kind="stage").setParent(self)
        self._entry.hide()
        self.setLayout(column(self.hints))
        self.hide()
        self._solver = Worker(self, "formula", lambda reason: self._say("", reason))
        self._field.textEdited.connect(self._list_matches)
        self._field.returnPressed.connect(self._submit)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_focus)

    def _follow_focus(self) -> None:
        if self.typing and self.window().focusWidget() is not self._field:
            self.close_field()

    def open_field(self, option: TypedOption, scale: float) -> None:
        """Ask for an option, in type that is `scale` times as large as usual."""
        for part in (self._prompt, self._field, self._advice, self._error):
            part.setFont(body_font(scale, bold=part is self._prompt))
        self._prompt.setText(option.prompt)
        named(self._field, "presenter_entry", option.prompt).clear()
        self._field.setPlaceholderText(f"Such as {option.example}")
        self._entry.setParent(self.parentWidget())
        self._entry.show()
        self._field.setFocus()
        self.typing = option
        self._list_matches()
        self.toggled.emit()

    def close_field(self) -> None:
        if self.typing:
            self.typing = None
            self._solver.cancel()
            self._tabs.current.plots.setFocus()
            self._entry.hide()
            self.toggled.emit()

    def _list_matches(self) -> None:
        assert self.typing is not None
        self._solver.cancel()
        text, titles = self._field.text().strip(), self.typing.titles
        matches = " · ".join(titles[name] for name in _found(text, titles)) if text else ""
        self._say(matches or "Enter applies it, and Esc cancels.")

    def _say(self, advice: str, error: str = "") -> None:
        """Show a line under the field. Both lie over the plots, so that those need not move."""
        self._advice.show_text(advice)
        self._error.show_text(error)
        height = self._entry.heightForWidth(self.width())
        self._entry.setGeometry(0, self.geometry().bottom() + 1 - height, self.width(), height)

    def _submit(self) -> None:
        """Solve the new scene first, so that a refusal leaves the text there to be corrected."""
        typing, text, store = self.typing, self._field.text().strip(), self._tabs.current.store
        if typing is None or not text:
            self.close_field()
            return
        found, scene, workspaces = _found(text, typing.titles), store.scene, self._tabs.entries

        def solve(_: Progress) -> dict[str, object]:
            if len(found) > 1:
                titles = quoted_list([typing.titles[name] for name in found])
                raise InputError(f"{quoted(text)} fits {titles}. Type more of the name.")
            options = {typing.option: found[0] if found else typing.parse(text)}
            kind_named(scene.kind, workspaces).solve(scene.changed(**options))
            return options

        def apply(options: dict[str, object]) -> None:
            self.close_field()
            store.edit(**options)

        self._say("Working…")
        self._solver.start(solve, apply)
