import re
import shutil
import subprocess

import numpy as np
import pypdf
import pytest
from pytest import approx

from scoreviz.plotting.export.tex import tex_line

AWKWARD = r"a_b 50% #1 & {x} ^ ~ \input{nothing} $"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("true η = 0.750", r"true $\eta = 0.750$"),
        ("reported q(t*)", r"reported $q(t^{\ast})$"),
        ("(1 − η) φ(−t)", r"$(1 - \eta )\,\varphi (-t)$"),
        ("2e−9", r"$2\times 10^{-9}$"),
        ("0-1 loss, ½", "0-1 loss, 1/2"),
        (r"\def $5 & 1%", r"\textbackslash{}def \$5 \& 1\%"),
        ("^^5c--", r"\textasciicircum{}\textasciicircum{}5c-{}-"),
    ],
)
def test_a_line_becomes_latex(line, code):
    assert tex_line(line, "label") == code


def test_curves_are_in_true_coordinates(run, tmp_path):
    run("export", tmp_path / "a.tex", "--loss", "exponential", "--plot", "risk")
    block = re.search(r"\{ % risk\n(.*?)\}", (tmp_path / "a.tex").read_text("utf-8"), re.DOTALL)[1]
    t, risk = np.array(re.findall(r"\(([-\d.e]+),([-\d.e]+)\)", block), float).T
    seen = risk < 3
    assert seen.sum() > 30
    assert risk[seen] == approx((0.75 * np.exp(-t) + 0.25 * np.exp(t))[seen], rel=1e-5)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX with pgfplots")
def test_figures_compile_in_the_documents_font(run, tmp_path):
    figures = {
        "words": (
            "--plot",
            "link",
            "--title",
            AWKWARD,
            "--caption",
            "分 é\n\n]",
            "--size",
            "150mm",
        ),
        "flips": ("--plot", "recovery", "--link", "probit", "--threshold", 0.8, "--theme", "dark"),
        "sets": ("--plot", "minimizer", "--loss", "hinge", "--eta", 1, "--style", "paper"),
        "huge": ("--plot", "risk", "--loss", "exponential", "--zoom", "risk=-200,200,0,1e80"),
        "narrow": ("--plot", "link", "--zoom", "link=1,1.00001,0.73105,0.73107"),
    }
    # Every LaTeX has Computer Modern Sans. \showoutput logs the font of each letter that is set.
    preamble = dict.fromkeys([r"\renewcommand{\familydefault}{cmss}", r"\showoutput"])
    for name, options in figures.items():
        assert run("export", tmp_path / f"{name}.tex", *options)[0] == 0
        code = (tmp_path / f"{name}.tex").read_text("utf-8")
        preamble |= dict.fromkeys(re.findall(r"^%   (.*)", code, re.MULTILINE))
    inputs = [rf"\input{{{name}}}\par" for name in figures]
    lines = r"\documentclass{article}", *preamble, r"\begin{document}", *inputs, r"\end{document}"
    (tmp_path / "article.tex").write_text("\n".join(lines))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "article"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout[-1500:]
    page = pypdf.PdfReader(tmp_path / "article.pdf").pages[0]
    assert AWKWARD.replace(" ", "") in page.extract_text().replace(" ", "")
    log = (tmp_path / "article.log").read_text("latin-1")
    assert set(re.findall(r"^\.+\\T1/(\w+)/", log, re.MULTILINE)) == {"cmss"}
