"""Three classes in the real window, worked by mouse and keys."""

import shlex
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDoubleSpinBox, QLineEdit, QSlider

from helpers.driver import CONTROL, LEFT, text_of
from scoreviz.core.progress import Progress
from scoreviz.lessons.lesson import Step
from scoreviz.model.multiclass.catalogue import CLASS_LOSSES
from scoreviz.plotting.export.page import parse_page
from scoreviz.workspaces.multiclass.gui.workspace import FIRST_SCENE
from scoreviz.workspaces.multiclass.lesson import SUBJECT

CORNERS = np.array([[0.5, np.sqrt(3) / 2], [0, 0], [1, 0]])


@pytest.fixture
def app(open_window):
    return open_window(showing=FIRST_SCENE)


def ratio(*parts):
    return tuple(Fraction(part, sum(parts)) for part in parts)


def at(*parts):
    return np.array(parts) / sum(parts) @ CORNERS


def said(app):
    return text_of(app["classes_status"])


def test_it_opens_on_a_mismatch_that_one_click_mends(open_window):
    app = open_window()
    bar = app["workspace"]
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(2).center())
    QApplication.processEvents()
    assert all(words in said(app) for words in ("0.600", "1.657", "0.783", "Link mismatch"))
    assert "true η: drag it" in app.labels("simplex")
    app.click("classes_matching_link")
    assert "Link matches" in said(app) and not app["classes_matching_link"].isVisible()
    app.press(Qt.Key.Key_Z, CONTROL)
    app.type("classes_link_temperature", "2")
    assert "Link matches" in said(app) and app.scene.link.name == "softmax"


def test_a_drag_moves_eta_everywhere_and_undoes_as_one(app):
    app.drag("simplex", at(5, 3, 2), at(1, 1, 1), at(2, 1, 7))
    assert app.scene.eta == ratio(2, 1, 7)
    assert app["classes_eta"].text() == "0.2 : 0.1 : 0.7" and app["classes_eta_C"].value() == 0.7
    assert "true probability of C" in said(app) and "true η" in app.labels("simplex")
    app.menu("undo")
    assert app.scene.eta == ratio(6, 3, 1) and not app.store.can_undo
    app.drag("simplex", at(1, 1, 1), (0.3, -0.08))
    assert app.scene.eta == ratio(0, 7, 3)
    assert any("not attained" in label for label in app.labels("risk"))


def test_a_drag_leaves_no_stale_ink(app):
    plot = app.plot("simplex")
    QTest.mousePress(plot.viewport(), LEFT, pos=plot.to_screen(*at(6, 3, 1)).toPoint())
    for parts in ((5, 3, 2), (4, 4, 2), (2, 7, 1), (0, 1, 0), (1, 2, 7)):
        QTest.mouseMove(plot.viewport(), plot.to_screen(*at(*parts)).toPoint())
        QApplication.processEvents()
    patched = app.window.screen().grabWindow(app.window.winId()).toImage()
    plot.viewport().repaint()
    assert patched == app.window.screen().grabWindow(app.window.winId()).toImage()


def test_eta_is_moved_by_arrow_keys_and_typed_whole_or_by_class(app):
    app.plot("simplex").setFocus()
    for _ in range(10):
        app.press(Qt.Key.Key_Right)
    assert app.scene.eta == ratio(6, 2, 2)
    for _ in range(10):
        app.press(Qt.Key.Key_Down)
    assert app.scene.eta == ratio(2, 1, 1)

    app.store.edit(eta="6:3:1")
    app.type("classes_eta_A", "1/3")
    assert app.scene.eta == ratio(2, 3, 1)
    app.type("classes_eta", "50% 25% 25%")
    assert app.scene.eta == ratio(2, 1, 1)
    app.press(Qt.Key.Key_Z, CONTROL)
    assert app["classes_eta"].text() == "2 : 3 : 1"
    for target, typed, cause in (("eta", "1:-1:3", "negative"), ("eta_B", "2", "between 0 and 1")):
        app.type(f"classes_{target}", typed)
        assert cause in app.text and app.scene.eta == ratio(2, 3, 1)

    # Passing through a rounded box changes nothing.
    app.type("classes_eta", "1234:4321:77")
    for _ in range(7):
        app.press(Qt.Key.Key_Tab)
    assert app["classes_eta_A"].text() == "0.219" and app.scene.eta == ratio(1234, 4321, 77)


def test_a_slider_keeps_the_others_in_proportion_through_a_corner(app):
    slider = app["classes_eta_A_slider"]
    y, width = slider.height() // 2, slider.width()
    QTest.mousePress(slider, LEFT, pos=QPoint(width // 4, y))
    QTest.mouseMove(slider, QPoint(width, y))
    assert app.scene.eta == ratio(1, 0, 0)
    QTest.mouseMove(slider, QPoint(0, y))
    QTest.mouseRelease(slider, LEFT, pos=QPoint(0, y))
    assert app.scene.eta == ratio(0, 3, 1)
    app.menu("undo")
    assert not app.store.can_undo


def test_every_loss_has_a_formula(app):
    for loss in CLASS_LOSSES:
        app.choose("classes_loss", loss)
        before = app["classes_loss_formula"].pictures
        app.wait(lambda before=before: app["classes_loss_formula"].pictures is not before)
    app.drag("simplex", at(8, 7, 5))
    assert "Class not recovered" in said(app)
    assert any("not recovered" in label for label in app.labels("simplex"))


def test_weights_shade_a_region_and_are_divided_out(app):
    app.click("classes_weight_fold")
    app.type("classes_weight_C", "9")
    assert app.scene.weight == (1, 1, 9) and "Class not recovered" in said(app)
    app.click("classes_matching_link")
    assert app.plot("recovery").content.mark("reported").heights == pytest.approx([0.6, 0.3, 0.1])


@pytest.mark.parametrize("count", [2, 10])
def test_other_numbers_of_classes(app, count):
    app.click("classes_count_fold")
    app.type("classes_count", str(count))
    QApplication.processEvents()
    assert app[f"classes_eta_{app.scene.names[-1]}"].isVisible()
    assert app["classes_eta_C"].isVisible() == (count > 2)
    assert [name for _, name in app.plot("recovery").frame.x_ticks] == list("ABCDEFGHIJ"[:count])
    app.drag("recovery", (2, 0.2), (2, 0.4))
    assert float(app.scene.eta[1]) == pytest.approx(0.4, abs=0.011)
    app.drag("simplex", [float(app.scene.eta[1])] * 2, (0.8, 0.8))
    assert app.scene.eta[1] == Fraction(4, 5)
    app.type("classes_eta", "1:1:1")
    assert app.plot("simplex").content.diagram and app["classes_count"].value() == 3


def test_a_zoomed_scene_is_saved_dropped_and_copied(app, run, tmp_path):
    app.scroll("simplex", *at(6, 3, 1), 6)
    app.choose("classes_loss", "focal")
    app.type("classes_loss_gamma", "3")
    saved = app.scene
    assert saved.view_of("simplex").width < 0.6
    app.menu("save_scene")
    app.pick_file(tmp_path / "mine")
    app.menu("copy_command")
    _, *words = shlex.split(QApplication.clipboard().text())
    assert run(*words, "--figure", tmp_path / "copy.scoreviz")[0] == 0
    assert (tmp_path / "copy.scoreviz").read_text() == (tmp_path / "mine.scoreviz").read_text()
    app.window.activateWindow()
    app.store.edit(eta="1:2:3:4")
    app.window.tabs.show_at(0)
    app.drop(tmp_path / "mine.scoreviz")
    app.wait(lambda: app.scene == saved)


def test_the_tour_plays_until_eta_is_set_and_undoes_as_one(app):
    app.click("classes_play_button")
    assert app.scene.eta == ratio(1, 1, 1)
    app.wait(lambda: app.scene.eta[0] > Fraction("0.35"))
    app.drag("simplex", at(2, 1, 7))
    assert not app.window.workspace.player.isChecked()
    app.menu("undo")
    app.menu("undo")
    assert app.scene.eta == ratio(6, 3, 1)


def test_the_film_is_exported(app, tmp_path):
    figure_spec = app.window.workspace.exportable().figure_spec(["simplex"])
    assert "drag" not in figure_spec.plots[0].mark("true.label").text
    figure_spec.save(tmp_path / "tour.gif", parse_page({"dpi": 40}, 1), Progress())
    with Image.open(tmp_path / "tour.gif") as animation:
        assert animation.n_frames > 40


def test_tab_reaches_every_control_from_the_top_down_and_each_has_its_documented_name(app):
    app.click("classes_weight_fold")
    app.type("classes_eta", "4:3:2:1")
    QApplication.processEvents()
    controls, reached = app.window.workspace.controls, []
    while controls.isAncestorOf(widget := QApplication.focusWidget()):
        reached.append(widget)
        app.press(Qt.Key.Key_Tab)
    kinds = (QComboBox, QDoubleSpinBox, QSlider)
    wanted = {each for kind in kinds for each in controls.findChildren(kind) if each.isVisible()}
    inputs = [each for each in reached if isinstance(each, (*kinds, QLineEdit))]
    assert wanted <= set(inputs) and all(each.accessibleName() for each in inputs)
    heights = [each.mapTo(controls, each.rect().center()).y() for each in inputs]
    assert min(np.diff(heights)) > -5

    for loss, parameter in (("focal", "gamma"), ("smoothed", "epsilon")):
        app.choose("classes_loss", loss)
        assert isinstance(app[f"classes_loss_{parameter}"], QDoubleSpinBox)
    for name in ("eta_A", "weight_C", "link_temperature", "count"):
        assert isinstance(app[f"classes_{name}"], QDoubleSpinBox)
        assert isinstance(app[f"classes_{name}_slider"], QSlider)
    assert app["classes_link"].currentData() == "softmax"
    app.window.tabs.show_at(0)
    assert app["classes_plot_risk"] is not app["plot_risk"]


def test_an_open_question_hides_the_answers_in_the_window_and_in_every_frame_of_an_export(app):
    def words():
        figure = app.window.workspace.exportable().figure_spec(["simplex"])
        pages = [figure, next(iter(figure.animation.frames()))]
        return [
            " ".join([page.caption, *(getattr(mark, "text", "") for mark in page.plots[0].moving)])
            for page in pages
        ]

    assert all("(mismatch)" in each and "reported" in each for each in words())
    app.store.hide(Step("", "", SUBJECT, app.scene).hidden_parts(asking=True))
    assert not any("mismatch" in each or "reported" in each for each in words())
    assert "0.783" not in app.text and "1.657" not in app.text
    labels = [label for name in app.scene.shown for label in app.labels(name)]
    assert not any("reported" in label or "0.78" in label for label in labels)
