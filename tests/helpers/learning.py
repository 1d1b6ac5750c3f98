"""Samples to fit, and a short way to fit them."""

from fractions import Fraction

import numpy as np
from scipy.special import expit

from scoreviz.core.progress import Progress
from scoreviz.model.loss_choice import parse_compared
from scoreviz.model.training.result import fit
from scoreviz.model.training.scene import TrainScene
from scoreviz.model.training.training_set import TrainingSet, array_loss

DOMAIN = (-3.0, 3.0)
GRID = np.linspace(*DOMAIN, 601)
TRUTHS = {
    "rising": lambda x: expit(2 * x),
    "wave": lambda x: 0.5 + 0.4 * np.sin(2 * x),
    "bumps": lambda x: 0.1 + 0.8 * np.exp(-3 * (x + 1.3) ** 2) + 0.6 * np.exp(-2 * (x - 1.6) ** 2),
    "rare": lambda x: expit(1.5 * x - 5),
    "separable": lambda x: 1.0 * (x > 0.3),
}


def drawn(points, truth="rising", seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(*DOMAIN, points)
    return x, random.random(points) < TRUTHS[truth](x)


def loss_of(text, weight=1):
    return array_loss(parse_compared(text), Fraction(weight))


def fitted(model, loss, x, positive, weight=1, penalty=0, rows=None, progress=None, **options):
    """`rows` are the points' sample weights."""
    settings = TrainScene(model=model, points=len(x), penalty=penalty, **options).settings
    data = TrainingSet.of(loss_of(loss, weight), np.array(x, float), np.array(positive, bool), rows)
    return fit(data, settings, progress or Progress())
