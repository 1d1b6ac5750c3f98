import csv
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from matplotlib.text import Text
from PIL import Image
from pytest import approx

import scoreviz
from scoreviz.core.files import replacing
from scoreviz.workspaces.explore.plots.registry import PLOTS

MISMATCH = ("--loss", "exponential", "--link", "logistic")


@pytest.mark.parametrize(
    ("size", "pixels"),
    [("1601x903px", (1601, 903)), ("6x4in", (900, 600)), ("127 x 50,8 mm", (750, 300))],
)
def test_png_has_the_size_and_theme_asked_for(run, tmp_path, size, pixels):
    run("export", tmp_path / "a.png", "--size", size, "--dpi", 150, "--theme", "dark")
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.size == pixels
        assert picture.info["dpi"] == approx((150, 150), abs=0.1)
        assert max(picture.getpixel((1, 1))[:3]) < 50


def test_pdf_is_vector_with_embedded_fonts(run, tmp_path):
    run("export", tmp_path / "a.pdf", *MISMATCH, "--size", "85mm")
    page = pypdf.PdfReader(tmp_path / "a.pdf").pages[0]
    assert float(page.mediabox.width) == approx(85 / 25.4 * 72)
    assert not page.images
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]
    assert "0.634" in page.extract_text()


def test_svg_is_vector_and_states_its_scene(run, tmp_path):
    run("export", tmp_path / "a.svg", *MISMATCH)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert not root.findall(".//{*}image")
    texts = [each.text for each in root.findall(".//{*}text")]
    assert "η = 3/4 · exponential loss · logistic link (mismatch)" in texts
    assert {"t* = 0.549", "read as 0.634"} <= set(texts)


def test_csv_holds_true_values_within_the_zoom(run, tmp_path):
    run("export", tmp_path / "a.csv", *MISMATCH, "--plot", "risk", "--zoom", "risk=1,9,0,2")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["curve"] == "risk"]
    t, risk = (np.array([float(row[key]) for row in rows]) for key in "xy")
    assert (t[0], t[-1]) == (1, 9)
    assert risk == approx(0.75 * np.exp(-t) + 0.25 * np.exp(t), rel=1e-14)


def test_a_figure_shows_the_zoom():
    (axes,) = scoreviz.figure(plot="link", zoom={"link": (0, 1, 0.5, 0.9)}).axes
    assert (*axes.get_xlim(), *axes.get_ylim()) == (0, 1, 0.5, 0.9)


@pytest.mark.parametrize(
    "options",
    [
        {"size": "85mm"},
        {"size": "85x60mm", "eta": 1, "probe": 5},
        {"size": "85mm", "plot": "risk", "eta": "1e-300", "compare": "smoothed_logistic"},
        {"size": "170x80mm", "weight": 32, "threshold": 0.1, "eta": 0.03},
        {"size": "85mm", "plots": list(PLOTS.kinds), "loss": "ramp", "eta": 0.5},
    ],
)
@pytest.mark.parametrize("style", ["screen", "slides", "paper"])
def test_no_text_is_clipped_or_overlaps(options, style):
    figure = scoreviz.figure(style=style, **({"loss": "exponential", "link": "logistic"} | options))
    figure.draw_without_rendering()
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent()) for text in texts]
    assert len(boxes) > 6
    for words, box in boxes:
        assert all(figure.bbox.contains(*corner) for corner in box.corners()), words
    for (first, a), (second, b) in combinations(boxes, 2):
        assert not a.overlaps(b), (first, second)


def test_a_failed_write_keeps_the_older_file(tmp_path):
    target = tmp_path / "figure.png"
    target.write_text("older")
    with pytest.raises(scoreviz.InputError, match="No space left"), replacing(target) as stream:
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert target.read_text() == "older"
    assert list(tmp_path.iterdir()) == [target]
