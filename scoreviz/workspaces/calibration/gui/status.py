"""The check's status: how wrong the map in use is, why, and the fix."""

from scoreviz.gui.widgets.basic import button
from scoreviz.gui.widgets.status_panel import Headline, KeyNumber, StatusPanel
from scoreviz.workspaces.calibration.gui.shipping import Shipping
from scoreviz.workspaces.calibration.report.wording import AnyVerdict, Wording


class CheckStatus(StatusPanel):
    def __init__(self, shipping: Shipping) -> None:
        super().__init__("check_status")
        self._apply = button("Apply the fix…", shipping.ask_to_apply, "apply", "primary")
        self._apply.setToolTip("Save the file's rows with a column of probabilities")
        self._buttons = (
            self._apply,
            button("Save the map…", shipping.ask_to_save, "save_map", "quiet"),
            button("Copy as Python", shipping.copy_python, "copy_python", "quiet"),
        )
        for each in self._buttons:
            each.setParent(self)
            each.hide()
        # A second run would cancel the first.
        shipping.writer.busy_changed.connect(
            lambda: self._apply.setEnabled(not shipping.writer.busy)
        )

    def show_verdict(self, verdict: AnyVerdict, selected: str, words: Wording) -> None:
        said = words.answer
        now_hue = {"warning": "orange", "ok": "blue", "info": "text"}[said.severity]
        figures = [
            KeyNumber(each.caption, each.value, each.note, hue, each.definition)
            for each, hue in zip(words.figures, (now_hue, now_hue, "blue"), strict=True)
        ]
        is_fix = selected == verdict.advised and verdict.needs_fix
        chosen = selected != verdict.first_choice
        self._apply.setText("Apply the fix…" if is_fix else "Apply this map…")
        self.set_actions(*(self._buttons if is_fix or chosen else ()))
        fix = f"Shown: {words.map_title}" if chosen else said.fix
        detail = " ".join(filter(None, (said.cause, said.amount)))
        everything = (
            f"{said.gist} {said.amount}",
            said.fix,
            said.cause,
            said.reading,
            *words.details,
            *(f"⚠ {note}" for note in said.notes),
        )
        headline = Headline(said.severity, said.title.removesuffix("."), said.gist, detail, fix)
        self.show_status(figures, headline, [line for line in everything if line])
