"""Defines the font, the spacing scale and the colour themes of the window and of figures."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

FAMILY = "Source Sans Pro"


def font_file(weight: str) -> Path:
    """Return the path of the font in this weight: Regular, Semibold or It."""
    return Path(str(files("font_source_sans_pro") / "files" / f"SourceSansPro-{weight}.ttf"))


class Type:
    """Font sizes, as multiples of the body text's."""

    BODY_PIXELS = 15
    SMALL, LEAD, TITLE, FIGURE = 0.87, 1.07, 1.6, 2.1


class Space:
    """Gaps and margins, in pixels."""

    HAIR, SMALL, MEDIUM, LARGE, WIDE = 2, 4, 8, 16, 24
    CONTROL = 32  # the height of a field or a button
    RADIUS = 6


@dataclass(frozen=True)
class Theme:
    """A set of colours. Each has one meaning everywhere, and 4.5:1 contrast on the background."""

    name: str
    background: str  # of plots and fields
    panel: str  # of the docks
    border: str
    grid: str
    text: str  # the truth, and the data
    muted: str  # what is there for reference
    blue: str  # what follows from the loss, and so is right; also what can be pressed
    orange: str  # what a wrong link reports; also any other problem
    green: str  # something that holds
    purple: str  # where the user is pointing: the probe, and a lesson's outline

    @property
    def rule(self) -> str:
        """The colour of a line between two parts of the window."""
        return blend(self.panel, self.border, 0.6)

    compared: tuple[tuple[str, str], ...]  # for each hue of a compared loss, its two end shades


LIGHT = Theme(
    "light",
    background="#ffffff",
    panel="#f5f6f9",
    border="#d0d5dd",
    grid="#eceef2",
    text="#1c2230",
    muted="#5f6877",
    blue="#0966b3",
    orange="#c2490a",
    green="#007a5a",
    purple="#a0407c",
    compared=(
        ("#0b8484", "#06393f"),
        ("#8455e0", "#35157a"),
        ("#8f7300", "#4a3a00"),
        ("#d6285a", "#70102c"),
        ("#4f8410", "#21400a"),
        ("#8d6a58", "#4a2e22"),
    ),
)
DARK = Theme(
    "dark",
    background="#14181e",
    panel="#1c212a",
    border="#3a4250",
    grid="#242a34",
    text="#e8ebf0",
    muted="#9ba5b3",
    blue="#5cb3f0",
    orange="#f7a04b",
    green="#3cc9a0",
    purple="#e094c0",
    compared=(
        ("#1fa8a8", "#b0f5ee"),
        ("#9a78f0", "#e2d6ff"),
        ("#c9b22a", "#f7f0a8"),
        ("#f25c78", "#ffc4cc"),
        ("#74b030", "#d0f2a0"),
        ("#b08c7a", "#ecd8cc"),
    ),
)
GREY = Theme(
    "grey",
    background="#ffffff",
    panel="#f6f6f6",
    border="#d4d4d4",
    grid="#eeeeee",
    text="#000000",
    muted="#666666",
    blue="#000000",
    orange="#6e6e6e",
    green="#444444",
    purple="#444444",
    compared=(("#707070", "#707070"), ("#000000", "#000000")),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
FIGURE_THEMES = THEMES | {GREY.name: GREY}


def blend(background: str, colour: str, opacity: float) -> str:
    """Return the opaque colour that results from laying `colour` on `background`."""
    under, over = bytes.fromhex(background[1:]), bytes.fromhex(colour[1:])
    mixed = (round(u + opacity * (o - u)) for u, o in zip(under, over, strict=True))
    return "#" + bytes(mixed).hex()
