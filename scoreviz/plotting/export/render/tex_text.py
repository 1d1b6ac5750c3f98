"""A line of plain text as LaTeX. Whatever it holds is printed, and never run."""

import re
import unicodedata

from scoreviz.plotting.export.render.notation import Notation, runs_of

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SYMBOL_NAMES = (
    "pm times div cdot leftarrow uparrow rightarrow downarrow leftrightarrow partial in surd infty "
    "cup approx neq leq geq ast ell nabla sum"
)
_MATHS = {
    letter: f"\\{name} "
    for letters, names in (
        ("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES),
        ("±×÷⋅←↑→↓↔∂∈√∞∪≈≠≤≥∗ℓ∇∑", _SYMBOL_NAMES),
    )
    for letter, name in zip(letters, names.split(), strict=True)
} | {"−": "-", "′": "'", "″": "''", "<": "<", ">": ">", "|": "|", "=": "=", "+": "+"}
_MATHS |= {"₊": "{}_{+}", "₋": "{}_{-}"}
_TEXT = {letter: f"\\{letter}" for letter in "$%_#&{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "·": r"\textperiodcentered{}",
    "⁄": "/",
    "\u2009": r"\,",
    "\u202f": r"\,",
    "\ufffd": "?",
}
_SPACED_BY_TEX = {",", *(_MATHS[sign] for sign in "−+=<>±×÷⋅←→↔∈∪≈≠≤≥")}
_EITHER = "0123456789()[]/., "  # these join the mathematics beside them
_FORMULA = re.compile(r"(?:[(\[]*[d]+(?:\.d+)? ?|[(\[]+)?m(?:[md()\[\]/., ]*[md)\]])?")
# pdfLaTeX stops at a letter that no package has set up. This prints ? for it, and warns.
LETTER_MACRO = (
    r"\def\svletter#1{\ifdefined\Umathcode#1\else\ifdefined\CJKfamily#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else"
    r"?\PackageWarning{scoreviz}{No font is set up for \detokenize{#1}}\fi\fi\fi}"
)


def tex_line(line: str, notation: Notation) -> str:
    atoms: list[tuple[str, str]] = []  # each a class, for `_FORMULA`, and its LaTeX
    for text, kind in runs_of(_spelt_out(line), notation):
        if kind == "text":
            atoms += map(_atom, text)
        else:
            maths = "".join(_MATHS.get(letter, letter) for letter in text)
            atoms.append(("m", f"^{{{maths.strip()}}}" if kind == "raised" else maths))
    classes, codes = "".join(kind for kind, _ in atoms), [code for _, code in atoms]
    for formula in _FORMULA.finditer(classes):
        for index in range(formula.start() + 1, formula.end() - 1):
            if codes[index] == " " and not {codes[index - 1], codes[index + 1]} & _SPACED_BY_TEX:
                codes[index] = r"\,"
        codes[formula.start()] = "$" + codes[formula.start()]
        codes[formula.end() - 1] = codes[formula.end() - 1].rstrip() + "$"
    code = re.sub(" +", " ", "".join(codes)).replace("}^{", "}{}^{")
    return re.sub("-(?=-)", "-{}", code)  # two hyphens would join into a dash


def _atom(letter: str) -> tuple[str, str]:
    if letter in _MATHS:
        return "m", _MATHS[letter]
    if letter in _EITHER:
        return "d" if letter.isdigit() else letter, letter
    return "t", _TEXT.get(letter, letter if letter.isascii() else rf"\svletter{{{letter}}}")


def _spelt_out(line: str) -> str:
    """½ as 1/2, which every font has."""
    return re.sub(
        "[¼-¾⅐-⅞]", lambda sign: unicodedata.normalize("NFKC", sign[0]).replace("⁄", "/"), line
    )
