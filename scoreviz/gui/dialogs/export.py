"""The export dialog: a form and a preview, then a file or the clipboard."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLabel,
    QSizePolicy,
    QWidget,
)

from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.export_form import ExportForm
from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.look.theme import current_theme
from scoreviz.gui.shell.workspace import Exportable
from scoreviz.gui.widgets.basic import ProgressBar, button, column, row
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.gui.worker import Worker
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import MM_PER_INCH, Page, parse_page
from scoreviz.plotting.style import Space


def copy_picture(png: bytes) -> None:
    QApplication.clipboard().setImage(QImage.fromData(png))


class ExportDialog(QDialog):
    exported = Signal(str)

    def __init__(self, parent: QWidget, source: Exportable) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._make_sheet, self._protected = source.figure_spec, source.protected
        self._previewer, self._exporter = Worker(self, "matplotlib"), Worker(self, "matplotlib")
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._update_preview)
        self.form = ExportForm(source, current_theme().name)
        self.form.changed.connect(self._schedule_preview)
        self.preview = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setMinimumSize(480, 360)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._measures, self.complaint = ThemedLabel(hue="muted"), ErrorLabel()
        self.progress = ProgressBar("Export progress")
        self.progress.hide()
        self.copy_button = button("&Copy picture", self._copy)
        self.save_button = button("&Save…", self._ask_where)
        self.save_button.setDefault(True)
        self.cancel_button = button("Cancel", self.reject)
        shown = column(self.preview, self._measures, self.complaint, spacing=Space.MEDIUM)
        shown.setStretch(0, 1)
        body = row(self.form, shown, spacing=Space.WIDE)
        body.setStretch(1, 1)
        buttons = self.copy_button, self.progress, None, self.cancel_button, self.save_button
        actions = row(*buttons, spacing=Space.MEDIUM)
        self.setLayout(column(body, actions, margin=Space.LARGE, spacing=Space.LARGE))
        for worker in (self._previewer, self._exporter):
            worker.failed.connect(self._fail)
            self.finished.connect(worker.cancel)
        self._exporter.progressed.connect(self.progress.show_fraction)
        self.resize(1120, 620)

    def _chosen(self) -> tuple[FigureSpec, Page]:
        names = self.form.chosen_plots()
        if not names:
            raise InputError("Choose at least one plot.")
        page = parse_page(self.form.options(), len(names))
        return self._make_sheet(names), page

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._schedule_preview()

    def _schedule_preview(self) -> None:
        self._pause.start()

    def _update_preview(self) -> None:
        if not (chosen := self._checked()):
            return
        figure_spec, page = chosen
        self.form.suggest(figure_spec)
        self.complaint.say("")
        millimetres = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in (page.width, page.height))
        pixels = " × ".join(str(int(side * page.dpi + 1e-6)) for side in (page.width, page.height))
        self._measures.say(f"{millimetres} mm, {pixels} pixels")
        fit = min(self.preview.width() / page.width, self.preview.height() / page.height)
        small = replace(page, dpi=fit * self.devicePixelRatioF())
        self._previewer.start(lambda _: figure_spec.image_bytes("png", small), self._show_preview)

    def _show_preview(self, png: bytes) -> None:
        picture = QPixmap.fromImage(QImage.fromData(png))
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(picture)

    def _set_working(self, working: bool) -> None:
        self.progress.await_news()
        self.progress.setVisible(working)
        self.copy_button.setEnabled(not working)
        self.save_button.setEnabled(not working)

    def _fail(self, message: str) -> None:
        self._set_working(self._exporter.busy)
        self.complaint.say(message)

    def _succeed(self, message: str) -> None:
        self.form.remember()
        self.exported.emit(message)
        self.accept()

    def _checked(self) -> tuple[FigureSpec, Page] | None:
        try:
            return self._chosen()
        except InputError as error:
            self._fail(str(error))
            return None

    def _copy(self) -> None:
        def done(png: bytes) -> None:
            copy_picture(png)
            self._succeed("Copied the figure.")

        if chosen := self._checked():
            self._set_working(True)
            self._exporter.start(lambda _: chosen[0].image_bytes("png", chosen[1]), done)

    def _ask_where(self) -> None:
        if self._checked():
            kind = self.form.format.currentData()
            kinds = f"{self.form.format.currentText()} (*.{kind})"
            ask_for_file(self, "Save figure", kinds, self.save_to, save_as=f"scoreviz.{kind}")

    def save_to(self, path: Path) -> None:
        if not (chosen := self._checked()):
            return
        (figure_spec, page), protected = chosen, self._protected

        def save(progress: Progress) -> None:
            if protected:
                refuse_input(protected, path)
            figure_spec.save(path, page, progress)

        self._set_working(True)
        self._exporter.start(save, lambda _: self._succeed(f"Saved {path}"))
