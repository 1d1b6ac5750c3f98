"""How good is the advised map on rows that it has not seen?  python regret.py [PANEL.npz ...]

A panel holds `label` and many models' held-out scores. A map is chosen on n rows and scored on the
rest. Its regret is its log loss above a flexible map fitted to every row, in percent. If scoreviz
offers no map, the smoothed base rate stands in. Draws of one class are passed over. Without a path,
the three synthetic panels are used.

The lead is the best peer's regret less scoreviz's. Every model of a panel sees the same draws, so
its standard error is taken over the draws.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from panels import synthetic_panels
from scipy.special import logit
from scipy.stats import rankdata, sem
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

import scoreviz

REPEATS = {150: 80, 1000: 5, 5000: 2}  # on 150 rows, a few draws cannot rank the methods
BARS = {150: 1.0, 1000: 0.8, 5000: 0.9}  # of the best peer's mean regret


def log_loss(labels, p):
    return -np.log(np.where(labels, p, 1 - p).clip(np.finfo(float).eps)).mean()


def scoreviz_advice(scores, labels, fresh):
    result = scoreviz.check_scores(scores, labels)
    base_rate = (labels.sum() + 1) / (len(labels) + 2)
    return result.probabilities(fresh) if result.map else np.full(len(fresh), base_rate)


def platt(scores, labels, fresh):
    """With Platt's smoothed targets, as scikit-learn's sigmoid calibration has them."""
    target = np.where(labels, (labels.sum() + 1) / (labels.sum() + 2), 1 / ((~labels).sum() + 2))
    scale = scores.std()
    both = np.r_[scores, scores][:, None] / scale
    model = LogisticRegression(C=1e9).fit(
        both, np.arange(len(both)) < len(scores), np.r_[target, 1 - target]
    )
    return model.predict_proba(fresh[:, None] / scale)[:, 1]


def platt_on_logits(scores, labels, fresh):
    if min(scores.min(), fresh.min()) < 0 or max(scores.max(), fresh.max()) > 1:
        return platt(scores, labels, fresh)
    inner = scores[(scores > 0) & (scores < 1)]
    low, high = (
        (inner.min() / 2, 1 - max((1 - inner.max()) / 2, 2e-16)) if len(inner) else (0.01, 0.99)
    )
    return platt(logit(scores.clip(low, high)), labels, logit(fresh.clip(low, high)))


def isotonic(scores, labels, fresh):
    floor = 0.5 / len(scores)
    return (
        IsotonicRegression(y_min=floor, y_max=1 - floor, out_of_bounds="clip")
        .fit(scores, labels)
        .predict(fresh)
    )


def reference(scores, labels):
    shape = SplineTransformer(n_knots=16).fit_transform(rankdata(scores)[:, None])
    return LogisticRegression(C=100, max_iter=1000).fit(shape, labels).predict_proba(shape)[:, 1]


def holds(name, panel):
    labels = panel.pop("label") > 0
    methods = {
        "scoreviz": scoreviz_advice,
        "Platt": platt,
        "Platt on logits": platt_on_logits,
        "isotonic": isotonic,
    }
    models, met = [(scores, reference(scores, labels)) for scores in panel.values()], True

    def regrets_of(seen, fresh, scores, best):
        maps = (method(scores[seen], labels[seen], scores[fresh]) for method in methods.values())
        losses = np.array([log_loss(labels[fresh], p) for p in maps])
        return 100 * (losses / log_loss(labels[fresh], best[fresh]) - 1)

    for n, repeats in REPEATS.items():
        orders = (np.random.default_rng([n, k]).permutation(len(labels)) for k in range(repeats))
        draws = [np.split(order, [n]) for order in orders if labels[order[:n]].std()]
        regrets = np.array([[regrets_of(*draw, *model) for model in models] for draw in draws])
        means = regrets.mean(axis=(0, 1))
        peer = 1 + means[1:].argmin()
        ratio, leads = means[0] / means[peer], (regrets[..., peer] - regrets[..., 0]).mean(axis=1)
        met &= ratio <= BARS[n]
        figures = ", ".join(f"{key} {mean:.2f}" for key, mean in zip(methods, means, strict=True))
        print(
            f"{name}, n = {n}: {figures}; worst {regrets[..., 0].max():.0f}; "
            f"lead {leads.mean():.2f} ± {sem(leads):.2f}; ratio {ratio:.2f} (bar {BARS[n]})",
            flush=True,
        )
    return met


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = {Path(path).stem: dict(np.load(path)) for path in sys.argv[1:]}
    met = [holds(name, panel) for name, panel in (given or synthetic_panels()).items()]
    sys.exit(not all(met))
