"""From a path to a verdict."""

from dataclasses import dataclass

from scoreviz.check.reading.columns import Columns
from scoreviz.check.reading.rows import read_rows
from scoreviz.check.reading.table import Table
from scoreviz.check.verdict import Verdict, judge
from scoreviz.core.progress import Progress


@dataclass(frozen=True)
class CheckedFile:
    table: Table
    columns: Columns
    positive: str | None
    classes: tuple[str, ...]
    verdict: Verdict


def check_table(
    table: Table, columns: Columns, positive: str | None, progress: Progress
) -> CheckedFile:
    rows, positive, classes = read_rows(table, columns, positive, progress.part(0.1, 0.5))
    return CheckedFile(table, columns, positive, classes, judge(rows, progress.part(0.5, 1)))
