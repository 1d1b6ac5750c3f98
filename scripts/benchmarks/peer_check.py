"""The peer check: Platt, isotonic and two links, with pandas and scikit-learn."""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss

table = pd.read_csv(sys.argv[1])
scores, labels = table["score"].to_numpy(), table["label"].to_numpy()
print(LogisticRegression(C=np.inf).fit(scores[:, None], labels).coef_)
IsotonicRegression(out_of_bounds="clip").fit(scores, labels)
for scale in (1, 2):
    p = expit(scale * scores)
    print(log_loss(labels, p), brier_score_loss(labels, p))
