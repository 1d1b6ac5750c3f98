"""How often is a true map called miscalibrated?  python false_alarms.py [RUNS]"""

import sys

import numpy as np
from scipy.special import expit

from scoreviz.core.progress import Progress
from scoreviz.model.calibration.calibrate import calibrate
from scoreviz.model.calibration.dataset import Dataset

BAR = 0.02


def labelled(random, p, weights=None):
    return p, random.random(len(p)) < p, weights


def resampled(random, rows, centre, kept_share):
    """Each row is kept with a chance that depends on it, and weighted to undo that."""
    p, labels, _ = labelled(random, expit(random.normal(centre, 1.7, 12 * rows)))
    chance = kept_share(p, labels)
    kept = np.flatnonzero(random.random(len(p)) < chance)[:rows]
    return p[kept], labels[kept], 1 / chance[kept]


CASES = {
    "normal log-odds": lambda r, n: labelled(r, expit(r.normal(0, 1.7, n))),
    "uniform": lambda r, n: labelled(r, r.random(n)),
    "in the corners": lambda r, n: labelled(r, r.beta(0.15, 0.15, n)),
    "eleven values": lambda r, n: labelled(r, r.integers(0, 11, n) / 10),
    "weak signal": lambda r, n: labelled(r, expit(r.normal(0, 0.3, n))),
    "2% positive": lambda r, n: labelled(r, expit(r.normal(-5, 1.5, n))),
    "lognormal weights": lambda r, n: labelled(r, r.random(n), r.lognormal(0, 1, n)),
    "few negatives kept": lambda r, n: resampled(r, n, -3, lambda p, y: np.where(y, 1, 0.1)),
    "few positives kept": lambda r, n: resampled(r, n, -1.5, lambda p, y: np.where(y, 0.1, 1)),
    "few high scores kept": lambda r, n: resampled(
        r, n, -2, lambda p, y: np.where(p > 0.3, 0.1, 1)
    ),
}


def is_alarm(scores, labels, weights):
    return (
        calibrate(Dataset(scores, labels.view(np.uint8), ("0", "1"), weights), Progress()).status
        == "miscalibrated"
    )


if __name__ == "__main__":
    runs, worst = int(sys.argv[1]) if sys.argv[1:] else 300, 0
    for name, case in CASES.items():
        shares = {
            rows: np.mean(
                [is_alarm(*case(np.random.default_rng([rows, k]), rows)) for k in range(runs)]
            )
            for rows in (200, 2000, 20_000)
        }
        worst = max(worst, *shares.values())
        print(f"{name}:", ", ".join(f"{s:.1%} at {n:,}" for n, s in shares.items()), flush=True)
    sys.exit(int(worst > BAR))
