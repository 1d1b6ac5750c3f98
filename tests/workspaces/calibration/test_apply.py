"""`scoreviz apply`: a saved map, on files that have no labels."""

import codecs
import gzip
import io
import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit

from helpers import DATA
from helpers.scores import SCORES, workbook

HALF_LOG_ODDS = {"type": "scaled", "map": {"type": "logistic"}, "scale": 2, "offset": 0}
MARGINS = [-1.5, 0.25, 3.0]
CASES = DATA / "cases"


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
    assert "Use --predicted." in apply("said,confidence\nham,0.75\n", **roles)[2]
    assert "Use --" not in apply("confidence\n0.75\n", **roles)[2]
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


def test_it_never_writes_over_redirected_input_or_a_hard_link(apply, tmp_path, monkeypatch):
    (source := tmp_path / "a.csv").write_text("margin\n0.5\n")
    (tmp_path / "twin.csv").hardlink_to(source)
    assert "never overwritten" in apply("a.csv", out="twin.csv")[2]
    with source.open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        assert "never overwritten" in apply("-", out="a.csv")[2]
    assert source.read_text() == "margin\n0.5\n"


@pytest.mark.parametrize("fitted_on", [{"score": "margin"}, {}])
@pytest.mark.parametrize(("name", "rows"), [("probability", 3), ("p_spam", 3), ("output", 30)])
def test_a_map_of_margins_asks_before_it_reads_probabilities(apply, fitted_on, name, rows):
    text = f"{name}\n" + "0.25\n" * rows
    code, _, errors = apply(text, **fitted_on)
    assert code == 2 and f"--score {name}" in errors
    assert apply(text, "--score", name, **fitted_on)[0] == 0
    assert written() == approx([expit(0.5)] * rows)


@pytest.mark.parametrize(
    ("encoding", "mark", "word"),
    [
        ("utf-8", b"", "€51.34"),
        ("utf-8", codecs.BOM_UTF8, "Zoë"),
        ("utf-16-le", codecs.BOM_UTF16_LE, "東京"),
        ("utf-16-be", codecs.BOM_UTF16_BE, "東京"),
        ("cp1252", b"", "€ café"),
        ("cp1251", b"", "Привет ђЃ"),
        ("shift_jis", b"", "東京、大阪"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=ascii)
def test_text_goes_back_as_it_came(apply, tmp_path, encoding, mark, word, line_end):
    def saved(*lines):
        return mark + "".join(line + line_end for line in lines).encode(encoding)

    (tmp_path / "a.csv").write_bytes(saved(f"{word};margin", f"{word};0,0"))
    assert apply("a.csv", score="margin")[0] == 0
    expected = saved(f"{word};margin;probability", f"{word};0,0;0,5")
    assert (tmp_path / "out.csv").read_bytes() == expected


def test_prices_in_euros_are_unchanged(apply, tmp_path):
    assert apply(str(CASES / "euro.csv"), score="score")[0] == 0
    lines = (tmp_path / "out.csv").read_bytes().splitlines()
    given = (CASES / "euro.csv").read_bytes().splitlines()
    assert [line.rpartition(b",")[0] for line in lines] == given


@pytest.mark.parametrize(
    "source",
    [
        str(CASES / "one-column.csv"),
        "score\n1.5\n\n-0.25\n2.0\n\n",
        "id,score\na,1.5\n,\nc,-0.25\n\nd,2.0\n",
    ],
    ids=["quotes", "blank line", "empty cells"],
)
def test_a_row_with_no_score_keeps_its_place(apply, source):
    expected = approx(expit([3, np.nan, -0.5, 4]), nan_ok=True)
    assert apply(source, score="score")[0] == apply(source, out="p.npy", score="score")[0] == 0
    assert np.array(written(), float) == expected and np.load("p.npy") == expected


def test_times_and_dates_of_a_workbook(apply):
    assert apply(str(CASES / "times.xlsx"), score="score")[0] == 0
    first = pl.read_csv("out.csv", infer_schema=False).row(0, named=True)
    assert (first["time"], first["date"], first["mixed"]) == ("09:30", "2024-03-01", "007")


def test_apostrophes_are_counted_and_parquet_needs_none(apply):
    notes = ["=A1", "@home", "-see above", "-€5.20", "+44 20 7946", "plain"]
    text = "note,margin\n" + "".join(f"{note},-2\n" for note in notes)
    said = apply(text, score="margin")[1]
    assert "3 cells got a leading apostrophe" in said and "Parquet keeps every cell exact" in said
    assert pl.read_csv("out.csv")["note"].to_list() == [f"'{n}" for n in notes[:3]] + notes[3:]
    assert "apostrophe" not in apply(text, out="out.parquet", score="margin")[1]
    assert pl.read_parquet("out.parquet")["note"].to_list() == notes


def test_typed_cells_are_kept(apply):
    frame = pl.DataFrame(
        {"tags": [["é"], []], "counts": [[1, None], []], "wait": [timedelta(hours=1), None]}
    ).with_columns(margin=pl.Series([0.0, 1.0]))
    frame.write_parquet("a.parquet")
    assert apply("a.parquet", out="out.parquet", score="margin")[0] == 0
    assert pl.read_parquet("out.parquet").drop("probability").equals(frame)
    assert apply("a.parquet", score="margin")[0] == 0
    rows = [row[:3] for row in pl.read_csv("out.csv").rows()]
    assert rows == [('["é"]', "[1, null]", "1:00:00"), ("[]", "[]", None)]


def test_a_first_row_with_no_score_and_no_header_keeps_its_place(apply):
    assert apply('""\n1.5\n-0.25\n')[0] == 0
    assert written() == [None, approx(expit(3)), approx(expit(-0.5))]
