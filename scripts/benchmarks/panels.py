"""Panels of held-out scores, from twelve scikit-learn models on synthetic data."""

import numpy as np
from sklearn import ensemble
from sklearn.datasets import make_classification, make_friedman1
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

ROWS, TRAINING_ROWS = 17_000, 2000
OF_PROBABILITIES = {
    "logistic": LogisticRegression(),
    "balanced": LogisticRegression(class_weight="balanced"),
    "bayes": GaussianNB(),
    "neighbours": KNeighborsClassifier(15),
    "forest": ensemble.RandomForestClassifier(50, random_state=0),
    "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
    "tree": DecisionTreeClassifier(max_depth=6, random_state=0),
    "network": MLPClassifier(max_iter=150, random_state=0),
}
OF_MARGINS = {
    "svm": SVC(),
    "ridge": RidgeClassifier(),
    "adaboost": ensemble.AdaBoostClassifier(random_state=0),
    "exponential": ensemble.GradientBoostingClassifier(loss="exponential", random_state=0),
}


def panel_of(features, labels):
    training, fresh = (features[:TRAINING_ROWS], labels[:TRAINING_ROWS]), features[TRAINING_ROWS:]
    panel = {"label": labels[TRAINING_ROWS:]}
    for name, model in OF_PROBABILITIES.items():
        panel[name] = model.fit(*training).predict_proba(fresh)[:, 1]
    for name, model in OF_MARGINS.items():
        panel[name] = model.fit(*training).decision_function(fresh)
    return panel


def synthetic_panels():
    """One with even classes, and one with 7% positives."""
    even = make_classification(
        ROWS, 20, n_informative=10, n_redundant=4, flip_y=0.04, class_sep=0.9, random_state=7
    )
    features, target = make_friedman1(ROWS, noise=2.5, random_state=7)
    rare = (features - 0.5) * np.sqrt(12), target > np.quantile(target, 0.93)
    return {"even": panel_of(*even), "rare": panel_of(*rare)}
