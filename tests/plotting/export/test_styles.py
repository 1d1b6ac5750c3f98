import base64
import io
import re

import matplotlib
import numpy as np
import pypdf
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from PIL import Image, ImageColor, ImageSequence
from pytest import approx

import scoreviz
from scoreviz.core.progress import Progress
from scoreviz.model.scene import Scene
from scoreviz.plotting.export.figure_spec import Animation
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.export.typesetting import runs_of
from scoreviz.plotting.style import THEMES
from scoreviz.workspaces.explore.plots.registry import PLOTS
from scoreviz.workspaces.explore.scene_kind import figure_of

TITLES = set(PLOTS.titles.values())


def words(figure):
    return {text.get_text(): text for text in figure.findobj(Text) if text.get_text()}


def pdf_fonts(source):
    fonts = pypdf.PdfReader(source).pages[0]["/Resources"]["/Font"].values()
    return {(font["/BaseFont"].partition("+")[2], font["/Subtype"]) for font in fonts}


def test_paper_has_panel_letters_and_no_titles_or_caption():
    found = words(scoreviz.figure(style="paper"))
    assert {"(a)", "(b)", "(c)", "(d)"} <= found.keys()
    assert not [text for text in found if text in TITLES or " · " in text]
    assert "(a)" not in words(scoreviz.figure(style="paper", plot="risk"))


def test_slides_are_wide_with_large_type_and_thick_lines():
    screen, slides = (scoreviz.figure(style=style, plot="link") for style in ("screen", "slides"))
    assert slides.get_figwidth() / slides.get_figheight() == approx(16 / 9)
    sizes = [words(figure)["0"].get_fontsize() for figure in (screen, slides)]
    widths = [max(line.get_linewidth() for line in f.axes[0].lines) for f in (screen, slides)]
    assert sizes[1] >= 24 and widths[1] / sizes[1] > widths[0] / sizes[0]


def test_a_title_replaces_only_a_single_plots_title():
    for plots, titles in ((["risk"], 0), (["risk", "link"], 2)):
        found = words(scoreviz.figure(plots=plots, title="Mine", caption=""))
        assert "Mine" in found and len(TITLES & found.keys()) == titles
        assert not [text for text in found if " · " in text]


def test_type_that_cannot_fit_is_refused_with_a_size_that_can():
    with pytest.raises(scoreviz.InputError, match="30 pt") as refusal:
        scoreviz.figure(size="170mm", font_size=30)
    offered = float(re.search(r"Use ([\d.]+) pt", str(refusal.value))[1])
    found = words(scoreviz.figure(size="170mm", font_size=offered))
    assert {text.get_fontsize() for text in found.values()} == {offered}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"style": "papr"}, "Did you mean 'paper'"),
        ({"font_size": 0}, "between 3 and 200"),
        ({"font_size": "nan"}, "font size"),
        ({"title": 3}, "must be text"),
        ({"titles": "no"}, "True, False"),
        ({"titles": {"rsik": "A"}}, "Did you mean 'risk'"),
        ({"caption": "a" * 5000}, "limit is 2,000"),
        ({"caption": "a\n" * 900}, "too small"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(scoreviz.InputError, match=cause):
        scoreviz.figure(**options)


@pytest.mark.parametrize("suffix", ["png", "svg"])
def test_an_edited_figure_reopens_as_its_scene(run, tmp_path, suffix):
    edits = "--style", "paper", "--title", "<a> & \x07", "--caption", "b\nc", "--font-size", 7
    run("export", tmp_path / f"a.{suffix}", "--eta", "0.2", "--loss", "hinge", "--dpi", 40, *edits)
    expected = scoreviz.explain(eta="0.2", loss="hinge").to_dict()
    assert scoreviz.explain(scene=tmp_path / f"a.{suffix}").to_dict() == expected


@pytest.mark.parametrize(("style", "font"), [("screen", "SourceSansPro"), ("paper", "STIXGeneral")])
def test_savefig_gives_what_export_does(run, tmp_path, style, font):
    for name in ("a.pdf", "a.png"):
        run("export", tmp_path / name, "--style", style, "--dpi", 60)
    with matplotlib.rc_context({"pdf.fonttype": 3, "savefig.bbox": "tight", "font.size": 30}):
        before = matplotlib.rcParams.copy()
        figure = scoreviz.figure(style=style, dpi=60)
        figure.savefig(tmp_path / "b.pdf")
        figure.savefig(tmp_path / "b.png")
        assert all(matplotlib.rcParams[key] == before[key] for key in before if key != "backend")
    fonts = pdf_fonts(tmp_path / "b.pdf")
    assert fonts == pdf_fonts(tmp_path / "a.pdf")
    assert all(name.startswith(font) and kind == "/Type0" for name, kind in fonts)
    with Image.open(tmp_path / "a.png") as exported, Image.open(tmp_path / "b.png") as saved:
        assert np.array_equal(exported, saved)


def test_an_svg_brings_its_font():
    scoreviz.figure(plot="risk", title="Quiz").savefig(stream := io.StringIO(), format="svg")
    svg = stream.getvalue()
    semibold = re.search(r"font-weight: 600;[^}]*base64,([^)]+)", svg)[1]
    assert (
        set(map(ord, "Quiz")) <= TTFont(io.BytesIO(base64.b64decode(semibold))).getBestCmap().keys()
    )
    assert ">Quiz</text>" in svg and svg.index("'Arial'") < svg.index("'DejaVu Sans'")


@pytest.mark.parametrize("style", ["screen", "paper"])
@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_any_text_is_drawn_without_complaint(run, tmp_path, caplog, style, suffix):
    text = "分数 한 ⚠ $\\bad{ η \U000f1234 \udcff"
    options = "--plot", "risk", "--style", style, "--title", text, "--caption", text, "--dpi", 50
    code, _, errors = run("export", tmp_path / f"a.{suffix}", *options)
    assert (code, errors, caplog.text) == (0, "", "")


def test_chinese_is_text_where_a_font_has_it(tmp_path):
    fonts = [name for name in findSystemFonts() if re.search("CJK|Fallback", name)]
    if not any(FT2Font(name).get_char_index(ord("分")) for name in fonts):
        pytest.skip("no Chinese font is installed")
    scoreviz.figure(plot="risk", title="分数").savefig(tmp_path / "a.pdf")
    assert "分数" in pypdf.PdfReader(tmp_path / "a.pdf").pages[0].extract_text()
    assert not [name for name, _ in pdf_fonts(tmp_path / "a.pdf") if "LastResort" in name]


@pytest.mark.parametrize(
    ("line", "notation", "marked"),
    [
        ("reported q(t*)", "label", "reported [q]([t]^∗)"),
        ("wη φ(−t) at 3e−7", "label", "[w][η] [φ](−[t]) at 3×10^−7"),
        ("don't, e.g. x.csv", "label", "don't, e.g. x.csv"),
        ("exp(-t*2) + t**2", "label", "exp(-[t]*2) + [t]**2"),
        ("Plan C, t* and η", "prose", "Plan C, [t]^∗ and [η]"),
        ("καλημέρα", "prose", "καλημέρα"),
        ("t* = 10⁻⁵", "none", "t* = 10^−5"),
    ],
)
def test_mathematics_is_found_in_plain_text(line, notation, marked):
    forms = {"text": "{}", "variable": "[{}]", "raised": "^{}"}
    assert "".join(forms[run.kind].format(run.text) for run in runs_of(line, notation)) == marked


@pytest.mark.parametrize("theme", THEMES)
def test_a_gif_has_true_colours_and_leaves_no_trails(tmp_path, theme):
    whole = figure_of(Scene().changed(plots="link", link="probit"))
    some = list(whole.animation.frames())[::5]
    page = parse_page({"theme": theme}, 1, "gif")
    whole._replace(animation=Animation("GIF", lambda: some)).save(
        tmp_path / "a.gif", page, Progress()
    )
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    colours = THEMES[theme]
    for frame in frames:
        assert tuple(frame[0, 0]) == ImageColor.getrgb(colours.background)
    for colour in (colours.blue, colours.orange):
        counts = [(frame == ImageColor.getrgb(colour)).all(axis=2).sum() for frame in frames[1:-1]]
        assert min(counts) > 100 and max(counts) < 2 * min(counts)
