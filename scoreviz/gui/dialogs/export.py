"""The export dialog: which plots, what size and theme, a preview, then a file or the clipboard."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLabel,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.core.progress import Progress
from scoreviz.export.page import DPI, MM_PER_INCH, Page, parse_page, usual_dpi
from scoreviz.export.save import Sheet
from scoreviz.gui.appearance import theme_of
from scoreviz.gui.dialogs.files import ask_for_file
from scoreviz.gui.shell.workspace import Exportable
from scoreviz.gui.widgets.basic import ProgressBar, button, column, heading, holder, row
from scoreviz.gui.widgets.words import Complaint, Words
from scoreviz.gui.worker import Worker
from scoreviz.plots.design import THEMES

_SIZES = ("85mm", "170mm", "170x80mm", "6x4in", "1920x1080px")


def copy_picture(png: bytes) -> None:
    QApplication.clipboard().setImage(QImage.fromData(png))


class ExportDialog(QDialog):
    exported = Signal(str)

    def __init__(self, parent: QWidget, source: Exportable) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        titles, shown, self._make_sheet, self._protected = source
        self._formats = self._make_sheet(list(shown)).formats
        self._previewer, self._exporter = Worker(self, "matplotlib"), Worker(self, "matplotlib")
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._update_preview)
        self.plots = {name: QCheckBox(titles[name]) for name in (*shown, *titles)}
        for name, box in self.plots.items():
            box.setChecked(name in shown)
            box.toggled.connect(self._schedule_preview)
        form = self._make_form()
        self.preview = QLabel("Drawing…", alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setMinimumSize(480, 360)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._measures, self.complaint = Words(hue="muted"), Complaint()
        self.progress = ProgressBar("Export progress")
        self.progress.hide()
        self.copy_button = button("&Copy picture", self._copy)
        self.save_button = button("&Save…", self._ask_where)
        self.save_button.setDefault(True)
        self.cancel_button = button("Cancel", self.reject)
        side = holder(
            column(
                heading("Plots"),
                *self.plots.values(),
                8,
                form,
                self._measures,
                self.complaint,
                None,
            )
        )
        side.setFixedWidth(side.sizeHint().width() + 20)
        actions = row(self.copy_button, self.progress, None, self.cancel_button, self.save_button)
        body = row(side, self.preview, spacing=12)
        body.setStretch(1, 1)
        self.setLayout(column(body, actions, margin=12, spacing=10))
        for worker in (self._previewer, self._exporter):
            worker.failed.connect(self._fail)
            self.finished.connect(worker.cancel)
        self._exporter.progressed.connect(self.progress.show_fraction)
        self.resize(980, 560)

    def _make_form(self) -> QFormLayout:
        self.format = QComboBox()
        for kind, title in self._formats.items():
            self.format.addItem(title, kind)
        self.page_size = QComboBox(editable=True)
        self.page_size.addItems(["Automatic", *_SIZES])
        self.page_size.setToolTip("A width, or width x height, in mm, cm, in or px")
        self.dpi = QSpinBox(minimum=DPI[0], maximum=DPI[1], value=300, singleStep=50)
        self.theme = QComboBox()
        for name in THEMES:
            self.theme.addItem(name.capitalize(), name)
        self.theme.setCurrentIndex(self.theme.findData(theme_of(self).name))
        form = QFormLayout()
        for label, field in (
            ("&Format", self.format),
            ("Si&ze", self.page_size),
            ("&Dots per inch", self.dpi),
            ("&Theme", self.theme),
        ):
            form.addRow(label, field)
            field.setAccessibleName(label.replace("&", ""))
        for changed in (
            self.page_size.currentTextChanged,
            self.dpi.valueChanged,
            self.theme.currentIndexChanged,
        ):
            changed.connect(self._schedule_preview)
        self.format.currentIndexChanged.connect(self._suit_dpi)
        return form

    def _suit_dpi(self) -> None:
        if self.dpi.value() in map(usual_dpi, self._formats):  # leave a dpi that the user chose
            self.dpi.setValue(usual_dpi(self.format.currentData()))

    def _chosen(self) -> tuple[Sheet, Page]:
        names = [name for name, box in self.plots.items() if box.isChecked()]
        if not names:
            raise InputError("Choose at least one plot.")
        size = self.page_size.currentText().strip()
        automatic = size.lower() in ("", "automatic")
        page = parse_page(
            None if automatic else size, self.dpi.value(), self.theme.currentData(), len(names)
        )
        return self._make_sheet(names), page

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._schedule_preview()

    def _schedule_preview(self) -> None:
        self._pause.start()

    def _update_preview(self) -> None:
        if not (chosen := self._checked()):
            return
        sheet, page = chosen
        self.complaint.say("")
        millimetres = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in (page.width, page.height))
        pixels = " × ".join(str(int(side * page.dpi + 1e-6)) for side in (page.width, page.height))
        self._measures.say(f"{millimetres} mm, {pixels} pixels")
        fit = min(self.preview.width() / page.width, self.preview.height() / page.height)
        small = replace(page, dpi=fit * self.devicePixelRatioF())
        self._previewer.start(lambda _: sheet.picture("png", small), self._show_preview)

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
        self.exported.emit(message)
        self.accept()

    def _checked(self) -> tuple[Sheet, Page] | None:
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
            self._exporter.start(lambda _: chosen[0].picture("png", chosen[1]), done)

    def _ask_where(self) -> None:
        if self._checked():
            kind = self.format.currentData()
            kinds = f"{self._formats[kind]} (*.{kind})"
            ask_for_file(self, "Save figure", kinds, self.save_to, save_as=f"scoreviz.{kind}")

    def save_to(self, path: Path) -> None:
        if not (chosen := self._checked()):
            return
        (sheet, page), protected = chosen, self._protected

        def save(progress: Progress) -> None:
            if protected:
                refuse_input(protected, path)
            sheet.save(path, page, progress)

        self._set_working(True)
        self._exporter.start(save, lambda _: self._succeed(f"Saved {path}"))
