import weakref
from dataclasses import replace
from fractions import Fraction

from scoreviz.model.loss_choice import loss_for
from scoreviz.model.loss_link_pair import make_pair
from scoreviz.model.scene import Scene


def test_a_typed_loss_is_let_go_after_a_drag_of_its_parameter():
    """Each stop of the slider gives a new loss. Copies stand in for them, to save solving each."""
    scene = Scene().changed(formula="exp(-t)")
    losses = [replace(loss_for(scene.loss)) for _ in range(100)]
    first = weakref.ref(losses[0])
    while losses:
        make_pair(losses.pop(0), scene.link, Fraction(1), scene.threshold)
    assert first() is None
