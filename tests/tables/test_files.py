"""Every format gives its cells exactly, within limits, and can be cancelled."""

import datetime
import gzip
import io
import json
import os
import threading
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from helpers import DATA
from helpers.scores import PLAIN, T, Y, workbook
from scoreviz import InputError
from scoreviz.core.progress import Cancelled, Progress
from scoreviz.tables import binary, files
from scoreviz.tables.files import open_table
from scoreviz.tables.table import cancellable

FRAME = pl.DataFrame({"score": T, "label": Y})
WRITERS = {
    "a.csv": FRAME.write_csv,
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(PLAIN.encode())),
    "a.json": FRAME.write_json,
    "a.jsonl": FRAME.write_ndjson,
    "a.parquet": FRAME.write_parquet,
    "a.feather": FRAME.write_ipc,
    "stream.arrow": FRAME.write_ipc_stream,
    "a.xlsx": lambda path: workbook(path, rows=[FRAME.columns, *FRAME.rows()]),
    "a.npy": lambda path: np.save(path, np.rec.fromarrays([T, Y], names="score,label")),
    "a.npz": lambda path: np.savez_compressed(path, score=T, label=Y),
}


def scores(table, name="score"):
    return np.concatenate([table.numbers(piece, name) for piece in table.pieces(Progress())])


@pytest.mark.parametrize("name", WRITERS)
def test_a_table_does_not_need_its_file_once_it_is_read(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    table = open_table(path, Progress())
    if Path("/proc/self").exists():
        held = [os.path.realpath(each) for each in Path("/proc/self/fd").iterdir()]
        assert str(path) not in held and str(path) not in Path("/proc/self/maps").read_text()
    path.write_bytes(b"saved again")
    assert scores(table) == pytest.approx(T, rel=1e-15)


@pytest.mark.parametrize("name", WRITERS)
def test_cancel_stops_opening_and_reading(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    table = open_table(path, progress := Progress())
    progress.cancel()
    with pytest.raises(Cancelled):
        open_table(path, progress)
    with pytest.raises(Cancelled):
        next(table.pieces(progress))


def test_cancel_does_not_wait_for_a_library():
    progress, finish = Progress(), threading.Event()
    with pytest.raises(Cancelled):
        cancellable(lambda: (progress.cancel(), finish.wait(60)), progress)
    finish.set()


@pytest.mark.skipif(not hasattr(pl, "Float16"), reason="this polars cannot write the file")
@pytest.mark.parametrize("length", [2, 120])
def test_a_parquet_list_of_float16(tmp_path, length):
    halves = np.arange(30 * length, dtype=np.float16).reshape(30, length) / 8
    lists = pl.Series("z", halves.tolist()).cast(pl.List(pl.Float16))
    lists.to_frame().write_parquet(tmp_path / "a.parquet")
    table = open_table(tmp_path / "a.parquet", Progress())
    if length == 2:
        assert scores(table, "z[1]").tolist() == halves[:, 1].tolist()
    else:
        assert table.lists(next(table.pieces(Progress())), "z", 120).tolist() == halves.tolist()


def test_lists_of_different_lengths(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"z": [1, 2.50]}\n{"z": null}\n{"z": [1, 2, 3]}\n')
    table = open_table(tmp_path / "a.jsonl", Progress())
    (piece,) = table.pieces(Progress())
    with pytest.raises(InputError, match="Row 3, column 'z': the rows have different numbers"):
        table.lists(piece, "z", 2)


def test_json_cells_keep_their_digits_and_their_types(read):
    rows = '{"n": 0.10000000000000000001, "a": [1, "2", "é"]}\n{"n": 1e400, "a": [{"b": null}]}'
    assert read(rows, "a.jsonl").rows() == [
        ("0.10000000000000000001", '[1, "2", "é"]'),
        ("1e400", '[{"b": null}]'),
    ]
    with pytest.raises(InputError, match="Row 2 does not have a cell for each column"):
        read(json.dumps({"columns": ["a", "b"], "data": [[1, 2], [3]]}), "a.json")


def test_numpy_fields_of_any_name_and_type(read, tmp_path):
    columns = [np.array([b"caf\xc3\xa9"]), np.array(["2024-03-01"], "M8[D]"), np.array([7], ">i2")]
    with pytest.warns(UserWarning, match="format 3.0"):
        np.save(tmp_path / "a.npy", np.rec.fromarrays(columns, names="имя,day,n"))
    assert read(None, "a.npy").to_dicts() == [{"имя": "café", "day": "2024-03-01", "n": 7}]


def test_dates_and_times_are_as_the_workbook_shows_them(read, tmp_path):
    columns = {
        "hh:mm": (datetime.time(9, 30), "09:30"),
        "hh:mm:ss": (datetime.time(9, 30, 5), "09:30:05"),
        "yyyy-mm-dd": (datetime.date(2024, 3, 1), "2024-03-01"),
        "yyyy-mm-dd hh:mm": (datetime.datetime(2024, 3, 1, 9, 30), "2024-03-01 09:30"),
        "[h]:mm": (1.5, "36:00"),
        "@": ("2024-03-01 00:00:00", "2024-03-01 00:00:00"),
        "0.0": (0.5, "0.5"),
    }
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for k, (form, (value, _)) in enumerate(columns.items()):
            sheet.write(0, k, f"as {form}")
            sheet.write(1, k, value, book.add_format({"num_format": form}))
    assert read(None, "a.xlsx").row(0) == tuple(shown for _, shown in columns.values())


def test_a_decimal_comma_below_the_first_rows(tmp_path):
    (tmp_path / "a.csv").write_text("score;label\n" + "0;0\n" * 400 + "0,25;1\n")
    assert scores(open_table(tmp_path / "a.csv", Progress()))[-1] == 0.25


def refusal(read, content, name):
    """The message, which must come with little of Python's memory in use."""
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as error:
            read(content, name)
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()
    return str(error.value)


def test_a_stray_cell_in_the_far_corner_of_a_sheet(read):
    message = refusal(read, (DATA / "cases" / "stray-corner.xlsx").read_bytes(), "a.xlsx")
    assert "reaches to cell XFD1048576" in message and "20,000,000 cells" in message


def test_formatting_in_the_far_corner_does_no_harm(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["score", 0.5, 1.5])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert read(None, "a.xlsx").rows() == [("0.5",), ("1.5",)]


def test_compressed_files_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 60_000_000)
    monkeypatch.setattr(binary, "LARGEST_FILE", 60_000_000)
    assert "limit of 60 MB" in refusal(read, gzip.compress(b"0\n" * 500_000) * 61, "a.csv.gz")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("score.npy", bytes(61_000_000), compresslevel=1)
    assert "limit of 60 MB" in refusal(read, packed.getvalue(), "a.npz")


@pytest.mark.parametrize("shape", [(10**12, 3), (10**9,), (-1,)])
def test_a_numpy_header_is_not_trusted(read, shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(saved := io.BytesIO(), header)
    assert "damaged" in refusal(read, saved.getvalue() + bytes(800), "a.npy")


def test_too_many_rows_columns_or_cells(read, tmp_path, monkeypatch):
    assert "limit is 2,000" in refusal(read, ("0.5," * 2000 + "1\n") * 3, "a.csv")
    pl.select(a=pl.repeat(False, 20_000_001)).write_parquet(tmp_path / "a.parquet")
    assert "limit is 20,000,000" in refusal(read, None, "a.parquet")
    monkeypatch.setattr(binary, "MOST_CELLS", 10_000)
    pl.DataFrame({"z": [[0.0] * 200] * 60}).write_parquet(tmp_path / "a.parquet")
    assert "12,000 cells" in refusal(read, None, "a.parquet")


def test_one_long_text_in_many_cells_of_a_workbook(read, tmp_path):
    workbook(tmp_path / "a.xlsx", rows=[["x" * 32_000] * 8] * 4000)
    assert "text is over the limit of 1,000 MB" in refusal(read, None, "a.xlsx")
