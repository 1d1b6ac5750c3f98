"""What the window shows of a model with more than two classes."""

import numpy as np
import polars as pl
import pytest
import scipy
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx
from scipy.special import expit, softmax

from helpers.driver import LEFT
from helpers.many_classes import drawn
from helpers.scores import SCORES
from scoreviz import load_map
from scoreviz.gui.dialogs.export import ExportDialog

NAMES = ["cat", "$1 or $2", "fox", "owl"]
Z, Y = drawn(3000, 4)


@pytest.fixture
def shown(app, tmp_path):
    table = pl.DataFrame(2 * Z, NAMES).with_columns(label=np.array(NAMES)[Y])
    table.write_csv(tmp_path / "animals.csv")
    app.drop(tmp_path / "animals.csv")
    app.wait(lambda: "overconfident" in app.text)
    return app


def test_the_fix_is_copied_saved_and_exported(shown, tmp_path):
    assert {"as you read them now", "with the fix\ncross-validated"} <= set(
        shown.labels("reliability")
    )
    shown.click("copy_python")
    names = {"numpy": np, "scipy": scipy, "score": 2 * Z}
    exec(QApplication.clipboard().text(), names)
    assert names["p"] == approx(softmax(Z, axis=1), abs=0.03)

    shown.click("save_map")
    shown.pick_file(tmp_path / "map.json")
    assert load_map(tmp_path / "map.json").probabilities(2 * Z) == approx(names["p"])

    shown.click("export_button")
    shown.dialog(ExportDialog).save_to(tmp_path / "check.svg")
    shown.wait((tmp_path / "check.svg").exists)
    assert "$1 or $2" in (tmp_path / "check.svg").read_text(encoding="utf-8")


def test_another_map_from_the_table_and_then_a_file_of_two_classes(shown):
    shown.click("maps_fold")
    assert not shown["explore"].isVisible()
    assert not shown["threshold_fold"].isVisible()
    table = shown["candidates"]
    (cell,) = table.findItems("sigmoid:", Qt.MatchFlag.MatchStartsWith)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(cell).center())
    assert "the sigmoid map" in shown.labels("reliability")
    p = expit(2 * Z) / expit(2 * Z).sum(axis=1, keepdims=True)
    assert table.item(cell.row(), 1).text() == f"{-np.log(p[np.arange(len(Y)), Y]).mean():.4f}"

    shown.drop(SCORES / "gb_exponential.csv")
    shown.wait(lambda: "half-log-odds" in shown.text)
    assert shown["explore"].isVisible()
    assert table.horizontalHeaderItem(table.columnCount() - 1).text() == "Discrimination"
