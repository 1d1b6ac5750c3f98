"""How the options `negative`, `set` and `labels` bear on a scene's typed losses."""

from collections.abc import Mapping

from scoreviz.core.errors import InputError
from scoreviz.model.formula.reading.labels import parse_labels
from scoreviz.model.formula.reading.settings import check_names, parse_settings
from scoreviz.model.losses.choice import (
    Formula,
    LossChoice,
    in_compared,
    read_formula,
    with_negative,
)

TYPED_OPTIONS = ("negative", "set", "labels")


def completed(
    loss: LossChoice, compare: tuple[LossChoice, ...], options: Mapping[str, object]
) -> tuple[LossChoice, tuple[LossChoice, ...]]:
    """The main and compared losses under these options, with each formula sure to have a reading.

    `set` and `labels` reach every formula, but yield to the clauses of one that is newly compared.
    """
    negative, settings, labels = map(options.get, TYPED_OPTIONS)
    if negative is not None:
        if not isinstance(loss, Formula):
            raise InputError("A loss on negatives needs a formula for the loss on positives.")
        loss = with_negative(loss, negative)
    typed = [each for each in (loss, *compare) if isinstance(each, Formula)]
    values = {} if settings is None else parse_settings(settings)
    chosen = None if labels is None else parse_labels(labels)
    if not typed and (values or chosen):
        raise InputError(
            "set and labels are for a typed formula. "
            "A named loss takes its parameters as in focal:gamma=2."
        )
    if values:
        check_names(values, [*dict.fromkeys(n for each in typed for n in each.parameter_names)])

    def complete(choice: LossChoice, keeps_own: bool) -> LossChoice:
        if isinstance(choice, Formula):
            own = choice if keeps_own else Formula(choice.text)
            choice = choice.with_labels(own.labels or chosen or choice.labels)
            choice = choice.with_settings(values | dict(own.settings))
            read_formula(choice)
        return choice

    loss, rivals = complete(loss, False), []
    for each in compare:
        with in_compared(each):
            rivals.append(complete(each, "compare" in options))
    return loss, tuple(dict.fromkeys(rivals))
