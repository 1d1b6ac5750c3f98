"""A file belongs to the scene that came from it: Ctrl+S never writes another scene there."""

from fractions import Fraction

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from helpers.driver import CONTROL
from helpers.scenes import open_scene
from scoreviz.model.training.demonstrations import DEMONSTRATIONS

Key = Qt.Key


def open_file(app, path):
    app.drop(path)
    app.wait(lambda: not app.window.file_menu.reader.busy)


def press(app, key, modifier=CONTROL):
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow)
    app.window.workspace.plots.setFocus()
    app.press(key, modifier)


def next_workspace(app):
    press(app, Key.Key_F2, Qt.KeyboardModifier.NoModifier)


def assert_saving_asks(app, path):
    before = path.read_bytes()
    assert app.window.windowTitle() == "scoreviz"
    press(app, Key.Key_S)
    app.dialog(QFileDialog).reject()
    assert path.read_bytes() == before


def assert_saves_to(app, path):
    assert app.window.windowTitle() == f"{path.name} – scoreviz"
    path.unlink()
    press(app, Key.Key_S)
    assert open_scene(path) == app.store.scene


@pytest.fixture
def mine(app, tmp_path):
    """An explorer scene's file, open in the window."""
    (path := tmp_path / "mine.scoreviz").write_text('{"format": 1, "eta": "1/3"}')
    open_file(app, path)
    return path


@pytest.fixture
def trained(app, mine, tmp_path):
    """A Train scene's file, saved from the window after `mine` was opened."""
    next_workspace(app)
    press(app, Key.Key_S)
    app.pick_file(path := tmp_path / "trained.scoreviz")
    return path


def test_each_workspace_has_its_own_file(app, mine, trained):
    assert open_scene(mine).eta == Fraction(1, 3)
    assert_saves_to(app, trained)
    next_workspace(app)
    assert_saving_asks(app, trained)
    next_workspace(app)
    next_workspace(app)
    app.type("eta", "0.9")
    assert_saves_to(app, mine)


def test_a_lesson_and_what_it_leaves_have_no_file(app, mine):
    app.menu("lesson_1")
    assert_saving_asks(app, mine)
    app.window.docks.lesson.close()
    assert_saving_asks(app, mine)


def test_a_demonstration_has_no_file(app, trained):
    app.menu(f"demonstrate_{list(DEMONSTRATIONS)[-1]}")
    assert_saving_asks(app, trained)
    press(app, Key.Key_Z)
    assert_saves_to(app, trained)


def test_a_scene_from_another_workspace_has_no_file(app, mine, trained):
    app.wait(lambda: app.window.workspace.exportable())
    app.drag("probability", (0.5, 0.5))
    app.wait(app["eta"].isVisible)
    assert_saving_asks(app, mine)


def test_a_picture_is_not_saved_over_nor_saved_to_the_file_before(app, mine, tmp_path, run):
    run("export", picture := tmp_path / "figure.svg", "--eta", "0.9")
    open_file(app, picture)
    assert app.store.scene.eta == Fraction(9, 10)
    assert_saving_asks(app, mine)


def test_undo_and_redo_across_an_open_bring_back_each_file(app, mine, tmp_path):
    (other := tmp_path / "other.scoreviz").write_text('{"format": 1, "eta": "1/5"}')
    open_file(app, other)
    press(app, Key.Key_Z)
    assert_saves_to(app, mine)
    press(app, Key.Key_Y)
    assert_saves_to(app, other)
    press(app, Key.Key_Z)
    press(app, Key.Key_Z)
    assert_saving_asks(app, mine)


def test_undoing_an_edit_keeps_the_file_that_it_was_saved_to(app, tmp_path):
    app.type("eta", "0.9")
    press(app, Key.Key_S)
    app.pick_file(path := tmp_path / "new.scoreviz")
    press(app, Key.Key_Z)
    assert_saves_to(app, path)


def test_a_file_that_another_scene_was_saved_to_is_given_up(app, mine):
    next_workspace(app)
    press(app, Key.Key_S)
    mine.unlink()  # spares the question whether to replace it
    app.pick_file(mine)
    for _ in range(3):
        next_workspace(app)
    assert_saving_asks(app, mine)
