"""The control for the map in use."""

from PySide6.QtWidgets import QWidget

from scoreviz.gui.check.store import CheckStore
from scoreviz.gui.widgets.basic import column, holder
from scoreviz.gui.widgets.inputs.pickers import shift_rows
from scoreviz.gui.widgets.inputs.selectors import Selector
from scoreviz.gui.widgets.words import Words, heading
from scoreviz.model.specs import MATCHED, Spec, link_parameters, link_title, parse_link

_LOGARITHM = "log_probability"
_USUAL = {
    "identity": "a probability, as it is",
    "logistic": "log-odds, with σ(t)",
    "exponential": "half-log-odds, with σ(2t)",
    _LOGARITHM: "a log-probability",
}


class UsingPicker(QWidget):
    def __init__(self, store: CheckStore) -> None:
        super().__init__()
        self._store = store
        choices = [(name, title, "") for name, title in _USUAL.items()]
        others = [name for name in link_parameters() if name not in (MATCHED, *_USUAL)]
        choices += [(name, link_title(name), "Through another link") for name in others]
        self._selector = Selector("using", "The map in use", choices, link_parameters(), parse_link)
        self._selector.chosen.connect(lambda spec, _: store.choose("using", str(spec)))
        note = Words("If your link reads scale × t + offset:", "muted")
        self.shift = holder(column(note, *shift_rows(self._selector)))
        self.setLayout(column(heading("&You read the score as", self._selector), self._selector))

    def refresh(self) -> None:
        """What the user has chosen, or else what the check assumed."""
        source, checked = self._store.scene.source, self._store.result.checked
        using = (source and source.using) or (checked and checked.verdict.using)
        self.setVisible(bool(using))
        if using:
            self._selector.show_spec(Spec(using) if using == _LOGARITHM else parse_link(using))
