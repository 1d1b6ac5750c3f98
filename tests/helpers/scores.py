"""Real models' scores, and ways to write them as files."""

import numpy as np
import xlsxwriter

from helpers import DATA

SCORES = DATA / "scores"


def sample(name):
    return np.loadtxt(SCORES / name, delimiter=",", skiprows=1, unpack=True)


T, Y = (column[:600] for column in sample("gb_exponential.csv"))


def text(header, row):
    lines = [row(float(t), int(y), k) for k, (t, y) in enumerate(zip(T, Y, strict=True))]
    return "\n".join([header, *lines] if header else lines) + "\n"


PLAIN = text("score,label", lambda t, y, k: f"{t},{y}")


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for k, row in enumerate(rows):
                sheet.write_row(k, 0, row)
