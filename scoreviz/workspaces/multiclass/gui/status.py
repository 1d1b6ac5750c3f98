"""The status of Three classes: η → best scores → reported probabilities, and the findings."""

from scoreviz.core.findings import SYMBOLS
from scoreviz.gui.widgets.banner import YOUR_TURN, headline_of
from scoreviz.gui.widgets.basic import button
from scoreviz.gui.widgets.status_panel import KeyNumber, StatusPanel
from scoreviz.model.multiclass.analysis import ClassAnalysis
from scoreviz.model.specs import MATCHED
from scoreviz.workspaces.multiclass.findings import findings, fixable
from scoreviz.workspaces.multiclass.gui.store import ClassStore
from scoreviz.workspaces.multiclass.summary import chain, reported_texts, score_texts, true_texts

_MEANINGS = (
    "η: how often each class is the right one, among cases that look alike.",
    "The scores, one for each class, that have the least risk under this loss.",
    "What the chosen link makes of the best scores.",
)


def _in_full(analysis: ClassAnalysis) -> list[str]:
    """Every class's numbers, since a card has room for three."""
    rows = {"True": true_texts, "Best scores": score_texts, "Reported": reported_texts}
    names = analysis.scene.names
    return [
        f"{title}: {', '.join(map(' '.join, zip(names, texts(analysis), strict=True)))}."
        for title, texts in rows.items()
    ]


class ClassStatus(StatusPanel):
    figure_parts = ("eta", "best", "link")

    def __init__(self, store: ClassStore) -> None:
        super().__init__("classes_status", chained=True)
        self._store = store
        self._fix = button(
            "Use &matching link",
            lambda: store.edit(link=MATCHED),
            "classes_matching_link",
            "primary",
        )
        self._fix.setParent(self)
        self._fix.hide()
        store.changed.connect(self._refresh)
        self.banner.more.toggled.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis = self._store.result
        *cards, risk = chain(analysis)
        hues = ("text", "blue", "blue" if analysis.pair.matched and analysis.agrees else "orange")
        figures = [
            KeyNumber(each.caption, each.value, each.note, hue, meaning)
            for each, hue, meaning in zip(cards, hues, _MEANINGS, strict=True)
        ]
        if self._store.hidden_parts.answers:
            self.offer()
            figures[1:] = [each._replace(value="?", note="", hue="blue") for each in figures[1:]]
            self.tell(figures, YOUR_TURN, [])
            return
        found = findings(analysis)
        messages = [f"{SYMBOLS[each.severity]} {each.message}" for each in found]
        if self.banner.more.isChecked():
            messages += [*_in_full(analysis), f"{risk.caption.capitalize()}: {risk.value}."]
        self.offer(*([self._fix] if fixable(analysis) else []))
        self.tell(figures, headline_of(found), messages)
