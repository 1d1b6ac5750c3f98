"""Comparing other η and other links, the landscape and the slopes, in the real window."""

import math
from fractions import Fraction

import pytest
from PySide6.QtCore import Qt


def test_one_click_keeps_the_present_curve_while_eta_moves_on(open_window):
    app = open_window()
    app.click("compare_fold")
    app.click("keep_eta")
    assert not app["keep_eta"].isEnabled()
    app.type("eta", "1/5")
    assert app["keep_eta"].isEnabled()
    assert {"η = 3/4", "η = 1/5"} <= set(app.labels("risk"))
    app.type("compare_eta_1", "0.9")
    assert app.scene.compare_eta == (Fraction(9, 10),)
    app.click("remove_compare_eta_1")
    assert app.scene.compare_eta == ()
    app.menu("undo")
    assert app["compare_eta_1"].isVisible() and app["compare_eta_1"].value() == 0.9


def test_links_share_the_room_for_five_with_losses_and_eta(open_window):
    app = open_window(compare="hinge", compare_eta=[0.2, 0.5])
    app.click("add_compared_link")
    app.click("add_compared_link")
    assert [str(each) for each in app.scene.compare_link] == ["exponential", "probit"]
    adders = "keep_eta", "add_compared", "add_compared_link"
    assert not any(app[name].isVisible() for name in adders)
    app.choose("compare_link_1", "linear")
    assert app.store.result.compared_links[0].probability == 1
    app.choose("compare_link_1", "probit")  # the other row has it
    assert app["compare_link_1"].currentData() == "linear"


def test_a_drag_on_the_landscape_sets_eta_and_a_tick_shows_the_slopes(open_window):
    app = open_window(plots=["risk", "landscape"])
    app.click("plots_fold")
    app.click("slopes")
    assert {"slope −0.188", "slope +0.188"} <= set(app.labels("risk"))
    app.drag("landscape", (-3, 0.6), (-3, 0.3))
    assert float(app.scene.eta) == pytest.approx(0.3, abs=0.01)


def test_a_compared_link_can_be_scaled_or_typed(open_window):
    app = open_window(loss="exponential", compare_link="logistic")
    app.type("compare_link_1_scale", "2")
    assert app.store.result.compared_links[0].probability == pytest.approx(0.75)
    app.choose("compare_link_1", "formula")
    app.type("compare_link_1_formula", "0.5 + atan(t)/pi")
    app.wait(lambda: "atan" in str(app.store.solved.compare_link[0]))
    expected = 0.5 + math.atan(math.log(3) / 2) / math.pi
    assert app.store.result.compared_links[0].probability == pytest.approx(expected)


def test_k_keeps_eta_and_lets_it_go_while_presenting(open_window):
    app = open_window()
    app.press(Qt.Key.Key_F5)
    app.press(Qt.Key.Key_K)
    assert app.scene.compare_eta == (Fraction(3, 4),)
    app.press(Qt.Key.Key_K)
    assert app.scene.compare_eta == ()
