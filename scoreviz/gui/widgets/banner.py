"""The one headline of a status panel, on a tint that says how things stand."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from scoreviz.core.findings import SYMBOLS, Finding
from scoreviz.gui.look.icons import paint_icon
from scoreviz.gui.look.theme import body_font, current_theme
from scoreviz.gui.widgets.basic import button
from scoreviz.gui.widgets.labels import Term, ThemedLabel
from scoreviz.notation.glossary import DEFINITIONS, terms_in
from scoreviz.plotting.style import Space, Type, blend

SEVERITY_HUES = {"warning": "orange", "info": "blue", "ok": "green"}
_GLYPHS = {"warning": "triangle-alert", "info": "info", "ok": "circle-check"}
_TINT = 0.085
_ICON_SIDE, _LINE = 18, 22  # pixels at the usual size of type
_NARROW = 520  # below this width the gist takes the place of the detail, which is under More


class Headline(NamedTuple):
    severity: str
    title: str
    gist: str
    detail: str = ""
    aside: str = ""  # one quiet line: what matters next


def _definitions(text: str) -> str:
    return "\n".join(DEFINITIONS[term] for term in terms_in(text))


class Banner(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._title, self._gist = ThemedLabel(), ThemedLabel()
        self._detail, self._aside = Term(hue="text"), Term()
        self.more = button("More", self._name_more, kind="quiet")
        self.more.setCheckable(True)
        self.more.toggled.connect(self._name_more)
        self.more.setToolTip("Every finding in full, and what the words mean")
        for part in (self._title, self._gist, self._detail, self._aside, self.more):
            part.setParent(self)
        for words in (self._title, self._gist, self._aside):
            words.setWordWrap(False)
        self._detail.setWordWrap(True)
        self._actions: tuple[QPushButton, ...] = ()
        self._headline, self._scale, self._brief = Headline("info", "", ""), 1.0, False
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def place(self, where: QRect, scale: float, brief: bool) -> None:
        self._scale, self._brief = scale, brief
        self.setGeometry(where)
        self._arrange()

    def say(self, headline: Headline) -> None:
        before, self._headline = self._headline, headline
        if headline[:2] != before[:2]:
            self._arrange()
            self.update()
        elif headline != before:
            self._write()

    def offer(self, *actions: QPushButton) -> None:
        """The main button first. Lesser ones go to its left."""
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

    def _name_more(self) -> None:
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
        self._write()

    def _write(self) -> None:
        headline = self._headline
        self._gist.say_on_one_line(headline.gist, Type.LEAD * self._scale, bold=True)
        if not self._brief:
            self._detail.say_what_fits((self._narrow and headline.gist) or headline.detail)
            self._detail.define(_definitions(f"{headline.title} {headline.detail}"))
            self._aside.say_on_one_line(headline.aside, Type.SMALL)
            self._aside.define(_definitions(headline.aside))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, severity = current_theme(), self._headline.severity
        colour, side = getattr(theme, SEVERITY_HUES[severity]), _ICON_SIDE * self._scale
        spot = QRectF(Space.LARGE, self._title.geometry().center().y() + 1 - side / 2, side, side)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme.background))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(blend(theme.background, colour, _TINT)))
            painter.drawRoundedRect(self.rect(), Space.MEDIUM, Space.MEDIUM)
            if spot.intersects(QRectF(event.rect())):
                paint_icon(painter, _GLYPHS[severity], colour, spot)


YOUR_TURN = Headline("info", "Your turn", "The results appear once you have the answer.")


def headline_of(found: tuple[Finding, ...]) -> Headline:
    first, *others = found
    notes = [f"{SYMBOLS[each.severity]} {each.gist}" for each in others[:1]]
    if len(others) > 1:
        notes = [f"{SYMBOLS[each.severity]} {each.headline}" for each in others]
    return Headline(first.severity, first.headline, first.gist, first.detail, "    ".join(notes))
