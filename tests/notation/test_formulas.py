import pytest
import ziamath

from scoreviz.model.analysis import analyze
from scoreviz.model.losses.catalogue import LOSSES
from scoreviz.model.scene import Scene
from scoreviz.model.specs import link_parameters
from scoreviz.notation.formulas import formulas
from scoreviz.notation.glossary import DEFINITIONS, terms_in
from scoreviz.notation.outlines import typeset
from scoreviz.workspaces.explore.derivation import derive

COLUMN, TYPE_SIZE = 230, 18  # pixels


def formulas_of(**options):
    return formulas(analyze(Scene().changed(**options)))


def test_a_wrong_link_has_the_matching_one_beside_it():
    assert formulas_of(loss="exponential", link="logistic") == (
        (r"\phi (t) = e^{{-}t}",),
        (
            r"t^{*}(\eta ) = \tfrac{1}{2} \log\dfrac{\eta}{1 - \eta }",
            r"\quad\mathrm{for}\ 0 < \eta < 1",
        ),
        (r"q(t) = \dfrac{1}{1 + e^{{-}t}}",),
        (r"\dfrac{1}{1 + e^{{-}2t}}",),
    )


def test_the_minimizer_has_the_same_lines_at_any_class_weight():
    lines = formulas_of(weight=2).minimizer
    assert lines == formulas_of(weight="1/3").minimizer and "class weight" in lines[-1]


def test_what_has_no_formula_has_no_lines():
    assert formulas_of(loss="savage", link="exponential").matching == ()
    assert formulas_of(loss="hinge").link == formulas_of(loss="focal").minimizer == ()


def test_a_link_of_another_loss_says_whose_it_is():
    *_, whose, setting = formulas_of(link="focal:gamma=3").link
    assert "focal loss" in whose and setting == r"\gamma = 3"


def test_every_line_is_typeset_within_the_column():
    scenes = [{"loss": loss, "weight": weight} for loss in LOSSES for weight in (1, "1/3")]
    scenes += [{"link": f"{link}:scale=-1/3,offset=1e-9"} for link in list(link_parameters())[1:]]
    scenes += [{"formula": "(1-t)^2/2 + 3exp(-t) + softplus(-2t) if t < 1 else 3exp(-t)"}]
    for line in {line for each in scenes for lines in formulas_of(**each) for line in lines}:
        typeset = ziamath.Latex(line, size=TYPE_SIZE)
        assert "\\\\" not in line and not line.endswith("\\")
        assert 0 < typeset.getsize()[0] <= COLUMN, line
        assert "\\" not in typeset.mathmlstr(), line  # an unknown command is left as it stands


@pytest.mark.parametrize("loss", ["logistic", "exponential", "hinge", "cloglog"])
def test_the_derivation_is_plain_latex(loss):
    steps = derive(analyze(Scene().changed(loss=loss, link="logistic", weight=3)))
    for line in (line for step in steps for line in step.formulas):
        assert line.isascii() and "\\" not in ziamath.Latex(line).mathmlstr()


def test_the_terms_that_a_text_uses():
    found = terms_in("Losses learn half the log-odds of η; the minimizer is linked to no Margin.")
    assert found == ("loss", "log-odds", "eta", "minimizer", "margin")
    assert terms_in(" ".join(DEFINITIONS).replace("eta", "η")) == tuple(DEFINITIONS)


@pytest.mark.parametrize(
    ("latex", "letter"),
    [
        (r"\phi'", "\N{MATHEMATICAL ITALIC PHI SYMBOL}'"),
        (r"\epsilon", "\N{MATHEMATICAL ITALIC EPSILON SYMBOL}"),
        (r"\eta", "\N{MATHEMATICAL ITALIC SMALL ETA}"),
        (r"\mathrm{\phi}", "\N{GREEK PHI SYMBOL}"),
    ],
)
def test_a_greek_letter_is_italic_unless_a_command_says_otherwise(latex, letter):
    assert typeset(latex) == typeset(letter)
