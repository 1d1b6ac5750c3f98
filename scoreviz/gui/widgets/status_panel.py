"""The status panel of any workspace: three figures, one headline, and the rest behind More.

The figures and the banner have fixed sizes, so that a drag never moves the rest of the window.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from scoreviz.core.findings import SYMBOLS, Finding, Readout
from scoreviz.gui.store import Store
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import ACROSS, DOWN, column, container, named, row, styled
from scoreviz.gui.widgets.buttons import Action, Button
from scoreviz.gui.widgets.labels import Glyph, TermLabel, ThemedLabel
from scoreviz.notation.glossary import DEFINITIONS, terms_in
from scoreviz.plotting.style import Space, Type

LONG_AND_SHORT = "long_and_short"  # the property of a button with a second text for narrow banners
SEVERITY_HUES = {"warning": "orange", "info": "blue", "ok": "green"}
_GLYPHS = {"warning": "triangle-alert", "info": "info", "ok": "circle-check"}
_GLOSSARY = ("score", "conditional risk", "minimizer", "link", "log-odds", "Bayes class")
_MORE = "The rest of the findings, and what the terms mean"
# In pixels at the usual size of type.
_FIGURE_WIDTH, _NARROW_FIGURE_WIDTH, _ARROW_WIDTH, _FIGURE_HEIGHT = 116, 88, 26, 80
_BANNER_HEIGHT, _BRIEF_HEIGHT, _LEAST_BANNER_WIDTH = 104, 65, 280
_SMALLEST_TYPE = 11
_NARROW = 520  # below this width the gist takes the place of the detail, which is under More


class Headline(NamedTuple):
    """Holds the banner's text: a title, a short summary (`gist`) and the detail."""

    severity: str
    title: str
    gist: str
    detail: str = ""
    aside: str = ""  # one quiet line: what matters next
    advice: str = ""  # is never cut: it takes the aside's place if it fits, or leads the detail


YOUR_TURN = Headline("info", "Your turn", "The results appear once you have the answer.")


def headline_of(found: Sequence[Finding]) -> Headline:
    """Make a headline of the first finding, with the others in one line below."""
    first, *others = found
    notes = [f"{SYMBOLS[each.severity]} {each.gist}" for each in others[:1]]
    if len(others) > 1:
        notes = [f"{SYMBOLS[each.severity]} {each.headline}" for each in others]
    return Headline(first.severity, first.headline, first.gist, first.detail, "    ".join(notes))


def _definitions(text: str) -> str:
    return "\n".join(DEFINITIONS[term] for term in terms_in(text))


class _FittedLabel(TermLabel):
    """Takes the room that it is given, and shrinks or cuts its text to fit."""

    fitted = Signal()

    def __init__(self, hue: str = "text", *, bold: bool = False) -> None:
        super().__init__(hue=hue)
        self._whole, self._scale, self._bold = "", 1.0, bold
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def fit(self, text: str, scale: float = 1) -> None:
        """Show this text at `scale` times the usual size. If it wraps, whole sentences are cut."""
        if (text, scale) != (self._whole, self._scale):
            self._whole, self._scale = text, scale
            self._refit()

    def _refit(self) -> None:
        text, font, room = self._whole, body_font(self._scale, bold=self._bold), self.rect()
        metrics = QFontMetrics(font)
        if self.wordWrap():
            while " " in text and (
                metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() > room.height()
            ):
                sentences = text.rpartition(". ")[0]
                text = f"{sentences}." if sentences else f"{text.rpartition(' ')[0]}…"
        elif room.width() > 0:
            cut = text, Qt.TextElideMode.ElideRight, room.width()
            while QFontMetrics(font).elidedText(*cut) != text and font.pixelSize() > _SMALLEST_TYPE:
                font.setPixelSize(font.pixelSize() - 1)
            text = QFontMetrics(font).elidedText(*cut)
        if font != self.font():
            self.setFont(font)
        self.setText(text)
        self.fitted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit()


class Banner(QFrame):
    """Shows the main finding, on a background tinted by its severity."""

    fitted = Signal()  # `left_out` may have changed

    def __init__(self) -> None:
        super().__init__()
        self._icon, self._title = Glyph(1.15), ThemedLabel(wrap=False)
        self._gist, self._detail = _FittedLabel(bold=True), _FittedLabel()
        self._detail.setWordWrap(True)
        self._aside = _FittedLabel("muted")
        self.more = Button("More", lambda: None, kind="quiet", checkable=True, toolTip=_MORE)
        self.more.toggled.connect(self._show_texts)
        self._gist.fitted.connect(self.fitted)
        self._detail.fitted.connect(self.fitted)
        self._words = row(self._title, self._gist, growing=[self._gist])
        top = row(self._icon, self._words, self.more, spacing=Space.MEDIUM, growing=[self._words])
        self._foot = row(self._aside, growing=[self._aside])
        margin = Space.LARGE, Space.SMALL, Space.MEDIUM, Space.RADIUS
        parts = top, self._detail, self._foot
        self.setLayout(column(*parts, margin=margin, spacing=0, growing=[self._detail]))
        self._actions: tuple[QPushButton, ...] = ()
        self._headline, self._scale, self._brief = Headline("info", "", ""), 1.0, False
        self._whole_detail, self._room = "", 0  # the room is the width that the buttons leave

    def set_size(self, width: int, height: int, scale: float, brief: bool) -> None:
        """Take this size in pixels. If `brief`, show only the title above the gist."""
        self._scale, self._brief = scale, brief
        self.setFixedSize(width, height)
        self._arrange()

    def show_headline(self, headline: Headline, actions: tuple[QPushButton, ...]) -> None:
        """Show a headline and buttons: the first at the right, and the others to its left."""
        before, self._headline = self._headline, headline
        if headline[:2] != before[:2] or actions != self._actions:
            for each in self._actions:
                if each not in actions:
                    each.hide()
            for each in actions:
                self._foot.insertWidget(1, each)
            self._actions = actions
            self._arrange()
        elif headline != before:
            self._show_texts()

    def left_out(self) -> str:
        """Return the sentences of the gist and the detail that are not shown whole."""
        shown = self._gist.text(), self._detail.text()
        gist, detail = self._headline.gist, self._whole_detail
        return f"{'' if gist in shown else gist} {detail.removeprefix(shown[1]).strip()}".strip()

    def _arrange(self) -> None:
        severity, brief = self._headline.severity, self._brief
        styled(self, kind="card", tint=SEVERITY_HUES[severity])
        for part in (self._icon, self._title):
            part.setFont(body_font(Type.LEAD * self._scale, bold=True))
        self._icon.show_icon(_GLYPHS[severity], SEVERITY_HUES[severity])
        self._title.set_hue(SEVERITY_HUES[severity])
        self._title.setText(f"{self._headline.title}.")
        self._words.setDirection(DOWN if brief else ACROSS)
        self._words.setSpacing(0 if brief else Space.MEDIUM)
        for each in (self._detail, self._aside, self.more):
            each.setVisible(not brief)
        for short in (False, True):
            room = self.width() - Space.WIDE
            for index, action in enumerate(self._actions):
                if texts := action.property(LONG_AND_SHORT):
                    action.setText(texts[short])
                room -= action.sizeHint().width() + Space.SMALL
                action.setVisible(not brief and (index == 0 or room >= 0))
            if room >= 0:
                break
        self._room = room
        self._show_texts()

    def _show_texts(self) -> None:
        _, title, gist, detail, aside, advice = self._headline
        narrow = self.width() < _NARROW and not self._brief
        self.more.setText("Less" if self.more.isChecked() else "More")
        if self.more.isChecked() or (narrow and self._actions):  # More gives it in full
            aside = ""
        if QFontMetrics(body_font(Type.SMALL)).horizontalAdvance(advice) < self._room:
            aside = advice or aside
        else:
            detail = f"{advice} {detail}".strip()
        self._whole_detail = detail
        self._gist.fit("" if narrow else gist, Type.LEAD * self._scale)
        self._detail.fit((narrow and gist) or detail)
        self._detail.define(_definitions(f"{title} {detail}"))
        self._aside.fit(aside, Type.SMALL)
        self._aside.define(_definitions(aside))


class _KeyNumberView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._caption, self._note = _FittedLabel("muted"), _FittedLabel("muted")
        self._value = _FittedLabel(bold=True)
        self.setLayout(column(self._caption, self._value, self._note, spacing=0))

    def show_figure(self, figure: Readout, scale: float) -> None:
        self._caption.fit(figure.caption, Type.SMALL * scale)
        self._caption.define(figure.definition)
        self._value.fit(figure.value, Type.FIGURE * scale)
        self._value.set_hue(figure.hue)
        self._value.setAccessibleName(f"{figure.caption}: {figure.value}")
        self._note.fit(figure.note, Type.SMALL * scale)


class StatusPanel(QWidget):
    """Shows three numbers and the findings."""

    figure_parts = ("cards",) * 3  # a lesson shows a figure once it has introduced this, and cards
    chained = False  # whether arrows join the numbers

    def __init__(self, name: str, store: Store[Any, Any]) -> None:
        super().__init__()
        named(self, name, "Status")
        self._store = store
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hidden, self._figures = frozenset[str](), [Readout("", "")] * 3
        self._scale, self._brief = 1.0, False
        self._views, self.banner = [_KeyNumberView() for _ in range(3)], Banner()
        self._arrows = [Glyph(1.1, "arrow-right" if self.chained else "") for _ in range(2)]
        (first, second, third), (left, right) = self._views, self._arrows
        numbers = row(Space.MEDIUM, first, left, second, right, third, None)
        # A subclass may fill the room that the numbers leave.
        self.under_numbers = QWidget(maximumHeight=_BANNER_HEIGHT - _FIGURE_HEIGHT)
        self.under_numbers.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._numbers = container(column(numbers, self.under_numbers, spacing=0))
        margin = Space.LARGE, Space.MEDIUM, Space.LARGE, Space.SMALL
        self._summary = row(self._numbers, self.banner, margin=margin, growing=[self._numbers])
        self._more: Sequence[str] = ()
        self._more_label = named(ThemedLabel(), f"{name}_findings", "More findings")
        self.banner.fitted.connect(self._show_more)
        terms = [TermLabel(term, DEFINITIONS[term], hue="blue") for term in _GLOSSARY]
        words = row(ThemedLabel("Point at a term:", "muted"), *terms, None, spacing=Space.LARGE)
        self._details = container(column(self._more_label, words, spacing=Space.MEDIUM))
        self._details.setContentsMargins(Space.WIDE, Space.SMALL, Space.LARGE, Space.MEDIUM)
        self.setLayout(column(self._summary, self._details, spacing=0))
        self._details.hide()
        self.banner.more.setObjectName(f"{name}_more")
        self.banner.more.toggled.connect(self._details.setVisible)
        store.changed.connect(self._follow_lesson)
        self._follow_lesson()

    def show_status(
        self,
        figures: Sequence[Readout],
        headline: Headline,
        more: Sequence[str] = (),
        actions: Sequence[QPushButton] = (),
    ) -> None:
        """Show three numbers, and a headline with its buttons. More shows the lines of `more`."""
        self._figures, self._more = list(figures), more
        for view, figure in zip(self._views, figures, strict=True):
            view.show_figure(figure, self._scale)
        self.banner.show_headline(headline, tuple(actions))
        self._show_more()

    def _show_more(self) -> None:
        self._more_label.show_text("\n".join(filter(None, [self.banner.left_out(), *self._more])))

    def banner_button(
        self, text: str, action: Action, name: str, kind: str = "primary"
    ) -> QPushButton:
        """Make a button that stays hidden until it is put in the banner."""
        return Button(text, action, name, kind, parent=self, visible=False)

    def _follow_lesson(self) -> None:
        """Leave out the parts that a lesson hides, and show all others."""
        if self._store.hidden_parts.parts != self._hidden:
            self._hidden = self._store.hidden_parts.parts
            self._arrange()

    def present(self, scale: float | None) -> None:
        """Become large and brief for presentation mode, or return to normal for None."""
        self.banner.more.setChecked(False)
        self._scale, self._brief = scale or 1, scale is not None
        above, below = (Space.HAIR, 0) if self._brief else (Space.MEDIUM, Space.SMALL)
        self._summary.setContentsMargins(Space.LARGE, above, Space.LARGE, below)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Put the numbers beside the banner, or above it where the window is narrow."""
        scale, brief, whole = self._scale, self._brief, self.width() - 2 * Space.LARGE
        shown = [self._hidden.isdisjoint({part, "cards"}) for part in self.figure_parts]
        gaps = Space.WIDE + 2 * round(_ARROW_WIDTH * scale)
        shared = (whole - gaps - round(_LEAST_BANNER_WIDTH * scale)) // 3
        beside = shared >= _NARROW_FIGURE_WIDTH * scale or not any(shown)
        width = max(min(round(_FIGURE_WIDTH * scale), shared if beside else (whole - gaps) // 3), 0)
        tall = round((_BRIEF_HEIGHT if brief else _BANNER_HEIGHT) * scale)
        for view, figure, visible in zip(self._views, self._figures, shown, strict=True):
            view.setFixedSize(width, min(round(_FIGURE_HEIGHT * scale), tall))
            view.show_figure(figure, scale)
            view.setVisible(visible)
        for arrow, ends in zip(self._arrows, pairwise(shown), strict=True):
            arrow.setFont(body_font(scale))
            arrow.setVisible(all(ends))
        self._numbers.setVisible(any(shown))
        filled = self.under_numbers.layout() is not None
        self.under_numbers.setVisible(filled and all(shown) and not brief)
        if (direction := ACROSS if beside else DOWN) != self._summary.direction():
            self._summary.setDirection(direction)
            QTimer.singleShot(0, self, self.updateGeometry)  # it is lost during a resize
        taken = gaps + 3 * width if beside and any(shown) else 0
        self.banner.set_size(max(whole - taken, 0), tall, scale, brief)
        self.banner.setHidden("banner" in self._hidden)
        if "banner" in self._hidden:
            self.banner.more.setChecked(False)
