"""Typed formulas in labels and captions."""

import numpy as np
import pytest

from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.notation.inline import SetLine, marked, split_formulas, unmarked
from scoreviz.plotting.export.tex import tex_line
from scoreviz.plotting.layout.frame import wrap
from scoreviz.plotting.marks import Label
from scoreviz.workspaces.explore.plots.registry import shown_plots
from scoreviz.workspaces.explore.summary import caption

LONG = "max(0, 1 − t)^2/4 + 0.5·log(1 + exp(−3·t)) + exp(−t/2)/10"


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("log2(1+exp(-2*t))", r"\mathrm{log}_{2}(1+e^{-2t})"),
        ("1/2+t/(2*(1+abs(t)))", r"\frac{1}{2}+\frac{t}{2(1+|t|)}"),
        ("1/(1+exp(-t))", "1/(1+e^{-t})"),
        ("exp(t)/2*t", r"e^{t}/2\cdot t"),
        ("exp(t)/(2*t)", "e^{t}/(2t)"),
        ("(-t)^2-(1-t)", "(-t)^{2}-(1-t)"),
        ("exp(t)^2", "(e^{t})^{2}"),
        ("2*3^t", r"2\cdot 3^{t}"),
        ("t*(1/2)", r"t\cdot \frac{1}{2}"),
        ("γ*sigmoid(t)", r"\gamma \sigma (t)"),
        ("t*log(t)", r"t\:\mathrm{log}(t)"),
        ("log2(t)/3", r"\mathrm{log}_{2}(t)/3"),
    ],
)
def test_a_formula_is_set_from_its_tree(formula, latex):
    assert tex_line(marked(formula), "label") == f"${latex}$"
    assert unmarked(marked(formula)) == formula


def test_text_that_only_looks_marked_is_never_run():
    for text in (r"\input{secret}", r"$\input{secret}%"):
        assert r"\input" not in tex_line(marked("t").replace("t", text), "none")


def test_a_long_formula_breaks_between_its_terms_and_loses_nothing():
    lines = wrap(marked(LONG), 26, lambda text, _: len(unmarked(text)))
    assert len(lines) == 3
    assert unmarked(" ".join(lines)) == LONG
    assert all(split_formulas(line)[0].kind == "formula" for line in lines)


def test_a_fraction_is_centred_on_its_bar():
    line = SetLine(split_formulas(marked("1/(2+t)")), lambda text, _: len(text))
    ((start, end, height),), (above, *below) = line.bars, line.texts
    assert above.x + above.size / 2 == pytest.approx((start + end) / 2)
    assert above.rise > height > below[0].rise
    assert end - start == pytest.approx(3 * above.size)


def test_every_wording_of_a_typed_loss_or_link_is_its_whole_formula():
    scene = Scene().changed(compare=[LONG], link="sigmoid(a*t); a=2", plots=["link"])
    (plot,) = shown_plots(analyze(scene))
    labels = {mark.along: mark for mark in plot.marks if isinstance(mark, Label)}
    for key, pieces in (("rival", LONG.split(" + ")), ("chosen", ["σ(a·t)", "a = 2"])):
        for wording in (labels[key].text, *labels[key].shorter):
            assert wording != unmarked(wording)
            assert all(piece in unmarked(wording) for piece in pieces)


def test_the_caption_of_a_made_loss_typesets_its_link():
    scene = Scene().changed(loss=r"log rule for \frac{1}{1+e^{-2t}}")
    assert "1/(1+e^{-2t})" in tex_line(caption(analyze(scene)), "prose")


def test_focal_loss_against_the_true_class_is_its_closed_form():
    scene = Scene().changed(loss="focal:gamma=2", link="logistic", plots=["true_class"])
    curve = shown_plots(analyze(scene))[0].mark("main")
    p, paid = curve.x[30:-30], curve.y[30:-30]
    assert paid == pytest.approx(-((1 - p) ** 2) * np.log(p))
