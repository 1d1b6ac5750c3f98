import polars as pl
import pytest

from scoreviz.core.progress import Progress
from scoreviz.tables.files import open_table


@pytest.fixture
def read(tmp_path):
    """Saves this content, unless it is None, and returns all the cells of the file's table."""

    def read(content, name="scores.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table = open_table(tmp_path / name, Progress(), **options)
        return pl.concat(piece.cells for piece in table.pieces(Progress()))

    return read
