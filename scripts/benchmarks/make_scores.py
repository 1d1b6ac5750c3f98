"""Writes ROWS exponential-link scores to PATH, with DIGITS significant digits."""

import sys

import numpy as np
import polars as pl

path, rows, digits = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random = np.random.default_rng(0)
scores = random.normal(0, 0.85, rows)
labels = (random.random(rows) < 1 / (1 + np.exp(-2 * scores))).astype(np.int8)
column = pl.Series(scores).round_sig_figs(digits) if digits < 17 else scores
pl.DataFrame({"score": column, "label": labels}).write_csv(path)
