"""Options, each declared once as a field of a dataclass.

    noise: float = number(0.0, "The label noise", 0, 0.5, "The probability of a flipped label.")

The flag, the keyword and its validation, `help()`, the key in scene files and lessons, and
"Copy as command" all follow from that field. Use `number`, `switch`, or `option` for anything else.
"""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from fractions import Fraction
from functools import cache
from inspect import cleandoc
from typing import Any, TypeVar

from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.numbers import exact_text, parse_between, parse_whole_number, short_text

Reader = Callable[[Any], Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def as_given(value: object) -> object:
    """Leave a value unread, because its meaning depends on other options."""
    return value


def plain(value: object) -> object:
    """Return a value as JSON can hold it, without rounding."""
    if type(value) is tuple:
        return [plain(each) for each in value]
    if isinstance(value, Fraction):
        return exact_text(value)
    return value if isinstance(value, int | float | None) else str(value)


@dataclass(frozen=True)
class Option:
    """The declaration of one option.

    Attributes
    ----------
    help : str
        Whole sentences, shown by both `--help` and `help()`.
    name, default
        The keyword and its default. A field supplies both.
    read : callable
        Turns what a user gave into the field's value, or raises InputError.
    write : callable
        Turns the field's value into a plain one that `read` takes.
    takes : str
        The type that the keyword takes, for `help()`.
    metavar : str, optional
        What stands for the value in `--help`.
    flag : str, optional
        The flag without its dashes, if that is not the name. '' means that there is no flag.
    repeated : bool
        Whether the flag may be repeated. Its name then works as a keyword too.
    sets : bool, optional
        The value that the flag sets, if the flag takes none.
    reversible : bool
        Whether both --NAME and --no-NAME exist, so that either can override a saved value.
    always_copied : bool
        Whether "Copy as command" names the option even at its default.
    limits : pair of float, optional
        The least and the greatest value of a number.
    companions : tuple of Option
        Options with no field of their own, which help to set this one.
    """

    help: str
    name: str = ""
    default: Any = None
    read: Reader = as_given
    write: Callable[[Any], object] = plain
    takes: str = "str"
    metavar: str | None = None
    flag: str | None = None
    repeated: bool = False
    sets: bool | None = None
    reversible: bool = False
    always_copied: bool = False
    limits: tuple[float, float] | None = None
    companions: tuple["Option", ...] = ()

    @property
    def flag_name(self) -> str:
        """The flag without its dashes, or '' if there is none."""
        usual = ("no-" if self.sets is False else "") + self.name.replace("_", "-")
        return usual if self.flag is None else self.flag

    @property
    def keywords(self) -> tuple[str, ...]:
        """The keywords that set this option: its name, and the name of a repeated flag."""
        singular = self.flag_name.replace("-", "_") if self.repeated else self.name
        return tuple(dict.fromkeys((singular, self.name)))

    @property
    def is_optional(self) -> bool:
        """Whether the default is to have no value, which None then asks for."""
        return self.default in (None, ())


def option(default: Any, read: Reader, help: str, **details: Any) -> Any:
    """Return a dataclass field that is an option. `details` are further attributes of `Option`."""
    return field(default=default, metadata={Option: Option(help, read=read, **details)})


def number(
    default: Any, title: str, low: float, high: float, help: str, kind: type = float, **details: Any
) -> Any:
    """Return a field for an int, float or Fraction between two limits. Errors call it `title`."""

    def read(value: object) -> object:
        return kind((parse_whole_number if kind is int else parse_between)(value, title, low, high))

    help += f" It is from {short_text(Fraction(str(low)))} to {short_text(Fraction(str(high)))}."
    takes = "int" if kind is int else "number"
    return option(default, read, help, takes=takes, limits=(low, high), **details)


def switch(default: bool, title: str, help: str, **details: Any) -> Any:
    """Return a field that is true or false. Its flag is --NAME, or --no-NAME if it starts true."""

    def read(value: object) -> bool:
        if not isinstance(value, bool):
            raise InputError(f"{title} must be true or false, not {quoted(value)}.")
        return value

    return option(default, read, help, takes="bool", sets=not default, **details)


def listed(value: object) -> Sequence[Any]:
    """Return the values of a repeated option, which may have been given just one."""
    return value if isinstance(value, Sequence) and not isinstance(value, str) else [value]


def pairs(value: object, expected: str) -> dict[Any, Any]:
    """Read a mapping, or texts such as 'NAME=VALUE'. Anything else raises the error `expected`."""
    if isinstance(value, Mapping):
        return dict(value)
    if not all(isinstance(each, str) and "=" in each for each in listed(value)):
        raise InputError(expected)
    return dict(each.split("=", 1) for each in listed(value))


@cache
def declared(owner: type) -> tuple[Option, ...]:
    """Return the options of a dataclass: its own, and then those that it inherits.

    A subclass changes only the default of an option by assigning a plain value to its field.
    """
    found: dict[str, Option] = {}
    for each_class in filter(is_dataclass, owner.__mro__):
        for each in fields(each_class):
            if Option in each.metadata and each.name in each_class.__annotations__:
                named = replace(
                    each.metadata[Option], name=each.name, default=getattr(owner, each.name)
                )
                for new in (named, *named.companions):
                    found.setdefault(new.name, new)
    return tuple(found.values())


@cache
def _by_keyword(owner: type) -> dict[str, Option]:
    return {keyword: each for each in declared(owner) for keyword in each.keywords}


def read_options(owner: type, given: Mapping[str, object]) -> dict[str, Any]:
    """Validate keywords, and return their values by the name of each option."""
    known, values = _by_keyword(owner), {}
    for keyword, value in given.items():
        each = look_up("option", keyword, known)
        values[each.name] = each.default if value is None and each.is_optional else each.read(value)
    return values


def write_options(owner: type, instance: object) -> dict[str, Any]:
    """Return the plain value of each option that is a field of `owner`."""
    stored = {each.name for each in fields(owner)}
    return {
        each.name: each.write(getattr(instance, each.name))
        for each in declared(owner)
        if each.name in stored
    }


def documented(options: Iterable[Option]) -> Callable[[_Function], _Function]:
    """Return a decorator that lists the options in place of '{options}' in a docstring."""

    def entry(each: Option) -> str:
        default = "optional" if each.is_optional else f"default {each.write(each.default)!r}"
        text = textwrap.indent(textwrap.fill(each.help, 88), "    ")
        return f"{', '.join(each.keywords)} : {each.takes}, {default}\n{text}"

    def decorate(function: _Function) -> _Function:
        entries = "\n".join(entry(each) for each in options if each.flag_name)
        function.__doc__ = cleandoc(function.__doc__ or "").replace("{options}", entries)
        return function

    return decorate
