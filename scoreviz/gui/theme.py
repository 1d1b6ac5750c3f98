"""The window's look: the light and dark themes, fonts, icons and the style sheet.

The application's palette, which follows the system, says which theme is in use. Under a style sheet
Qt passes no font or palette down to a child, so the sheet gives them to the standard widgets, and
our own widgets set theirs.
"""

from functools import cache
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

from PySide6.QtCore import Qt, QTemporaryDir
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from scoreviz.plotting.style import DARK, FAMILY, LIGHT, Space, Theme, Type, blend, font_file

SYSTEM = "system"
_HUES = ("text", "muted", "blue", "orange", "green", "purple")
_Role = QPalette.ColorRole
_icon_folder, _open_archive = cache(QTemporaryDir), cache(ZipFile)


@cache
def _icon_file(name: str, colour: str) -> str:
    """Write an icon of the Lucide set to a file, as style sheets require, and return its path."""
    drawing = _open_archive(str(files("lucide") / "lucide.zip")).read(f"{name}.svg")
    path = Path(_icon_folder().path()) / f"{name}-{colour[1:]}.svg"
    path.write_bytes(drawing.replace(b"currentColor", colour.encode()))
    return path.as_posix()


@cache
def icon(name: str, colour: str) -> QIcon:
    """Return an icon of the Lucide set in this colour."""
    return QIcon(_icon_file(name, colour))


def current_theme() -> Theme:
    """Return the light or the dark theme, whichever the application's palette is nearer."""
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
    """Switch to the theme 'light' or 'dark', or to 'system' to follow the desktop."""
    fixed = {"light": (Qt.ColorScheme.Light, LIGHT), "dark": (Qt.ColorScheme.Dark, DARK)}
    scheme, theme = fixed.get(name, (Qt.ColorScheme.Unknown, None))
    QApplication.styleHints().setColorScheme(scheme)
    # Some platforms ignore the scheme, so a fixed theme also brings its palette.
    QApplication.setPalette(palette_for(theme) if theme else QPalette())


def apply_theme(window: QWidget) -> None:
    """Give a window the present theme. A host program's own windows are left as they are."""
    _load_fonts()
    if window.styleSheet() != (sheet := style_sheet(current_theme())):
        window.setStyleSheet(sheet)


@cache
def _load_fonts() -> None:
    for weight in ("Regular", "Semibold"):
        QFontDatabase.addApplicationFont(str(font_file(weight)))


def body_font(scale: float = 1, *, bold: bool = False) -> QFont:
    """Return the text font at `scale` times its usual size."""
    _load_fonts()
    font = QFont(FAMILY)
    font.setPixelSize(round(Type.BODY_PIXELS * scale))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    if bold:
        font.setWeight(QFont.Weight.DemiBold)
    return font


def app_icon() -> QIcon:
    return QIcon(str(files("scoreviz_resources") / "icons" / "scoreviz.svg"))


def _image(name: str, colour: str) -> str:
    return f'image: url("{_icon_file(name, colour)}")'


def _hue_rules(theme: Theme, hue: str) -> str:
    colour = getattr(theme, hue)
    return f"""
ThemedLabel[hue="{hue}"] {{ color: {colour} }}
QWidget[tint="{hue}"] {{ background: {blend(theme.background, colour, 0.09)} }}
OutcomeButton[tint="{hue}"] {{ border-color: {colour} }}
"""


@cache
def style_sheet(theme: Theme) -> str:
    """Return the style sheet of a theme. Widgets pick a look by `kind`, `hue` and `tint`."""
    ground, panel = theme.background, theme.panel
    text, muted, blue = theme.text, theme.muted, theme.blue
    hover, chosen = blend(ground, text, 0.06), blend(ground, blue, 0.14)
    faint, rule = blend(ground, text, 0.35), f"1px solid {theme.rule}"
    box = f"border: 1px solid {theme.border}; border-radius: {Space.RADIUS}px"
    inside, small, medium, large = Space.CONTROL - 2, Space.SMALL, Space.MEDIUM, Space.LARGE
    body = Type.BODY_PIXELS
    down, up = _image("chevron-down", muted), _image("chevron-up", muted)
    return f"""
.QLabel, QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QMenu,
QMenuBar, QTabBar, QTextBrowser, QToolTip {{
    font-family: "{FAMILY}"; font-size: {body}px; color: {text} }}
QMainWindow, QDockWidget {{ background: {panel} }}
QScrollArea, QScrollArea > .QWidget, QScrollArea > .QWidget > .QWidget {{ background: transparent }}
QDialog, QMenu, QToolTip, QWidget[kind="stage"] {{ background: {ground} }}
QMenuBar, QToolButton[kind="preset"] {{ font-size: {round(Type.SMALL * body)}px }}
QTabBar#workspace {{ font-size: {round(Type.LEAD * body)}px; font-weight: 600 }}
QToolTip {{ border: 1px solid {theme.border}; padding: {small}px {medium}px }}
QMainWindow::separator {{ background: {theme.rule}; width: 1px; height: 1px }}
QToolBar {{ background: {ground}; border: 0; border-bottom: {rule}; padding: 0; spacing: 0 }}

QMenuBar {{ background: {ground}; color: {muted}; padding-left: {small}px }}
QMenuBar::item {{ padding: {Space.HAIR}px {medium}px; border-radius: {small}px }}
QMenuBar::item:selected {{ background: {hover}; color: {text} }}
QMenu {{ border: 1px solid {theme.border}; padding: {small}px }}
QMenu::item {{ padding: {small}px {Space.WIDE}px {small}px {medium}px; border-radius: {small}px }}
QMenu::item:selected {{ background: {chosen} }}
QMenu::item:disabled {{ color: {faint} }}
QMenu::separator {{ height: 1px; background: {theme.grid}; margin: {small}px }}
QMenu::indicator {{ width: 14px; height: 14px; left: {small}px }}
QMenu::indicator:checked {{ {_image("check", blue)} }}

QTabBar {{ qproperty-drawBase: 0 }}
QTabBar::tab {{ color: {muted}; padding: {medium}px {Space.HAIR}px; margin: 0 12px;
    border-bottom: 3px solid transparent }}
QTabBar::tab:hover {{ color: {text} }}
QTabBar::tab:selected {{ color: {text}; border-color: {blue} }}
QTabBar::tab:selected:focus {{ color: {blue} }}

QPushButton, QToolButton {{ {box}; background: {ground}; color: {text} }}
QPushButton {{ min-height: {inside}px; padding: 0 12px }}
QPushButton:hover, QToolButton:hover {{ background: {hover} }}
QPushButton:focus, QToolButton:focus {{ border-color: {blue} }}
QPushButton:pressed, QToolButton:checked {{ background: {chosen}; border-color: {blue} }}
QPushButton:disabled, QToolButton:disabled {{ color: {faint} }}
QPushButton::menu-indicator {{ width: 0 }}
QPushButton:default, QPushButton[kind="primary"] {{
    background: {blue}; border-color: {blue}; color: {ground}; font-weight: 600 }}
QPushButton:default:hover, QPushButton[kind="primary"]:hover, QPushButton[kind="primary"]:focus {{
    background: {blend(blue, text, 0.25)} }}
QPushButton:default:disabled, QPushButton[kind="primary"]:disabled {{
    background: {theme.border}; border-color: {theme.border} }}
QPushButton[kind="quiet"], QToolButton[autoRaise="true"] {{
    background: transparent; border-color: transparent; color: {blue};
    min-height: 19px; padding: 1px {small}px }}
QPushButton[kind="quiet"]:hover, QPushButton[kind="quiet"]:focus,
QToolButton[autoRaise="true"]:hover {{ background: {chosen} }}
QPushButton[kind="quiet"]:disabled {{ color: {faint} }}
QPushButton[kind="answer"]:checked {{ color: {blue}; background: {chosen} }}
QPushButton[kind="fold"] {{
    background: transparent; border: 0; border-top: {rule}; border-radius: 0; text-align: left;
    padding: 10px 0 11px; min-height: 16px; max-height: 16px;
    {_image("chevron-right", muted)}; image-position: right }}
QPushButton[kind="fold"]:checked {{ {down} }}
QPushButton[kind="fold"]:hover, QPushButton[kind="fold"]:focus {{ color: {blue} }}
QPushButton[kind="corner"] {{
    border-color: {ground}; color: {muted}; min-height: 0; padding: 1px {small}px }}
QPushButton[kind="corner"]:hover, QPushButton[kind="corner"]:focus {{ border-color: {blue} }}
QPushButton#enlarge {{ {_image("maximize", muted)}; padding: 3px }}
OutcomeButton {{ min-height: 0; padding: 0 }}
OutcomeButton[kind="listed"]:!hover:!focus {{ background: transparent; border-color: transparent }}
QFrame[kind="card"] {{ border-radius: {medium}px }}
Spotlight {{ border: 3px solid {theme.purple}; border-radius: {Space.RADIUS}px }}
QPushButton[kind="card"] {{ min-height: 112px; min-width: 160px }}
QToolButton[kind="preset"] {{ min-height: 24px }}
QToolButton[kind="preset"]:checked {{ color: {blue} }}

QLineEdit, QComboBox, QAbstractSpinBox {{
    {box}; background: {ground}; color: {text}; min-height: {inside}px; padding: 0 {medium}px;
    selection-background-color: {blue}; selection-color: {ground} }}
QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus {{ border-color: {blue} }}
QLineEdit:disabled, QComboBox:disabled, QAbstractSpinBox:disabled {{ color: {faint} }}
QComboBox {{ combobox-popup: 0 }}
QComboBox::drop-down {{ border: 0; width: 30px }}
QComboBox::down-arrow {{ {down}; width: 18px; height: 18px }}
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: 0; width: 28px }}
QAbstractSpinBox::up-arrow {{ {up}; width: 15px; height: 15px; top: 2px }}
QAbstractSpinBox::down-arrow {{ {down}; width: 15px; height: 15px; bottom: 2px }}
QAbstractSpinBox[kind="compact"] {{ min-height: 22px; padding: 0 {small}px }}

QCheckBox {{ spacing: {medium}px; padding: {Space.HAIR}px 0 }}
QCheckBox::indicator {{
    width: 14px; height: 14px; {box}; border-radius: {small}px; border-color: {faint};
    background: {ground} }}
QCheckBox::indicator:checked {{
    background: {blue}; border-color: {blue}; {_image("check", ground)} }}
QCheckBox[kind="corner"] {{
    spacing: {small}px; padding: 2px {small}px; border-radius: {small}px; color: {muted} }}
QCheckBox[kind="corner"]::indicator {{ width: 11px; height: 11px }}
QCheckBox[kind="corner"][hue="blue"] {{ background: {chosen}; color: {blue} }}
QCheckBox:focus, QCheckBox[kind="corner"]:focus {{ color: {blue} }}

QSlider {{ min-height: 20px }}
QSlider::groove {{ height: 4px; border-radius: 2px; background: {theme.border} }}
QSlider::sub-page {{ border-radius: 2px; background: {blue} }}
QSlider::handle {{
    width: 12px; margin: -6px 0; border: 2px solid {blue}; border-radius: 8px;
    background: {ground} }}
QSlider::handle:focus, QSlider::handle:pressed {{ background: {blue} }}
QSlider::sub-page:disabled {{ background: {theme.border} }}
QSlider::handle:disabled {{ border-color: {theme.border} }}
QProgressBar {{ border: 0; border-radius: 3px; background: {theme.border}; max-height: 6px;
    qproperty-textVisible: 0 }}
QProgressBar::chunk {{ border-radius: 3px; background: {blue} }}

QAbstractItemView, QTextEdit, QPlainTextEdit {{
    border: {rule}; background: {ground}; color: {text}; outline: 0;
    selection-background-color: {chosen}; selection-color: {text} }}
QTableView {{ gridline-color: {theme.grid} }}
QHeaderView {{ border: 0 }}
QHeaderView::section, QTableCornerButton::section {{
    background: {panel}; color: {muted}; border: 0; padding: {Space.HAIR}px {medium}px }}
QScrollBar {{ background: transparent; width: 10px; height: 10px }}
QScrollBar::handle {{
    background: {faint}; border-radius: 3px; margin: 2px; min-height: {large}px; min-width: 6px }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
{"".join(_hue_rules(theme, hue) for hue in _HUES)}"""
