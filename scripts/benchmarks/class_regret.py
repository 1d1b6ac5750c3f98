"""With 26 classes, how good is the advised map on new rows?  python class_regret.py [ROWS]

Each map is fitted to ROWS rows of each model's scores, and its log loss is taken on the rest. The
peers are temperature scaling and scikit-learn's penalized multinomial regression on the logits,
which is given the penalty that does best on the new rows.
"""

import sys
import warnings

import numpy as np
from panels import many_class_panel
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import scoreviz


def as_logits(scores):
    return np.log(scores.clip(1e-4)) if scores.min() >= 0 else scores


def temperature_loss(seen, labels, fresh, answers):
    def loss(log_slope, logits, truth):
        return log_loss(truth, softmax(np.exp(log_slope) * logits, axis=1))

    best = minimize_scalar(loss, bounds=(-5, 5), args=(seen, labels)).x
    return loss(best, fresh, answers)


def matrix_loss(seen, labels, fresh, answers):
    centre, scale = seen.mean(axis=0), seen.std()
    model, losses = LogisticRegression(max_iter=300, warm_start=True), []
    for inverse_penalty in 0.03, 0.1, 0.3, 1, 3:
        model.set_params(C=inverse_penalty).fit((seen - centre) / scale, labels)
        losses.append(log_loss(answers, model.predict_proba((fresh - centre) / scale)))
    return min(losses)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows, panel, ratios = int(sys.argv[1]) if sys.argv[1:] else 3000, many_class_panel(), []
    labels, answers = np.split(panel.pop("label"), [rows])
    for name, scores in panel.items():
        result = scoreviz.check_scores(scores[:rows], labels)
        ours = log_loss(answers, result.probabilities(scores[rows:]))
        seen, fresh = np.split(as_logits(scores), [rows])
        peers = [peer(seen, labels, fresh, answers) for peer in (temperature_loss, matrix_loss)]
        ratios.append(ours / np.array(peers))
        print(f"{name}: {result.map} {ours:.3f}, temperature {peers[0]:.3f}, matrix {peers[1]:.3f}")
    means = np.mean(ratios, axis=0)
    print(f"Mean ratio to temperature scaling {means[0]:.3f}, to matrix scaling {means[1]:.3f}")
    sys.exit(int(means.max() > 1))
