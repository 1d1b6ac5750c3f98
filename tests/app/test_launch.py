"""Opening the window in a program that has, or names, another Qt binding."""

import pytest

from helpers.process import python

SHOW = """
import os, scoreviz
from PySide6.QtWidgets import QApplication
application = QApplication([])
window = scoreviz.show()
import pyqtgraph
print(pyqtgraph.Qt.QT_LIB, os.environ["PYQTGRAPH_QT_LIB"], window.isVisible(), flush=True)
os._exit(0)
"""
REFUSED = """
import scoreviz
try:
    scoreviz.show()
except scoreviz.InputError as error:
    print(error)
"""


@pytest.fixture
def with_pyqt(tmp_path):
    """Runs a program that can import an empty package named PyQt6."""
    (tmp_path / "PyQt6").mkdir()
    for name in ("__init__", "QtCore"):
        (tmp_path / "PyQt6" / f"{name}.py").touch()
    return lambda program: python(
        "-c",
        f"import sys; sys.path.append({str(tmp_path)!r})\n{program}",
        QT_QPA_PLATFORM="offscreen",
        PYQTGRAPH_QT_LIB="PyQt6",
        XDG_CONFIG_HOME=str(tmp_path),
    )


def test_the_window_opens_when_pyqtgraph_would_have_chosen_pyqt(with_pyqt):
    result = with_pyqt(f"import PyQt6\n{SHOW}")
    assert result.stdout == "PySide6 PyQt6 True\n", result.stderr


def test_a_loaded_pyqt_is_refused_in_one_line(with_pyqt):
    result = with_pyqt(f"import PyQt6.QtCore\n{REFUSED}")
    assert result.stdout.count("\n") == 1 and "cannot share a process with PyQt6" in result.stdout
