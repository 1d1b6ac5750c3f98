"""Typing a link in the real window."""

from PySide6.QtWidgets import QApplication

from scoreviz.gui.controls.numbers import NumberBox
from scoreviz.model.scene import Scene
from scoreviz.workspaces.explore.gui.pair_table import PairTable


def test_typing_a_link_moving_its_slider_and_undoing(app):
    assert not app["link_formula"].isVisible()
    app.choose("link", "formula")
    assert app["link_formula"].hasFocus() and "0.900" in app.status
    assert "agrees with the exponential link" in app["link_agreement"].text()
    app.type("link_formula", "sigmoid(a*t)")
    assert "Link matches" in app.status
    app.type("link_a", "0.5")
    assert str(app.scene.link) == "sigmoid(a*t); a=0.5" and "0.634" in app.status
    assert not app["link_agreement"].isVisible()
    app.store.undo()
    app.store.undo()
    assert app["link_formula"].text() == "0.5 + 0.5*tanh(t)"
    app.store.undo()
    assert app.scene.link == Scene().link and not app["link_formula"].isVisible()


def test_a_parameter_called_scale_is_the_formula_s_own(open_window):
    app = open_window(link="sigmoid(scale*t)")
    boxes = app.window.findChildren(NumberBox, "link_scale")
    (own,) = (box for box in boxes if box.isEnabled())
    app.type(own, "2")
    assert str(app.scene.link) == "sigmoid(scale*t); scale=2"


def test_a_refused_link_is_explained_and_leaves_the_scene(open_window):
    app = open_window(link="sigmoid(a*t)")
    before = app.scene
    app.type("link_a", "-1")
    assert "falls at t = 0" in app["link_error"].text() and app["link_a"].value() == 1
    app.type("link_formula", "sqrt(t)")
    assert "undefined at t = −1" in app["link_error"].text() and app.scene == before
    app.type("eta", "0.6")
    assert app["link_formula"].text() == "sqrt(t)"
    app.choose("link", "probit")
    assert not app["link_formula"].isVisible() and not app["link_error"].isVisible()


def test_the_typed_choice_is_in_sight_when_the_list_opens(open_window):
    app = open_window(loss="zero_one", link="least_squares")  # each is far down its list
    for box in (app["loss"], app["link"]):
        box.showPopup()
        QApplication.processEvents()
        place = box.view().visualRect(box.model().index(box.findData("formula"), 0))
        assert box.view().viewport().rect().contains(place.center())
        box.hidePopup()


def test_the_table_shows_a_typed_link_in_the_column_of_its_function(open_window):
    app = open_window(link="0.5 + 0.5*tanh(t)")
    app.menu("pair_table")
    table = app.dialog(PairTable).table
    app.wait(table.rowCount)
    assert table.currentColumn() == 2 and table.currentItem().text() == "▲ 0.900"
    assert table.horizontalHeaderItem(2).toolTip() == "exponential = savage = 0.5 + 0.5*tanh(t)"
