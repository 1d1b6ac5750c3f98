"""The peer check of K classes: scikit-learn's temperature scaling, fitted once."""

import sys

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator


class Logits(ClassifierMixin, BaseEstimator):
    """A model whose input is already its logits."""

    def fit(self, logits, labels):
        self.classes_ = np.arange(logits.shape[1])
        return self

    def decision_function(self, logits):
        return logits

    def predict(self, logits):
        return logits.argmax(axis=1)


logits, labels = np.load(sys.argv[1]), np.load(sys.argv[2])
model = FrozenEstimator(Logits().fit(logits, labels))
fitted = CalibratedClassifierCV(model, method="temperature").fit(logits, labels)
print(1 / fitted.calibrated_classifiers_[0].calibrators[0].beta_)
