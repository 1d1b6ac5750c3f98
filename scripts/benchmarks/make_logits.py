"""Writes overconfident float32 logits the size of ImageNet's validation set, and their labels."""

import sys

import numpy as np

ROWS, CLASSES, TEMPERATURE = 50_000, 1000, 1.5

random = np.random.default_rng(0)
logits = 2 * random.standard_normal((ROWS, CLASSES), np.float32)
logits[np.arange(ROWS), random.integers(CLASSES, size=ROWS)] += random.normal(11, 3, ROWS)
labels = [(part + random.gumbel(size=part.shape)).argmax(axis=1) for part in np.split(logits, 50)]
np.save(sys.argv[1], TEMPERATURE * logits)
np.save(sys.argv[2], np.concatenate(labels))
