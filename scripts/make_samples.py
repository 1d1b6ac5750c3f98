"""Makes resources/samples from real models. Run: .venv/bin/python scripts/make_samples.py"""

from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

FOLDER = Path(__file__).parents[1] / "resources" / "samples"
HELD_OUT = 4000
BOOSTING = {"max_depth": 1, "n_estimators": 400, "learning_rate": 0.1, "subsample": 0.5}
# Name: title, what it is, the model, its training rows, and the data's log-odds at the centre.
SAMPLES = {
    "logistic_regression": (
        "Logistic regression",
        "LogisticRegression()",
        LogisticRegression(),
        20_000,
        0,
    ),
    "exponential_boosting": (
        "Exponential-loss boosting",
        "GradientBoostingClassifier with the exponential loss",
        GradientBoostingClassifier(loss="exponential", random_state=0, **BOOSTING),
        20_000,
        0,
    ),
    "adaboost": (
        "AdaBoost",
        "AdaBoostClassifier, which divides its score by the sum of its weights",
        AdaBoostClassifier(n_estimators=200, random_state=0),
        20_000,
        0,
    ),
    "class_weights": (
        "Class weights",
        "LogisticRegression with the positives weighted 9 times",
        LogisticRegression(class_weight={0: 1, 1: 9}),
        20_000,
        -2.5,
    ),
    "svm": ("Support vector machine", "SVC with an RBF kernel", SVC(), 4000, 0),
}


def draw(random, rows, centre):
    """Synthetic data whose true log-odds are linear in five features."""
    features = random.normal(size=(rows, 5))
    log_odds = features @ [1.2, -0.9, 0.7, 0.5, -0.3] + centre
    return features, (random.random(rows) < expit(log_odds)).astype(int)


index = ["# Written by scripts/make_samples.py."]
for name, (title, about, model, rows, centre) in SAMPLES.items():
    random = np.random.default_rng(0)
    model.fit(*draw(random, rows, centre))
    features, labels = draw(random, HELD_OUT, centre)
    table = np.column_stack([model.decision_function(features), labels])
    np.savetxt(
        FOLDER / f"{name}.csv", table, ["%.6g", "%d"], ",", header="score,label", comments=""
    )
    index.append(f'\n[{name}]\ntitle = "{title}"\nabout = "{about}, on synthetic data."')

# Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak (1998), from the UCI
# Machine Learning Repository (CC BY 4.0), as scikit-learn ships it.
images, new_images, digits, new_digits = train_test_split(
    *load_digits(return_X_y=True), train_size=600, random_state=0
)
logits = LogisticRegression(C=10, max_iter=5000).fit(images, digits).decision_function(new_images)
header = ",".join([*(f"logit_{digit}" for digit in range(10)), "label"])
table = np.column_stack([logits, new_digits])
np.savetxt(FOLDER / "digits.csv", table, ["%.5g"] * 10 + ["%d"], ",", header=header, comments="")
about = (
    "LogisticRegression(C=10), on the UCI handwritten digits of Alpaydin and Kaynak (CC BY 4.0)."
)
index.append(f'\n[digits]\ntitle = "Ten classes"\nabout = "{about}"')
(FOLDER / "samples.toml").write_text("\n".join(index) + "\n", encoding="utf-8")
