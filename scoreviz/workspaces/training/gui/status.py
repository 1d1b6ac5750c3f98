"""Train's status: three errors, and the findings."""

from collections.abc import Callable
from dataclasses import replace

from scoreviz.core.findings import SYMBOLS
from scoreviz.gui.widgets.banner import YOUR_TURN, Headline, headline_of
from scoreviz.gui.widgets.basic import button
from scoreviz.gui.widgets.status_panel import KeyNumber, StatusPanel
from scoreviz.model.specs import MATCHED
from scoreviz.workspaces.training.findings import findings
from scoreviz.workspaces.training.gui.store import TrainStore
from scoreviz.workspaces.training.plots.registry import last_step
from scoreviz.workspaces.training.plots.subject import Pictured
from scoreviz.workspaces.training.summary import headline_figures

_NO_FIGURES = [
    KeyNumber(name, "–", hue="muted") for name in ("wrong class", "mean error", "excess risk")
]
_CLICK = "Click any x to open its η in the explorer."


def _figures(shown: Pictured) -> list[KeyNumber]:
    pair = shown.study.pair
    hues = (
        "text",
        "blue" if pair.matching else "muted",
        "orange" if pair.link and not pair.matched else "text",
    )
    return [
        KeyNumber(each.caption, each.value, each.note, hue, each.definition)
        for each, hue in zip(headline_figures(shown.study, shown.now.errors), hues, strict=True)
    ]


class TrainStatus(StatusPanel):
    figure_parts = ("model", "link", "link")

    def __init__(self, store: TrainStore, check: Callable[[], object]) -> None:
        super().__init__("train_status")
        self._store = store
        self._match = button(
            "Use matching link", lambda: store.edit(link=MATCHED), "train_matching_link", "primary"
        )
        self._bins = button("Use bins", lambda: store.edit(model="bins"), "use_bins", "primary")
        self._check = button("Check it", check, "send_to_check", "quiet")
        self._check.setToolTip("Send this model's scores of fresh points to Check a model")
        for each in (self._match, self._bins, self._check):
            each.setParent(self)
            each.hide()
        store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        store, shown = self._store, self._store.pictured
        if shown is None:
            self._tell_untrained(store.result.problem)
        elif store.hidden_parts.answers:
            self.offer()
            hidden = [each._replace(value="?", note="", hue="text") for each in _figures(shown)]
            self.tell(hidden, YOUR_TURN, [])
        elif (step := store.solved.step) is not None and step < shown.study.run.steps:
            where = f"Step {step:,} of {last_step(shown.study):,}."
            self.offer(self._check)
            headline = Headline("info", "Training", where, "The findings follow at the last step.")
            self.tell(_figures(shown), headline, [])
        else:
            self._tell_findings(shown)

    def _tell_untrained(self, problem: str) -> None:
        headline = Headline("info", "Training", "The first fit is on its way.")
        if problem:
            headline = Headline("warning", "Cannot train", "Not with these choices.", problem)
        self.offer(*([self._bins] if problem and self._store.solved.model != "bins" else []))
        self.tell(_NO_FIGURES, headline, [problem])

    def _tell_findings(self, shown: Pictured) -> None:
        result = self._store.result
        found = findings(replace(shown.study, scene=self._store.solved), result.diagnosis)
        headline = headline_of((found[0], *(x for x in found[1:] if x.severity == "warning")))
        messages = [f"{SYMBOLS[each.severity]} {each.message}" for each in found]
        if result.extras.problem:
            messages.append(f"⚠ The further fits failed. {result.extras.problem}")
        mismatched = any(each.code == "link_mismatch" for each in found)
        self.offer(*([self._match] if mismatched else []), self._check)
        self.tell(_figures(shown), headline._replace(aside=headline.aside or _CLICK), messages)
