"""Remakes the gallery's pictures by its own commands. Run: .venv/bin/python scripts/gallery.py"""

import re
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from scoreviz.app.cli import main

MANUAL = Path(__file__).parents[1] / "resources" / "manual"
DPI = 192  # twice a screen's, since Help shows pictures at half their size
COLOURS = 256


def commands():
    """Return the arguments of each command on the page, by the name of its picture."""
    page = (MANUAL / "gallery.md").read_text(encoding="utf-8").replace("\\\n", "")
    found = map(shlex.split, re.findall(r"^scoreviz (export .*)$", page, re.MULTILINE))
    return {f"gallery-{arguments[1]}": arguments for arguments in found}


def remake(name, arguments):
    command, file, *options = arguments
    with TemporaryDirectory() as folder:
        if main([command, str(Path(folder, file)), *options, "--dpi", str(DPI)]):
            sys.exit(f"The command for {name} failed.")
        with Image.open(Path(folder, file)) as picture:
            small = picture.convert("RGB").quantize(COLOURS, Image.Quantize.MEDIANCUT)
            small.save(MANUAL / name, optimize=True)


if __name__ == "__main__":
    for name, arguments in commands().items():
        remake(name, arguments)
