"""Making a loss for a link, and shaping the Beta family, in the real window."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from helpers.driver import CONTROL, text_of
from scoreviz.model.training.demonstrations import FIRST_SCENE


def cure(app, button, place):
    """Open the banner's menu, click the rule at this place, and return its words."""
    menu, words = app[button].menu(), []

    def pick():
        words.append((action := menu.actions()[place]).text())
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())

    menu.aboutToShow.connect(lambda: QTimer.singleShot(0, pick))
    app.click(button)
    app.wait(lambda: words)
    app.window.activateWindow()
    return words[0]


def test_the_second_cure_makes_a_loss_that_outlives_its_link(open_window):
    app = open_window(loss="exponential", link="probit")
    assert cure(app, "make_loss", 1) == "Brier rule"
    assert "Link matches" in app.status and "0.674" in app.status
    assert not app["make_loss"].isVisible()
    assert app["loss"].currentText() == "Brier rule"
    app.choose("link", "logistic")
    assert "Link mismatch" in app.status and "0.674" in app.status
    assert "Made for the link probit" in app.text
    app.press(Qt.Key.Key_Z, CONTROL)
    app.press(Qt.Key.Key_Z, CONTROL)
    assert app["loss"].currentData() == "exponential"


def test_the_cure_says_that_it_removes_a_class_weight(open_window):
    app = open_window(link="probit", weight=3)
    assert cure(app, "make_loss", 0) == "Log rule, with no class weight"
    assert "Link matches" in app.status


def test_a_rule_that_cannot_serve_says_why_and_changes_nothing(open_window):
    app = open_window(link="linear")
    before = app.scene
    cure(app, "make_loss", 0)
    assert "Brier rule stays finite" in app.dialog(QMessageBox).text()
    assert app.scene == before


def test_the_lists_of_losses_offer_the_rules(open_window):
    app = open_window(compare="hinge")
    app.choose("loss", "log rule")
    assert "named or typed link" in app.text
    assert app["loss"].currentData() == "logistic"
    app.choose("link", "probit")
    app.choose("compare_1", "boosting rule")
    assert [str(each) for each in app.scene.compare] == ["boosting rule for probit"]


def test_train_offers_the_second_cure(open_window):
    app = open_window(showing=FIRST_SCENE)
    app.wait(lambda: app.store.complete)
    cure(app, "train_make_loss", 2)
    app.wait(lambda: "Link matches" in text_of(app["train_status"]))
    assert str(app.scene.loss) == "boosting rule for logistic"


def test_the_beta_familys_weight_function_is_one_click_away(app):
    assert not app["weights"].isVisible()
    app.choose("loss", "beta")
    app.click("weights")
    app.type("loss_alpha", "2")
    assert app.plot("weight_function").content.mark("weight").y == pytest.approx(3)
    assert not app["weights"].isVisible()


def test_both_cures_stay_in_sight_at_every_width(open_window):
    app = open_window(link="probit")
    status = app["status"]
    for width in (900, 960, 500, 1100, 760):
        app.window.resize(width, 700)
        QApplication.processEvents()
        app.wait(lambda: status.height() == status.sizeHint().height())
        for each in (app["use_matching_link"], app["make_loss"]):
            assert each.visibleRegion().boundingRect().width() >= each.sizeHint().width()


def test_choosing_a_rule_again_makes_the_loss_for_the_present_link(open_window):
    app = open_window(loss="log rule for probit", link="cloglog")
    app.choose("loss", "log rule")
    assert str(app.scene.loss) == "log rule for cloglog"
