"""Files for a random user to open: sound ones, ones that raise a question, and damaged ones."""

import json
import shutil

import numpy as np

from helpers import DATA, scores
from helpers.class_files import PETS, P, Y, Z, draw, table


def write_scores(folder):
    wide, labels = draw(12, rows=300)
    right = zip(P.round(4).tolist(), PETS[Y].tolist(), strict=True)
    texts = {
        "plain.csv": scores.PLAIN,
        "words.csv": scores.text("a;b;pet", lambda t, y, k: f"{t};{k % 7 / 3};{PETS[y]}"),
        "weighted.csv": scores.text("p,y,sample_weight", lambda t, y, k: f"{t},{y},{k % 4}"),
        "separated.csv": scores.text("score,label", lambda t, y, k: f"{y + k / 999},{y}"),
        "constant.csv": scores.text("score,label", lambda t, y, k: f"0.5,{y}"),
        "certain.csv": scores.text("p,label", lambda t, y, k: f"{int(t > 0)},{y}"),
        "few.csv": "score,label\n0.2,0\n0.9,1\n0.4,1\n",
        "one class.csv": scores.text("score,label", lambda t, y, k: f"{t},1"),
        "bad cell.csv": scores.PLAIN + "oops,1\n",
        "empty.csv": "",
        "logits.csv": table(("logit_0,logit_1,logit_2", Z), ("label", Y)),
        "pets.csv": table(("p_dog,p_cat,p_bird", P), ("label", PETS[Y])),
        "unordered.csv": table(("z0,z1,z2", Z), ("label", PETS[Y])),
        "votes.csv": table(("p0,p1,p2", np.eye(3)[Z.argmax(axis=1)]), ("label", Y)),
        "top.csv": table(("conf", P.max(axis=1)), ("pred", P.argmax(axis=1)), ("label", Y)),
        "labels.csv": table(("label", Y)),
        "lists.jsonl": "\n".join(json.dumps({"probs": p, "label": y}) for p, y in right),
        "cut.json": '[{"score": 0.3, "label": 1}, {"sco',
        "fake.xlsx": scores.PLAIN,
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    np.save(folder / "logits.npy", Z)
    np.savez(folder / "twelve.npz", logits=wide, labels=labels)
    rows = [["score", "label"], *zip(scores.T, scores.Y, strict=True)]
    scores.workbook(folder / "sheets.xlsx", first=rows, second=rows[:200])


def write_documents(folder):
    for path in DATA.glob("format-*"):
        shutil.copy(path, folder)
    for suffix in ("scoreviz", "png", "svg", "toml"):
        (folder / f"cut.{suffix}").write_bytes((DATA / f"format-1.{suffix}").read_bytes()[:30])


def written(write, folder):
    folder.mkdir()
    write(folder)
    return sorted(folder.iterdir())
