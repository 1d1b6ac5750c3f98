"""A full disk, a folder that cannot be written, an early exit and an unexpected error."""

import json
import os
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from helpers import DATA
from helpers.process import python
from helpers.scores import SCORES
from scoreviz.app.session import reporting_errors
from scoreviz.gui.dialogs.common import MessageWindow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and users")
WRITERS = [
    ("export", "a.png"),
    ("export", "a.scoreviz"),
    ("check", str(SCORES / "logreg.csv"), "--apply", "a.csv"),
    ("check", str(SCORES / "logreg.csv"), "--apply", "a.parquet"),
]


def command_after(setup, *arguments):
    """Runs the command in a process that has first run `setup`."""
    script = f"import os, sys, scoreviz.app.cli\n{setup}\nsys.exit(scoreviz.app.cli.main())"
    return python("-c", script, *arguments)


@pytest.mark.parametrize("arguments", WRITERS, ids=lambda arguments: arguments[-1])
def test_running_out_of_room_keeps_the_older_file(run, tmp_path, monkeypatch, arguments):
    import resource

    import scoreviz.plotting.export.figure  # noqa: F401 (matplotlib may write its cache of fonts)

    (older := tmp_path / arguments[-1]).write_text("older")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would cut it short
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        code, _, errors = run(*arguments[:-1], older)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (code, errors.count("\n")) == (2, 1), errors
    assert "too large" in errors
    assert list(tmp_path.iterdir()) == [older] and older.read_text() == "older"


def test_a_read_only_folder(tmp_path):
    (folder := tmp_path / "locked").mkdir(0o555)
    # Root may write anywhere, so it becomes nobody.
    setup = f"os.chdir({str(folder)!r})"
    if os.geteuid() == 0:
        setup += "; os.setuid(65534)"
    imports = "import gettext, locale, shutil, scoreviz.plotting.export.figure"  # while it may
    result = command_after(f"{imports}; {setup}", "export", "a.scoreviz")
    assert (result.returncode, result.stderr) == (
        2,
        "scoreviz: Cannot write a.scoreviz: Permission denied.\n",
    )
    assert not list(folder.iterdir())


LOGREG = str(SCORES / "logreg.csv")
MAP = str(DATA / "map-format-1.json")
PLACES = [
    ("export", "{}.csv"),
    ("explain", "--scene", "{}.scoreviz"),
    ("check", "{}.csv"),
    ("check", LOGREG, "--apply", "{}.csv"),
    ("check", LOGREG, "--figure", "{}.csv"),
    ("check", LOGREG, "--save-map", "{}.json"),
    ("check", LOGREG, "--label-file", "{}.csv"),
    ("apply", "{}.json", LOGREG, "a.csv"),
    ("apply", MAP, "{}.csv", "a.csv"),
    ("apply", MAP, str(SCORES / "proba.csv"), "--score", "1", "{}.csv"),
]


@pytest.mark.parametrize("name", ["x" * 300, "x/" * 3000, "no\nfolder/a", "\udcff/a"], ids=len)
@pytest.mark.parametrize("words", PLACES, ids=lambda words: words[0])
def test_a_name_that_cannot_be_used(run, tmp_path, monkeypatch, words, name):
    monkeypatch.chdir(tmp_path)
    code, _, errors = run(*(word.format(name) for word in words))
    assert (code, errors.count("\n")) == (2, 1) and "standard output" not in errors


def test_a_name_that_is_not_utf_8_is_read_and_written(run, tmp_path):
    source, rows, figure = (tmp_path / f"caf\udce9{end}" for end in (".csv", "2.csv", ".svg"))
    source.write_bytes((SCORES / "logreg.csv").read_bytes())
    code, _, errors = run("check", source, "--apply", rows, "--figure", figure)
    assert (code, errors) == (0, "") and rows.exists() and figure.exists()


_FULL = "scoreviz: Cannot write to standard output: No space left on device.\n"


@pytest.mark.parametrize("words", [["list"], ["--help"], ["check", LOGREG, "--json"]], ids=len)
def test_a_full_standard_output(run, words):
    with Path("/dev/full").open("w") as full, redirect_stdout(full):
        assert run(*words) == (2, "", _FULL)


def test_a_full_standard_output_is_not_reported_again_at_exit():
    result = command_after("os.dup2(os.open('/dev/full', os.O_WRONLY), 1)", "--help")
    assert (result.returncode, result.stderr) == (2, _FULL)


def test_a_console_that_has_no_greek():
    script = (
        "import numpy, scoreviz, scoreviz.app.cli\n"
        f"rows = numpy.loadtxt({LOGREG!r}, delimiter=',', skiprows=1).T\n"
        "text = f'{scoreviz.explain(link=\"probit\")}{scoreviz.check_scores(*rows)}'\n"
        "assert 'eta' in text and text.encode('cp1252')\n"
        f"scoreviz.app.cli.main(['check', {LOGREG!r}, '--json'])"
    )
    result = python("-c", script, PYTHONIOENCODING="cp1252")
    assert result.stdout.isascii() and json.loads(result.stdout)["rows"], result.stderr


# Each stops just before its file would be put in place, and says so.
_PAUSE = "import os, sys, time; os.fsync = lambda _: (print(file=sys.stderr), time.sleep(30))\n"
_WRITING_COMMAND = "from scoreviz.app.cli import main; sys.exit(main(['export', sys.argv[1]]))"
_WRITING_WINDOW = """
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import scoreviz.app.cli
from scoreviz.gui.dialogs.export import ExportDialog

def save():
    window = next(w for w in application.topLevelWidgets() if hasattr(w, "file_menu"))
    window.file_menu.export()
    window.findChild(ExportDialog).save_to(Path(sys.argv[1]))

application = QApplication([])
QTimer.singleShot(0, save)
sys.exit(scoreviz.app.cli.main([]))
"""


@pytest.mark.parametrize(
    ("script", "stop", "status"),
    [
        (_WRITING_COMMAND, signal.SIGTERM, -signal.SIGTERM),
        (_WRITING_COMMAND, signal.SIGINT, 130),
        (_WRITING_WINDOW, signal.SIGTERM, -signal.SIGTERM),
    ],
    ids=["terminated", "interrupted", "window"],
)
def test_a_signal_during_a_write_leaves_only_the_older_file(tmp_path, script, stop, status):
    (folder := tmp_path / "work").mkdir()
    (older := folder / "a.csv").write_text("older")
    screen = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    at_a_terminal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", at_a_terminal + _PAUSE + script, older]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=screen) as process:
        assert b"\n" in process.stderr
        assert len(list(folder.glob("*.part"))) == 1
        process.send_signal(stop)
        assert (process.wait(), process.stderr.read()) == (status, b"")
    assert list(folder.iterdir()) == [older] and older.read_text() == "older"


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
    window.file_menu.export()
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
    content = "score,label\n" + "".join(f"{k}.5,{k % 2}\n" for k in range(999)) * 200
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
        dialog = app.dialog(MessageWindow)
    app.click("copy_details")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert "--eta 2/3" in QApplication.clipboard().text()
    dialog.close()
    app.menu("undo")
    assert "1.099" in app.status
