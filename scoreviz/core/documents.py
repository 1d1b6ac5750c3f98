"""What scene, lesson and map files share: a size limit, a format number and located errors."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scoreviz.core.errors import InputError, unknown_name


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of an InputError, or of a failure to read a file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or 'The file is damaged'}.") from None


def check_size(path: Path, limit: int) -> None:
    """Raise InputError unless the path is a regular file of at most `limit` bytes."""
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("That is not a regular file.")
    if size > limit:
        unit, name = (10**6, "MB") if limit >= 10**6 else (10**3, "kB")
        raise InputError(
            f"The file has {size / unit:,.0f} {name}, and the limit is {limit // unit:,} {name}."
        )


def parse_json(content: bytes | str, kind: str, **hooks: Any) -> Any:
    """Parse a JSON document, or raise InputError. `hooks` are those of `json.loads`."""
    try:
        return json.loads(content, **hooks)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The {kind} is damaged at {place} ({error.msg}).") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError(f"This is not a {kind}: it is not plain JSON text.") from None


def check_keys(
    found: Collection[str], owner: str, required: Collection[str], optional: Collection[str] = ()
) -> None:
    """Raise InputError for an unknown key or a missing one."""
    for key in found:
        if key not in required and key not in optional:
            raise unknown_name(f"key of the {owner},", key, [*required, *optional])
    for key in required:
        if key not in found:
            raise InputError(f"The {owner} lacks the key '{key}'.")


def check_format(found: object, kind: str, newest: int) -> None:
    """Raise InputError unless `found` is a format number from 1 to `newest`."""
    text = str(found) if isinstance(found, int | str) else ""
    if not (text.isascii() and text.isdigit() and len(text) < 9 and int(text)):
        raise InputError(f"This is not a {kind}: it needs a format number, such as {newest}.")
    if int(text) > newest:
        raise InputError(
            f"This {kind} has format {text}, from a newer scoreviz. "
            f"This one reads up to format {newest}, so upgrade it."
        )
