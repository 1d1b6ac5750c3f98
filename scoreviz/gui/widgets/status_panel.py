"""The status panel of any workspace: three figures, one headline, and the rest behind More.

Its parts are placed by hand at a fixed height, so that a drag never moves the layout.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from scoreviz.core.findings import SYMBOLS, Finding
from scoreviz.gui.theme import body_font, current_theme, paint_icon
from scoreviz.gui.widgets.basic import button, column, container, row
from scoreviz.gui.widgets.labels import TermLabel, ThemedLabel
from scoreviz.notation.glossary import DEFINITIONS, terms_in
from scoreviz.plotting.style import Space, Type, blend

SEVERITY_HUES = {"warning": "orange", "info": "blue", "ok": "green"}
_GLYPHS = {"warning": "triangle-alert", "info": "info", "ok": "circle-check"}
_TINT = 0.085
_ICON_SIDE, _LINE = 18, 22  # pixels at the usual size of type
_NARROW = 520  # below this width the gist takes the place of the detail, which is under More


class Headline(NamedTuple):
    """Holds the banner's text: a title, a short summary (`gist`) and the detail."""

    severity: str
    title: str
    gist: str
    detail: str = ""
    aside: str = ""  # one quiet line: what matters next


def _definitions(text: str) -> str:
    return "\n".join(DEFINITIONS[term] for term in terms_in(text))


class Banner(QWidget):
    """Shows the main finding, on a background tinted by its severity."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._title, self._gist = ThemedLabel(), ThemedLabel()
        self._detail, self._aside = TermLabel(hue="text"), TermLabel()
        self.more = button("More", self._label_more_button, kind="quiet")
        self.more.setCheckable(True)
        self.more.toggled.connect(self._label_more_button)
        self.more.setToolTip("Every finding in full, and what the words mean")
        for part in (self._title, self._gist, self._detail, self._aside, self.more):
            part.setParent(self)
        for words in (self._title, self._gist, self._aside):
            words.setWordWrap(False)
        self._detail.setWordWrap(True)
        self._actions: tuple[QPushButton, ...] = ()
        self._headline, self._scale, self._brief = Headline("info", "", ""), 1.0, False

    def place(self, where: QRect, scale: float, brief: bool) -> None:
        self._scale, self._brief = scale, brief
        self.setGeometry(where)
        self._arrange()

    def show_headline(self, headline: Headline) -> None:
        before, self._headline = self._headline, headline
        if headline[:2] != before[:2]:
            self._arrange()
            self.update()
        elif headline != before:
            self._show_texts()

    def set_actions(self, *actions: QPushButton) -> None:
        """Show these buttons: the first at the right, and the others to its left."""
        if actions != self._actions:
            for each in self._actions:
                each.hide()
            self._actions = actions
            for each in actions:
                each.setParent(self)
            self._arrange()

    @property
    def _narrow(self) -> bool:
        return self.width() < _NARROW and not self._brief

    def _label_more_button(self) -> None:
        self.more.setText("Less" if self.more.isChecked() else "More")

    def _arrange(self) -> None:
        scale, brief, edge = self._scale, self._brief, Space.LARGE
        line, right = round(_LINE * scale), self.width() - Space.MEDIUM
        left, top = edge + round((_ICON_SIDE + Space.MEDIUM) * scale), Space.MEDIUM - 1
        self._title.set_hue(SEVERITY_HUES[self._headline.severity])
        self._title.setFont(body_font(Type.LEAD * scale, bold=True))
        self._title.setText(f"{self._headline.title}.")
        wide = self._title.fontMetrics().horizontalAdvance(self._title.text()) + Space.MEDIUM
        for part in (self._detail, self.more, *self._actions):
            part.setVisible(not brief)
        self._gist.setVisible(not self._narrow)
        self._aside.setVisible(not brief and not (self._narrow and self._actions))
        if brief:
            top = (self.height() - 2 * line) // 2
            self._gist.setGeometry(left, top + line, right - left, line)
        else:
            self.more.adjustSize()
            self.more.move(right - self.more.width(), top)
            self._gist.setGeometry(left + wide, top, self.more.x() - left - wide, line)
            foot = self.height() - Space.MEDIUM - line
            reach = right
            for index, each in enumerate(self._actions):
                each.adjustSize()
                right -= each.width()
                each.move(right, self.height() - Space.MEDIUM - each.height())
                each.setVisible(index == 0 or right >= edge)
                reach = reach if index else right
                right -= Space.SMALL
            reach = self.width() if self._narrow else reach
            self._detail.setGeometry(
                edge, top + line, reach - edge - Space.MEDIUM, foot - top - line - Space.SMALL
            )
            self._aside.setGeometry(edge, foot, right - edge - Space.SMALL, line)
        self._title.setGeometry(left, top, wide, line)
        self._show_texts()

    def _show_texts(self) -> None:
        headline = self._headline
        self._gist.show_on_one_line(headline.gist, Type.LEAD * self._scale, bold=True)
        if not self._brief:
            self._detail.show_what_fits((self._narrow and headline.gist) or headline.detail)
            self._detail.define(_definitions(f"{headline.title} {headline.detail}"))
            self._aside.show_on_one_line(headline.aside, Type.SMALL)
            self._aside.define(_definitions(headline.aside))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, severity = current_theme(), self._headline.severity
        colour, side = getattr(theme, SEVERITY_HUES[severity]), _ICON_SIDE * self._scale
        spot = QRectF(Space.LARGE, self._title.geometry().center().y() + 1 - side / 2, side, side)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(blend(theme.background, colour, _TINT)))
            painter.drawRoundedRect(self.rect(), Space.MEDIUM, Space.MEDIUM)
            paint_icon(painter, _GLYPHS[severity], colour, spot)


YOUR_TURN = Headline("info", "Your turn", "The results appear once you have the answer.")


def headline_of(found: tuple[Finding, ...]) -> Headline:
    """Make a headline of the first finding, with the others in one line below."""
    first, *others = found
    notes = [f"{SYMBOLS[each.severity]} {each.gist}" for each in others[:1]]
    if len(others) > 1:
        notes = [f"{SYMBOLS[each.severity]} {each.headline}" for each in others]
    return Headline(first.severity, first.headline, first.gist, first.detail, "    ".join(notes))


_GLOSSARY = ("score", "risk", "link", "log-odds", "Bayes class")
# In pixels at the usual size of type.
_FIGURE_WIDTH, _NARROW_FIGURE_WIDTH, _ARROW_WIDTH, _FIGURE_HEIGHT = 116, 88, 26, 80
_BANNER_HEIGHT, _BRIEF_HEIGHT, _LEAST_BANNER_WIDTH = 104, 56, 280


class KeyNumber(NamedTuple):
    """One of the three numbers beside the banner."""

    caption: str
    value: str
    note: str = ""
    hue: str = "text"
    definition: str = ""


class _KeyNumberView(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._caption, self._value, self._note = (
            TermLabel(),
            ThemedLabel(),
            ThemedLabel(hue="muted"),
        )
        for words in (self._caption, self._value, self._note):
            words.setParent(self)
            words.setWordWrap(False)
        self._figure, self._scale, self._brief = KeyNumber("", ""), 1.0, False

    def place(self, where: QRect, scale: float, brief: bool) -> None:
        self._scale, self._brief, width = scale, brief, where.width()
        self.setGeometry(where)
        line = round((17 if brief else 20) * scale)
        value = where.height() - (line if brief else 2 * line)
        self._caption.setGeometry(0, 0, width, line)
        self._value.setGeometry(0, line, width, value)
        self._note.setGeometry(0, line + value, width, line)
        self._note.setVisible(not brief)
        self.show_figure(self._figure)

    def show_figure(self, figure: KeyNumber) -> None:
        self._figure, small = figure, Type.SMALL * self._scale
        self._caption.show_on_one_line(figure.caption, small)
        self._caption.define(figure.definition)
        self._value.show_on_one_line(figure.value, Type.FIGURE * self._scale, bold=True)
        self._value.set_hue(figure.hue)
        self._value.setAccessibleName(f"{figure.caption}: {figure.value}")
        self._note.show_on_one_line(figure.note, small)


class _Summary(QWidget):
    """Places the three numbers beside the banner, or above it where the window is narrow."""

    def __init__(self, chained: bool) -> None:
        super().__init__()
        self.figures = [_KeyNumberView(self) for _ in range(3)]
        self.banner = Banner(self)
        self._chained, self._scale, self._brief = chained, 1.0, False
        self._has_figures = self._has_banner = True

    def show_only(self, figures: Sequence[bool], banner: bool) -> None:
        for part, shown in zip((*self.figures, self.banner), (*figures, banner), strict=True):
            part.setHidden(not shown)
        self._has_figures, self._has_banner = any(figures), banner
        self.setHidden(not (banner or any(figures)))
        self._arrange()

    def set_scale(self, scale: float, brief: bool) -> None:
        self._scale, self._brief = scale, brief
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        scale, brief, top, left = self._scale, self._brief, Space.MEDIUM, Space.WIDE
        arrow, least_banner = round(_ARROW_WIDTH * scale), round(_LEAST_BANNER_WIDTH * scale)
        room = self.width() - left - 2 * arrow - Space.LARGE
        width = round(_FIGURE_WIDTH * scale)
        if (shared := (room - least_banner) // 3) >= _NARROW_FIGURE_WIDTH * scale:
            width = min(width, shared)  # narrower figures cost less than a second row
        width = min(width, room // 3)
        step = width + arrow
        tall = round((_BRIEF_HEIGHT if brief else _BANNER_HEIGHT) * scale)
        figures_tall = min(round(_FIGURE_HEIGHT * scale), tall)
        start = left + 2 * step + width + Space.LARGE
        if not self._has_figures:
            start = Space.LARGE
        beside = self.width() - start >= least_banner or not self._has_banner
        inset = (tall - figures_tall) // 2 if beside else 0
        for index, view in enumerate(self.figures):
            view.place(QRect(left + index * step, top + inset, width, figures_tall), scale, brief)
        if not beside:
            start, top = Space.LARGE, top + figures_tall + Space.SMALL
        self.banner.place(QRect(start, top, self.width() - start - Space.LARGE, tall), scale, brief)
        self.setFixedHeight(top + tall + (0 if brief else Space.SMALL))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = 16 * self._scale
        with QPainter(self) as painter:
            for view, after in pairwise(self.figures) if self._chained else ():
                if view.isHidden() or after.isHidden():
                    continue
                middle = view.y() + view.height() * (0.63 if self._brief else 0.5)
                spot = QRectF(view.geometry().right() + 2, middle - side / 2, side, side)
                paint_icon(painter, "arrow-right", current_theme().muted, spot)


class StatusPanel(QWidget):
    """Shows three numbers and the findings. `chained` joins the numbers with arrows."""

    figure_parts = ("cards",) * 3  # a lesson shows a figure once it has introduced this, and cards

    def __init__(self, name: str, *, chained: bool = False) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName("Status")
        self._summary, self._hidden = _Summary(chained), frozenset[str]()
        self.banner = self._summary.banner
        self.banner.more.setObjectName(f"{name}_more")
        self._all_findings = ThemedLabel()
        self._all_findings.setObjectName(f"{name}_findings")
        self._all_findings.setAccessibleName("All findings")
        terms = [TermLabel(term, DEFINITIONS[term], hue="blue") for term in _GLOSSARY]
        words = row(ThemedLabel("Point at a word:", "muted"), *terms, None, spacing=Space.LARGE)
        self._details = container(column(self._all_findings, words, spacing=Space.MEDIUM))
        self._details.setContentsMargins(Space.WIDE, Space.SMALL, Space.LARGE, Space.MEDIUM)
        self.setLayout(column(self._summary, self._details, spacing=0))
        self._details.hide()
        self.banner.more.toggled.connect(self._details.setVisible)

    def show_status(
        self, figures: Sequence[KeyNumber], headline: Headline, everything: Sequence[str]
    ) -> None:
        for view, figure in zip(self._summary.figures, figures, strict=True):
            view.show_figure(figure)
        self.banner.show_headline(headline)
        self._all_findings.setText("\n".join(everything))

    def set_actions(self, *actions: QPushButton) -> None:
        """Show these buttons in the headline's banner: the main one first."""
        self.banner.set_actions(*actions)

    def hidden_parts(self, hidden: frozenset[str]) -> None:
        """Hide these parts of a lesson's, and show all others."""
        if hidden != self._hidden:
            self._hidden = hidden
            figures = [hidden.isdisjoint({part, "cards"}) for part in self.figure_parts]
            self._summary.show_only(figures, "banner" not in hidden)
            self.setContentsMargins(0, Space.MEDIUM if self._summary.isHidden() else 0, 0, 0)
            if "banner" in hidden:
                self.banner.more.setChecked(False)

    def present(self, scale: float | None) -> None:
        """Become large and brief for presentation mode, or return to normal for None."""
        self.banner.more.setChecked(False)
        self._summary.set_scale(scale or 1, brief=scale is not None)
