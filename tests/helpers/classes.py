"""The losses on K scores, written again from their definitions."""

import numpy as np
from scipy.special import log_expit, log_softmax, softmax


def codes(result):
    return [finding.code for finding in result.findings]


def paid(loss, t, y):
    """ℓ_y(t), for a loss named as the command line names it."""
    name, _, setting = loss.partition(":")
    t, value = np.asarray(t, dtype=float), float(setting.partition("=")[2] or "nan")
    count, others, log_s = len(t), np.delete(t, y), log_softmax(t)
    match name:
        case "cross_entropy":
            return -log_s[y]
        case "smoothed":
            epsilon = value if setting else 0.1
            return -(1 - epsilon) * log_s[y] - epsilon / count * log_s.sum()
        case "focal":
            return -((1 - np.exp(log_s[y])) ** (value if setting else 2)) * log_s[y]
        case "exponential":
            return np.exp(-(t[y] - t.mean()) / (count - 1))
        case "one_vs_rest":
            return -log_expit(t[y]) - log_expit(-others).sum()
        case "squared":
            return (t[y] - 1) ** 2 + (others**2).sum()
        case "softmax_twice":
            return -log_softmax(softmax(t))[y]
        case "crammer_singer":
            return max(0, 1 + others.max() - t[y])


def risk(loss, masses, t):
    return sum(mass * paid(loss, t, y) for y, mass in enumerate(masses))


LINKED = ["cross_entropy", "smoothed", "focal", "exponential", "one_vs_rest", "squared"]
ALL_LOSSES = [*LINKED, "softmax_twice", "crammer_singer"]
LINKS = ["matched", "softmax", "sigmoid", "identity"]
