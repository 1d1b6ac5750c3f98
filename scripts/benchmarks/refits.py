"""Times fits beside scikit-learn's, interleaved. Each function yields the rows of a table."""

import math
import time
from functools import partial
from statistics import median

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

from scoreviz.core.progress import Progress
from scoreviz.model.loss_choice import parse_compared
from scoreviz.model.training.data import DOMAIN
from scoreviz.model.training.result import fit
from scoreviz.model.training.scene import MODELS, TrainScene
from scoreviz.model.training.training_set import TrainingSet, array_loss


def sample(points):
    random = np.random.default_rng(0)
    x = random.uniform(*DOMAIN, points)
    return x, random.random(points) < 0.5 + 0.4 * np.sin(1.5 * x)


def milliseconds(calls, repeats):
    def timed(call):
        began = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - began)

    rounds = [[timed(call) for call in calls] for _ in range(repeats + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def refit(model, loss, x, positive, penalty=None):
    settings = TrainScene(model=model, points=len(x), penalty=penalty).settings
    prepared = array_loss(parse_compared(loss))
    return lambda: fit(TrainingSet.of(prepared, x, positive), settings, Progress())


def against_peer():
    x, positive = sample(2000)
    knots = np.linspace(*DOMAIN, TrainScene(points=len(x)).settings.capacity - 2)[:, None]
    splines = SplineTransformer(knots=knots).fit_transform(x[:, None])
    for model, features in (("line", x[:, None]), ("smooth", splines)):
        for loss in ("logistic", "log(1+exp(-t))"):
            peer = partial(LogisticRegression(C=np.inf).fit, features, positive)
            ours, theirs = milliseconds([refit(model, loss, x, positive, penalty=0), peer], 51)
            yield model, f"`{loss}`", f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}"


def growth():
    sizes = (1000, 10_000, 100_000)
    work = [n * math.log(n) for n in sizes]
    for model in MODELS:
        for loss in ("logistic", "hinge"):
            times = milliseconds([refit(model, loss, *sample(n)) for n in sizes], 3)
            ratios = (f"{times[-1] / times[i] / (work[-1] / work[i]):.2f}" for i in (0, 1))
            yield model, f"`{loss}`", *(f"{ms:.0f}" for ms in times), *ratios
