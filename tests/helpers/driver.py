"""Works the real window with real key presses and clicks."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QTextDocumentFragment, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QFileDialog, QLabel, QLineEdit, QWidget

from helpers.scenes import any_scene_from
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.gui.lessons.prose_view import ProseView
from scoreviz.gui.shell.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


def text_of(widget):
    """All the text that a user can see in a widget."""

    def plain(label):
        if isinstance(label, ProseView):  # its formulas are pictures
            return label.accessibleName()
        if label.textFormat() == Qt.TextFormat.RichText:
            return QTextDocumentFragment.fromHtml(label.text()).toPlainText().replace("\xa0", " ")
        return label.text()

    return "\n".join(plain(x) for x in widget.findChildren(QLabel) if x.isVisibleTo(widget))


class Driver:
    def __init__(self, qtbot, kinds=WORKSPACES, *, showing=None, **options):
        """Opens on the scene `showing`, of any workspace, or else on the one `options` give."""
        self.qtbot = qtbot
        self.window = MainWindow(kinds, showing or any_scene_from(options))
        self.window.resize(1366, 740)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()
        QApplication.processEvents()

    @property
    def store(self):
        return self.window.workspace.store

    @property
    def scene(self):
        """The scene whose result is on screen."""
        return self.store.solved

    @property
    def status(self):
        return text_of(self["status"])

    @property
    def text(self):
        return text_of(self.window)

    def __getitem__(self, name):
        widget = self.window.findChild(QWidget, name)
        assert widget is not None, name
        return widget

    def _widget(self, target):
        return self[target] if isinstance(target, str) else target

    def plot(self, name):
        return self[f"{self.store.prefix}plot_{name}"]

    def labels(self, name):
        return [placed.label.text for placed in self.plot(name).labels]

    def type(self, target, text, enter=True):
        widget = self._widget(target)
        widget.setFocus()
        QTest.keyClick(widget, Qt.Key.Key_A, CONTROL)
        QTest.keyClick(widget, Qt.Key.Key_Delete)
        QTest.keyClicks(widget, text)
        if enter:
            QTest.keyClick(widget, Qt.Key.Key_Return)

    def choose(self, target, data):
        box = self._widget(target)
        box.showPopup()
        index = box.model().index(box.findData(data), 0)
        box.view().setCurrentIndex(index)
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        QApplication.processEvents()

    def click(self, target):
        widget = self._widget(target)
        QApplication.processEvents()
        assert widget.isVisible() and widget.isEnabled()
        spot = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else QPoint()
        QTest.mouseClick(widget, LEFT, pos=spot)

    def press(self, key, modifier=PLAIN):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def menu(self, name):
        self.window.lessons_menu.aboutToShow.emit()
        action = self.window.findChild(QAction, name)
        assert action is not None and action.isEnabled(), name
        action.trigger()
        QApplication.processEvents()
        if self.window.lessons.reader.busy:
            self.wait(lambda: not self.window.lessons.reader.busy)

    def drag(self, name, *points, button=LEFT):
        """Press, move through and release at points given in the plot's own units."""
        plot = self.plot(name) if isinstance(name, str) else name
        spots = [plot.to_screen(*point).toPoint() for point in points]
        QTest.mousePress(plot.viewport(), button, pos=spots[0])
        for spot in spots[1:]:
            QTest.mouseMove(plot.viewport(), spot)
        QTest.mouseRelease(plot.viewport(), button, pos=spots[-1])

    def scroll(self, name, x, y, clicks):
        plot = self.plot(name)
        spot, turn = plot.to_screen(x, y), QPoint(0, 120 * clicks)
        event = QWheelEvent(
            spot, QPointF(), QPoint(), turn, Qt.MouseButton.NoButton, PLAIN,
            Qt.ScrollPhase.NoScrollPhase, False,
        )  # fmt: skip
        QApplication.sendEvent(plot.viewport(), event)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind, point in ((QDragEnterEvent, QPoint), (QDropEvent, QPointF)):
            event = kind(point(600, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)

    def dialog(self, kind):
        """The visible dialog of this class, once there is one."""

        def visible():
            return [each for each in self.window.findChildren(kind) if each.isVisible()]

        self.wait(visible)
        return visible()[-1]

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(path))  # key by key, the completer's pop-up would take the Return
        QTest.keyClick(name, Qt.Key.Key_Return)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=20_000)
