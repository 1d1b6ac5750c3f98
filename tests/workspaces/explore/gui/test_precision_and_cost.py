from fractions import Fraction

from PySide6.QtCore import Qt


def test_a_precision_brings_its_plot_and_finding(open_window):
    app = open_window(eta="0.999")
    app.click("shift_fold")
    app.choose("precision", "bfloat16")
    assert "Saturated" in app.text and "Link mismatch" not in app.text
    assert any("t ≥ 6.234" in label for label in app.labels("precision"))
    app.choose("precision", "exact")
    assert "Saturated" not in app.text and "precision" not in app.scene.plots


def test_the_tenth_plot_has_a_shortcut_and_a_drag(open_window):
    app = open_window()
    app.press(Qt.Key.Key_1, Qt.KeyboardModifier.AltModifier)
    app.drag("weight_function", (0.6, 5), (0.3, 5))
    assert abs(app.scene.eta - Fraction(3, 10)) <= 0.01


def test_presenter_keys_follow_the_numbers_in_the_titles(open_window):
    app = open_window(plots=["tangent", "weight_function"])
    app.press(Qt.Key.Key_F5)
    app.press(Qt.Key.Key_2)
    assert app.scene.shown == ("weight_function",)
    app.press(Qt.Key.Key_3)
    assert app.scene.shown == ("risk",)
