"""Light and dark. Widgets take the theme from the palette, which follows the system."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.plots.design import DARK, FAMILY, LIGHT, THEMES, Theme, Type, font_file

SYSTEM = "system"
# Window, button and field. A dark field is lighter than its window, or check boxes vanish.
_SURFACES = {"light": ("#f3f4f6", "#fafbfc", "#ffffff"), "dark": ("#22272f", "#39414d", "#363e4a")}
_Role = QPalette.ColorRole


def theme_of(widget: QWidget) -> Theme:
    return DARK if widget.window().palette().color(_Role.Window).lightness() < 128 else LIGHT


def tinted(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def palette_for(theme: Theme) -> QPalette:
    window, button, base = _SURFACES[theme.name]
    palette = QPalette(QColor(button), QColor(window))
    for colour, roles in (
        (theme.text, (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)),
        (theme.background, (_Role.ToolTipBase, _Role.HighlightedText)),
        (base, (_Role.Base,)),
        (theme.blue, (_Role.Highlight, _Role.Link, _Role.Accent)),
        (theme.muted, (_Role.PlaceholderText,)),
        (window, (_Role.AlternateBase,)),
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


@cache
def _load_fonts() -> None:
    for weight in ("Regular", "Semibold", "It"):
        QFontDatabase.addApplicationFont(str(font_file(weight)))


def body_font() -> QFont:
    _load_fonts()
    font = QFont(FAMILY)
    font.setPixelSize(Type.BODY_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def app_icon() -> QIcon:
    return QIcon(str(files("scoreviz_resources") / "icons" / "scoreviz.svg"))
