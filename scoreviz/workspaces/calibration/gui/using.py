"""The control for the map in use."""

from contextlib import suppress

from PySide6.QtWidgets import QWidget

from scoreviz.core.errors import InputError
from scoreviz.gui.controls.numbers import RatioSlider
from scoreviz.gui.controls.pickers import LinkPicker, SpecSelector, shift_rows
from scoreviz.gui.widgets.basic import column, container
from scoreviz.gui.widgets.labels import ThemedLabel, heading
from scoreviz.model.link_choice import parse_link_choice
from scoreviz.model.multiclass.catalogue import CLASS_LINKS
from scoreviz.model.specs import MATCHED, Spec, link_parameters, link_title, parse_spec
from scoreviz.workspaces.calibration.gui.store import CheckStore

_LOGARITHM, _NO_MAP = "log_probability", "none"
_USUAL = {
    "identity": "a probability, as it is",
    "logistic": "log-odds, with σ(t)",
    "exponential": "half-log-odds, with σ(2t)",
    _LOGARITHM: "a log-probability",
    _NO_MAP: "a ranking only",
}
_OF_CLASSES = {
    "softmax": "logits, with softmax",
    "identity": "probabilities, as they are",
    "sigmoid": "logits, with a sigmoid each",
}
_TEMPERATURE = CLASS_LINKS["softmax"].parameters
_CLASS_PARAMETERS = {"softmax": _TEMPERATURE, "identity": _TEMPERATURE, "sigmoid": {}}


def _parse_class_map(text: object) -> Spec:
    return parse_spec(text, "map", _CLASS_PARAMETERS)


class UsingPicker(QWidget):
    def __init__(self, store: CheckStore) -> None:
        super().__init__()
        self._store = store
        choices = [(name, title, "") for name, title in _USUAL.items()]
        others = [name for name in link_parameters() if name not in (MATCHED, *_USUAL)]
        choices += [(name, link_title(name), "Through another link") for name in others]
        self._selector = LinkPicker("using", "The map in use", choices)
        self._selector.chosen.connect(lambda spec, _: store.choose("using", str(spec)))
        note = ThemedLabel("If your link reads scale × t + offset:", "muted")
        self.shift = container(column(note, *shift_rows(self._selector)))
        title = heading("&You read the score as", self._selector)
        self._of_one = container(column(title, self._selector))
        self._of_several = self._make_for_classes()
        self.setLayout(column(self._of_one, self._of_several, spacing=0))

    def _make_for_classes(self) -> QWidget:
        choices = [(name, title, "") for name, title in _OF_CLASSES.items()]
        box = self._class_selector = SpecSelector(
            "classes_using", "The map in use", choices, _CLASS_PARAMETERS, _parse_class_map
        )
        box.chosen.connect(lambda spec, _: self._store.choose("using", str(spec)))
        row = box.row_elsewhere("temperature", _TEMPERATURE["temperature"], RatioSlider(0.1, 10))
        self.temperature = container(
            column(ThemedLabel("If you divide the logits by one:", "muted"), row)
        )
        return container(column(heading("&You read the scores as", box), box))

    def refresh(self) -> None:
        """Show what the user has chosen, or else what the check assumed."""
        source, checked = self._store.scene.source, self._store.result.checked
        using = (source and source.using) or (checked and checked.calibration.using)
        self.setVisible(bool(using))
        self._of_several.setVisible(several := self._store.result.is_of_every_class)
        self._of_one.setVisible(not several)
        with suppress(InputError):  # the map of one kind of check, while the other is worked out
            if using and several:
                self._class_selector.show_spec(_parse_class_map(using))
            elif using:
                is_link = using not in (_LOGARITHM, _NO_MAP)
                self._selector.show_spec(parse_link_choice(using) if is_link else Spec(using))
