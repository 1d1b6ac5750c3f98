"""Text is split into exactly the cells that were saved, or the bad row is named."""

import csv
import io
import random

import pytest

from helpers import DATA
from helpers.scores import PLAIN, text
from scoreviz import InputError
from scoreviz.tables import text as text_reader

CASES = DATA / "cases"


def cells(frame):
    return [[cell or "" for cell in row] for row in frame.rows()]


@pytest.mark.parametrize("seed", range(12))
def test_it_reads_what_the_csv_module_writes(read, monkeypatch, seed):
    monkeypatch.setattr(text_reader, "PIECE_BYTES", 400)
    monkeypatch.setattr(text_reader, "_SMALL_PIECE_BYTES", 100)
    pick, separator = random.Random(seed).choice, ",;\t| "[seed % 5]
    notes = ["a"] * 20 + ["b  c", '5" nail', '"', "two\nlines", "é, ü; |", '"quoted" word', "x^"]
    notes += [""] * 3 * (separator != " ")
    rows = [[pick(notes), f"{k / 7}", str(k % 2), pick(notes)] for k in range(150)]
    quoting = pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    saved = io.StringIO()
    writer = csv.writer(
        saved, delimiter=separator, quoting=quoting, lineterminator=pick(["\n", "\r\n"])
    )
    writer.writerows([["note", "score", "label", "more"], *rows])
    assert cells(read(saved.getvalue())) == rows


@pytest.mark.parametrize("row", [0, 299, 599])
@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("note", ["a", '"a{}b"'])
def test_a_row_with_too_few_cells_is_an_error(read, row, separator, note):
    def line(t, y, k):
        return separator.join([note.format(separator), str(t), str(y)][: 2 if k == row else 3])

    with pytest.raises(InputError, match=f"Row {row + 2} has too few cells: 2 for the table's 3"):
        read(text(separator.join(["note", "score", "label"]), line))


def test_a_short_row_is_not_hidden_by_a_long_one(read):
    with pytest.raises(InputError, match="Row 602 has too few"):
        read(PLAIN + "0.5\n0.5,1,\n")


def test_aligned_columns_may_have_blank_cells(read):
    frame = read((CASES / "flag_column.txt").read_bytes())
    assert frame.shape == (300, 5)
    assert cells(frame)[:2] == [
        ["1", "1:keep", "2:drop", "+", "0.814"],
        ["2", "1:keep", "1:keep", "", "0.913"],
    ]


def test_a_header_may_wrap(read):
    frame = read((CASES / "wrapped-header.csv").read_bytes())
    assert (len(frame), frame.columns) == (300, ["id", "Customer name", "date", "score", "label"])


def test_one_stray_quote_in_a_large_file_of_quoted_cells(read):
    row = '"a washer, zinc-plated, in a box of one hundred",0.25,1\n'
    frame = read(f'item,score,label\n{row}5" nail,0.5,0\n' + row * 360_000)
    assert (len(frame), frame.row(1)) == (360_002, ('5" nail', "0.5", "0"))


@pytest.mark.parametrize("cell", ["x" * 150_000, '"' + "word, \n" * 22_000 + '"'], ids=len)
def test_a_cell_of_150_kb(read, cell):
    content = text("note,score,label", lambda t, y, k: f"{cell if k == 1 else 'a'},{t},{y}")
    frame = read(content)
    assert (len(frame), frame["note"][1]) == (600, cell.strip('"'))


def test_a_row_past_the_limit(read):
    with pytest.raises(InputError, match="A row is longer than the limit of 10 MB"):
        read(PLAIN + "1," + "x" * 10_000_000)


def test_a_quote_that_encloses_no_whole_cell_is_text(read):
    notes = ['"Great" film', '"Unclosed', "plain", 'closed here"', '5"']
    content = "note,score\n" + "".join(f"{note},0.5\n" for note in notes)
    assert read(content)["note"].to_list() == notes


def test_a_quoted_cell_may_follow_a_space(read):
    assert cells(read('score, note\n0.5, "a, b"\n1.5, "c"\n')) == [["0.5", "a, b"], ["1.5", "c"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("price", ["€51.34", "é", "Ã", "£ 2"])
def test_text_is_decoded(read, encoding, price):
    content = text("price,score", lambda t, y, k: f"{price if k == 500 else 1},{t}")
    frame = read(content.encode(encoding))
    assert (frame.columns, frame["price"][500]) == (["price", "score"], price)


def test_a_stray_control_character_is_text_but_many_are_not(read):
    assert read("name,score\nAnn Lee\0,0.5\nBob,1.5\n")["name"][0] == "Ann Lee\0"
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark"):
        read(PLAIN.encode("utf-16-le"))
