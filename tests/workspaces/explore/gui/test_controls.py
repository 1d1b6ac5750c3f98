"""Comparing losses, sliders, formulas and definitions, in the real window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QScrollBar, QSlider, QToolTip

from helpers.driver import LEFT, text_of
from scoreviz.gui.widgets.typeset import NamedFormula


def compared(app):
    return [str(each) for each in app.scene.compare]


def slider_of(app, name):
    return app[name].parentWidget().findChild(QSlider)


def test_the_first_screen_is_folded_and_needs_no_scrolling(open_window):
    app = open_window(loss="exponential", link="logistic")
    app.wait(lambda: app["loss_formula"].pictures)
    assert not any(app[name].isVisible() for name in ("weight", "link_scale", "add_compared"))
    assert not any(bar.isVisible() for bar in app.window.findChildren(QScrollBar))
    bottom = app["status"].mapTo(app.window, app["status"].rect().bottomLeft()).y()
    assert bottom <= app.plot("risk").mapTo(app.window, QPoint()).y()


def test_the_focal_family_is_three_clicks(open_window):
    app = open_window(loss="focal")
    app.click("compare_fold")
    for _ in range(3):
        app.click("add_compared")
    assert compared(app) == ["focal:gamma=0", "focal:gamma=1", "focal:gamma=5"]
    app.type("compare_1_gamma", "1")  # it would merge with the next row
    assert compared(app)[:2] == ["focal:gamma=0", "focal:gamma=1"]
    app.click("remove_compare_2")
    assert compared(app) == ["focal:gamma=0", "focal:gamma=5"]
    assert app["compare_2_gamma"].value() == 5
    for _ in range(3):
        app.click("add_compared")
    assert len(compared(app)) == 5 and not app["add_compared"].isVisible()


def test_a_typed_loss_can_be_compared(open_window):
    app = open_window(compare="exponential")
    app.choose("compare_1", "formula")
    app.type("compare_1_formula", "(1 - t)^2")
    app.wait(lambda: compared(app) == ["(1 - t)^2"])
    assert app.store.result.compared[0].minimizer.score == pytest.approx(0.5)


def test_a_click_on_a_slider_goes_there_and_undoes_as_one(open_window):
    app = open_window(loss="exponential", link="logistic")
    app.click("shift_fold")
    slider = slider_of(app, "link_scale")
    QApplication.processEvents()
    QTest.mouseClick(slider, LEFT, pos=QPoint(slider.width() - 2, slider.height() // 2))
    assert str(app.scene.link) == "logistic:scale=10"
    app.menu("undo")
    for _ in range(12):
        QTest.keyClick(slider, Qt.Key.Key_Right)
    assert app["link_scale"].value() == 2 and "Link matches" in app.status
    app.choose("link", "matched")
    assert not slider.isEnabled()


def test_the_matching_link_is_written_beside_a_wrong_one(open_window):
    app = open_window(loss="exponential", link="logistic")

    def written():
        shown = [each for each in app.window.findChildren(NamedFormula) if each.isVisible()]
        return {text_of(each): each.formula.accessibleDescription() for each in shown}

    assert list(written()) == ["loss", "minimizer", "link", "matching"]
    assert "2t" in written()["matching"] and "2t" not in written()["link"]
    app.click("use_matching_link")
    assert "matching" not in written() and "2t" in written()["link"]


def test_a_term_is_defined_on_hover_and_on_focus(app):
    app.click("status_more")
    for term, words in [
        ("score", "a model outputs"),
        ("conditional risk", "average loss"),
        ("link", "into a probability"),
        ("log-odds", "log(η / (1 − η))"),
        ("Bayes class", "likeliest class"),
    ]:
        (label,) = [each for each in app["status"].findChildren(QLabel) if each.text() == term]
        assert words in label.toolTip()
        for _ in range(60):
            if not label.hasFocus():
                app.press(Qt.Key.Key_Tab)
        assert label.hasFocus() and words in QToolTip.text()


def test_more_gives_every_finding(open_window):
    app = open_window(loss="hinge", eta=1, link="logistic")
    assert "Every score in [1, ∞)" not in app.status
    app.click("status_more")
    assert "Every score in [1, ∞)" in app.status and "Minimum risk: 0" in app.status
