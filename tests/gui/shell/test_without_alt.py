"""The window as on macOS, where Qt makes no Alt keys from underlined letters."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, qt_set_sequence_auto_mnemonic
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from helpers.driver import CONTROL

ALT = Qt.KeyboardModifier.AltModifier


@pytest.fixture
def mac(open_window):
    qt_set_sequence_auto_mnemonic(False)
    yield open_window()
    qt_set_sequence_auto_mnemonic(True)


def go_to(app, *titles):
    """Ctrl+G, then the arrows and Enter for each title."""
    app.press(Qt.Key.Key_G, CONTROL)
    for title in titles:
        menu = QApplication.activePopupWidget()
        for _ in menu.actions():
            if menu.activeAction() and title in menu.activeAction().text().replace("&", ""):
                break
            QTest.keyClick(menu, Qt.Key.Key_Down)
        else:
            pytest.fail(f"The menu has no {title}")
        QTest.keyClick(menu, Qt.Key.Key_Return)
    app.window.activateWindow()
    QApplication.processEvents()


def test_no_action_offers_an_alt_key(mac):
    keys = [key.toString() for each in mac.window.findChildren(QAction) for key in each.shortcuts()]
    assert "Ctrl+9" in keys
    assert not [key for key in keys if key.startswith("Alt+") and key[-1].isdigit()]


def test_a_control_and_a_fold_are_reached_by_name(mac):
    mac.press(Qt.Key.Key_I, ALT)
    assert not mac["link"].hasFocus()
    go_to(mac, "Read with this link")
    assert mac["link"].hasFocus()
    go_to(mac, "Class weight")
    assert mac["weight"].isVisible()


def test_only_the_present_workspace_is_offered(mac):
    mac.menu("switch")
    go_to(mac, "Model")
    assert mac["train_model"].hasFocus()
    mac.press(Qt.Key.Key_G, CONTROL)
    menu = QApplication.activePopupWidget()
    assert not [each for each in menu.actions() if "robability" in each.text()]
    QTest.keyClick(menu, Qt.Key.Key_Escape)


def test_the_tenth_plot_is_reached_through_the_view_menu(mac):
    name, title = list(mac.window.workspace.plots.registry.titles.items())[9]
    go_to(mac, "View", title)
    assert name in mac.store.scene.plots


def test_elsewhere_it_keeps_its_alt_key(app):
    app.press(Qt.Key.Key_1, ALT)
    assert list(app.window.workspace.plots.registry.titles)[9] in app.store.scene.plots
