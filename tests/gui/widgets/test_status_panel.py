"""What the banner shows, and what it leaves to More."""

import re

import pytest
from PySide6.QtWidgets import QApplication

from helpers.driver import text_of
from scoreviz.workspaces.calibration.gui.source_panel import samples


def sentences(text):
    return {each.strip("⚠◆✓ ") for each in re.split(r"(?<=\.) |\n", text) if each.endswith(".")}


@pytest.mark.parametrize(
    ("tab", "name"), list(enumerate(["status", "train_status", "classes_status", "check_status"]))
)
def test_more_does_not_repeat_the_banner(open_window, tab, name):
    app = open_window(loss="exponential", link="logistic")
    app.window.tabs.show_at(tab)
    if name == "check_status":
        app.drop(samples()["class_weights"].path)
    app.wait(lambda: app[name].isVisible() and "Training" not in text_of(app[name].banner))
    app.click(f"{name}_more")
    banner, more = sentences(text_of(app[name].banner)), sentences(app[f"{name}_findings"].text())
    assert len(banner) >= 3 and not banner & more


def test_more_gives_what_a_narrow_banner_leaves_out(open_window):
    app = open_window(loss="exponential", link="logistic")
    app.click("status_more")
    assert "half the log-odds" not in app["status_findings"].text()
    app.click("show_working")
    app.window.resize(1280, 720)
    app.wait(lambda: "half the log-odds" in app["status_findings"].text())
    assert "half the log-odds" not in text_of(app["status"].banner)


def test_the_formula_of_a_fix_is_shown_whole(app):
    app.window.resize(1280, 720)
    app.drop(samples()["adaboost"].path)
    app.wait(lambda: "The fix is" in app.text)
    assert re.search(r"The fix is σ\([^…]*\)\.", text_of(app["check_status"].banner))


def test_the_first_screen_defines_the_conditional_risk(app):
    def definition():
        return app["risk_definition"].accessibleDescription().replace(" ", "")

    assert app["risk_definition"].isVisible()
    assert definition() == r"C(\eta,t)=\eta\phi(t)+(1-\eta)\phi({-}t)"
    app.store.edit(loss="cloglog", weight=2)
    assert definition() == r"C(\eta,t)=w\eta\ell_{+}(t)+(1-\eta)\ell_{{-}}(t)"


def test_a_number_shrinks_and_is_not_cut_in_a_narrow_panel(open_window):
    app = open_window(eta=0.9, loss="exponential", link="logistic")
    for width in range(230, 330):
        app["status"].setFixedWidth(width)
        QApplication.processEvents()
        assert {"0.900", "1.099", "0.750"} <= set(app.status.splitlines()), width
