import math
import re
from fractions import Fraction

import pytest
from pytest import approx

import scoreviz
from helpers.browser import chromium_tab
from scoreviz.core.progress import Cancelled, Progress
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.scene import Scene
from scoreviz.model.training.scene import TrainScene
from scoreviz.notation.inline import marked
from scoreviz.plotting.export.html import WebPage
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.export.slider import SliderStop
from scoreviz.plotting.hidden_parts import ANSWERS, HiddenParts
from scoreviz.workspaces.explore.scene_kind import figure_of
from scoreviz.workspaces.multiclass.scene_kind import figure_of as classes_figure
from scoreviz.workspaces.training.scene_kind import figure_of as training_figure

MISMATCH = {"loss": "exponential", "link": "logistic"}
MARKUP = '</title></script><img src=x> $title &amp; style="a" d="0.123456"'


@pytest.fixture(scope="module")
def mismatch(tmp_path_factory):
    path = tmp_path_factory.mktemp("html") / "mismatch.html"
    page = parse_page({"title": MARKUP, "titles": {"risk": MARKUP}}, 4)
    figure_of(Scene().changed(**MISMATCH, eta="2/3")).save(path, page, Progress())
    return path


@pytest.fixture(scope="module")
def tab():
    with chromium_tab() as tab:
        yield tab


def drawn_text(tab):
    """Return the words in the plots that are on show."""
    shapes = "[...document.querySelectorAll('.plots use')]"
    return tab.value(f"{shapes}.map(u => document.querySelector(u.href.baseVal).textContent)")


def test_the_slider_and_the_switch_show_what_explain_finds(tab, mismatch):
    tab.open(mismatch)
    for keys, eta, link in (
        ((), "2/3", "logistic"),
        (("Tab", "ArrowRight"), "0.675", "logistic"),
        (("Home", *["ArrowRight"] * 4), "0.1", "logistic"),
        (("Tab", "ArrowRight"), "0.1", "matched"),
    ):
        tab.press(*keys)
        found = scoreviz.explain(loss="exponential", link=link, eta=eta)
        true = float(Fraction(eta))
        shown = tab.each(".numbers .value")
        numbers = [float(each.replace("−", "-")) for each in shown]
        assert numbers == approx(
            [true, math.log(true / (1 - true)) / 2, found.probability], abs=5e-4
        )
        assert tab.each(".findings li") == [finding.line for finding in found.findings]
        assert any(f"t* = {shown[1]}" in words for words in drawn_text(tab))
        assert shown[2] in tab.each("[type=range]", "ariaValueText")[0]
    assert tab.complaints == []
    assert [
        each["request"]["url"]
        for each in tab.reported("Network.requestWillBeSent")
        if not each["request"]["url"].startswith("data:")
    ] == [mismatch.as_uri()]


def test_the_slider_reaches_both_ends(tab, mismatch):
    tab.open(mismatch)
    tab.press("Tab", "Home")
    assert tab.each(".numbers .value") == ["0", "none", "0"]
    tab.press("End")
    assert tab.each(".numbers .value") == ["1", "none", "1"]


@pytest.mark.parametrize(("width", "columns"), [(390, 1), (1366, 2)])
def test_the_plots_fit_the_screen_and_the_slider_is_in_view(tab, mismatch, width, columns):
    tab.open(mismatch, width, 768)
    boxes = tab.each(".plots svg", "getBoundingClientRect().toJSON()")
    assert len(boxes) == 4
    assert len({box["left"] for box in boxes}) == columns
    assert all(box["width"] > 340 for box in boxes)
    assert tab.value("document.documentElement.scrollWidth") <= width
    assert 0 < tab.each("[type=range]", "getBoundingClientRect().bottom")[0] < 768


def test_users_text_stays_text(tab, mismatch):
    tab.open(mismatch)
    assert tab.each("h1") == tab.each("head title") == [MARKUP]
    assert tab.each(".plots svg", "ariaLabel")[0] == MARKUP
    assert 'd="0.123456"' in "".join(drawn_text(tab))
    assert tab.each("img") == []


def test_the_page_is_small_and_stores_still_marks_and_fonts_once(mismatch):
    page = mismatch.read_text(encoding="utf-8")
    assert mismatch.stat().st_size < 2_000_000
    assert page.count("@font-face") == 2  # regular and bold
    assert page.count(">Minimizer against η<") == 1
    used = set(re.findall(r'(?:href="|url\()#(\w+)', page))
    assert used <= set(re.findall(r' id="(\w+)"', page))


@pytest.mark.parametrize(
    ("options", "links"),
    [(MISMATCH, 2), ({}, 1), ({"loss": "hinge"}, 1), ({"loss": "hinge", "link": "logistic"}, 1)],
)
def test_there_is_a_switch_only_if_another_link_matches(options, links):
    assert len(figure_of(Scene().changed(**options)).animation.slider().links) == links


def test_an_open_question_is_not_answered_by_the_page():
    figure = figure_of(Scene().changed(**MISMATCH)).without(HiddenParts(frozenset({ANSWERS})))
    assert len(figure.animation.slider().links) == 1
    slider = figure.animation.slider()
    markup = WebPage(parse_page({}, 4)).still(slider.stop(0, slider.start))
    assert "exponential loss" in markup
    assert "0.634" not in markup
    assert "mismatch" not in re.sub("<[^>]*>", "", markup).lower()


def test_classes_start_at_their_own_eta():
    slider = classes_figure(ClassScene().changed(eta="1,2,7", link="sigmoid")).animation.slider()
    true, _, reported = slider.stop(1, slider.start).numbers
    assert slider.positions[slider.start] == "(0.100, 0.200, 0.700)"
    assert true.value == reported.value == "0.700"
    assert slider.stop(0, slider.start).mismatch


def test_training_starts_at_its_own_step_and_ends_with_the_findings_of_train():
    options = {**MISMATCH, "points": 100, "model": "line"}
    slider = training_figure(TrainScene().changed(**options, step=1)).animation.slider()
    assert slider.positions[slider.start].startswith("1 of ")
    last, trained = slider.stop(0, len(slider.positions) - 1), scoreviz.train(**options)
    assert float(last.numbers[2].value) == approx(trained.probability_error, abs=5e-4)
    assert last.findings == trained.findings
    assert list(slider.links) == ["logistic link", "matching link"] and last.mismatch
    cured = slider.stop(1, len(slider.positions) - 1)
    assert cured.findings == scoreviz.train(**options | {"link": "matched"}).findings


def test_a_cancelled_page_leaves_no_file(tmp_path):
    progress = Progress(lambda share: progress.cancel() if share else None)
    with pytest.raises(Cancelled):
        figure_of(Scene().changed(plots="link")).save(
            tmp_path / "a.html", parse_page({}, 1), progress
        )
    assert list(tmp_path.iterdir()) == []


def test_a_legend_stays_with_its_plot_and_takes_new_names():
    figure = figure_of(Scene().changed(**MISMATCH, plots=["link", "risk"]))
    web_page = WebPage(parse_page({"legend": True, "rename": {"logistic link": "<b>mine"}}, 2))
    markup = web_page.still(SliderStop(figure.plots, ""))
    page = web_page.document("Title", [markup]).decode()
    name = re.search(r'<g id="(d\d+)">(?:(?!<g id=).)*&lt;b&gt;mine', page)[1]
    assert [f'"#{name}"' in svg for svg in markup.split("<svg")[1:]] == [True, False]


def test_the_caption_typesets_a_formula_and_leaves_other_words_as_text():
    plots = figure_of(Scene().changed(plots="link")).plots
    markup = WebPage(parse_page({}, 1)).still(SliderStop(plots, f"<i> {marked('exp(-t) + 1/2')}"))
    assert "&lt;i&gt; <var>e</var><sup>−<var>t</var></sup> + " in markup
    assert "<mfrac><mtext><span>1</span></mtext><mtext><span>2</span></mtext></mfrac>" in markup
