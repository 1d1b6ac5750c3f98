"""The derivation, play and presentation mode."""

from PySide6.QtCore import Qt

from helpers.driver import text_of

Key = Qt.Key


def test_the_derivation_follows_eta_without_typesetting_again(open_window):
    app = open_window(loss="exponential")
    app.click("show_working")
    panel = app.window.workspace.derivation

    def shown():
        return text_of(panel).replace("\u00a0", " ")

    app.wait(lambda: panel.steps[0].formulas.pictures)
    pictures = panel.steps[0].formulas.pictures
    assert "t* = ½ log 3 = 0.549" in shown() and "7. Chosen link" in text_of(panel)
    app.click("status_more")
    assert "½ log 3" in app.status and "√3/2" in app.status
    app.type("eta", "0.123")
    assert "0.123 / 0.877 = 0.140" in shown()
    app.type("eta", "1")
    assert "not attained" in text_of(panel) and "Uniqueness" not in text_of(panel)
    assert panel.steps[0].formulas.pictures is pictures
    app.choose("loss", "hinge")
    assert "Linear pieces" in text_of(panel)


def test_play_is_one_undo_step_and_yields_to_the_user(app):
    app.menu("play")
    app.wait(lambda: app.scene.eta > 0.77)
    app.menu("undo")
    assert app.scene.eta == 0.75 and not app.window.workspace.player.isChecked()


def test_presentation_mode_is_driven_by_keys(app):
    usual = app.plot("risk").canvas_style.em
    app.press(Key.Key_F5)
    app.wait(app.window.isFullScreen)
    assert not app["eta"].isVisible() and not app.window.menuBar().isVisible()
    for key in (Key.Key_Down, Key.Key_L, Key.Key_Right, Key.Key_2):
        app.press(key)
    assert "0.760" in app.status and "exponential loss\nlogistic link" in text_of(app["footer"])
    app.wait(lambda: app.plot("link").canvas_style.em > 1.7 * usual)
    app.press(Key.Key_M)
    assert "Link matches" in app.status
    app.press(Key.Key_Space)
    assert app.window.workspace.player.isChecked()
    app.press(Key.Key_Escape)
    assert app["eta"].isVisible() and not app.window.isFullScreen()
