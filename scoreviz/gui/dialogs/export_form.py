"""The export dialog's choices: the page, the plots and the words."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from scoreviz.gui.dialogs.files import settings
from scoreviz.gui.shell.workspace import Exportable
from scoreviz.gui.widgets.basic import column, digits_wide, holder, scrolling
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.plotting.export.page import DPI, USUAL_DPI, usual_dpi
from scoreviz.plotting.export.style import STYLES
from scoreviz.plotting.style import THEMES, Space

_AUTOMATIC = "Automatic"
_SIZES = ("85mm", "170mm", "170x80mm", "6x4in", "1920x1080px")
_FONT_SIZES = ("7", "8", "9", "10", "12", "18", "24")
_WIDTH_IN_DIGITS = 46


class ExportForm(QTabWidget):
    changed = Signal()

    def __init__(self, source: Exportable, theme: str) -> None:
        super().__init__()
        self.setDocumentMode(True)
        figure_spec = source.figure_spec(list(source.shown))
        self._formats = figure_spec.formats
        self.plots = {
            name: QCheckBox(source.titles[name]) for name in (*source.shown, *source.titles)
        }
        for name, box in self.plots.items():
            box.setChecked(name in source.shown)
        for title, page in (("Figure", self._figure_page(theme)), ("Words", self._words_page())):
            self.addTab(scrolling(column(Space.LARGE, page, None)), title)
        for box in (*self.plots.values(), self.show_titles, self.show_caption):
            box.toggled.connect(self.changed)
        for menu in (self.look, self.page_size, self.font_size, self.theme):
            menu.currentTextChanged.connect(self.changed)
        for field in (self.title, self.caption, *self.plot_titles.values()):
            field.textEdited.connect(self.changed)
        self.dpi.valueChanged.connect(self.changed)
        self.format.currentIndexChanged.connect(self._suit_dpi)
        self.look.currentIndexChanged.connect(self._suit_style)
        self.setFixedWidth(digits_wide(_WIDTH_IN_DIGITS))
        self.suggest(figure_spec)
        self._remembered = {"export_format": self.format, "export_style": self.look}
        for key, menu in self._remembered.items():
            menu.setCurrentIndex(max(menu.findData(settings().value(key, "")), 0))

    def remember(self) -> None:
        """The next figure is likely to be for the same paper or talk."""
        for key, menu in self._remembered.items():
            settings().setValue(key, menu.currentData())

    def _figure_page(self, theme: str) -> QWidget:
        self.format = _menu(self._formats)
        self.look = _menu({name: name.capitalize() for name in STYLES})
        self.theme = _menu({name: name.capitalize() for name in THEMES})
        self.theme.setCurrentIndex(self.theme.findData(theme))
        self.page_size = _suggestions(_SIZES, "A width, or width x height, in mm, cm, in or px")
        self.font_size = _suggestions(_FONT_SIZES, "In points")
        self.dpi = QSpinBox(minimum=DPI[0], maximum=DPI[1], value=USUAL_DPI, singleStep=50)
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
        form.addRow("Plots", column(*self.plots.values(), spacing=Space.SMALL))
        return holder(form)

    def _words_page(self) -> QWidget:
        self.title, self.caption = _field("Figure title"), _field("Caption")
        self.title.setPlaceholderText("A title for the whole figure")
        self.plot_titles = {
            name: _field(f"Title of {box.text()}") for name, box in self.plots.items()
        }
        self.show_titles, self.show_caption = QCheckBox("P&lot titles"), QCheckBox("C&aption")
        self.show_titles.setChecked(True)
        self.show_caption.setChecked(True)
        self.show_caption.toggled.connect(self.caption.setEnabled)
        for field in self.plot_titles.values():
            self.show_titles.toggled.connect(field.setEnabled)
        titles = column(self.show_titles, *self.plot_titles.values(), spacing=Space.MEDIUM)
        caption = column(self.show_caption, self.caption, spacing=Space.MEDIUM)
        return holder(column(self.title, titles, caption, spacing=Space.WIDE))

    def suggest(self, figure_spec: FigureSpec) -> None:
        """Offer the sheet's own words, in the fields that the user has not edited."""
        usual = {self.plot_titles[plot.name]: plot.title for plot in figure_spec.plots}
        for field in self.plot_titles.values():
            field.setVisible(field in usual)
        for field, text in (usual | {self.caption: figure_spec.caption}).items():
            if not field.isModified() and field.text() != text:
                field.setText(text)
                field.setCursorPosition(0)

    def _suit_dpi(self) -> None:
        if self.dpi.value() in map(usual_dpi, self._formats):  # leave a dpi that the user chose
            self.dpi.setValue(usual_dpi(self.format.currentData()))

    def _suit_style(self) -> None:
        """Show or hide words as the style does, unless the user wrote them."""
        usual = not STYLES[self.look.currentData()].journal
        self.show_titles.setChecked(usual or any(f.isModified() for f in self.plot_titles.values()))
        self.show_caption.setChecked(usual or self.caption.isModified())

    def chosen_plots(self) -> list[str]:
        return [name for name, box in self.plots.items() if box.isChecked()]

    def options(self) -> dict[str, object]:
        style = STYLES[self.look.currentData()]
        # What the style would leave out must be spelt out to be shown.
        titles = {
            name: self.plot_titles[name].text()
            for name in self.chosen_plots()
            if style.journal or self.plot_titles[name].isModified()
        }
        caption = self.caption.text() if style.journal or self.caption.isModified() else None
        return {
            "style": style.name,
            "theme": self.theme.currentData(),
            "size": _typed(self.page_size),
            "font_size": _typed(self.font_size),
            "dpi": self.dpi.value(),
            "title": self.title.text(),
            "titles": titles if self.show_titles.isChecked() else False,
            "caption": caption if self.show_caption.isChecked() else "",
        }


def _menu(titles: dict[str, str]) -> QComboBox:
    menu = QComboBox()
    menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for name, title in titles.items():
        menu.addItem(title, name)
    return menu


def _suggestions(values: tuple[str, ...], tip: str) -> QComboBox:
    menu = QComboBox(editable=True)
    menu.setToolTip(tip)
    menu.addItems([_AUTOMATIC, *values])
    return menu


def _typed(menu: QComboBox) -> str | None:
    text = menu.currentText().strip()
    return None if text.lower() in ("", _AUTOMATIC.lower()) else text


def _field(spoken: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(spoken)
    field.setToolTip(spoken)
    return field
