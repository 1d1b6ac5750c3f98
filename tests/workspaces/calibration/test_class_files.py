"""A score for each class gives one result, however it was saved; or else a question."""

import json
import shlex

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss, roc_auc_score

from helpers import DATA
from helpers.class_files import NOISE, PETS, P, Y, Z, assert_class_rows, assert_read, draw, table
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration.reading import dataset as make_dataset
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile
from scoreviz.workspaces.calibration.scene import Source, check_command_for, samples

WORDS, TOP, HOT, IDS = PETS[Y], Z.argmax(axis=1), np.eye(3, dtype=int)[Y], np.arange(len(Y))
LOGITS = "logit_0,logit_1,logit_2", Z
NAMED = "p_dog,p_cat,p_bird", P
RANKED = [[{"label": str(PETS[k]), "score": float(row[k])} for k in np.argsort(-row)] for row in P]
FILES = {
    "numbered": [LOGITS, ("label", Y)],
    "from 1": [LOGITS, ("label", Y + 1)],
    "columns from 1": [("y", Y), ("p1,p2,p3", P)],
    "float labels": [LOGITS, ("target", Y * 1.0)],
    "named": [NAMED, ("label", WORDS)],
    "any case": [("P(Dog),P(Cat),P(Bird)", P), ("species", np.char.upper(WORDS))],
    "suffixed": [("dog_score,cat_score,bird_score", Z), ("label", WORDS)],
    "tidymodels": [
        (".pred_class", PETS[TOP]),
        (".pred_dog,.pred_cat,.pred_bird", P),
        ("pet", WORDS),
    ],
    "shared start": [
        ("p_Iris-dog,p_Iris-cat,p_Iris-bird", P),
        ("y", np.char.add("Iris-", WORDS)),
    ],
    "bare": [("age", NOISE[:, 0]), ("dog,cat,bird", Z), ("pet", WORDS), ("pred", PETS[TOP])],
    "bare, by index": [("dog,cat,bird", P), ("label", Y)],
    "bare among features": [("a,b", NOISE[:, :2]), ("dog,cat,bird", P), ("label", Y)],
    "0,1,2": [("0,1,2", P), ("label", Y)],
    "0,1,2 and any name": [("0,1,2", Z), ("digit", Y)],
    "numbers as names": [("3,5,8", P), ("quality", np.array([3, 5, 8])[Y])],
    "no header": [("", Z), ("", Y)],
    "no header, label first": [("", Y), ("", P)],
    "among others": [
        ("id", IDS),
        ("x0,x1,x2", NOISE),
        ("fold", IDS % 3),
        LOGITS,
        ("pred,is_test", np.c_[TOP, IDS % 2]),
        ("confidence", P.max(axis=1)),
        ("label", Y),
    ],
    "with a summary": [NAMED, ("p_max", P.max(axis=1)), ("label", WORDS)],
    "classes like summaries": [
        ("p_true,p_top,p_none", P),
        ("y", np.array(["true", "top", "None"])[Y]),
    ],
    "shuffled": [("logit_2,logit_0,logit_1", Z[:, [2, 0, 1]]), ("label", Y)],
    "one-hot": [("y_0,y_1,y_2", HOT), LOGITS],
    "dummies": [NAMED, ("pet_bird,pet_cat,pet_dog", HOT[:, ::-1] == 1)],
    "list": [("probs", [str(row) for row in P.tolist()]), ("label", Y)],
    "printed": [("logits", [str(row) for row in Z]), ("label", Y)],
    "wrapped": [("label", Y), ("out", [np.array2string(row, 20) for row in Z])],
    "tensor": [("logits", [f"tensor({row}, device='cuda:0')" for row in Z.tolist()]), ("y", Y)],
    "NumPy's scalars": [("logits", [str(list(row)) for row in Z]), ("y", Y)],
    "two lists": [("logits", list(map(str, Z))), ("labels", list(map(str, HOT)))],
    "Hugging Face": [("out", list(map(str, RANKED))), ("label", WORDS)],
    "dict": [
        ("out", [str(dict(zip(PETS.tolist(), r, strict=True))) for r in P.tolist()]),
        ("y", WORDS),
    ],
}


def said(found):
    return " ".join(found["notes"])


@pytest.mark.parametrize("form", FILES)
def test_text(read, form):
    assert_class_rows(read(table(*FILES[form])))


def test_what_was_assumed_is_said(check):
    assert "count the columns from 1" in said(check(table(*FILES["from 1"])))
    assert "so 0 is 'dog'" in said(check(table(*FILES["bare, by index"])))
    assert check(table(*FILES["bare"]))["columns"]["score"] == PETS.tolist()
    found = check(table(*FILES["named"]))
    assert (found["notes"], found["class_names"]) == ([], PETS.tolist())
    assert found["columns"] == {"score": ["p_dog", "p_cat", "p_bird"], "label": "label"}


def test_the_tenth_column_comes_after_the_ninth(read):
    logits, labels = draw(12)
    order = sorted(range(12), key=str)
    names = ",".join(f"logit_{k}" for k in order)
    assert_class_rows(read(table((names, logits[:, order]), ("label", labels))), logits, labels)


def test_a_class_with_no_row_and_a_file_sorted_by_label(read):
    kept = np.flatnonzero(Y != 1)
    for header in ("dog,cat,bird", "p_dog,p_cat,p_bird"):
        assert_class_rows(read(table((header, P[kept]), ("label", WORDS[kept]))), Z[kept], Y[kept])
    logits, labels = draw(4, 1500)
    order = np.argsort(labels)
    content = table(("s0,s1,s2,s3", logits[order]), ("digit", labels[order]))
    assert_class_rows(read(content), logits, labels)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
@pytest.mark.parametrize("classes", [3, 120])
def test_lists(read, tmp_path, name, classes):
    logits, labels = draw(classes, 150)
    frame = pl.DataFrame({"embedding": NOISE[:150], "logits": logits.tolist(), "label": labels})
    (frame.write_parquet if name == "a.parquet" else frame.write_ndjson)(tmp_path / name)
    assert_class_rows(read(None, name=name), logits, labels)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_hugging_face_ranks_each_row(check, tmp_path, name):
    def found(lists):
        frame = pl.DataFrame({"out": lists, "label": WORDS})
        (frame.write_parquet if name == "a.parquet" else frame.write_ndjson)(tmp_path / name)
        return check(None, name=name)

    assert_read(found(RANKED))
    assert "top_k=None" in found([row[:2] for row in RANKED])


@pytest.mark.parametrize("classes", [3, 120])
@pytest.mark.parametrize("one_hot", [False, True])
def test_numpy(check, read, tmp_path, classes, one_hot):
    logits, labels = draw(classes, 150)
    marks = np.eye(classes)[labels] if one_hot else labels
    np.save(tmp_path / "z.npy", np.asfortranarray(logits.astype(">f4")))
    np.save(tmp_path / "y.npy", marks)
    assert "--label-file" in check(None, name="z.npy")
    found = check(None, "--label-file", tmp_path / "y.npy", name="z.npy")
    assert_read(found, logits, labels, rel=1e-5)
    np.savez(tmp_path / "a.npz", logits=logits, labels=marks)
    assert_class_rows(read(None, name="a.npz"), logits, labels)


def test_a_large_array_is_judged_where_it_lies(tmp_path):
    logits, labels = draw(120, 150)
    np.save(tmp_path / "z.npy", logits)
    np.save(tmp_path / "y.npy", labels)
    source = Source(tmp_path / "z.npy", label_file=tmp_path / "y.npy")
    reader = ScoreFile(source, Progress())
    assert np.shares_memory(reader.read(Progress()).scores, *reader.table.arrays.values())


def test_too_many_scores_are_refused_unread(check, tmp_path, monkeypatch):
    np.lib.format.open_memmap(tmp_path / "z.npy", "w+", np.uint8, (100_001, 1000))
    np.save(tmp_path / "y.npy", np.arange(100_001) % 1000)
    refusal = check(None, "--label-file", tmp_path / "y.npy", name="z.npy")
    assert "limit of 100,000,000 scores" in refusal
    monkeypatch.setattr(make_dataset, "MOST_SCORES", 1000)
    assert "limit of 1,000" in check(table(*FILES["list"]))


@pytest.mark.parametrize(
    ("parts", "remedy"),
    [
        ([LOGITS, ("label", WORDS)], "--classes dog,cat,bird"),
        ([("bird,cat,dog", P[:, ::-1]), ("label", Y)], "--classes 2,1,0"),
        ([("p0,p1,p2", P), ("label", np.array([-1, 0, 1])[Y])], "--classes=-1,0,1"),
        ([("p0,p1,p2", P), ("label", np.array([1, 2, 0])[Y])], "--classes 1,2,0"),
        ([LOGITS, ("score_0,score_1,score_2", NOISE), ("label", Y)], "--score 'logit_*'"),
        ([("dog,cat,bird", Z), ("label", Y)], "--score dog,cat,bird"),
        ([LOGITS, ("prob_0,prob_1,prob_2", P.round(3)), ("label", Y)], "--score 'logit_*'"),
        ([NAMED, ("label", np.array([2, 1, 0])[Y]), ("label_name", WORDS)], "--classes 2,1,0"),
        ([LOGITS, ("ground_truth", Y), ("label", TOP)], "--label ground_truth"),
        ([("species", WORDS), ("sex", IDS % 2), NAMED], "--label species"),
    ],
)
def test_a_question_suggests_its_answer(check, read, parts, remedy):
    assert f"Use {remedy}" in check(table(*parts))
    assert_class_rows(read(None, *shlex.split(remedy)))


def test_columns_can_be_listed(check, read):
    content = table(("a,b,c", NOISE), ("u,v,w", Z), ("label,other", np.c_[Y, Y[::-1]]))
    assert "--score" in check(content)
    assert_class_rows(read(None, "--score", "u, V,6"))
    assert_read(
        check(None, *("--score", "w", "--score", "u", "--score", "v"), "--classes", "2,0,1")
    )
    assert check(None, "--score", "u,v,w", "--classes", "x,y,z")["class_names"] == ["x", "y", "z"]
    assert "3 columns of scores, but 2 classes" in check(
        None, "--score", "u,v,w", "--classes", "a,b"
    )
    assert "used twice" in check(None, "--score", "u,u,w")
    assert "Unknown column 'q'" in check(None, "--score", "u,v,q")


def test_three_models_of_two_classes_are_no_family(check):
    three = "prob_1,prob_2,prob_3", P[:, :1] * [1, 0.9, 0.8]
    assert "Use --score" in check(table(three, ("label", Y == 0)))
    assert "Use --label" in check(table(three, ("ward", IDS % 3), ("died", Y == 0)))


def test_rows_are_left_out_and_counted(check):
    content = table(LOGITS, ("label", Y)) + "\n1,,2,0\n1,2,3,\n-inf,-inf,-inf,1\n0,1,2,-100\n"
    assert "Use --skip-label -100." in check(content)
    assert_read(found := check(None, "--skip-label", "-100"))
    assert found["skipped"] == 4
    assert "Row 402, column 'logit_1': 'x'" in check(table(LOGITS, ("label", Y)) + "1,x,2,0\n")
    lists = table(*FILES["list"])
    assert "Row 402, column 'probs'" in (short := check(lists + '"[0.5, 0.5]",1\n'))
    assert "the list has 2 scores" in short
    assert "cut short" in check(lists + "[0.1 ... 0.5],1\n")


def test_row_weights_and_the_map_in_use(check):
    weights = 1 + IDS % 3
    found = check(table(LOGITS, ("label", Y), ("sample_weight", weights)))
    assert found["log_loss"] == approx(log_loss(Y, P, sample_weight=weights))
    flags = "--row-weights", "none", "--using", "softmax:temperature=2"
    assert_read(check(None, *flags), Z / 2)
    assert "between two classes" in check(None, "--threshold", "0.3")


def test_one_class_against_the_rest(check):
    auc = roc_auc_score(Y == 1, P[:, 1])
    for parts in (FILES["named"], FILES["suffixed"], [("prob", P[:, 1]), ("label", WORDS)]):
        found = check(table(*parts), "--positive", "Cat")
        assert (found["positives"], found["auc"]) == ((Y == 1).sum(), approx(auc))
        assert found["candidates"][found["using"]]["log_loss"] == approx(log_loss(Y == 1, P[:, 1]))
        assert "'dog'" in said(found) and "'bird'" in said(found) and "as negative" in said(found)
    assert "or --positive" in check(None)
    assert "none is 'cow'" in check(None, "--positive", "cow")
    logits, labels = draw(80, 2000)
    found = check(table(("score", logits[:, 7]), ("digit", labels)), "--positive", "7")
    assert found["auc"] == approx(roc_auc_score(labels == 7, logits[:, 7]))


def test_a_list_of_two_is_a_check_of_two_classes(check):
    logits, labels = draw(2)
    found = check(table(("logits", list(map(str, logits))), ("label", labels)))
    assert found["auc"] == approx(roc_auc_score(labels, logits[:, 1] - logits[:, 0]))


def test_the_confidence_in_one_of_several_classes(check):
    found = check((DATA / "cases" / "top_class_confidence.csv").read_text())
    assert (found["accuracy"], found["confidence"]) == approx((0.785, 0.8706), abs=5e-5)
    assert (found["classes"], found["status"]) == (4, "miscalibrated")
    assert check(None, "--predicted", "guess") == found
    assert "does not give the probability" in check(None, "--predicted", "guess", "--positive", "1")
    content = table(("label", WORDS), ("answer", PETS[TOP]), ("p", P.max(axis=1)), ("n", TOP))
    assert check(content, "--predicted", "answer")["accuracy"] == approx(np.mean(TOP == Y))
    assert "in the same way" in check(None, "--predicted", "n")


def test_four_probabilities_under_their_classes(check):
    found = check((DATA / "cases" / "four_class_probabilities.csv").read_text())
    assert (found["accuracy"], found["log_loss"]) == approx((0.785, 0.5765), abs=5e-5)
    assert found["temperature"] == approx(0.90, abs=0.005)


def test_the_sample_is_of_real_digits(check):
    cells = np.loadtxt(samples()["digits"].path, delimiter=",", skiprows=1)
    assert len(cells) == len(load_digits().target) - 600
    found = check(samples()["digits"].path.read_text())
    assert_read(found, cells[:, :10], cells[:, 10].astype(int))
    assert found["cause"]["code"] == "overconfident"


@pytest.mark.parametrize("form", ["among others", "no header", "dummies", "Hugging Face", "bare"])
def test_the_copied_command_repeats_the_check(run, tmp_path, form):
    (tmp_path / "a.csv").write_text(table(*FILES[form]))
    source = Source(tmp_path / "a.csv")
    reading = ScoreFile(source, Progress())
    reading.read(Progress())
    words = shlex.split(check_command_for(reading.source, None))
    assert_read(json.loads(run(*words[1:], "--json")[1]))


def test_ranked_scores_are_no_classes(check):
    ranks, falling = np.argsort(-P, axis=1), -np.sort(-P, axis=1)
    content = table(("label", Y), ("pred_1,pred_2,pred_3", ranks), ("p_1,p_2,p_3", falling))
    assert "--score" in check(content)
    assert "fall from left to right" in said(check(None, "--score", "p_*"))
    found = check(None, "--score", "p_1", "--predicted", "pred_1")
    assert found["accuracy"] == approx(np.mean(TOP == Y))


def test_a_file_of_many_labels_keeps_its_first(check, tmp_path):
    logits, labels = draw(40, 60)
    labels = np.r_[39, labels[1:] % 39]
    names = np.array([f"{a}{b}" for a in "bcdfg" for b in "hjklmnpq"])
    (tmp_path / "y.txt").write_text("\n".join(names[labels]))
    found = check(table((",".join(names), logits)), "--label-file", tmp_path / "y.txt")
    assert_read(found, logits, labels)


def test_a_wide_array_holds_only_scores(check, tmp_path):
    logits, labels = draw(110, 400)
    np.save(tmp_path / "a.npy", np.c_[logits, labels])
    assert "--label-file" in check(None, name="a.npy")
    np.save(tmp_path / "a.npy", logits)
    np.save(tmp_path / "y.npy", labels)
    found = check(None, "--positive", "5", "--label-file", tmp_path / "y.npy", name="a.npy")
    assert found["auc"] == approx(roc_auc_score(labels == 5, softmax(logits, axis=1)[:, 5]))


@pytest.mark.parametrize("rows", [5, 400])
@pytest.mark.parametrize("scale", [1, 0.5], ids=["softmax", "a sigmoid each"])
@pytest.mark.parametrize("bad", [np.inf, -np.inf])
def test_an_infinity_among_probabilities_gets_no_verdict(check, rows, scale, bad):
    scores = P[:rows] * scale
    scores[3, 1] = bad
    found = check(table(("p_dog,p_cat,p_bird", scores), ("label", WORDS[:rows])), "--score", "p_*")
    assert f"Row 5, column 'p_*': '{bad}' is no probability" in found


def test_an_accent_is_one_class_in_labels_and_names(read):
    labels = np.where(Y == 0, np.where(IDS % 2, "caf\u00e9", "cafe\u0301"), WORDS)
    assert_class_rows(read(table(("p_cafe\u0301,p_cat,p_bird", P), ("label", labels))))
