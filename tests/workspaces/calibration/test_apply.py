"""`scoreviz apply`: a saved map, on files that have no labels."""

import gzip
import io
import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit

from helpers import DATA
from helpers.scores import SCORES, workbook

HALF_LOG_ODDS = {"type": "scaled", "map": {"type": "logistic"}, "scale": 2, "offset": 0}
MARGINS = [-1.5, 0.25, 3.0]


@pytest.fixture
def apply(run, tmp_path, monkeypatch):
    """Applies σ(2t), fitted on `columns`, to a file or to text."""
    monkeypatch.chdir(tmp_path)

    def apply(source, *options, out="out.csv", **columns):
        saved = {"format": 1, "kind": "two_class_map", "input": "scores", "map": HALF_LOG_ODDS}
        saved |= {"columns": columns, "positive": "spam"}
        (tmp_path / "map.json").write_text(json.dumps(saved))
        if "\n" in source:
            (tmp_path / "in.csv").write_text(source)
        return run("apply", "map.json", "in.csv" if "\n" in source else source, out, *options)

    return apply


def written():
    return pl.read_csv("out.csv").to_series(-1).to_list()


@pytest.mark.parametrize("out", ["csv", "parquet"])
@pytest.mark.parametrize("name", ["xgb_spw9.csv", "proba.csv", "adaboost.csv"])
def test_it_writes_the_file_that_the_check_does(run, tmp_path, name, out):
    first, second, saved = (tmp_path / each for each in (f"a.{out}", f"b.{out}", "map.json"))
    assert run("check", SCORES / name, "--apply", first, "--save-map", saved)[0] == 0
    code, said, _ = run("apply", saved, SCORES / name, second)
    assert code == 0 and "which the map was fitted on" in said
    assert first.read_bytes() == second.read_bytes()


FRAME = pl.DataFrame({"id": ["a", "b", "c"], "margin": MARGINS})
WRITERS = {
    "a.parquet": FRAME.write_parquet,
    "a.feather": FRAME.write_ipc,
    "a.json": FRAME.write_json,
    "a.jsonl": FRAME.write_ndjson,
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.write_csv().encode())),
    "a.xlsx": lambda path: workbook(path, rows=[FRAME.columns, *FRAME.rows()]),
    "a.npy": lambda path: np.save(path, np.float32(MARGINS)),
    "a.npz": lambda path: np.savez(path, margin=MARGINS),
    "a.txt": lambda path: np.savetxt(path, MARGINS),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("start", ["", "[*]", "caf\udce9"], ids=ascii)
def test_each_format_under_any_name(apply, tmp_path, name, start):
    WRITERS[name](tmp_path / name)
    name = (tmp_path / name).rename(start + name).name
    assert apply(name, score="margin")[0] == 0
    assert written() == approx(expit(2 * np.array(MARGINS)), rel=1e-14)


def test_standard_input(apply, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"margin\n0\n")))
    assert apply("-", score="margin")[0] == 0 and written() == [0.5]


def test_it_reads_what_the_map_was_fitted_on_or_asks(apply):
    text = "score,A,b\n9.5,0.5,2\n7.5,1.5,1\n"
    assert "Score: b - A, which" in apply(text, score="b", minus="a")[1]
    assert written() == approx(expit([3, -1]))
    for elsewhere in ("margin", "2"):
        code, _, errors = apply(text, score=elsewhere)
        assert code == 2 and f"fitted on '{elsewhere}'" in errors and "Use --score" in errors
    assert apply(text, "--score", "a", score="margin")[0] == 0
    assert written() == approx(expit([1, 3]))
    assert "Use --score a" in apply("a,b,c\n0.5,1.5,2.5\n1.25,3.5,0.5\n2.5,0.5,0.25\n")[2]


def test_a_confidence_in_the_predicted_class(apply):
    roles = {"score": "confidence", "predicted": "guess"}
    assert apply("guess,confidence\nham,0.75\nSpam,0.75\n", **roles)[0] == 0
    assert written() == approx(expit([0.5, 1.5]))
    assert "Use --predicted." in apply("confidence\n0.75\n", **roles)[2]
    assert "one other class" in apply("guess,confidence\n0,0.75\n1,0.75\n", **roles)[2]


@pytest.mark.parametrize("header", [",margin,^a$,x", "a,margin,a,b  c", "true,margin,x,y"])
def test_the_header_and_the_other_cells_are_kept(apply, tmp_path, header):
    rows = ['007,0,-inf,"a, b"', "008,,+Infinity,é", "009,inf,1.50,-"]
    code, said, _ = apply("\n".join([header, *rows]), score="margin")
    assert code == 0 and "in 1 of the rows" in said
    added = zip([header, *rows], ["probability", "0.5", "", "1.0"], strict=True)
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == list(map(",".join, added))


def test_the_wrong_kind_of_score(apply, run, tmp_path):
    (tmp_path / "raw.csv").write_text("risk\n0.5\n-2.5\n")
    code, _, errors = run("apply", DATA / "map-format-1.json", "raw.csv", "out.csv")
    assert code == 2 and "raw.csv: This map is for probabilities" in errors
    assert [path.name for path in tmp_path.iterdir()] == ["raw.csv"]
    assert "is for raw scores" in apply("margin\n" + "0.25\n" * 30, score="margin")[1]


@pytest.mark.parametrize("out", ["in.csv", "map.json", "link.csv"])
def test_it_never_writes_over_the_input_or_the_map(apply, tmp_path, out):
    (tmp_path / "link.csv").symlink_to("map.json")
    code, _, errors = apply("margin\n0.5\n", out=out)
    assert code == 2 and "never overwritten" in errors
