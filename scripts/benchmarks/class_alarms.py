"""With K classes, how often is a true map rejected, and a planted fault named?

python class_alarms.py [RUNS]
"""

import sys

import numpy as np
from scipy.special import logit, softmax

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.calibrate import calibrate
from scoreviz.model.calibration.dataset import Dataset

BAR = 0.05
SIZES = [(3, 200), (3, 2000), (3, 20_000), (10, 200), (10, 2000), (100, 200), (100, 2000)]


def drawn(random, classes, rows, spread=2.0, prior=0):
    """True log-probabilities, up to a shift, and labels drawn from them."""
    logits = random.normal(prior, spread, (rows, classes))
    return logits, (logits + random.gumbel(size=logits.shape)).argmax(axis=1)


def changed(change):
    def case(random, classes, rows):
        logits, labels = drawn(random, classes, rows)
        return change(logits), labels

    return case


def thinned(random, classes, rows):
    """Most rows of half the classes are dropped, and the rest weighted to undo that."""
    logits, labels = drawn(random, classes, 3 * rows)
    chance = np.where(labels % 2, 0.1, 1)
    kept = np.flatnonzero(random.random(len(labels)) < chance)[:rows]
    return logits[kept], labels[kept], 1 / chance[kept]


TRUE = {
    "logits": drawn,
    "confident": lambda r, k, n: drawn(r, k, n, spread=10),
    "weak signal": lambda r, k, n: drawn(r, k, n, spread=0.3),
    "rare classes": lambda r, k, n: drawn(r, k, n, prior=np.linspace(0, -8, k)),
    "three decimals": changed(lambda z: softmax(z, axis=1).round(3)),
    "lognormal weights": lambda r, k, n: (*drawn(r, k, n), r.lognormal(0, 1, n)),
    "thinned classes": thinned,
}
PLANTED = {
    "overconfident": changed(lambda z: 2 * z),
    "underconfident": changed(lambda z: z / 2),
    "prior": changed(lambda z: z + np.linspace(-1.5, 1.5, z.shape[1])),
    "sigmoid_each": changed(lambda z: logit(softmax(z, axis=1))),
    "softmax_twice": changed(lambda z: softmax(softmax(z, axis=1), axis=1)),
}


def verdicts(case, classes, rows, runs):
    for run in range(runs):
        scores, labels, *weights = case(np.random.default_rng([classes, rows, run]), classes, rows)
        names = tuple(map(str, range(classes)))
        yield calibrate(Dataset(scores, labels, names, *weights), Progress())


if __name__ == "__main__":
    runs, worst = int(sys.argv[1]) if sys.argv[1:] else 100, 0
    print("classes × rows:", ", ".join(f"{k} × {n:,}" for k, n in SIZES))
    for name, case in TRUE.items():
        shares = [
            np.mean([v.status == "miscalibrated" for v in verdicts(case, *size, runs)])
            for size in SIZES
        ]
        worst = max(worst, *shares)
        print(f"{name}, rejected:", ", ".join(f"{s:.0%}" for s in shares), flush=True)
    for code, case in PLANTED.items():
        shares = [
            np.mean(
                [
                    bool(v.cause) and v.cause.code == code
                    for v in verdicts(case, *size, min(runs, 20))
                ]
            )
            for size in SIZES
        ]
        print(f"{code}, named:", ", ".join(f"{s:.0%}" for s in shares), flush=True)
    sys.exit(int(worst > BAR))
