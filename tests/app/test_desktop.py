"""`scoreviz-gui`, in a process that has no standard streams, as under pythonw on Windows."""

import json
import sys
import tomllib

import pytest

from helpers import ROOT
from helpers.process import python
from helpers.scores import SCORES

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# For each start, reads the first window that shows the awaited text, and closes that window.
_SCRIPT = """
import json, pkgutil, sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit

entry, starts = sys.argv[1], json.loads(sys.argv[2])
output, application, deadline = sys.stdout, QApplication([]), time.monotonic() + 90

def look():
    for window in filter(lambda each: each.isVisible(), application.topLevelWidgets()):
        texts = [each.text() for each in window.findChildren(QLabel) if each.isVisible()]
        texts += [each.toPlainText() for each in window.findChildren(QPlainTextEdit)]
        seen.update(window=type(window).__name__, text=" ".join(texts))
        if awaited in seen["text"] or time.monotonic() > deadline:
            window.close()

timer = QTimer(interval=30, timeout=look)
timer.start()
for awaited, *words in starts:
    seen, sys.stdin, sys.stdout, sys.stderr = {}, None, None, None
    if awaited == "ModuleNotFoundError":
        sys.modules["scoreviz.gui.shell.window"] = None  # as in a broken installation
    status = pkgutil.resolve_name(entry)(words)
    print(json.dumps(seen | {"status": status}), file=output)
"""


@pytest.fixture
def start(tmp_path):
    """Starts the program once for each list: the text to await, and then the arguments."""

    def start(*starts):
        entry = _PROJECT["gui-scripts"]["scoreviz-gui"]
        settings = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
        result = python("-c", _SCRIPT, entry, json.dumps(starts, default=str), **settings)
        assert result.returncode == 0, result.stderr
        seen = list(map(json.loads, result.stdout.splitlines()))
        for (awaited, *_), each in zip(starts, seen, strict=True):
            assert awaited in each["text"]
        return [(each["window"], each["status"]) for each in seen]

    return start


def test_a_scene_under_its_options_a_score_file_and_a_lesson_open(start, run, tmp_path):
    run("export", scene := tmp_path / "my scene.scoreviz", "--loss", "exponential")
    lesson = sorted((ROOT / "resources" / "lessons").glob("*.toml"))[0]
    title = tomllib.loads(lesson.read_text(encoding="utf-8"))["title"]
    scores = SCORES / "logreg.csv"
    seen = start(["0.634", scene, "--link", "logistic"], ["logreg.csv", scores], [title, lesson])
    assert seen == [("MainWindow", 0)] * 3


def test_bad_input_help_and_a_broken_installation_are_dialogs(start):
    seen = start(
        ["Did you mean 'hinge'?", "--loss", "hinj"],
        ["There is no file gone.csv", "gone.csv"],
        ["--formula", "--help"],
        ["ModuleNotFoundError"],
    )
    assert seen == [("MessageWindow", status) for status in (2, 2, 0, 1)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_where_it_can():
    result = python("-c", "from scoreviz.app.desktop import main; raise SystemExit(main([]))")
    assert result.returncode == 2 and result.stderr.startswith("scoreviz: There is no display")
