"""What the window writes never replaces what it has read."""

from itertools import product

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from helpers.scores import text


def test_no_output_replaces_an_input(app, tmp_path):
    files = {
        "scores.csv": text("score", lambda t, y, k: f"{t}"),
        "labels.csv": text("label", lambda t, y, k: f"{y}"),
    }
    for each, content in files.items():
        (tmp_path / each).write_text(content)
    app.drop(tmp_path / "scores.csv")
    app.wait(lambda: "only one column" in app.text and not app.store.worker.busy)
    app.store.choose("label_file", tmp_path / "labels.csv")
    app.wait(lambda: "Miscalibrated" in app.text and not app.store.worker.busy)

    def agree_to_replace():
        box = QApplication.activeModalWidget()
        QTest.mouseClick(box.button(QMessageBox.StandardButton.Yes), Qt.MouseButton.LeftButton)

    for name, (button, suffix) in product(files, [("apply", ".csv"), ("save_map", ".json")]):
        (link := tmp_path / f"link-{name}{suffix}").hardlink_to(tmp_path / name)
        app.click(button)
        app.dialog(QFileDialog)
        QTimer.singleShot(0, agree_to_replace)
        app.pick_file(link)
        refusal = f"{link.name}: it is the input, which is never overwritten"
        if button == "apply":  # which writes in the background
            app.wait(lambda refusal=refusal: refusal in app.text)
        else:
            box = app.dialog(QMessageBox)
            assert refusal in box.text()
            box.accept()
        assert link.read_text() == files[name]
