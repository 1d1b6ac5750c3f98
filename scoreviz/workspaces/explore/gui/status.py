"""The explorer's status: η → t* → reported probability, and the findings."""

from scoreviz.core.findings import SYMBOLS, Readout
from scoreviz.gui.widgets.banner import YOUR_TURN, Headline, headline_of
from scoreviz.gui.widgets.basic import button
from scoreviz.gui.widgets.status_panel import KeyNumber, StatusPanel
from scoreviz.model.specs import MATCHED
from scoreviz.notation.glossary import DEFINITIONS
from scoreviz.workspaces.explore.findings import findings
from scoreviz.workspaces.explore.gui.store import ExplorerStore
from scoreviz.workspaces.explore.summary import chain

_DRAFT = Headline(
    "info", "Draft", "Nothing here is verified yet.", "The checked results follow once you pause."
)
_MEANINGS = (
    DEFINITIONS["eta"],
    f"{DEFINITIONS['score']}\n{DEFINITIONS['best score']}",
    DEFINITIONS["reported"],
)


def _in_full(readout: Readout) -> str:
    form = readout.exact or readout.note
    return f"{readout.caption.capitalize()}: {readout.value}{f' ({form})' if form else ''}."


class ExplorerStatus(StatusPanel):
    figure_parts = ("eta", "best", "link")

    def __init__(self, store: ExplorerStore) -> None:
        super().__init__("status", chained=True)
        self._store = store
        self._fix = button(
            "Use &matching link", lambda: store.edit(link=MATCHED), "use_matching_link", "primary"
        )
        self._fix.setParent(self)
        self._fix.hide()
        store.changed.connect(self._refresh)
        store.drafted.connect(self._show_draft)
        self._refresh()

    def _show_draft(self) -> None:
        if self._store.draft and not self._store.hidden_parts.answers:
            eta, *rough = chain(self._store.draft)[:3]
            figures = [
                KeyNumber(each.caption, each.value, "not verified", "muted") for each in rough
            ]
            self.offer()
            self.tell([KeyNumber(*eta[:3]), *figures], _DRAFT, [])

    def _refresh(self) -> None:
        analysis = self._store.result
        eta, score, reported, risk = chain(analysis)
        if self._store.hidden_parts.answers:
            score, reported = Readout("best score t*", "?", ""), Readout("reported", "?", "")
        right = (analysis.pair.matched and not analysis.error) or self._store.hidden_parts.answers
        hues = ("text", "blue", "blue" if right else "orange")
        figures = [
            KeyNumber(each.caption, each.value, each.note, hue, meaning)
            for each, hue, meaning in zip((eta, score, reported), hues, _MEANINGS, strict=True)
        ]
        if self._store.hidden_parts.answers:
            self.offer()
            self.tell(figures, YOUR_TURN, [])
            return
        found = findings(analysis)
        numbers = " ".join(map(_in_full, (risk, reported) if reported.exact else (risk,)))
        self.offer(*([self._fix] if any(each.code == "link_mismatch" for each in found) else []))
        messages = [f"{SYMBOLS[each.severity]} {each.message}" for each in found]
        self.tell(figures, headline_of(found), [*messages, numbers])
