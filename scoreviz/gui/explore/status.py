"""The status panel: η → t* → reported probability, the least risk, and the findings."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QWidget

from scoreviz.gui.explore.store import ExplorerStore
from scoreviz.gui.widgets.basic import button, column, digits_wide, row, scrolling
from scoreviz.gui.widgets.card import Card
from scoreviz.gui.widgets.words import Words
from scoreviz.model.specs import MATCHED
from scoreviz.report.findings import SYMBOLS, Finding, findings
from scoreviz.report.summary import Readout, chain


class _Figure(QWidget):
    """One number of the chain. Its size is fixed, so that a drag never moves the layout."""

    def __init__(self, hue: str) -> None:
        super().__init__()
        self._caption, self.value, self._note = (
            Words(hue="muted"),
            Words(hue=hue),
            Words(hue="muted"),
        )
        self.value.setWordWrap(False)
        self._caption.setWordWrap(False)
        self._note.setAlignment(Qt.AlignmentFlag.AlignTop)
        for words in (self._caption, self.value, self._note):
            words.setParent(self)
        self._scale = 0.0
        self.setAutoFillBackground(True)  # opaque, so that nothing behind it is repainted

    def fit(self, digits: int) -> None:
        line, width = self.fontMetrics().height(), digits_wide(self, digits)
        self.setFixedSize(width, 5 * line)
        self._caption.setGeometry(0, 0, width, line)
        self.value.setGeometry(0, line, width, 2 * line)
        self._note.setGeometry(0, 3 * line, width, 2 * line)
        self._scale = 0.0

    def show_readout(self, step: Readout) -> None:
        lines = step.value.replace(" ∪ ", "\n∪ ", 1).split("\n")
        natural = max(map(self.fontMetrics().horizontalAdvance, lines))
        scale = min(1.85 if len(lines) == 1 else 1, 0.95 * self.width() / max(natural, 1))
        if scale != self._scale:
            self._scale, font = scale, self.font()
            font.setPixelSize(round(self.fontInfo().pixelSize() * scale))
            self.value.setFont(font)
        self._caption.setText(step.caption)
        self.value.setText("\n".join(lines))
        self._note.setText(step.note)
        self.value.setAccessibleName(f"{step.caption}: {step.value}")


class StatusPanel(QWidget):
    def __init__(self, store: ExplorerStore) -> None:
        super().__init__()
        self._store = store
        self.setObjectName("status")
        self.setAccessibleName("Status")
        self._figures = [_Figure(hue) for hue in ("text", "blue", "blue", "text")]
        self._brief = False
        self._cards: list[Card] = []
        self._shown: tuple[Finding, ...] | None = None
        self._fix = button(
            "Use &matching link", lambda: store.edit(link=MATCHED), "use_matching_link"
        )
        self._list = column(None, None, spacing=3)
        eta, score, reported, risk = self._figures
        arrows = [Words("→\n", "muted"), Words("→\n", "muted")]
        area = scrolling(self._list)
        area.setAccessibleName("Findings")
        line = row(6, eta, arrows[0], 4, score, arrows[1], 4, reported, risk, area, margin=6)
        self.setLayout(line)
        self._fix.setParent(self)
        self._fit()
        store.changed.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(900, round((6 if self._brief else 7.6) * self.fontMetrics().height()))

    def set_brief(self, brief: bool) -> None:
        """For large type: only the first finding keeps its sentence."""
        self._brief = brief
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._fit()

    def _fit(self) -> None:
        for figure, digits in zip(self._figures, (11, 13, 15, 13), strict=True):
            figure.fit(digits)
        self._shown = None
        self._refresh()

    def _refresh(self) -> None:
        analysis = self._store.result
        steps, found = list(chain(analysis)), findings(analysis)
        if concealed := self._store.concealed:
            captions = ("best score t*", "reported", "least risk")
            steps[1:], found = [Readout(caption, "?", "") for caption in captions], ()
        for figure, step in zip(self._figures, steps, strict=True):
            figure.show_readout(step)
        self._figures[2].value.set_hue("blue" if analysis.setup.matched or concealed else "orange")
        if found != self._shown:
            self._shown = found
            self._show_findings(found)

    def _show_findings(self, found: tuple[Finding, ...]) -> None:
        lines = [
            (SYMBOLS[f.severity], f"{f.headline}.", f"{f.gist} {f.detail}", f.severity)
            for f in found
        ]
        others, lines = (lines[1:4], lines[:1]) if self._brief else ([], lines)
        lines = lines or [
            ("◆", "Your turn.", "The results appear once you have tried an answer.", "info")
        ]
        while len(self._cards) < len(lines):
            self._cards.append(Card())
            self._list.insertWidget(len(self._cards), self._cards[-1])
        for card, line in zip(self._cards, lines, strict=False):
            leads = " &nbsp;".join(card.lead(symbol, head, how) for symbol, head, _, how in others)
            card.say(*line, tail=leads and f"<br>{leads}")
            card.show()
        for card in self._cards[len(lines) :]:
            card.words.say("")
            card.hide()
        codes = [] if self._brief else [finding.code for finding in found]
        if "link_mismatch" in codes:
            card = self._cards[codes.index("link_mismatch")]
            if self._fix.parent() is not card:
                card.line.addWidget(self._fix)
        self._fix.setVisible("link_mismatch" in codes)
