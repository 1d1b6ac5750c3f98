"""Typed losses from their text."""

from scoreviz.model.losses.choice import Formula, loss_for


def typed(text, negative=None):
    return loss_for(Formula(text, negative))
