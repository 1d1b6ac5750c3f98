"""Reads bytes from a stream or an archive, within a limit and with a chance to cancel."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Protocol

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.tables.table import PIECE_BYTES


class _Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


def blocks(stream: _Stream, limit: int, progress: Progress) -> Iterator[bytes]:
    """Yield a stream's bytes, and raise InputError once there are more than `limit`."""
    size = 0
    while block := stream.read(PIECE_BYTES):
        progress.check()
        if (size := size + len(block)) > limit:
            raise InputError(f"The content is longer than the limit of {limit // 10**6:,} MB.")
        yield block


def read_all(stream: _Stream, limit: int, progress: Progress) -> bytes:
    """Return a stream's bytes, of which there may be at most `limit`."""
    content = io.BytesIO()  # joining a list of blocks would hold everything twice
    content.writelines(blocks(stream, limit, progress))
    return content.getvalue()


def archive_parts(
    content: bytes, kind: str, limit: int, progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each part of a ZIP archive, which unpacks to at most `limit`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limit:
                raise InputError(f"The file unpacks to over the limit of {limit // 10**6:,} MB.")
            for part in archive.infolist():
                with archive.open(part) as stream:
                    yield part.filename, read_all(stream, limit, progress)
    except InputError:
        raise
    # zipfile raises RuntimeError for a password, and for a version or method that it lacks.
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise InputError(f"The {kind} is damaged, or protected by a password.") from None
