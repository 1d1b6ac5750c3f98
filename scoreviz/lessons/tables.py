"""A table of a lesson file, with its keys and their types checked."""

from typing import Any

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, unknown_name
from scoreviz.lessons.latex import vet_markup
from scoreviz.lessons.prose import Markup

Keys = dict[str, type | tuple[type, ...]]

NUMBER = (str, int)  # decimals are read as text
_KINDS: dict[object, str] = {
    str: "text in quotes",
    dict: "a table",
    list: "a list",
    bool: "true or false",
    NUMBER: "a number",
    (str, list): "text in quotes, or a list of texts",
}


class Table(dict[str, Any]):
    def __init__(
        self, table: object, keys: Keys, required: tuple[str, ...], *, plain: bool = True
    ) -> None:
        if not isinstance(table, dict):
            raise InputError(f"This must be a table with {' and '.join(required)}.")
        for key, value in table.items():
            if key not in keys:
                raise unknown_name("key", key, keys)
            if not isinstance(value, keys[key]):
                raise InputError(f"'{key}' must be {_KINDS[keys[key]]}.")
        for key in required:
            if key not in table:
                raise InputError(f"'{key}' is missing.")
        super().__init__(table)
        self.plain = plain

    def text(self, key: str) -> str:
        """The text under this key, or none."""
        with located(key):
            return self.as_text(self.get(key, ""))

    def as_text(self, written: object) -> str:
        if not isinstance(written, str):
            raise InputError("This must be text in quotes.")
        if self.plain:
            return written
        vet_markup(markup := Markup(written))
        return markup
