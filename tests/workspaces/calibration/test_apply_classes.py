"""A map of several classes is saved, and applied to columns by their names."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax

from helpers.arrays import approx
from helpers.class_files import PETS, P, Y, Z, draw, table
from scoreviz import check_scores, load_map

NEW = [f"probability_{name}" for name in PETS]
SCORES = "z_dog,z_cat,z_bird"


@pytest.fixture
def saved(run, tmp_path):
    """The temperature map of the logits, and its probabilities."""
    (tmp_path / "a.csv").write_text(table((SCORES, Z), ("label", PETS[Y])))
    code, out, _ = run(
        *("check", tmp_path / "a.csv", "--map", "temperature", "--fail-if-miscalibrated"),
        *("--save-map", tmp_path / "map.json", "--apply", tmp_path / "own.csv"),
    )
    assert (code, out.splitlines()[0]) == (1, "Scores: z_*. Label: label.")
    return softmax(Z / load_map(tmp_path / "map.json").function.temperature, axis=1)


@pytest.fixture
def apply(run, tmp_path):
    def apply(content, *flags, out="out.csv", name="new.csv"):
        if content:
            (tmp_path / name).write_text(content)
        code, said, errors = run("apply", *(tmp_path / n for n in ("map.json", name, out)), *flags)
        assert (tmp_path / out).exists() == (code == 0)
        return errors or said

    return apply


def written(path, names=NEW):
    return approx(pl.read_csv(path, infer_schema_length=None)[names].to_numpy(), abs=1e-6)


def test_check_writes_a_column_a_class(saved, run, tmp_path):
    assert pl.read_csv(tmp_path / "own.csv").columns == [*SCORES.split(","), "label", *NEW]
    assert saved == written(tmp_path / "own.csv")
    run("check", tmp_path / "a.csv", "--map", "temperature", "--figure", tmp_path / "check.svg")
    assert "with the fix" in (tmp_path / "check.svg").read_text(encoding="utf-8")


def test_columns_are_matched_by_name(saved, apply, tmp_path):
    said = apply(table(("Z_BIRD,z_cat,z_dog", Z[:, ::-1])) + "\n1,,2\n")
    assert "no probability, in 1 of the rows" in said
    assert pl.read_csv(tmp_path / "out.csv")[NEW][:-1].to_numpy() == approx(saved, abs=1e-6)
    assert "(401, 3)" in apply(None, out="out.npy")
    found = np.load(tmp_path / "out.npy")
    assert found[:-1] == approx(saved, abs=1e-6) and np.isnan(found[-1]).all()


def test_other_names_are_asked_about(saved, apply, tmp_path):
    assert "Use --score 'p_*'" in apply(table(("p_bird,p_cat,p_dog", Z[:, ::-1])))
    assert "by name" in apply(None, "--score", "p_*")
    assert saved == written(tmp_path / "out.csv")
    assert "Say which are the scores" in apply(table(("z_dog,z_cat", Z[:, :2])), out="b.csv")
    assert "for 3 classes, but" in apply(None, "--score", "z_dog,z_cat", out="b.csv")
    assert "Row 402" in apply(table((SCORES, Z)) + "1,x,2\n", out="b.npy")


def test_a_map_from_python_reads_arrays_and_lists(apply, tmp_path):
    logits, labels = draw(120, 200)
    check_scores(logits, labels).save_map(tmp_path / "map.json", "temperature")
    expected = softmax(logits / load_map(tmp_path / "map.json").function.temperature, axis=1)
    names = [f"probability_{k}" for k in range(120)]
    np.save(tmp_path / "z.npy", logits)
    pl.DataFrame({"logits": logits}).write_parquet(tmp_path / "z.parquet")
    for name in ("z.npy", "z.parquet"):
        apply(None, name=name)
        assert expected == written(tmp_path / "out.csv", names)


@pytest.mark.parametrize("scores", [Z, P], ids=["logits", "probabilities"])
def test_the_map_of_one_class_against_the_rest(run, apply, tmp_path, scores):
    content = table(("out", list(map(str, scores.tolist()))), ("label", Y))
    (tmp_path / "a.csv").write_text(content)
    flags = "--positive", "2", "--map", "logistic" if scores is Z else "identity"
    outputs = "--save-map", tmp_path / "map.json", "--apply", tmp_path / "own.csv"
    assert run("check", tmp_path / "a.csv", *flags, *outputs)[0] == 0
    apply(content)
    for name in ("own.csv", "out.csv"):
        assert pl.read_csv(tmp_path / name)["probability"].to_numpy() == approx(P[:, 2], abs=1e-3)


def test_numbers_that_name_classes_are_matched_too(apply, tmp_path):
    check_scores(P, np.array([3, 5, 8])[Y]).save_map(tmp_path / "map.json", "identity")
    assert "by name" in apply(table(("p_8,p_5,p_3", P[:, ::-1])))
    assert written(tmp_path / "out.csv", [f"probability_{k}" for k in (3, 5, 8)]) == P
