"""A seeded random user. SCOREVIZ_ACTIONS=20000 makes it a long run, which also watches memory."""

import gc
import os
import re
from pathlib import Path
from random import Random

import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from helpers.driver import text_of
from scoreviz import explain
from scoreviz.export.scene_file import options_of
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.worker import Worker
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.specs import link_parameters
from scoreviz.plots.explore.registry import PLOTS
from scoreviz.report import text
from scoreviz.teach.shelf import course

ACTIONS = int(os.environ.get("SCOREVIZ_ACTIONS", "300"))
ETAS = ["0", "1", "1/2", "2/3", "0,2", "75%", "1e-9", "1e-300", "0.9999999999999", "2", "x", ""]
NUMBERS = ["0", "1", "-1", "0.5", "3", "1e-6", "1e6", "1e12", "0.999", "9", "x"]
FORMULAS = ["exp(-t)", "1 - tanh(t)", "min(1, abs(t - 2))", "if(t < 1, 1 - t, 5)", "1 - t", "exp("]


def usable(widget):
    return widget.isVisible() and widget.isEnabled()


class User:
    def __init__(self, app, folder, seed):
        self.app, self.folder, self.random = app, folder, Random(seed)
        self.pick = self.random.choice

    def act(self):
        weights = {
            self.type_eta: 5, self.choose_loss: 3, self.choose_link: 3, self.type_number: 3,
            self.toggle: 2, self.drag: 6, self.scroll: 3, self.press: 3, self.travel: 4,
            self.rearrange: 2, self.learn: 2, self.type_formula: 0.5, self.change_theme: 0.3,
            self.export: 0.15,
        }  # fmt: skip
        self.random.choices(list(weights), list(weights.values()))[0]()

    def a_plot(self):
        name = self.pick(self.app.scene.shown)
        view, share = self.app.plot(name).content.view, self.random.random
        points = [
            (view.left + share() * view.width, view.bottom + share() * view.height) for _ in "abc"
        ]
        return name, points

    def type_eta(self):
        self.app.type("eta", self.pick([*ETAS, f"{self.random.random():.3f}"]))

    def choose_loss(self):
        compared = [f"compare_{k + 1}" for k in range(len(self.app.scene.compare))]
        self.app.choose(self.pick(["loss", "loss", *compared]), self.pick(list(LOSSES)))

    def choose_link(self):
        self.app.choose("link", self.pick(list(link_parameters())))

    def type_number(self):
        boxes = self.app["controls_dock"].findChildren(type(self.app["eta"]))
        self.app.type(self.pick([box for box in boxes if usable(box)]), self.pick(NUMBERS))

    def toggle(self):
        names = ["terms", "add_compared", "remove_compare_1", "use_matching_link", "status_more"]
        names += [f"{name}_fold" for name in ("compare", "shift", "weight", "plots")]
        found = [self.app.window.findChild(QWidget, name) for name in names]
        self.app.click(self.pick([each for each in found if each and usable(each)]))

    def drag(self):
        name, points = self.a_plot()
        buttons = [Qt.MouseButton.LeftButton] * 3 + [Qt.MouseButton.RightButton]
        self.app.drag(name, *points, button=self.pick(buttons))

    def scroll(self):
        name, points = self.a_plot()
        clicks = self.pick([-5, -1, 1, 5])
        for _ in range(self.pick([1, 1, 1, 8])):
            self.app.scroll(name, *points[0], clicks)

    def press(self):
        keys = ["Left", "Right", "Plus", "Minus", "Home", "Return", "Escape"]
        QTest.keyClick(self.app.plot(self.a_plot()[0]), getattr(Qt.Key, f"Key_{self.pick(keys)}"))

    def travel(self):
        store = self.app.store
        for name in [name for name in ("undo", "redo") if getattr(store, f"can_{name}")][
            :: self.pick([1, -1])
        ][:1]:
            self.app.menu(name)

    def rearrange(self):
        self.app.menu(
            self.pick(
                [*(f"show_{name}" for name in PLOTS.kinds), "reset_zoom", "toggle_derivation"]
            )
        )

    def learn(self):
        app = self.app
        if self.random.random() < 0.2:
            self.take_a_lesson()
        elif app.window.lessons.lesson is None:
            app.menu(self.pick(["practice", f"mistake_{self.pick('12345678')}"]))
        else:
            self.act_in_lesson()

    def take_a_lesson(self):
        """It hides controls and changes workspace, so it is closed before any other action."""
        app = self.app
        app.menu(f"lesson_{self.random.randint(1, len(course()))}")
        while app.window.lessons.lesson is not None:
            self.act_in_lesson(leaving=0.1)
            self.settle()
        app.window.tabs.show_at(0)

    def act_in_lesson(self, leaving=0.4):
        app = self.app
        app["lesson_dock"].raise_()
        offered = [
            n
            for n in ("lesson_next", "lesson_back", "choice_0", "check_answer", "show_answer")
            if app[n].isVisible() and app[n].isEnabled()
        ]
        if self.random.random() < leaving or not offered:
            app["lesson_dock"].close()
        elif app["answer"].isVisible() and self.random.random() < 0.6:
            app.type("answer", self.pick([*NUMBERS, "none", "log(3)/2"]))
        else:
            app.click(self.pick(offered))

    def type_formula(self):
        self.app.choose("loss", "formula")
        self.app.type("formula", self.pick(FORMULAS))
        self.settle()

    def change_theme(self):
        self.app.menu(self.pick(["theme_light", "theme_dark", "theme_system"]))

    def export(self):
        self.app.menu("export")
        path = self.folder / f"figure.{self.pick(['png', 'svg', 'pdf', 'csv', 'scoreviz'])}"
        self.app.dialog(ExportDialog).save_to(path)
        self.app.wait(path.exists)
        self.settle()
        path.unlink()
        self.app.window.activateWindow()

    def settle(self):
        self.app.wait(lambda: not any(each.busy for each in self.app.window.findChildren(Worker)))


def assert_consistent(app):
    options = options_of(app.scene)
    del options["enlarged"]
    result, status = explain(**options), app.status
    assert app["eta"].value() == result.eta
    assert app["loss"].currentData() in (app.scene.loss.name, "formula")
    assert app["link"].currentData() == app.scene.link.name
    if app.store.concealed:
        assert status.count("?") == 2
    else:
        assert result.findings[0].headline in status
        everything = app["status_findings"].text().splitlines()
        shown = everything[:-1]
        assert [line[2:] for line in shown] == [finding.message for finding in result.findings]
        assert text.scores(result.minimizer).partition(" ∪")[0] in status
        assert text.trimmed(result.min_risk) in everything[-1]
    labels = [label for name in app.scene.shown for label in app.labels(name)]
    assert not re.search(r"\b((?i:nan|inf)|unknown)\b", " ".join([text_of(app.window), *labels]))


def census(app):
    """Qt objects, plot items and resident megabytes."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    items = sum(len(view.scene().items()) for view in app.window.workspace.plots.views.values())
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return len(app.window.findChildren(QObject)), items, pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@pytest.mark.parametrize("seed", [int(os.environ.get("SCOREVIZ_SEED", "0"))])
def test_a_random_user(app, tmp_path, seed):
    """pytest-qt fails the test if any slot raises."""
    user, counts = User(app, tmp_path, seed), []
    app.window.lessons_menu.random = Random(seed)
    for number in range(1, ACTIONS + 1):
        user.act()
        QApplication.processEvents()
        app.wait(lambda: app.scene == app.store.scene)
        assert_consistent(app)
        if number % 2000 == 0:
            counts.append(census(app))
            print(number, *counts[-1], flush=True)
    if len(counts) >= 4:  # caches and controls made on first use have settled by half way
        assert counts[-1] == pytest.approx(counts[len(counts) // 2], rel=0.05)
