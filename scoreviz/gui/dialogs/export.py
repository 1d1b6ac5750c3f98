"""The export dialog: a form and a preview, then a file or the clipboard."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLabel,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from scoreviz.core.errors import InputError
from scoreviz.core.files import refuse_input
from scoreviz.core.progress import Progress
from scoreviz.gui.dialogs.common import ask_for_file, resize_within_screen, settings
from scoreviz.gui.dialogs.export_preview import FigurePreview, TextSource, draw_preview
from scoreviz.gui.theme import current_theme
from scoreviz.gui.widgets.basic import column, container, digits_wide, named, row, scroll_area
from scoreviz.gui.widgets.buttons import Button, Fold
from scoreviz.gui.widgets.fields import ChoiceBox, TextField
from scoreviz.gui.widgets.labels import ErrorLabel, ProgressBar, ThemedLabel, reporting
from scoreviz.gui.worker import Worker
from scoreviz.gui.workspace import Exportable
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.edits import edited, new_names, with_new_name
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import DPI, MM_PER_INCH, STYLES, Page, parse_page, usual_dpi
from scoreviz.plotting.marks import Plot
from scoreviz.plotting.style import FIGURE_THEMES, Space

_AUTOMATIC = "Automatic"
_SIZES = ("85mm", "170mm", "170x80mm", "6x4in", "1920x1080px")
_FONT_SIZES = ("7", "8", "9", "10", "12", "18", "24")
_WIDTH_IN_DIGITS = 46


def copy_picture(png: bytes) -> None:
    QApplication.clipboard().setImage(QImage.fromData(png))


class ExportDialog(QDialog):
    """Previews a figure, and saves it or copies it to the clipboard.

    Each job makes the figure on its own thread, since a plot that was not on screen may be slow.
    """

    exported = Signal(str)

    def __init__(self, parent: QWidget, source: Exportable) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._source = source
        self._pause = QTimer(self, singleShot=True, interval=120)
        self._pause.timeout.connect(self._update_preview)
        self.form = ExportForm(source, current_theme().name)
        self.form.changed.connect(self._pause.start)
        self.preview = FigurePreview()
        self.preview.edited.connect(self.form.reword)
        self._size_label, self.error_label = ThemedLabel(hue="muted"), ErrorLabel()
        self._previewer, self._exporter = Worker(self, "matplotlib"), Worker(self, "matplotlib")
        self.progress = ProgressBar("Export progress", self._exporter)
        self.progress.hide()
        self.copy_button = Button("&Copy picture", self._copy)
        self.save_button = Button("&Save…", self._ask_where, default=True)
        self.cancel_button = Button("Cancel", self.reject)
        parts = self.preview, self._size_label, self.error_label
        shown = column(*parts, spacing=Space.MEDIUM, growing=[self.preview])
        body = row(self.form, shown, spacing=Space.WIDE, growing=[shown])
        buttons = self.copy_button, self.progress, None, self.cancel_button, self.save_button
        actions = row(*buttons, spacing=Space.MEDIUM)
        self.setLayout(column(body, actions, margin=Space.LARGE, spacing=Space.LARGE))
        for worker in (self._previewer, self._exporter):
            worker.failed.connect(self.error_label.show_text)
            self.finished.connect(worker.cancel)
        self._exporter.busy_changed.connect(self._show_work)
        resize_within_screen(self, 1120, 620)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pause.start()

    def _update_preview(self) -> None:
        if not (page := self._page()):
            return
        self.error_label.show_text("")
        millimetres = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in (page.width, page.height))
        pixels = " × ".join(str(int(side * page.dpi + 1e-6)) for side in (page.width, page.height))
        self._size_label.show_text(f"{millimetres} mm, {pixels} pixels. Click a label to edit it.")
        fit = min(self.preview.width() / page.width, self.preview.height() / page.height)
        small = replace(page, dpi=fit * self.devicePixelRatioF())
        names, show = self.form.chosen_plots(), self.preview.show_picture

        def draw(figure_spec: FigureSpec) -> None:
            self.form.suggest(figure_spec, page)
            self._previewer.start(lambda _: draw_preview(figure_spec, small), show)

        self._previewer.start(lambda _: self._source.figure_spec(names), draw)

    def _show_work(self) -> None:
        self.progress.setVisible(working := self._exporter.busy)
        self.copy_button.setEnabled(not working)
        self.save_button.setEnabled(not working)

    def _succeed(self, message: str) -> None:
        self.form.remember()
        self.exported.emit(message)
        self.accept()

    def _page(self) -> Page | None:
        """Return the page that the form asks for, or show why there is none."""
        with reporting(self.error_label.show_text):
            if not (names := self.form.chosen_plots()):
                raise InputError("Choose at least one plot.")
            # Passed as saved options, so that new names may belong to plots that are switched off.
            kind, options = self.form.format.currentData(), self.form.options()
            return parse_page({}, len(names), kind, saved=options)
        return None

    def _copy(self) -> None:
        def done(png: bytes) -> None:
            copy_picture(png)
            self._succeed("Copied the figure.")

        if page := self._page():
            make = partial(self._source.figure_spec, self.form.chosen_plots())
            self._exporter.start(lambda _: make().image_bytes("png", page), done)

    def _ask_where(self) -> None:
        if self._page():
            kind = self.form.format.currentData()
            kinds = f"{self.form.format.currentText()} (*.{kind})"
            ask_for_file(self, "Save figure", kinds, self.save_to, save_as=f"scoreviz.{kind}")

    def save_to(self, path: Path) -> None:
        """Save the figure on another thread, and close the dialog once that has worked."""
        source, names = self._source, self.form.chosen_plots()

        def save(page: Page, progress: Progress) -> None:
            refuse_input(path, *source.protected)
            source.figure_spec(names).save(path, page, progress)

        if page := self._page():
            self._exporter.start(partial(save, page), lambda _: self._succeed(f"Saved {path}"))


class ExportForm(QTabWidget):
    """Holds the export dialog's choices: the page, the plots and the text."""

    changed = Signal()

    def __init__(self, source: Exportable, theme: str) -> None:
        super().__init__(documentMode=True)
        blank = source.figure_spec([])  # which is quick to make
        self._formats, self._drawn = blank.formats, dict[str, Plot]()
        self.plots = {
            name: _check_box(source.titles[name], name in source.shown)
            for name in (*source.shown, *source.titles)
        }
        for title, tab in (("Figure", self._figure_page(theme)), ("Words", self._text_page())):
            self.addTab(scroll_area(column(Space.LARGE, tab, None)), title)
        self._menus = {"style": self.look, "theme": self.theme, "size": self.page_size}
        self._menus |= {"font_size": self.font_size, "columns": self.columns}
        for menu in self._menus.values():
            menu.currentTextChanged.connect(self.changed)
        for box in self.findChildren(QCheckBox):
            box.toggled.connect(self.changed)
        for field in (self.title, self.caption, *self.plot_titles.values()):
            field.textEdited.connect(self.changed)
        for name, field in self.plot_titles.items():
            field.setVisible(name in source.shown)
            self.plots[name].toggled.connect(field.setVisible)
            self.show_titles.toggled.connect(field.setEnabled)
        self.dpi.valueChanged.connect(self.changed)
        self.format.currentIndexChanged.connect(self._follow_format)
        self.look.currentIndexChanged.connect(self._follow_style)
        self.setFixedWidth(digits_wide(_WIDTH_IN_DIGITS))
        self.new_names: dict[str, str] = blank.saved_options.get("rename", {})
        self._remembered = {"export_format": self.format, "export_style": self.look}
        for key, menu in self._remembered.items():
            _choose(menu, str(settings().value(key)))
        if (page := parse_page(blank.saved_options, len(source.shown))).options:
            self._restore(page)

    def _restore(self, page: Page) -> None:
        """Fill in the options with which a reopened figure was exported."""
        for name, value in {"style": "screen", "theme": "light", **page.options}.items():
            if name in self._menus:
                _choose(self._menus[name], f"{value:g}" if name == "font_size" else str(value))
        self.dpi.setValue(round(page.options.get("dpi", self.dpi.value())))
        for name, box in self.switches.items():
            box.setChecked(getattr(page, name))
        if page.options.keys() & {"columns", *self.switches}:
            self.more.unfold()
        self.title.setText(page.title or "")
        self.show_titles.setChecked(page.shows_titles or bool(page.new_titles))
        self.show_caption.setChecked(page.caption != "")
        _enter(self.caption, page.caption or None)
        others = "" if page.new_titles and not page.shows_titles else None
        for name, field in self.plot_titles.items():
            _enter(field, page.new_titles.get(name, others))

    def reword(self, source: TextSource, words: str) -> None:
        """Take the words that were typed over a text in the preview. None restore its own."""
        plot, key = source
        if not plot:
            _enter(self.title if key == "title" else self.caption, words or None)
        elif key == "title":
            _enter(self.plot_titles[plot], words or None)
        elif plot in self._drawn:
            self.new_names = with_new_name(self.new_names, self._drawn[plot], key, words)
        self.changed.emit()

    def remember(self) -> None:
        """Save the format and style, since the next figure is likely to need the same."""
        for key, menu in self._remembered.items():
            settings().setValue(key, menu.currentData())

    def _figure_page(self, theme: str) -> QWidget:
        self.format = ChoiceBox("", "", self._formats)
        self.look = ChoiceBox("", "", {name: name.capitalize() for name in STYLES})
        self.theme = ChoiceBox("", "", {name: name.capitalize() for name in FIGURE_THEMES})
        _choose(self.theme, theme)
        self.page_size = _suggestions(_SIZES, "A width, or width x height, in mm, cm, in or px")
        self.font_size = _suggestions(_FONT_SIZES, "In points")
        self.dpi = QSpinBox(minimum=DPI[0], maximum=DPI[1], value=usual_dpi("png"), singleStep=50)
        form = QFormLayout(horizontalSpacing=Space.LARGE, verticalSpacing=Space.MEDIUM)
        form.setContentsMargins(0, 0, 0, 0)
        for label, field in (
            ("&Format", self.format),
            ("St&yle", self.look),
            ("&Theme", self.theme),
            ("Si&ze", self.page_size),
            ("Ty&pe size", self.font_size),
            ("&Dots per inch", self.dpi),
        ):
            form.addRow(label, field)
            field.setAccessibleName(label.replace("&", ""))
        form.addRow(self._more_options())
        form.addRow(column(QLabel("Plots"), *self.plots.values(), spacing=Space.SMALL))
        return container(form)

    def _more_options(self) -> Fold:
        self.switches = {
            "callouts": _check_box("Callouts, markers and &guides of η"),
            "legend": QCheckBox("L&egend in place of labels on curves"),
            "outline_text": QCheckBox("&Outline the text of an SVG"),
        }
        self.columns = _suggestions(("1", "2", "3", "4"), "The number of columns of plots")
        self.columns.setAccessibleName("Columns")
        form = QFormLayout(horizontalSpacing=Space.LARGE)
        form.addRow("Colu&mns", self.columns)
        contents = column(*self.switches.values(), form, spacing=Space.SMALL)
        self.more = Fold("Legend, callouts and columns", "export_more", container(contents))
        return self.more

    def _text_page(self) -> QWidget:
        self.title, self.caption = _field("Figure title"), _field("Caption")
        self.title.setPlaceholderText("A title for the whole figure")
        self.plot_titles = {
            name: _field(f"Title of {box.text()}", box.text()) for name, box in self.plots.items()
        }
        self.show_titles, self.show_caption = _check_box("P&lot titles"), _check_box("C&aption")
        self.show_caption.toggled.connect(self.caption.setEnabled)
        titles = column(self.show_titles, *self.plot_titles.values(), spacing=Space.MEDIUM)
        caption = column(self.show_caption, self.caption, spacing=Space.MEDIUM)
        return container(column(self.title, titles, caption, spacing=Space.WIDE))

    def suggest(self, figure_spec: FigureSpec, page: Page) -> None:
        """Put the figure's own titles and caption in the fields that the user has not edited."""
        if not self._drawn:  # the saved names may be spelled loosely
            self.new_names = new_names(figure_spec.plots, page.renamings)
        self._drawn = {plot.name: plot for plot in figure_spec.plots}
        _, caption = edited(figure_spec.plots, figure_spec.caption, page)
        usual = {self.plot_titles[plot.name]: plot.title for plot in figure_spec.plots}
        for field, text in (usual | {self.caption: unmarked(caption)}).items():
            if not field.isModified():
                field.show_text(text)

    def _follow_format(self) -> None:
        for field in (self.page_size, self.font_size, self.dpi):
            field.setEnabled(self.format.currentData() != "html")  # a page fits its reader's screen
        if self.dpi.value() in map(usual_dpi, self._formats):  # leave a dpi that the user chose
            self.dpi.setValue(usual_dpi(self.format.currentData()))

    def _follow_style(self) -> None:
        """Show or hide titles and caption as the style does, unless the user wrote them."""
        usual = not STYLES[self.look.currentData()].journal
        self.show_titles.setChecked(usual or any(f.isModified() for f in self.plot_titles.values()))
        self.show_caption.setChecked(usual or self.caption.isModified())

    def chosen_plots(self) -> list[str]:
        return [name for name, box in self.plots.items() if box.isChecked()]

    def options(self) -> dict[str, object]:
        """Return the form's choices as the keywords of `scoreviz.figure`."""
        style = STYLES[self.look.currentData()]
        fields = {name: self.plot_titles[name] for name in self.chosen_plots()}
        # What the style would leave out must be asked for.
        usual = style.journal or None
        titles = {name: f.text() for name, f in fields.items() if style.journal or f.isModified()}
        retitled = any(field.isModified() for field in fields.values())
        caption = self.caption.text() if self.caption.isModified() else usual
        dpi = self.dpi.value()
        return {
            **{name: _chosen(menu) for name, menu in self._menus.items()},
            "dpi": None if dpi == usual_dpi(self.format.currentData()) else dpi,
            "title": self.title.text() or None,
            "titles": (titles if retitled else usual) if self.show_titles.isChecked() else False,
            "caption": caption if self.show_caption.isChecked() else "",
            "rename": self.new_names,
        } | {name: box.isChecked() for name, box in self.switches.items()}


def _enter(field: TextField, text: str | None) -> None:
    """Fill a field as if the user had, or for None leave it to follow the figure."""
    field.setText(text or "")
    field.setModified(text is not None)


def _suggestions(values: tuple[str, ...], tip: str) -> QComboBox:
    menu = named(QComboBox(editable=True), "", tooltip=tip)
    menu.addItems([_AUTOMATIC, *values])
    return menu


def _choose(menu: QComboBox, value: str) -> None:
    if menu.isEditable():
        menu.setCurrentText(value)
    else:
        menu.setCurrentIndex(max(menu.findData(value), 0))


def _chosen(menu: QComboBox) -> str | None:
    text: str = menu.currentText().strip() if menu.isEditable() else menu.currentData()
    return None if text.lower() in ("", _AUTOMATIC.lower()) else text


def _check_box(text: str, checked: bool = True) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box


def _field(purpose: str, text: str = "") -> TextField:
    return named(TextField(text=text), "", purpose, purpose)
