"""A full disk, a folder that cannot be written, an early exit and an unexpected error."""

import os
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from helpers.process import python
from helpers.scores import SCORES
from scoreviz.gui.dialogs.error import ErrorDialog, reporting_errors

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and users")
WRITERS = [
    ("export", "a.png"),
    ("export", "a.scoreviz"),
    ("check", str(SCORES / "logreg.csv"), "--apply", "a.csv"),
    ("check", str(SCORES / "logreg.csv"), "--apply", "a.parquet"),
]


def command_after(setup, *arguments):
    """Runs the command in a process that has first run `setup`."""
    script = (
        "import os, resource, sys, scoreviz.cli, scoreviz.export.figure\n"
        f"{setup}\nsys.exit(scoreviz.cli.main(sys.argv[1:]))"
    )
    return python("-B", "-c", script, *arguments)


@pytest.mark.parametrize("arguments", WRITERS, ids=lambda arguments: arguments[-1])
def test_running_out_of_room_keeps_the_older_file(tmp_path, arguments):
    (older := tmp_path / arguments[-1]).write_text("older")
    no_room = "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    result = command_after(no_room, *arguments[:-1], str(older))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert "too large" in result.stderr
    assert list(tmp_path.iterdir()) == [older] and older.read_text() == "older"


def test_a_read_only_folder(tmp_path):
    (folder := tmp_path / "locked").mkdir(0o555)
    # Root may write anywhere, so it becomes nobody.
    setup = f"os.chdir({str(folder)!r})"
    if os.geteuid() == 0:
        setup += "; os.setuid(65534)"
    result = command_after(f"import gettext, locale, shutil; {setup}", "export", "a.scoreviz")
    assert (result.returncode, result.stderr) == (
        2,
        "scoreviz: Cannot write a.scoreviz: Permission denied.\n",
    )
    assert not list(folder.iterdir())


_CLOSE_WHILE_WORKING = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
import scoreviz
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.worker import Worker

application = QApplication([])
window, path = scoreviz.show(), Path(sys.argv[1])
if path.suffix == ".gif":
    window.export()
    window.findChild(ExportDialog).save_to(path)
else:
    window.open(path)
for worker in window.findChildren(Worker):
    worker.progressed.connect(window.close)
application.exec()
"""


@pytest.mark.parametrize("name", ["sweep.gif", "scores.csv"])
def test_closing_the_window_during_work_exits_cleanly(tmp_path, name):
    (folder := tmp_path / "work").mkdir()
    content = "score,label\n" + "".join(f"{k}.5,{k % 2}\n" for k in range(999)) * 2000
    (folder / name).write_text(content)
    screen = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
    result = python("-c", _CLOSE_WHILE_WORKING, str(folder / name), **screen)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    assert [path.read_text() == content for path in folder.iterdir()] == [True]


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_shows_its_details_and_the_scene_survives(app):
    app.type("eta", "2/3")
    with reporting_errors(app.window):
        QTimer.singleShot(0, lambda: 1 / 0)
        dialog = app.dialog(ErrorDialog)
    app.click("copy_details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert "--eta 2/3" in QApplication.clipboard().text()
    dialog.close()
    app.menu("undo")
    assert "1.099" in app.status
