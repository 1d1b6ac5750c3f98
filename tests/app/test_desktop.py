"""`scoreviz-gui`, in a process that has no standard streams, as under pythonw on Windows."""

import json
import sys
import tomllib

import pytest

from helpers import ROOT
from helpers.process import python
from helpers.scores import SCORES

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Reads the first window that shows the awaited text, or gives up on it, and closes that window.
_SCRIPT = """
import json, pkgutil, sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit

entry, awaited, prelude, *words = sys.argv[1:]
output, sys.stdin, sys.stdout, sys.stderr = sys.stdout, None, None, None
exec(prelude)
application, seen, deadline = QApplication([]), {}, time.monotonic() + 60

def look():
    for window in filter(lambda each: each.isVisible(), application.topLevelWidgets()):
        texts = [each.text() for each in window.findChildren(QLabel) if each.isVisible()]
        texts += [each.toPlainText() for each in window.findChildren(QPlainTextEdit)]
        seen.update(window=type(window).__name__, text=" ".join(texts))
        if awaited in seen["text"] or time.monotonic() > deadline:
            window.close()

timer = QTimer(interval=100, timeout=look)
timer.start()
status = pkgutil.resolve_name(entry)(words)
json.dump(seen | {"status": status}, output)
"""


@pytest.fixture
def start(tmp_path):
    def start(awaited, *words, prelude=""):
        entry = _PROJECT["gui-scripts"]["scoreviz-gui"]
        settings = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
        result = python("-c", _SCRIPT, entry, awaited, prelude, *map(str, words), **settings)
        assert result.returncode == 0, result.stderr
        seen = json.loads(result.stdout)
        assert awaited in seen["text"]
        return seen["window"], seen["status"]

    return start


def test_a_scene_opens_under_its_options(start, run, tmp_path):
    run("export", scene := tmp_path / "my scene.scoreviz", "--loss", "exponential")
    assert start("0.634", scene, "--link", "logistic") == ("MainWindow", 0)


def test_a_score_file_and_a_lesson_open(start):
    assert start("logreg.csv", SCORES / "logreg.csv") == ("MainWindow", 0)
    lesson = sorted((ROOT / "resources" / "lessons").glob("*.toml"))[0]
    title = tomllib.loads(lesson.read_text(encoding="utf-8"))["title"]
    assert start(title, lesson) == ("MainWindow", 0)


def test_bad_input_is_a_dialog(start):
    assert start("Did you mean 'hinge'?", "--loss", "hinj") == ("MessageWindow", 2)
    assert start("There is no file gone.csv", "gone.csv") == ("MessageWindow", 2)


def test_help_is_a_dialog(start):
    assert start("--formula", "--help") == ("MessageWindow", 0)


def test_a_broken_installation_is_a_dialog(start):
    prelude = "sys.modules['scoreviz.gui.shell.window'] = None"
    assert start("ModuleNotFoundError", prelude=prelude) == ("MessageWindow", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_where_it_can():
    result = python("-c", "from scoreviz.app.desktop import main; raise SystemExit(main([]))")
    assert result.returncode == 2 and result.stderr.startswith("scoreviz: There is no display")
