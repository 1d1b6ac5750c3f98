"""What a drag on each of the explorer's plots sets."""

from fractions import Fraction

from scoreviz.core.view import View
from scoreviz.model.scene import Scene
from scoreviz.plotting.layout.navigation import snapped
from scoreviz.plotting.registry import Drag

_PROBE_STEPS = 50  # key presses to cross a plot


def _at_eta(scene: Scene, eta: Fraction) -> Scene:
    return scene.changed(eta=min(max(eta, Fraction(0)), Fraction(1)))


def stepped_eta(scene: Scene, hundredths: int, _view: View | None = None) -> Scene:
    return _at_eta(scene, Fraction(round(100 * scene.eta) + hundredths, 100))


def _at_gap(scene: Scene, x: float, _y: float, view: View) -> Scene:
    """The axis is |2η − 1|, so η stays on its side of ½."""
    gap = max(snapped(x, view.width), Fraction(0))
    return _at_eta(scene, (1 + gap if 2 * scene.eta >= 1 else 1 - gap) / 2)


def _stepped_probe(scene: Scene, steps: int, view: View) -> Scene:
    step = snapped(view.width / _PROBE_STEPS, view.width)
    return scene.changed(probe=snapped(scene.probe or 0, view.width) + steps * step)


ETA_ACROSS = Drag[Scene](
    "set η", lambda scene, x, _, view: _at_eta(scene, snapped(x, view.width)), stepped_eta
)
ETA_UP = Drag[Scene](
    "set η", lambda scene, _, y, view: _at_eta(scene, snapped(y, view.height)), stepped_eta
)
GAP_ACROSS = Drag[Scene]("set η", _at_gap, stepped_eta)
PROBE = Drag[Scene](
    "move the probe (Esc removes it)",
    lambda scene, x, _, view: scene.changed(probe=snapped(x, view.width)),
    _stepped_probe,
)
