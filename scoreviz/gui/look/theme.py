"""Light and dark. The application's palette, which follows the system, says which."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.gui.look.style_sheet import style_sheet
from scoreviz.plotting.style import DARK, FAMILY, LIGHT, THEMES, Theme, Type, font_file

SYSTEM = "system"
_Role = QPalette.ColorRole


def current_theme() -> Theme:
    return DARK if QApplication.palette().color(_Role.Window).lightness() < 128 else LIGHT


def tinted(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def palette_for(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.background), QColor(theme.panel))
    for colour, roles in (
        (theme.text, (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)),
        (theme.background, (_Role.Base, _Role.ToolTipBase, _Role.HighlightedText)),
        (theme.blue, (_Role.Highlight, _Role.Link, _Role.Accent)),
        (theme.muted, (_Role.PlaceholderText,)),
        (theme.panel, (_Role.AlternateBase,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, tinted(theme.text, 0.4))
    return palette


def choose_theme(name: str) -> None:
    """'light', 'dark', or 'system' to follow the desktop again."""
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    QApplication.styleHints().setColorScheme(schemes.get(name, Qt.ColorScheme.Unknown))
    # Some platforms ignore the scheme, so a fixed theme also brings its palette.
    QApplication.setPalette(palette_for(THEMES[name]) if name in THEMES else QPalette())


def dress(window: QWidget) -> None:
    """Give a window the present theme. A host program's own windows are left as they are."""
    _load_fonts()
    if window.styleSheet() != (sheet := style_sheet(current_theme())):
        window.setStyleSheet(sheet)


@cache
def _load_fonts() -> None:
    for weight in ("Regular", "Semibold"):
        QFontDatabase.addApplicationFont(str(font_file(weight)))


def body_font(scale: float = 1, *, bold: bool = False) -> QFont:
    _load_fonts()
    font = QFont(FAMILY)
    font.setPixelSize(round(Type.BODY_PIXELS * scale))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    if bold:
        font.setWeight(QFont.Weight.DemiBold)
    return font


def app_icon() -> QIcon:
    return QIcon(str(files("scoreviz_resources") / "icons" / "scoreviz.svg"))
