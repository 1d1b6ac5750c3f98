"""Makes an SVG's text look the same on a machine that lacks its fonts."""

import base64
import html
import io
import re
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from scoreviz.plotting.export.render.fonts import REGULAR, Face

_TEXT = re.compile(r'<text style="([^"]*)"[^>]*>([^<]*)<')


def with_fonts(svg: str, face: Face) -> str:
    """Embed the letters in use, for browsers, and name similar fonts, for editors."""
    letters: dict[tuple[Path, int, str], str] = {}
    for css, text in _TEXT.findall(svg):
        if "italic" in css and face.italic:
            cut = face.italic, REGULAR, "italic"
        elif "font-weight" in css:
            cut = face.bold, face.bold_weight, "normal"
        else:
            cut = face.regular, REGULAR, "normal"
        letters[cut] = letters.get(cut, "") + html.unescape(text)
    rules = "".join(
        f"@font-face {{font-family: '{face.family}'; font-weight: {weight}; font-style: {slant}; "
        f"src: url(data:font/woff;base64,{_subset(path, text)})}}\n"
        for (path, weight, slant), text in letters.items()
    )
    first = f"font-family: '{face.family}', "
    svg = svg.replace(first, first + "".join(f"'{name}', " for name in face.look_alikes))
    return svg.replace("<defs>", f'<defs>\n  <style type="text/css">\n{rules}  </style>', 1)


def _subset(path: Path, text: str) -> str:
    options = subset.Options(hinting=False, layout_features=["kern", "liga"])
    options.drop_tables += ["FFTM", "SVG"]  # fontTools logs each table that it cannot cut down
    cutter, stream = subset.Subsetter(options), io.BytesIO()
    cutter.populate(text=text)
    with TTFont(path, recalcTimestamp=False) as font:
        cutter.subset(font)
        font.flavor = "woff"
        font.save(stream)
    return base64.b64encode(stream.getvalue()).decode()
