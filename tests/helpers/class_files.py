"""Overconfident logits of three classes, and files that hold them."""

import csv
import io

import numpy as np
from scipy.special import softmax
from sklearn.metrics import log_loss

from helpers.arrays import approx

PETS = np.array(["dog", "cat", "bird"])  # not in sorted order


def draw(classes, rows=400, seed=0):
    random = np.random.default_rng(seed)
    true = random.normal(0, 2, (rows, classes))
    return (2 * true).round(6), (true + random.gumbel(size=true.shape)).argmax(axis=1)


Z, Y = draw(3)
P = softmax(Z, axis=1)
NOISE = np.random.default_rng(1).normal(size=(len(Y), 3)).round(3)


def table(*parts, **options):
    """CSV from pairs of a header and its columns."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", **options)
    if header := [name for names, _ in parts for name in names.split(",") if names]:
        writer.writerow(header)
    for cells in zip(*(values for _, values in parts), strict=True):
        writer.writerow([cell for each in cells for cell in np.atleast_1d(each).tolist()])
    return text.getvalue()


def assert_read(found, logits=Z, labels=Y, rel=1e-6):
    assert isinstance(found, dict), found
    classes = logits.shape[1]
    assert (found["rows"], found["classes"]) == (len(labels), classes)
    assert found["accuracy"] == approx(np.mean(logits.argmax(axis=1) == labels))
    expected = log_loss(labels, softmax(logits, axis=1), labels=range(classes))
    assert found["log_loss"] == approx(expected, rel=rel)


def assert_class_rows(dataset, logits=Z, labels=Y, rel=1e-6):
    """Each row gives its true class the right probability, whatever the order of the columns."""
    scores, rows = dataset.scores.astype(float), np.arange(len(labels))
    found = scores if scores.min() >= 0 else softmax(scores, axis=1)
    assert found.shape == logits.shape
    expected = np.sort(softmax(logits, axis=1)[rows, labels])
    assert np.sort(found[rows, dataset.y]) == approx(expected, rel=10 * rel)
