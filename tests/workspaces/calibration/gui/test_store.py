import pytest
from PySide6.QtCore import QObject

from helpers import DATA
from helpers.scores import text
from scoreviz.workspaces.calibration.gui.store import CheckStore


@pytest.fixture
def store(qapp):
    owner = QObject()
    yield CheckStore(owner)


def settled(qtbot, store):
    qtbot.waitUntil(lambda: store.solved == store.scene and not store.worker.busy, timeout=20_000)
    return store.result


def test_a_question_names_its_role_and_keeps_what_is_known(qtbot, store):
    store.open(DATA / "cases" / "drawn_games.csv")
    asked = settled(qtbot, store)
    assert (asked.answers["skip_labels"], asked.reader.classes) == (["0.5"], ("0", "0.5", "1"))
    assert (asked.source.score, asked.source.label) == ("home_win_prob", "home_result")
    store.choose("skip_labels", "0.5")
    answered = settled(qtbot, store)
    assert (answered.answers, answered.checked.calibration.rows) == ({}, 398)
    assert answered.checked.how_read[0] == "Score: home_win_prob."


def test_a_separator_and_a_label_file_can_be_chosen(qtbot, store, tmp_path):
    (tmp_path / "a.txt").write_text(text("id:score", lambda t, y, k: f"{k}:{t}"))
    (tmp_path / "y.txt").write_text(text("died", lambda t, y, k: f"{y}"))
    store.open(tmp_path / "a.txt")
    assert "No column of numbers" in settled(qtbot, store).problem
    store.choose("separator", ":")
    assert list(settled(qtbot, store).answers) == ["label_file"]
    store.choose("label_file", tmp_path / "y.txt")
    found = settled(qtbot, store)
    assert (found.source.label, found.checked.calibration.rows) == ("died", 600)
