"""Opening, saving and exporting, in the real window."""

from fractions import Fraction
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from helpers import DATA
from helpers.scenes import open_scene
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.model.scene import Scene

FIXTURE = DATA / "format-1.scoreviz"


def test_save_drop_and_recent_files(app, tmp_path):
    app.type("eta", "2/3")
    app.menu("copy_command")
    assert QApplication.clipboard().text() == "scoreviz --eta 2/3 --loss logistic --link matched"
    app.menu("save_scene")
    app.pick_file(tmp_path / "mine")
    app.drop(FIXTURE)
    app.wait(lambda: not app.scene.quick)
    assert (app["weight"].value(), app["link_offset"].value()) == (4, -1)
    recent = app.window.file_menu.recent_menu
    recent.aboutToShow.emit()
    assert [Path(action.text()).name for action in recent.actions()] == [
        FIXTURE.name,
        "mine.scoreviz",
    ]
    recent.actions()[1].trigger()
    app.wait(lambda: app.scene == Scene(eta=Fraction(2, 3)))
    app.menu("undo")
    assert app.scene == open_scene(FIXTURE)


def test_a_refused_file_leaves_the_scene(app, tmp_path):
    (tmp_path / "new.scoreviz").write_text('{"format": 9, "eta": 0}')
    app.menu("open_scene")
    app.pick_file(tmp_path / "new.scoreviz")
    assert "format 9" in app.dialog(QMessageBox).text()
    assert app.scene == Scene()


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_a_stopped_export_keeps_the_older_file(app, tmp_path, how):
    (folder := tmp_path / "out").mkdir()
    (folder / "a.gif").write_text("older")
    app.menu("export")
    dialog = app.dialog(ExportDialog)
    app.choose(dialog.form.format, "gif")
    dialog.save_to(folder / "a.gif")
    app.wait(lambda: dialog.progress.value() > 0)
    app.click(dialog.cancel_button) if how == "cancel" else app.window.close()
    app.wait(lambda: len(list(folder.iterdir())) == 1)
    assert (folder / "a.gif").read_text() == "older"


def test_the_export_dialog_edits_style_and_words(app, tmp_path):
    app.menu("export")
    dialog = app.dialog(ExportDialog)
    form = dialog.form
    app.type(form.font_size.lineEdit(), "40", enter=False)
    app.wait(lambda: "40 pt" in dialog.error_label.text())
    app.type(form.font_size.lineEdit(), "7", enter=False)
    app.choose(form.look, "paper")
    form.setCurrentIndex(1)
    assert not form.show_titles.isChecked() and not form.show_caption.isChecked()
    app.click(form.show_titles)
    app.type(form.plot_titles["risk"], "Mine", enter=False)
    app.type(form.title, "Above", enter=False)
    app.wait(lambda: not dialog.preview.pixmap().isNull())
    dialog.save_to(tmp_path / "a.svg")
    app.wait((tmp_path / "a.svg").exists)
    svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert all(f"{words}</text>" in svg for words in (">Mine", ">Above", ">(a)", "to probability"))


def test_the_export_dialog_starts_from_the_last_export(app, tmp_path):
    app.menu("export")
    dialog = app.dialog(ExportDialog)
    app.choose(dialog.form.format, "svg")
    app.choose(dialog.form.look, "paper")
    dialog.save_to(tmp_path / "a.svg")
    app.wait(lambda: "a.svg" in app.text)
    app.menu("export")
    form = app.dialog(ExportDialog).form
    assert (form.format.currentData(), form.look.currentData()) == ("svg", "paper")
    assert not form.show_titles.isChecked()


def test_labels_are_edited_in_the_preview_and_reopen_with_the_figure(app, qtbot, tmp_path):
    app.menu("export")
    dialog = app.dialog(ExportDialog)
    form, preview = dialog.form, dialog.preview
    app.wait(lambda: preview.buttons)
    app.click(preview.buttons["link", "matching.name"])
    app.type(preview.editor, "sigmoid")
    app.wait(lambda: preview.buttons["link", "matching.name"].accessibleName() == "sigmoid")
    axis = preview.buttons["risk", "x_title"]
    for words, key in (("dropped", Qt.Key.Key_Escape), ("logit", Qt.Key.Key_Return)):
        axis.setFocus()
        qtbot.keyClick(axis, Qt.Key.Key_Return)
        qtbot.keyClicks(preview.editor, words)
        qtbot.keyClick(preview.editor, key)
        assert dialog.isVisible() and not preview.editor.isVisible()
        assert "dropped" not in form.new_names.values()
    form.more.unfold()
    app.click(form.switches["legend"])
    app.choose(form.theme, "grey")
    options = form.options()
    assert options["rename"] == {"matching link": "sigmoid", "risk:score t": "logit"}
    dialog.save_to(tmp_path / "a.svg")
    app.wait(lambda: "a.svg" in app.text)
    assert ">logit</text>" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    app.drop(tmp_path / "a.svg")
    app.wait(lambda: "Opened" in app.text)
    app.menu("export")
    assert app.dialog(ExportDialog).form.options() == options
