"""A file, arrays, a DataFrame and the window give the same Dataset."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
from scipy.special import expit

from helpers.class_files import PETS, P, Y, Z
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.reading.dataset import dataset_of_arrays
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile
from scoreviz.workspaces.calibration.scene import Source

ROW, T, WORDS = np.arange(len(Y)), Z[:, 0] - Z[:, 1], PETS[Y]
GAPS = np.where(ROW == 3, np.nan, np.where(ROW == 5, -np.inf, T))
TABLES = {  # the scores by column, the labels, and any other columns
    "logits with gaps": ({"logit": GAPS}, np.where(ROW == 7, np.nan, Y == 0), {}),
    "weights": ({"prob": expit(T)}, Y == 0, {"sample_weight": ROW % 3 * 1.5}),
    "a pair": ({"p_cat": expit(-T), "p_dog": expit(T)}, np.where(Y == 0, "dog", "cat"), {}),
    "two logits": ({"logit_0": Z[:, 1], "logit_1": Z[:, 0]}, (Y == 0) * 1, {}),
    "three classes": ({f"p_{name}": P[:, k] for k, name in enumerate(PETS)}, WORDS, {}),
    "top class": ({"confidence": P.max(axis=1)}, WORDS, {"predicted": PETS[P.argmax(axis=1)]}),
}


def described(dataset):
    """All but the notes on columns, which arrays do not have."""
    return asdict(dataset) | {"notes": [each for each in dataset.notes if "Skipped" in each]}


def test_every_way_in(app, tmp_path):
    for name, (scores, labels, others) in TABLES.items():
        frame = pd.DataFrame({**scores, "label": labels, **others})
        frame.to_csv(text := tmp_path / f"{name}.csv", index=False)
        pl.DataFrame({**scores, "label": labels, **others}).write_parquet(tmp_path / "a.parquet")
        classes = [each.partition("_")[2] for each in scores] if len(scores) > 1 else None
        app.drop(text)
        app.wait(
            lambda text=text: (shown := app.store.result).checked and shown.source.path == text
        )
        datasets = [
            dataset_of_arrays(np.c_[*scores.values()], labels, classes=classes, **others),
            dataset_of_arrays(frame[list(scores)], frame["label"], **{k: frame[k] for k in others}),
            dataset_of_arrays(pl.DataFrame(scores), pl.Series(labels), **others),
            *(
                ScoreFile(Source(path), Progress()).read(Progress())
                for path in (text, tmp_path / "a.parquet")
            ),
        ]
        for each in datasets:
            np.testing.assert_equal(described(each), described(app.store.result.checked.dataset))
        assert len(datasets[0].y) == {"logits with gaps": 398, "weights": 266}.get(name, 400)


QUESTIONS = [  # the columns, the answers to give, and words of the result
    ({"decile": (expit(T) * 10).round(), "label": Y == 0}, {"using": "none"}, "Cannot tell"),
    ({"risk": expit(T) * 100, "label": Y == 0}, {"using": "identity:scale=0.01"}, "400 rows"),
    (
        {"Survived": Y == 0, "Label": T > 0, "Score": expit(np.abs(T))},
        {"predicted": "Label"},
        f"{(Y == 0).sum()} positive",
    ),
    (
        {"a": Z[:, 1], "b": Z[:, 0], "u": ROW % 2, "v": Y == 0},
        {"label": "v", "score": "b-a"},
        f"{(Y == 0).sum()} positive",
    ),
    (dict(zip("abc", Z.T, strict=True)) | {"label": Y}, {"score": "a,b,c"}, "3 classes"),
]


def test_the_windows_answers_work(app, tmp_path):
    for number, (columns, answers, words) in enumerate(QUESTIONS):
        pl.DataFrame(columns).write_csv(path := tmp_path / f"{number}.csv")
        app.drop(path)
        for role, value in answers.items():
            app.wait(lambda role=role: role in app.store.result.answers)
            app.choose(f"ask_{role}", value)
        app.wait(lambda words=words: words in app.text and app.store.result.checked)
