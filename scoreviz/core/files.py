"""Writes a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from scoreviz.core.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `path` only if the block ends well; an older file stays until then."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".scoreviz-{uuid.uuid4().hex}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            cause = "it is read-only" if target.is_file() else "it is not a regular file"
            raise InputError(f"Cannot write {path}: {cause}.")
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except FileNotFoundError:
        raise InputError(f"Cannot write {path}: its folder does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def refuse_input(source: Path, path: Path) -> None:
    if path.exists() and source.exists() and path.samefile(source):
        raise InputError(f"Cannot write {path}: it is the input, which is never overwritten.")
