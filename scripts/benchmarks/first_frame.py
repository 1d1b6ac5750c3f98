"""Opens one of the two windows, and exits as soon as it has painted its plots."""

import os
import sys

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication


class ExitOncePainted(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False


application = QApplication([])
application.setStyle("Fusion")
if sys.argv[1] == "peer":
    from peer_window import PeerWindow

    window = PeerWindow()
    window.show()
    plot = window.canvas
else:
    import scoreviz.app.cli

    window = scoreviz.show(loss="exponential", link="logistic")
    plot = window.workspace.plots.views["recovery"].viewport()
plot.installEventFilter(watcher := ExitOncePainted())
application.exec()
