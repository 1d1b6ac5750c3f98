"""Ready-made training scenes, each of which demonstrates one effect."""

from typing import NamedTuple

from scoreviz.model.training.scene import TrainScene


class Demonstration(NamedTuple):
    title: str
    scene: TrainScene


_DEFAULT = TrainScene()
_WITH_RISK = ("score", "probability", "risk", "theory")

DEMONSTRATIONS = {
    "mismatch": Demonstration(
        "More data never cures a wrong link",
        # The sample of seed 1 has a typical error, and that of seed 0 a large one.
        _DEFAULT.changed(loss="exponential", link="logistic", seed=1),
    ),
    "separable": Demonstration(
        "Separable data: scores grow without end",
        _DEFAULT.changed(data="separable", points=200, model="line", penalty=0, plots=_WITH_RISK),
    ),
    "overfitting": Demonstration(
        "Overfitting is overconfidence",
        _DEFAULT.changed(points=100, model="boosting", capacity=1000, penalty=0, plots=_WITH_RISK),
    ),
    "outlier": Demonstration(
        "An outlier drags exponential loss further",
        _DEFAULT.changed(
            truth="sigmoid(3x)",
            points=300,
            model="line",
            loss="exponential",
            compare="logistic",
            outliers="3:-1",
        ),
    ),
    "hinge": Demonstration(
        "Hinge scores collapse to ±1",
        _DEFAULT.changed(points=5000, model="bins", loss="hinge", link="logistic"),
    ),
}
FIRST_SCENE = DEMONSTRATIONS["mismatch"].scene  # the one that the window starts with
