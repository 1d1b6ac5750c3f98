"""An author's options: callouts, names, legend, columns, grey, outlines, and reopening."""

import csv
import io
import json
import re
from itertools import combinations
from pathlib import Path

import pytest
from matplotlib.text import Text
from PIL import Image, ImageSequence

import scoreviz
from scoreviz import InputError
from scoreviz.app.cli import main
from scoreviz.core.progress import Progress
from scoreviz.model.scene import Scene
from scoreviz.notation.inline import unmarked
from scoreviz.plotting.export.edits import edited
from scoreviz.plotting.export.figure import FigurePainter
from scoreviz.plotting.export.figure_spec import Animation, AnimationFrame
from scoreviz.plotting.export.layout import lay_out
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.export.typesetting import MathTextLine
from scoreviz.plotting.marks import Curve, Guide, Label, Point
from scoreviz.workspaces.explore.scene_kind import KIND, figure_of

FIVE = ["hinge", "exponential", "squared", "savage", "modified_huber"]
PLOTS = ["risk", "link", "recovery", "loss", "bayes_risk", "psi", "minimizer"]


def spec(**scene):
    return figure_of(Scene().changed(**scene))


def laid_out(figure_spec, **options):
    page = parse_page(options, len(figure_spec.plots))
    return lay_out(figure_spec.plots, figure_spec.caption, page)


def words(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def export(path, *flags):
    assert not main(["export", str(path), *map(str, flags)])
    return path.read_text(encoding="utf-8-sig")


@pytest.mark.parametrize("plot", KIND.plots.titles)
def test_without_callouts_the_caption_has_eta_just_if_the_plot_depends_on_it(plot):
    page = parse_page({"callouts": False}, 1)
    whole = spec(loss="exponential", link="logistic", plots=plot)
    (bare,), caption = edited(whole.plots, whole.caption, page)
    assert not any(isinstance(mark, Point | Guide) for mark in bare.moving)
    assert all(mark.along for mark in bare.moving if isinstance(mark, Label))
    assert any(isinstance(mark, Curve) for mark in bare.marks)
    assert ("η = 3/4" in caption) == (plot in ("risk", "report_risk"))


def test_new_names_reach_csv_tex_and_the_legend_as_text(tmp_path):
    flags = "--plot", "loss", "--compare", "hinge", "--rename", r"hinge=$\input{a} & C=1"
    flags += "--rename", "margin y·t=Margin"
    rows = csv.DictReader(io.StringIO(export(tmp_path / "a.csv", *flags)))
    assert {row["label"] for row in rows if row["curve"] == "rival"} == {r"$\input{a} & C=1"}
    tex = export(tmp_path / "a.tex", *flags, "--legend")
    assert r"\$\textbackslash{}input\{a\} \&" in tex and "{Margin}" in tex and "hinge" not in tex


def test_new_names_reach_a_gif(tmp_path):
    still = spec(plots="loss", compare="hinge")
    frames = [AnimationFrame(still.plots, "", 100)]
    moving = still._replace(animation=Animation("GIF", lambda: frames))
    pictures = []
    for rename in ({}, {"hinge": "SVM"}):
        moving.save(tmp_path / "a.gif", parse_page({"dpi": 50, "rename": rename}, 1), Progress())
        pictures.append((tmp_path / "a.gif").read_bytes())
    assert pictures[0] != pictures[1]


def test_an_old_name_may_hold_an_equals_sign_or_name_one_plot():
    rename = ["η = 0.3=p = 0.3", "link:score t=logit"]
    shown = words(scoreviz.figure(plots=["risk", "link"], compare_eta=0.3, rename=rename))
    assert {"p = 0.3", "logit", "score t"} <= shown


def test_a_typed_formula_is_renamed_by_the_name_that_a_refusal_lists():
    scene = {"plots": "loss", "compare": "exp(-2t)"}
    with pytest.raises(InputError) as refusal:
        scoreviz.figure(**scene, rename="nothing=x")
    (old,) = re.findall(r"'([^']*exp[^']*)'", str(refusal.value))
    assert old.isprintable()
    assert "steep" in words(scoreviz.figure(**scene, rename=f"{old}=steep"))


@pytest.mark.parametrize(
    ("rename", "message"),
    [
        ("hing=SVM", "'hing'.*'0-1 loss'.*'hinge'.*'margin y·t'"),
        ("hinge", "OLD=NEW"),
        ({"hinge": 3}, "must be text"),
    ],
)
def test_a_bad_renaming_is_refused(rename, message):
    with pytest.raises(InputError, match=message):
        scoreviz.figure(plots="loss", compare="hinge", rename=rename)


@pytest.mark.parametrize(("plots", "legends"), [(["loss", "psi"], 1), (["risk", "link"], 2)])
def test_a_legend_replaces_the_labels_and_covers_nothing(plots, legends):
    layout = laid_out(spec(plots=plots, compare=FIVE), legend=True)
    assert len(layout.panels) == 2 + legends
    assert [line.text for line in layout.headings + layout.labels()[1]].count("Savage") == legends
    for legend in layout.panels[2:]:
        assert not any(legend.cell.overlaps(panel.cell) for panel in layout.panels[:2])
    drawn = FigurePainter(layout).figure.findobj(MathTextLine)
    boxes = [line.get_window_extent() for line in drawn]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("count", "options", "rows"),
    [
        (3, {}, [3]),
        (3, {"size": "120mm"}, [2, 1]),
        (4, {}, [2, 2]),
        (5, {}, [3, 2]),
        (7, {}, [3, 3, 1]),
        (3, {"columns": 1}, [1, 1, 1]),
        (4, {"columns": 9}, [4]),
    ],
)
def test_every_row_is_filled(count, options, rows):
    layout = laid_out(spec(plots=PLOTS[:count]), **options)
    cells = [panel.cell for panel in layout.panels]
    found = [[c for c in cells if c.top == top] for top in sorted({c.top for c in cells})]
    assert list(map(len, found)) == rows
    for row in found:
        assert sum(cell.width for cell in row) * layout.em == pytest.approx(72 * layout.page.width)


def test_grey_has_no_colour_and_a_pattern_for_each_of_six_curves():
    six = spec(plots="psi", compare=FIVE)
    layout = laid_out(six, theme="grey")
    curves = [mark for mark in six.plots[0].marks if isinstance(mark, Curve)]
    assert len({layout.paint(curve).dashes for curve in curves}) == 6
    png = six.image_bytes("png", parse_page({"theme": "grey", "dpi": 60}, 1))
    red, green, blue, _ = (band.tobytes() for band in Image.open(io.BytesIO(png)).split())
    assert red == green == blue


def test_a_figure_reopens_with_its_options_and_given_ones_override_them(tmp_path):
    flags = "--plot", "loss", "--compare", "hinge", "--rename", "hinge=SVM", "--legend"
    svg = export(old := tmp_path / "old.svg", *flags, "--outline-text", "--size", "100x70mm")
    assert "<text" not in svg and "@font-face" not in svg
    again = scoreviz.figure(scene=old)
    assert "SVM" in words(again) and again.get_figwidth() == pytest.approx(100 / 25.4)
    flags = "--no-legend", "--no-outline-text", "--rename", "loss=Cost"
    assert json.loads(export(tmp_path / "a.scoreviz", "--scene", old, *flags))["figure"] == {
        "size": "100x70mm",
        "rename": {"hinge": "SVM", "loss": "Cost"},
    }
    assert "SVM" not in words(scoreviz.figure(scene=old, compare="squared"))


def test_the_figure_options_of_format_3_open():
    figure = scoreviz.figure(scene=Path(__file__).parents[2] / "data" / "format-3.scoreviz")
    assert {"logit", "(a)"} <= words(figure)
    assert figure.axes[-1].get_label().endswith(".legend")


@pytest.mark.parametrize("figure", [3, {"columns": 0}, {"colour": "red"}, {"rename": [None]}])
def test_bad_saved_options_are_refused(tmp_path, figure):
    (path := tmp_path / "a.scoreviz").write_text(
        json.dumps({"format": 3, "kind": "explore", "figure": figure})
    )
    with pytest.raises(InputError, match=r"a\.scoreviz"):
        scoreviz.figure(scene=path)


def test_a_gifs_legend_holds_still_while_a_curve_is_absent(tmp_path):
    whole = spec(plots="risk")
    frames = list(whole.animation.frames())[:2]  # at η = 0, the two terms are not drawn
    frames = [frame._replace(caption="") for frame in frames]
    page = parse_page({"legend": True, "dpi": 100}, 1)
    whole._replace(animation=Animation("GIF", lambda: frames)).save(
        tmp_path / "a.gif", page, Progress()
    )
    with Image.open(tmp_path / "a.gif") as gif:
        foot = 0, gif.height * 5 // 6, gif.width, gif.height
        first, second = (x.convert("RGB").crop(foot) for x in ImageSequence.Iterator(gif))
    assert first.tobytes() == second.tobytes() and len(first.getcolors(1000)) > 10


def test_a_long_formula_with_no_room_beside_its_curve_goes_into_a_legend():
    losses = [f"max(0, 1 - t)^2/{k} + 0.5*log(1 + exp(-3*t)) + exp(-t/2)/10" for k in (2, 3, 4)]
    crowded = spec(plots="loss", compare=losses)
    for size, legend in (("60mm", True), ("250mm", False)):
        layout = laid_out(crowded, size=size)
        lines = layout.headings + layout.labels()[1]
        assert unmarked("".join(line.text for line in lines)).count("max(") == 3
        assert layout.page.legend == legend
