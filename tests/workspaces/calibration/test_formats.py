"""Every format gives the result of the same rows as CSV."""

import gzip
import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit

from helpers import DATA
from helpers.checking import CLEAN, assert_clean, assert_clean_rows
from helpers.scores import PLAIN, T, Y, text, workbook
from scoreviz.tables import files as open_table

LABELS = Y.astype(int).tolist()
ROWS = [{"score": t, "label": y} for t, y in zip(T.tolist(), LABELS, strict=True)]
BOTH = np.c_[expit(-T), expit(T)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
JSON = {
    "rows": ROWS,
    "wrapped": {"model": "v2", "classes": [0, 1], "predictions": ROWS},
    "columns": {"y_true": LABELS, "y_score": T.tolist(), "auc": 0.8},
    "pandas": {"score": dict(enumerate(T.tolist())), "label": dict(enumerate(LABELS))},
    "by index": dict(enumerate(ROWS)),
    "split": {"columns": ["score", "label"], "data": np.c_[T, Y].tolist()},
    "pairs": np.c_[T, Y].tolist(),
    "nested": [
        {"out": {"probs": p}, "label": bool(y), "tags": ["a"] * y}
        for p, y in zip(BOTH.tolist(), LABELS, strict=True)
    ],
}


@pytest.mark.parametrize("form", JSON)
def test_json(read, form):
    assert_clean_rows(read(json.dumps(JSON[form]), name="a.json"))


def test_json_lines_are_read_strictly(check, read):
    gaps = '\n{"score": NaN, "label": 1}\n{"label": 0}\n'
    assert_clean_rows(read(LINES + gaps, name="a.jsonl"), skipped=2)
    assert "Row 601, column 'score'" in check(LINES + '{"score": true}', name="a.jsonl")
    assert "Line 601 is not valid JSON" in check(LINES + '{"score": 0.', name="a.jsonl")
    assert "differ in length" in check('{"score": [1, 2, 3], "label": [0, 1]}', name="a.json")


def test_gzip_and_its_limit(check, read, monkeypatch):
    assert_clean_rows(read(gzip.compress(LINES.encode()), name="a.jsonl.gz"))
    assert_clean_rows(read(gzip.compress(PLAIN.encode()), name="a.csv.gz"))
    monkeypatch.setattr(open_table, "LARGEST_FILE", len(PLAIN) - 1)
    assert "limit" in check(None, name="a.csv.gz")


@pytest.mark.parametrize("content", [PLAIN, LINES], ids=["csv", "json"])
def test_standard_input(run, monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert_clean(json.loads(run("check", "-", "--json")[1]))


def test_numpy(check, read, tmp_path):
    np.save(tmp_path / "a.npy", np.c_[T, Y].astype(">f8"))
    assert_clean_rows(read(None, name="a.npy"))
    np.save(tmp_path / "a.npy", np.rec.fromarrays([T, Y == 1], names="score,label"))
    assert_clean_rows(read(None, name="a.npy"))
    np.savez_compressed(tmp_path / "a.npz", proba=BOTH, y=Y, classes=[0, 1], seed=3)
    assert_clean(found := check(None, name="a.npz"))
    assert "'classes', 'seed'" in found["notes"][0]
    np.save(tmp_path / "a.npy", np.array(ROWS))
    assert "never unpickled" in check(None, name="a.npy")


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_list_and_struct_columns(check, tmp_path, name):
    frame = pl.DataFrame({"^a$": [{"probability": p} for p in BOTH.tolist()], "label": Y})
    (frame.write_parquet if name == "a.parquet" else frame.write_ipc)(tmp_path / name)
    assert_clean(found := check(None, name=name))
    assert found["columns"]["score"] == "^a$.probability[1]"


@pytest.mark.parametrize("name", ["a.feather", "a.npy", "a.npz", "a.csv.gz", "a.json"])
@pytest.mark.parametrize("content", ["", PLAIN], ids=["empty", "other"])
def test_a_damaged_file_gets_one_line(check, name, content):
    assert any(cause in check(content, name=name) for cause in ("damaged", "empty", "not valid"))


def test_an_array_header_that_never_closes(check):
    np.save(stream := io.BytesIO(), T)
    assert "damaged" in check(stream.getvalue().replace(b"(600,)", b"(600, "), name="a.npy")


@pytest.mark.parametrize("name", ["a.npz", "a.xlsx"])
@pytest.mark.parametrize(
    ("place", "byte"), [(6, 95), (8, 1), (10, 99)], ids=["version", "password", "method"]
)
def test_an_archive_that_cannot_be_unpacked(check, name, place, byte):
    np.savez(stream := io.BytesIO(), score=T, label=Y)
    content = bytearray(stream.getvalue())
    content[content.index(b"PK\x01\x02") + place] = byte
    assert "damaged" in check(bytes(content), name=name)


def test_a_signalling_nan_raises_no_warning(check):
    np.save(stream := io.BytesIO(), np.full((3, 120), 0x7C01, np.uint16).view(np.float16))
    assert "a.npy" in check(stream.getvalue(), name="a.npy")


def test_a_class_with_an_empty_name(check):
    scores = [{"label": "dog", "score": 0.2}, {"label": "", "score": 0.8}]
    rows = [{"scores": scores, "label": pet} for pet in ("cat", "dog", "eel")]
    rows[1]["scores"] = [None]
    rows[2]["scores"] = [{"label": "dog", "score": 0.6}, {"label": "cat", "score": 0.4}]
    assert "a.json" in check(json.dumps(rows), "--score", "*", name="a.json")


def test_an_unreadable_sheet_spoils_no_other(check, read, tmp_path):
    workbook(tmp_path / "b.xlsx", Sums=[(7,)], Data=[("score", "label"), *zip(T, Y, strict=True)])
    with (
        zipfile.ZipFile(tmp_path / "b.xlsx") as old,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new,
    ):
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"><v>7</v>", b' t="e"><v>#SPILL!</v>'))
    assert_clean_rows(read(None, name="a.xlsx"))
    assert "#SPILL!" in check(None, "--sheet", "Sums", name="a.xlsx")


@pytest.mark.parametrize(
    "labels",
    [
        text("", lambda t, y, k: f"{y}"),
        text("", lambda t, y, k: f"{bool(y)}"),
        text("true", lambda t, y, k: f"{bool(y)}"),
        text("is it spam", lambda t, y, k: ["no", "yes"][y]),
        text(",Survived", lambda t, y, k: f"{k},{y}"),
    ],
    ids=lambda labels: labels[:6],
)
def test_labels_in_a_second_file(check, read, tmp_path, labels):
    (tmp_path / "y.csv").write_text(labels)
    scores = text("score", lambda t, y, k: str(t).replace(".", ","))
    assert_clean_rows(read(scores, "--label-file", tmp_path / "y.csv"))
    assert "601 rows of scores, but 600" in check(
        scores + "1\n", "--label-file", tmp_path / "y.csv"
    )


def test_two_arrays(read, tmp_path):
    np.save(tmp_path / "p.npy", BOTH)
    np.save(tmp_path / "y.npy", Y.astype(np.int8))
    assert_clean_rows(read(None, "--label-file", tmp_path / "y.npy", name="p.npy"))


def test_labels_are_matched_by_id_and_never_overwritten(check, read, tmp_path):
    labels = tmp_path / "y.csv"
    labels.write_text("ID,target\n" + "".join(f"r{k},{LABELS[k]}\n" for k in reversed(range(600))))
    scores = text("id,target", lambda t, y, k: f"r{k},{t}")
    assert_clean_rows(read(scores, "--label-file", labels))
    assert "never overwritten" in check(scores, "--label-file", labels, "--apply", labels)
    assert "'other' is not in y.csv" in check(scores + "other,1\n", "--label-file", labels)


def test_a_name_like_a_pattern_and_an_infinity_survive_apply(check, tmp_path):
    content = text("^a$,*,label", lambda t, y, k: f"{t},{'-inf' if k % 2 else k},{y}")
    assert_clean(check(content + "\n", "--score", "^a$", "--apply", tmp_path / "out.csv"))
    header, _, second = (tmp_path / "out.csv").read_text().splitlines()[:3]
    assert (header, second.split(",")[1]) == ("^a$,*,label,probability", "-inf")


def test_the_separator_can_be_given(check, read):
    assert_clean_rows(read(PLAIN.replace(",", ":"), "--separator", ":"))
    assert_clean_rows(read(PLAIN.replace(",", "\t"), "--separator", "tab"))
    assert "one ASCII character" in check(PLAIN, "--separator", "::")
    assert "Use --separator" in check("1,a;2\n" * 50)


def test_a_header_that_looks_like_a_label_is_kept(check):
    found = check(text("true,pred", lambda t, y, k: f"{bool(y)},{t}"))
    assert found["columns"] == {"score": "pred", "label": "true", "positive": "true"}
    spam = text("prob,spam", lambda t, y, k: f"{t},{['ham', 'spam'][y]}")
    found = check(spam, "--positive", "spam")
    assert (found["columns"]["score"], found["slope"]) == ("prob", approx(CLEAN.slope))


def test_windows_1252_with_little_text(read):
    content = text("code,score,label", lambda t, y, k: f"{'ÉH'[k % 2]},{t},{y}")
    assert_clean_rows(read(content.encode("cp1252")))


def test_gaps_in_two_files_of_one_column_shift_no_row(read, tmp_path):
    (tmp_path / "y.csv").write_text("label\n1\n" + text("", lambda t, y, k: f"{y}") + '""\n')
    scores = 'score\n""\n' + text("", lambda t, y, k: f"{t}") + "0.5\n"
    assert_clean_rows(read(scores, "--label-file", tmp_path / "y.csv"), skipped=2)


@pytest.mark.parametrize("option", ["--apply", "--save-map", "--figure"])
def test_no_output_replaces_redirected_labels(check, tmp_path, monkeypatch, option):
    labels = tmp_path / {"--apply": "y.csv", "--save-map": "y.json", "--figure": "y.svg"}[option]
    labels.write_text(content := text("label", lambda t, y, k: f"{y}"))
    with labels.open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        assert "never overwritten" in check(PLAIN, "--label-file", "-", option, labels)
    assert labels.read_text() == content


def test_a_wrapped_header(check):
    found = check((DATA / "cases" / "wrapped-header.csv").read_bytes())
    assert (found["rows"], found["auc"]) == (300, approx(0.7700, abs=5e-5))


def test_aligned_columns_with_blank_cells(check):
    found = check((DATA / "cases" / "flag_column.txt").read_bytes(), "--positive", "2:drop")
    assert (found["rows"], found["auc"]) == (300, approx(0.8291, abs=5e-5))
