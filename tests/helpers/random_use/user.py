"""Finds whatever can be pressed, typed in or dragged, so that new controls are tried too."""

from collections import deque
from contextlib import contextmanager
from itertools import count
from random import Random
from threading import Event

from PySide6 import QtWidgets as Widgets
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget
from shiboken6 import isValid

from helpers.driver import LEFT
from helpers.random_use.files import write_documents, write_scores, written
from scoreviz.gui.controls.formula_field import FormulaField
from scoreviz.gui.dialogs.export import ExportDialog
from scoreviz.gui.lessons.step_dialog import StepDialog
from scoreviz.gui.worker import Worker

NUMBERS = ["0", "1", "-1", "1/2", "2/3", "0,2", "75%", "3", "9", "40", "300", "1e-9", "1e-300"]
NUMBERS += ["0.9999999999999", "1e6", "1e12", "x", ""]
FORMULAS = ["exp(-t)", "1 - tanh(t)", "min(1, abs(t - 2))", "if(t < 1, 1 - t, 5)", "1 - t", "exp("]
FORMULAS += ["exp(-a t)", "-log(p)", "(y - p)^2", r"\max(0, 1 - yt)^2"]
TEXTS = {  # by a word in the field's name
    "formula": FORMULAS,
    "negative": FORMULAS,
    "truth": ["sigmoid(2x)", "0.5 + 0.4 sin(3x)", "if(x < 0, 0, 1)", "0", "1/2", "x", "sig("],
    "eta": ["6:3:1", "1:1:1", "1,0,0", "1:1", "5:4:3:2:1", "1e-300:1:1", "0:0:0", "1:x"],
    "order": ["dog,cat,bird", "cat,dog,bird", "0,1,2", "2,1,0", "dog,dog", ""],
    "": [*NUMBERS, "none", "log(3)/2", "<b>$x$", "85mm"],
}
PROSE = ["Plain.", r"*Look* at $\eta^2$.", r"$\frac{1$", ""]
PLOT_KEYS = ["Left", "Right", "Up", "Down", "Plus", "Minus", "Home", "Return", "Escape"]
LANES = ("scene", "train", "check", "formula", "matplotlib", "apply", "pair_table")
LONGEST_PAUSE_MS = 1000  # a longer timer only clears a message
PATIENCE_MS = 300_000
MOST_SAVED = 20


def usable(widget):
    return widget.isVisible() and widget.isEnabled()


def is_busy(widget):
    return any(each.busy for each in widget.findChildren(Worker))


def name_of(thing):
    return thing.objectName() or getattr(thing, "text", thing.accessibleName)()


def entries(menu):
    menu.aboutToShow.emit()
    for action in menu.actions():
        if inner := action.menu():
            yield from entries(inner)
        elif usable(action) and not action.isSeparator() and action.text() != "&Quit":
            yield action


class User:
    """Unless `racing`, time decides nothing: work is held back in a hurry, and nothing plays."""

    def __init__(self, app, folder, seed, *, racing):
        self.app, self.window, self.folder, self.racing = app, app.window, folder, racing
        self.random, self.trail, self._names = Random(seed), deque(maxlen=30), count()
        self.pick = self.random.choice
        self.scores = written(write_scores, folder / "scores")
        self.documents = written(write_documents, folder / "documents")
        self.saved, self._held = deque(maxlen=MOST_SAVED), False
        self.window.lessons.random = Random(seed)

    def take_turn(self):
        """One action, or several in a hurry. Returns how many, once the window has settled."""
        actions = self.pick([1, 1, 1, 1, 3, 5])
        with self._work_held(actions > 1 and not self.racing):
            for _ in range(actions):
                self.act()
        self.settle()
        while self._answer_dialogs():
            self.settle()
        return actions

    def act(self):
        weights = {
            self.use_control: 30, self.drag: 7, self.scroll: 2, self.press_on_plot: 3,
            self.travel: 5, self.switch_tab: 3, self.use_menu: 5, self.drop_scores: 1,
            self.drop_document: 1, self.present: 0.5, self.save: 0.5,
            self.open_lesson: 0.5, self.type_formula: 1,
        }  # fmt: skip
        if self.window.presentation.active:
            weights |= {self.press_presenter_key: 30, self.present: 8}
        if self.window.lessons.lesson:
            weights |= {self.learn: 20, self.window.docks.lesson.close: 4}
        if self.window.workspace.store.scene.kind not in ("explore", "train", "classes"):
            weights[self.drop_scores] = 10
        self.random.choices(list(weights), list(weights.values()))[0]()
        if self.racing:
            QTest.qWait(self.pick([0, 0, 0, 5, 40]))
        else:
            self.window.workspace.pause()
            self._wait(self._pausing)
        self._answer_dialogs()

    def note(self, *what):
        self.trail.append(what)

    def use_control(self):
        self._use_any(self.window)

    def type_formula(self):
        """It takes two steps, which would seldom come together by chance."""
        boxes = [self.window.findChild(QWidget, name) for name in ("loss", "train_loss")]
        for box in (each for each in boxes if each and usable(each)):
            self.app.choose(box, "formula")
            for field in filter(usable, box.window().findChildren(FormulaField)):
                new = f"exp(-{0.5 + self.random.random():.3f}t)"
                self._type(field.field, self.pick([new, self.pick(FORMULAS)]))

    def open_lesson(self):
        self._trigger(self.pick(list(entries(self.window.lessons_menu))))

    def learn(self):
        self._use_any(self.window.docks.lesson.widget())

    def _use_any(self, parent):
        ways = {
            Widgets.QComboBox: self._choose,
            Widgets.QAbstractSpinBox: self._type_number,
            Widgets.QLineEdit: self._type_text,
            Widgets.QPlainTextEdit: self._type_text,
            Widgets.QSlider: self._slide,
            Widgets.QTableView: self._click_within,
            Widgets.QAbstractButton: self._click,
        }
        found = [
            (widget, way)
            for kind, way in ways.items()
            for widget in parent.findChildren(kind)
            if usable(widget)
            and widget.window() is parent.window()
            and not isinstance(widget.parent(), Widgets.QAbstractSpinBox)
        ]
        if found:
            widget, way = self.pick(found)
            way(widget)

    def _choose(self, box):
        if box.count():
            index = self.random.randrange(box.count())
            self.note("choose", name_of(box), box.itemText(index))
            box.showPopup()
            box.view().setCurrentIndex(box.model().index(index, 0))
            QTest.keyClick(box.view(), Qt.Key.Key_Return)
            box.hidePopup()

    def _type_number(self, box):
        self._type(box, self.pick([*NUMBERS, *[f"{self.random.random():.3f}"] * 8]))

    def _type_text(self, field):
        name = f"{field.objectName()} {field.accessibleName()}".lower()
        self._type(field, self.pick(next(TEXTS[word] for word in TEXTS if word in name)))

    def _type(self, field, text):
        self.note("type", field.objectName() or field.accessibleName(), text)
        self.app.type(field, text, enter=field.window() is self.window)

    def _spot(self, widget):
        return QPoint(*(self.random.randrange(max(n, 1)) for n in widget.size().toTuple()))

    def _slide(self, slider):
        start, end = self._spot(slider), self._spot(slider)
        self.note("slide", name_of(slider), start.x(), end.x())
        QTest.mousePress(slider, LEFT, pos=start)
        QTest.mouseMove(slider, end)
        QTest.mouseRelease(slider, LEFT, pos=end)

    def _click_within(self, table):
        self.note("click in", name_of(table), spot := self._spot(table.viewport()))
        QTest.mouseClick(table.viewport(), LEFT, pos=spot)

    def _click(self, button):
        self.note("click", name_of(button))
        if menu := getattr(button, "menu", lambda: None)():  # its pop-up would block the test
            self._trigger(self.pick(list(entries(menu))))
        else:
            QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def _trigger(self, action):
        self.note("menu", action.objectName() or action.text())
        action.trigger()

    def use_menu(self):
        menu = self.pick(self.window.menuBar().actions()).menu()
        self._trigger(self.pick(list(entries(menu))))

    def _use_named(self, *names):
        actions = [each for each in self.window.actions() if each.objectName() in names]
        if offered := [each for each in actions if each.isEnabled()]:
            self._trigger(self.pick(offered))

    def travel(self):
        self._use_named("undo", "redo")

    def present(self):
        self._use_named("present")

    def save(self):
        self._use_named("save_scene", "save_as", "export")

    def press_presenter_key(self):
        keys = [each.key() for each in self.window.findChildren(QShortcut) if each.isEnabled()]
        self.note("press", (key := self.pick(keys)).toString())
        QTest.keySequence(QApplication.focusWidget() or self.window, key)

    def switch_tab(self):
        bar = self.window.tabs.bar
        self.note("tab", index := self.random.randrange(bar.count()))
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())

    def drop_scores(self):
        self._drop(self.pick(self.scores))

    def drop_document(self):
        self._drop(self.pick(self.documents + [path for path in self.saved if path.exists()]))

    def _drop(self, path):
        self.note("drop", path.name)
        self.app.drop(path)

    def _on_a_plot(self, points):
        views = self.window.workspace.plots.views
        if names := [name for name, view in views.items() if view.isVisible()]:
            name, share = self.pick(names), self.random.random
            view = views[name].content.view
            spots = [
                (view.left + share() * view.width, view.bottom + share() * view.height)
                for _ in range(points)
            ]
            yield name, spots

    def drag(self):
        for name, spots in self._on_a_plot(self.pick([1, 3])):
            button = self.pick([LEFT, LEFT, LEFT, Qt.MouseButton.RightButton])
            self.note("drag", name, button.name, spots)
            self.app.drag(name, *spots, button=button)

    def scroll(self):
        for name, [spot] in self._on_a_plot(1):
            clicks, times = self.pick([-5, -1, 1, 5]), self.pick([1, 1, 1, 8])
            self.note("scroll", name, spot, clicks, times)
            for _ in range(times):
                self.app.scroll(name, *spot, clicks)

    def press_on_plot(self):
        for name, _ in self._on_a_plot(0):
            self.note("press", name, key := self.pick(PLOT_KEYS))
            QTest.keyClick(self.app.plot(name), getattr(Qt.Key, f"Key_{key}"))

    def _new_path(self, suffix):
        self.saved.append(self.folder / f"saved {next(self._names)}.{suffix}")
        return self.saved[-1]

    def _answer_dialogs(self):
        """Returns whether there were any."""
        QApplication.processEvents()
        opened = [*self.window.findChildren(Widgets.QDialog), *self.window.findChildren(QMenu)]
        opened = [each for each in opened if each.isVisible()]
        for dialog in filter(isValid, reversed(opened)):  # a progress dialog may end by itself
            self.note("answer", type(dialog).__name__)
            if isinstance(dialog, QFileDialog):
                self._name_a_file(dialog)
            elif isinstance(dialog, ExportDialog):
                self._export(dialog)
            elif isinstance(dialog, StepDialog):
                self._add_step(dialog)
            elif dialog.findChild(Widgets.QTableView):
                self._click_within(dialog.findChild(Widgets.QTableView))
            if isValid(dialog):
                dialog.close()
        self.window.activateWindow()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return bool(opened)

    def _name_a_file(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self._new_path(dialog.defaultSuffix())
        else:
            path = self.pick(self.scores + self.documents)
        self.note("file", path.name)
        self.app.pick_file(path)

    def _export(self, dialog):
        for _ in range(self.pick([0, 2])):
            self._choose(self.pick([dialog.form.look, dialog.form.theme, dialog.form.page_size]))
        formats = [dialog.form.format.itemData(k) for k in range(dialog.form.format.count())]
        path = self._new_path(self.pick([each for each in formats if each not in ("gif", "html")]))
        self.note("export", path.name)
        dialog.save_to(path)
        if not self._held:  # else it is cancelled by closing
            self._wait(lambda: isValid(dialog) and not path.exists() and is_busy(dialog))
            assert path.exists() or dialog.error_label.text()

    def _add_step(self, dialog):
        if self._held:  # it would wait for the step to be added
            return
        decks = [path for path in self.saved if path.suffix == ".toml"]
        deck = self.pick(decks) if decks else self._new_path("toml")
        self._type(self.app["step_title"], self.pick(TEXTS[""]))
        self._type(self.app["step_text"], self.pick(PROSE))
        self._type(self.app["step_file"], str(deck))
        self._click(self.app["confirm_step"])
        self._wait(lambda: isValid(dialog) and is_busy(dialog))
        if isValid(dialog) and not dialog.close():  # the step was refused, and its text is at stake
            self._click(dialog.findChild(QWidget, "confirm"))

    @contextmanager
    def _work_held(self, held):
        """Fills every lane with a job that waits, so that all other work stays under way."""
        gate = Event()
        self._held, owner = held, QWidget()
        self.note("hurry" if held else "calm")
        for lane in LANES if held else ():
            Worker(owner, lane).start(lambda _: gate.wait(), bool)
        try:
            yield
        finally:
            self._held = False
            gate.set()
            owner.deleteLater()

    def _pausing(self):
        # A repeating timer, such as the one that watches a deck's file, never ends.
        timers = filter(QTimer.isSingleShot, self.window.findChildren(QTimer))
        return any(each.isActive() and each.interval() < LONGEST_PAUSE_MS for each in timers)

    def _working(self):
        self.window.workspace.pause()
        return self._pausing() or is_busy(self.window)

    def _wait(self, busy):
        self.app.qtbot.waitUntil(lambda: not busy(), timeout=PATIENCE_MS)

    def settle(self):
        self.window.workspace.pause()
        workers = self.window.findChildren(Worker)  # too slow a search to repeat during a long job
        self._wait(lambda: any(isValid(each) and each.busy for each in workers))
        self._wait(self._working)
