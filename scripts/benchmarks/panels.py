"""Panels of held-out scores, from twelve scikit-learn models on synthetic data."""

import numpy as np
from sklearn import ensemble
from sklearn.datasets import make_classification, make_friedman1
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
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
    """Return two-class panels with even classes, and with 7% and 2% positives."""
    even = make_classification(
        ROWS, 20, n_informative=10, n_redundant=4, flip_y=0.04, class_sep=0.9, random_state=7
    )
    features, target = make_friedman1(ROWS, noise=2.5, random_state=7)
    rare = (features - 0.5) * np.sqrt(12), target > np.quantile(target, 0.93)
    very_rare = make_classification(
        ROWS,
        20,
        n_informative=8,
        n_redundant=4,
        weights=[0.98],
        flip_y=0.008,
        class_sep=1.3,
        random_state=7,
    )
    return {"even": panel_of(*even), "rare": panel_of(*rare), "very rare": panel_of(*very_rare)}


def many_class_panel(classes=26, seed=7):
    """Return eight models' scores for each class, where every class has two clusters."""
    features, labels = make_classification(
        ROWS,
        16,
        n_informative=12,
        n_redundant=4,
        n_classes=classes,
        flip_y=0.01,
        class_sep=2,
        random_state=seed,
    )
    training, fresh = (features[:5000], labels[:5000]), features[5000:]
    panel = {"label": labels[5000:]}
    for name in "logistic", "bayes", "neighbours", "forest", "tree":
        panel[name] = OF_PROBABILITIES[name].fit(*training).predict_proba(fresh)
    network = MLPClassifier(max_iter=40, random_state=0)
    panel["network"] = network.fit(*training).predict_proba(fresh)
    for name, model in ("ridge", RidgeClassifier()), ("discriminant", LinearDiscriminantAnalysis()):
        panel[name] = model.fit(*training).decision_function(fresh)
    return panel
