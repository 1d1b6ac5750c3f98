"""Counts what a window holds. Linux only."""

import gc
import os
import sys
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsView


class Census(NamedTuple):
    qt_objects: int
    plot_items: int
    python_objects: int
    resident_mb: int


def census(window):
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return Census(
        len(window.findChildren(QObject)),
        sum(len(view.scene().items()) for view in window.findChildren(QGraphicsView)),
        sys.getallocatedblocks(),
        round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6),
    )
