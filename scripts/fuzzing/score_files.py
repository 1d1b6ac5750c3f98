"""Damaged score files, of two classes and of more, given to `scoreviz check`."""

import contextlib
import csv
import gzip
import io
import json
import zipfile

import numpy as np
from fuzzing.mutation import NOISE, altered, as_bytes, corrupted, mutated, pick, random
from fuzzing.scenes import assert_no_nan

from scoreviz import InputError
from scoreviz.app.cli import main

PETS = ["dog", "cat", "bird", "fox", "eel"]
CELLS = [*NOISE, "", "NA", "-inf", "1e100", "-1e100", "1e-320", "0,5", "53%", "[1, 2]", "cat"]
OPTIONS = [["--positive", "1"], ["--positive", "cat"], ["--using", "sigmoid"], ["--score", "*"]]
OPTIONS += [["--threshold", "0.3"], ["--skip-label", "0"], ["--classes", "dog,cat,bird"]]
OPTIONS += [["--score", "1"], ["--label", "2"], ["--row-weights", "1"], ["--using", "probability"]]
LISTS = [json.dumps, lambda row: str(np.array(row)), lambda row: f"tensor({row})"]
DTYPES = ["<f2", ">f8", "<i8", "|u1", "|b1", "|O", "<c16", "<U3", "|V8", "<M8[s]", "<f16", "|S0"]
SHAPES = ["()", "(0,)", "(0, 3)", "(9, 0)", "(-1, 3)", "(2, 2, 2)", f"({10**12}, 3)", "(1, 60)"]


def _draw(classes):
    generator, rows = np.random.default_rng(random.getrandbits(32)), pick([1, 3, 60, 60, 150])
    logits = generator.normal(0, 2, (rows, classes))
    labels = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    huge = logits * pick([1e-300, 1e3, 1e90])
    return pick([logits, shares, shares.round(1), np.log(shares), huge]), labels


def _records(classes, form=None):
    """`form` puts a row's scores into one cell."""
    scores, labels = _draw(classes)
    names = pick([PETS[:classes], *[list(range(classes))] * 3])
    weighted, shown = random.random() < 0.2, pick([1, 1, 2]) if classes == 2 else classes
    return [
        (
            {"scores": form(row)}
            if form
            else {f"p_{n}": s for n, s in zip(names[-shown:], row[-shown:], strict=True)}
        )
        | {"label": names[label]}
        | ({"sample_weight": pick([0, 1, 2.5])} if weighted else {})
        for row, label in zip(scores.tolist(), labels.tolist(), strict=True)
    ]


def _text(records):
    rows = [list(records[0]), *(list(each.values()) for each in records)][pick([0, 0, 0, 1]) :]
    for _ in range(pick([0, 0, 1, 3])):
        column = random.randrange(len(rows[0]))
        for row in pick([[pick(rows)], [pick(rows)], rows[:1], rows[1:]]):
            row[column] = pick([pick(CELLS), mutated(str(row[column]))])
    text = io.StringIO()
    csv.writer(text, delimiter=pick(",,,;\t| "), lineterminator=pick(["\n", "\r\n"])).writerows(
        rows
    )
    written = pick([text.getvalue(), mutated(text.getvalue())])
    content = written.encode(pick(["utf-8"] * 5 + ["utf-16", "cp1252"]), "replace")
    if random.random() < 0.1:
        return _case("scores.csv.gz", corrupted(gzip.compress(content, mtime=0)))
    return _case("scores.csv", content)


def _case(name, content):
    return name, pick([[], [], [], pick(OPTIONS)]), content


def text_file():
    return _text(_records(2))


def class_columns():
    return _text(_records(pick([3, 3, 5])))


def list_cells():
    return _text(_records(pick([2, 3, 3]), pick(LISTS)))


def json_file():
    def ranked(row):
        return [{"label": name, "score": score} for name, score in zip(PETS, row, strict=False)]

    def named(row):
        return dict(zip(PETS, row, strict=False))

    records = _records(pick([2, 3]), pick([None, list, named, ranked]))
    columns = {key: [each[key] for each in records] for key in records[0]}
    indexed = {key: dict(enumerate(values)) for key, values in columns.items()}
    if random.random() < 0.4:
        name, text = "scores.jsonl", "\n".join(map(json.dumps, altered(records)))
    else:
        name, text = "scores.json", json.dumps(altered(pick([records, columns, indexed])))
    return _case(name, as_bytes(pick([text, text, mutated(text)])))


def _npy(array, damaged):
    np.save(stream := io.BytesIO(), array)
    content = stream.getvalue()
    if not damaged:
        return content
    header, _, body = content[10:].partition(b"\n")
    header = header.decode().strip()
    other_type = header.replace("<f8", pick(DTYPES))
    other_shape = header.replace(str(array.shape), pick(SHAPES))
    header = pick([other_type, other_shape, header.replace("False", "True"), mutated(header)])
    header = as_bytes(header)[:60_000] + b"\n"
    content = content[:8] + len(header).to_bytes(2, "little") + header + body
    return pick([content, content, corrupted(content, 140)])


def numpy_file():
    scores, labels = _draw(pick([2, 3, 120]))
    if random.random() < 0.5:
        columns = [scores[:, 0], labels]
        table = pick([np.column_stack(columns), np.rec.fromarrays(columns, names="score,label")])
        return _case("scores.npy", _npy(table, True))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, array in (("logits", scores), ("labels", labels)):
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), _npy(array, random.random() < 0.4))
    return _case("scores.npz", pick([stream.getvalue(), corrupted(stream.getvalue())]))


def _run(*words):
    out, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
        code = main([str(word) for word in words])
    if code:
        raise InputError(errors.getvalue().removesuffix("\n"))
    return out.getvalue()


def check_file(case, folder):
    name, options, content = case
    (path := folder / name).write_bytes(content)
    result = json.loads(_run("check", path, *options, "--json"))
    assert_no_nan(result["summary"])
    if result["map"] and random.random() < 0.3:
        saved, out = folder / "map.json", folder / "out.csv"
        _run("check", path, *options, "--apply", out, "--save-map", saved)
        with contextlib.suppress(InputError):  # it may have to be told the columns
            _run("apply", saved, path, out)
