"""Imports pyqtgraph without making PySide6 build every one of its classes.

PySide6 builds a class when it is first used. pyqtgraph copies all that `dir` lists into modules of
its own, which takes a twelfth of start-up. So `dir` lists nothing for that moment, and pyqtgraph's
modules look each name up on demand.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets


def import_pyqtgraph() -> None:
    if "pyqtgraph" in sys.modules:
        return
    originals = {"QtCore": QtCore, "QtGui": QtGui, "QtWidgets": QtWidgets}
    for name, original in originals.items():
        mirror = ModuleType(f"pyqtgraph.Qt.{name}")
        vars(mirror).update(__getattr__=partial(getattr, original), __dir__=partial(dir, original))
        sys.modules[mirror.__name__] = mirror
        vars(original)["__dir__"] = list
    try:
        import_module("pyqtgraph")
    finally:
        for original in originals.values():
            del vars(original)["__dir__"]
