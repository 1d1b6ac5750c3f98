"""What the window writes never replaces what it has read."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from helpers.scores import text


@pytest.mark.parametrize("name", ["scores.csv", "labels.csv"])
@pytest.mark.parametrize(("button", "link"), [("apply", "link.csv"), ("save_map", "link.json")])
def test_no_output_replaces_an_input(app, tmp_path, name, button, link):
    files = {
        "scores.csv": text("score", lambda t, y, k: f"{t}"),
        "labels.csv": text("label", lambda t, y, k: f"{y}"),
    }
    for each, content in files.items():
        (tmp_path / each).write_text(content)
    (tmp_path / link).hardlink_to(tmp_path / name)
    app.drop(tmp_path / "scores.csv")
    app.wait(lambda: "only one column" in app.text and not app.store.worker.busy)
    app.store.choose("label_file", tmp_path / "labels.csv")
    app.wait(lambda: "Miscalibrated" in app.text and not app.store.worker.busy)
    app.click(button)

    def agree_to_replace():
        box = QApplication.activeModalWidget()
        QTest.mouseClick(box.button(QMessageBox.StandardButton.Yes), Qt.MouseButton.LeftButton)

    app.dialog(QFileDialog)
    QTimer.singleShot(0, agree_to_replace)
    app.pick_file(tmp_path / link)
    if button == "apply":  # which writes in the background
        app.wait(lambda: "never overwritten" in app.text)
    else:
        assert "never overwritten" in app.dialog(QMessageBox).text()
    assert (tmp_path / link).read_text() == files[name]
