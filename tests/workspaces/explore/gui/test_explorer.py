from fractions import Fraction
from itertools import product

import numpy as np
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QSlider,
    QToolButton,
)
from pytest import approx

import scoreviz
from helpers.driver import CONTROL, text_of
from scoreviz.gui.dialogs.export import ExportDialog

Key = Qt.Key


def pixel(app, name, x, y):
    plot = app.plot(name)
    return plot.grab().toImage().pixelColor(plot.to_screen(x, y).toPoint())


def test_a_mismatch_and_its_one_click_fix(app):
    assert not app["use_matching_link"].isVisible()
    app.choose("loss", "exponential")
    app.choose("link", "logistic")
    assert all(part in app.status for part in ("0.549", "0.634", "Link mismatch", "class is right"))
    assert "read as 0.634" in app.labels("link")
    app.click("use_matching_link")
    assert app["link"].currentData() == "matched"
    assert "Link matches" in app.status
    assert "mismatch" not in app.status


def test_eta_is_read_in_any_locale(app):
    typed = [
        ("0.25", Fraction(1, 4)),
        ("0,75", Fraction(3, 4)),
        ("2/3", Fraction(2, 3)),
        ("20%", Fraction(1, 5)),
        ("1e-9", Fraction(1, 10**9)),
        ("1e-300", Fraction(1, 10**300)),
        ("0", 0),
        ("1", 1),
        ("0.99999999999999999999", 1 - Fraction(1, 10**20)),
    ]
    for locale, (text, eta) in product(["C", "de_DE"], typed):
        app["eta"].setLocale(QLocale(locale))
        app.type("eta", text)
        assert (app.scene.eta, app["eta"].value()) == (eta, float(eta))


def test_a_script_can_set_the_named_widgets(app):
    app["eta"].setValue(0.123)
    app["loss"].setCurrentIndex(app["loss"].findData("hinge"))
    assert (app.scene.eta, app.scene.loss.name) == (Fraction(123, 1000), "hinge")


def test_bad_eta_keeps_the_last_good_state(app):
    for text, cause, good in [("1.5", "between 0 and 1", "0.75"), ("abc", "a number", "0.3")]:
        app.type("eta", text)
        assert (app.scene.eta, app["eta"].text()) == (Fraction(good), good)
        assert cause in text_of(app["controls_dock"])
        app.type("eta", "0.3")
        assert cause not in text_of(app["controls_dock"])


def test_presets_steps_and_slider(app):
    preset = {button.text(): button for button in app.window.findChildren(QToolButton)}
    app.click(preset["1"])
    assert "Endpoint" in app.status and "no finite minimizer" in app.status
    app.click(preset["1/2"])
    assert "Tie" in app.status
    app.click(preset["2/3"])
    QTest.keyClick(app["eta"], Key.Key_Up)
    assert app.scene.eta == Fraction(67, 100)
    QTest.keyClick(app.window.findChild(QSlider), Key.Key_Home)
    assert app.scene.eta == 0


def test_dragging_sets_eta_as_one_undo_step(app):
    for name, end in [("minimizer", (0.2, 1)), ("recovery", (0.2, 0.9)), ("link", (1, 0.2))]:
        app.drag(name, (0.6, 0.6), (0.4, 0.4), end)
        assert float(app.scene.eta) == approx(0.2, abs=0.006)
        assert app["eta"].value() == float(app.scene.eta)
        app["eta"].setFocus()
        app.press(Key.Key_Z, CONTROL)
        assert app.scene.eta == 0.75
        app.menu("redo")
        assert float(app.scene.eta) == approx(0.2, abs=0.006)
        app.store.undo()


def test_the_probe_reads_a_risk_that_never_reaches_zero(open_window):
    app = open_window(eta=1, loss="exponential")
    app.drag("risk", (1, 1), (5, 1))
    assert app.scene.probe == approx(5, abs=0.06)
    assert f"risk {np.exp(-app.scene.probe):.4f}" in "".join(app.labels("risk"))
    app.press(Key.Key_Escape)
    assert app.scene.probe is None


def test_hover_reads_the_curve_and_zoom_resamples_then_pan_and_reset(app):
    plot = app.plot("link")
    QTest.mouseMove(plot.viewport(), plot.to_screen(-2, 0.13).toPoint())
    _, x, y = plot.hovered
    assert (x, y) == (approx(-2, abs=0.05), approx(1 / (1 + np.exp(-x))))
    assert plot.hover_text().startswith("matching link: 0.1")
    for _ in range(4):
        app.scroll("link", 1, 0.7, 5)
    view, curve = plot.content.view, plot.content.mark("matching")
    assert view.width < 0.4 and view.contains(1, 0.7)
    assert ((curve.x >= view.left) & (curve.x <= view.right)).sum() > 300
    assert plot.box.viewRange()[0] == approx(view[:2])
    app.drag("link", (1, 0.7), (0.9, 0.7), button=Qt.MouseButton.RightButton)
    assert plot.content.view.left == approx(view.left + 0.1, abs=0.002)
    app.click(plot.reset_button)
    assert app.scene.zoom == ()


def test_plots_work_from_the_keyboard(app):
    for _ in range(40):
        if app.plot("minimizer").hasFocus():
            break
        app.press(Key.Key_Tab)
    app.press(Key.Key_Right)
    app.press(Key.Key_Plus)
    assert app.scene.eta == Fraction(76, 100)
    assert app.scene.view_of("minimizer").width < 1
    app.press(Key.Key_Return)
    assert not app.plot("risk").isVisible()
    assert app.plot("minimizer").width() > 0.98 * app.window.workspace.plots.width()
    app.press(Key.Key_Escape)
    app.press(Key.Key_7, CONTROL)
    assert app.plot("risk").isVisible() and app.plot("psi").isVisible()


def test_overlay_parameters_weight_and_threshold(app):
    app.click("compare_fold")
    app.click("add_compared")
    assert {"t* = 1.099", "t* = 0.549", "logistic loss", "exponential"} <= {*app.labels("risk")}
    app.choose("loss", "exponential")
    assert {"t* = 0.549", "t* = 1.099", "exponential loss", "logistic"} <= {*app.labels("risk")}
    app.choose("loss", "focal")
    app.type("loss_gamma", "0")
    app.choose("link", "exponential")
    app.click("shift_fold")
    app.type("link_scale", "1/2")
    assert "Link matches" in app.status
    assert not app["weight"].isVisible()
    app.click("weight_fold")
    app.type("weight", "3")
    app.type("threshold", "3/4")
    app.click("status_more")
    assert "really one at η = 0.500" in app.status


def test_the_marks_are_painted_where_they_belong(app):
    for eta, (name, key) in product(["0.2", "1e-300"], [("risk", "risk"), ("link", "matching")]):
        app.type("eta", eta)
        curve, view = app.plot(name).content.mark(key), app.plot(name).content.view
        index = int(np.abs(curve.x + 0.1 * view.width).argmin())
        colour = pixel(app, name, curve.x[index], curve.y[index])
        assert colour.blue() > colour.red() + 80


def test_painting_only_what_moved_leaves_no_trace(open_window):
    app = open_window(loss="exponential", link="logistic", compare="logistic", probe=1)

    def paint():
        for _ in range(3):
            QApplication.processEvents()

    def on_screen():
        paint()
        image = app.window.screen().grabWindow(app.window.winId()).toImage()
        return np.frombuffer(image.constBits(), np.uint8).astype(np.int16)

    app.plot("risk").setFocus()  # away from the blinking cursor
    for loss in ("exponential", "hinge", "sigmoid"):
        app.store.edit(loss=loss)
        for eta in (0.7, 0.5, 0.31, 0, 1, 0.96, 0.9, 0.62):
            app["eta"].setValue(eta)
            paint()
        in_parts = on_screen()
        app.window.update()
        assert np.abs(in_parts - on_screen()).max() < 12
        assert in_parts.min() < 100 < in_parts.max()


def test_plots_follow_the_palette(app, qapp):
    assert pixel(app, "link", 2.5, 0.1).lightness() > 200
    qapp.setPalette(QPalette(QColor("#333"), QColor("#222")))
    app.wait(lambda: pixel(app, "link", 2.5, 0.1).lightness() < 60)
    app.menu("theme_light")
    app.wait(lambda: pixel(app, "link", 2.5, 0.1).lightness() > 200)


def test_controls_have_accessible_names_and_the_window_fits(app):
    for kind in (QComboBox, QDoubleSpinBox, QSlider):
        assert all(widget.accessibleName() for widget in app.window.findChildren(kind))
    buttons = app["controls_dock"].widget().findChildren(QAbstractButton)
    assert all(each.text() or each.accessibleName() for each in buttons)
    assert "t* = 1.099" in app.plot("risk").accessibleDescription()
    assert app.window.minimumSizeHint().boundedTo(app.window.size()) == app.window.minimumSizeHint()
    assert (app.window.width(), app.window.height()) == (1366, 740)


def test_the_layout_is_remembered_and_can_be_reset(open_window):
    first = open_window()
    first["controls_dock"].close()
    first.window.close()
    second = open_window()
    assert not second["controls_dock"].isVisible()
    second.menu("reset_layout")
    assert second["controls_dock"].isVisible()


def test_the_export_dialog_previews_refuses_and_saves(open_window, tmp_path):
    app = open_window(loss="exponential", link="logistic")
    app.click("export_button")
    dialog = app.dialog(ExportDialog)
    app.wait(lambda: not dialog.preview.pixmap().isNull())
    app.type(dialog.form.page_size.lineEdit(), "9000mm", enter=False)
    app.wait(lambda: "between 20 and 2000 mm" in dialog.error_label.text())
    app.type(dialog.form.page_size.lineEdit(), "85mm", enter=False)
    app.click(dialog.form.plots["risk"])
    app.choose(dialog.form.format, "svg")
    app.click(dialog.save_button)
    app.pick_file(tmp_path / "figure")
    app.wait(lambda: "Saved" in app.text)
    saved = (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert "read as 0.634" in saved and "Conditional risk</text>" not in saved


def test_copying_the_figure(app):
    QApplication.clipboard().clear()
    app.menu("copy_figure")
    app.wait(lambda: not QApplication.clipboard().image().isNull())
    assert QApplication.clipboard().image().width() == int(170 / 25.4 * 300)
    QApplication.clipboard().clear()


def test_show_reuses_the_running_application(app):
    window = scoreviz.show(eta=0.2)
    assert window.isVisible() and window.findChild(QDoubleSpinBox, "eta").value() == 0.2
    window.close()
