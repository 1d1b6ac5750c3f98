"""Writes a file whole or not at all."""

import atexit
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from scoreviz.core.errors import InputError

_STOPPING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
_drafts: set[Path] = set()  # being written, in any thread
_starting_draft = threading.RLock()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream that replaces the file at `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".scoreviz-{os.urandom(16).hex()}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            cause = "it is read-only" if target.is_file() else "it is not a regular file"
            raise InputError(f"Cannot write {path}: {cause}.")
        with _starting_draft:
            _drafts.add(draft)
            stream = draft.open("xb")
        with stream:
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
        _drafts.discard(draft)


@atexit.register  # a second Ctrl+C ends the process without waiting for a thread that writes
def _remove_drafts() -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def tidy_when_stopped() -> Iterator[None]:
    """Remove half-written files before a signal such as SIGTERM ends the process."""

    def stop(number: int, _frame: object) -> None:
        with _starting_draft:
            _remove_drafts()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    # A signal that a host program handles, or that nohup ignores, is left alone.
    fatal = [each for each in _STOPPING_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def refuse_input(path: Path, *inputs: Path | None) -> None:
    """Raise InputError if writing to `path` would overwrite one of the inputs.

    They are compared as files, so that no link hides it. An input of - is whatever file was
    redirected to standard input.
    """
    for source in filter(None, inputs):
        try:
            status = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
            is_input = os.path.samestat(status, path.stat())
        except (OSError, ValueError, AttributeError):  # reading or writing will name the cause
            continue
        if is_input:
            raise InputError(f"Cannot write {path}: it is the input, which is never overwritten.")


def file_name(path: Path) -> str:
    """Return what a message calls this file."""
    return "standard input" if str(path) == "-" else str(path)
