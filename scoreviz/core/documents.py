"""What scene files and lesson files share: a size limit, a format number and located errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scoreviz.core.errors import InputError


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where an error arose. A failure to read a file counts as one."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or 'The file is damaged'}.") from None


def check_size(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("That is not a regular file.")
    if size > limit:
        unit, name = (10**6, "MB") if limit >= 10**6 else (10**3, "kB")
        raise InputError(
            f"The file has {size / unit:,.0f} {name}, and the limit is {limit // unit:,} {name}."
        )


def check_format(found: object, kind: str, newest: int) -> None:
    text = str(found) if isinstance(found, int | str) else ""
    if not (text.isascii() and text.isdigit() and len(text) < 9 and int(text)):
        raise InputError(f"This is not a {kind}: it needs a format number, such as {newest}.")
    if int(text) > newest:
        raise InputError(
            f"This {kind} has format {text}, from a newer scoreviz. "
            f"This one reads up to format {newest}, so upgrade it."
        )
