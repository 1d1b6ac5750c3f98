"""Uses the bundle as a user would: unpacked elsewhere, with no Python, by keys in a real window.

Run `scripts/bundle`, then `xvfb-run -a -s "-screen 0 1366x768x24" .venv/bin/python
scripts/check_bundle.py`. Screenshots and exports are left in build/bundle-check, to be looked at.
"""

import csv
import gzip
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars
from PIL import Image, ImageGrab
from pypdf import PdfReader

import scoreviz
from scoreviz.app.cli import COMMANDS
from scoreviz.app.workspaces import WORKSPACES

ROOT = Path(__file__).parents[1]
OUT = ROOT / "build" / "bundle-check"
SAMPLE = ROOT / "resources" / "samples" / "exponential_boosting.csv"
PATIENCE = 600  # seconds
IS_SOUND: dict[str, Callable[[Path], object]] = {
    ".png": lambda path: Image.open(path).entropy() > 0,
    ".gif": lambda path: Image.open(path).n_frames > 1,
    ".html": lambda path: b"<template" in path.read_bytes(),
    ".pdf": lambda path: PdfReader(path).pages[0].extract_text(),
    ".svg": lambda path: ElementTree.parse(path).find(".//{*}text") is not None,
    ".tex": lambda path: r"\begin{tikzpicture}" in path.read_text("utf-8"),
    ".csv": lambda path: len(list(csv.reader(path.read_text("utf-8").splitlines()))) > 2,
    ".scoreviz": lambda path: "format" in json.loads(path.read_bytes()),
}


def expect(is_so: object, what: str) -> None:
    if not is_so:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def await_that(look: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not look():
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: still waiting for {what}")
        time.sleep(0.2)


class Bundle:
    def __init__(self, home: Path) -> None:
        self.home, self.folder = home, home / "my programs" / "scoreviz"
        archive = max((ROOT / "dist").glob("*.tar.gz"), key=lambda each: each.stat().st_mtime)
        self.folder.parent.mkdir()
        subprocess.run(["tar", "-xf", archive, "-C", self.folder.parent], check=True)
        screen = [f"{name}={os.environ[name]}" for name in ("DISPLAY", "XAUTHORITY")]
        self.bare = ["env", "-i", "PATH=/nonexistent", f"HOME={home}", *screen]

    def run(self, *words: str | Path, stdin: bytes = b"") -> str:
        command = [*self.bare, self.folder / "scoreviz", *words]
        result = subprocess.run(command, input=stdin, capture_output=True, cwd=self.home)
        if result.returncode or result.stderr:
            sys.exit(f"FAILED: {words}\n{result.stderr.decode()}")
        return result.stdout.decode()

    @contextmanager
    def window(self, *words: str | Path, status: int = 0) -> Iterator["Window"]:
        command = [*self.bare, self.folder / "scoreviz-gui", *words]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=self.home) as process:
            try:
                yield Window(process)
                errors = process.communicate(timeout=PATIENCE)[1]
            finally:
                process.kill()
        print(errors, end="")
        expect(process.returncode == status and "Traceback" not in errors, "the window closes")


class Window:
    def __init__(self, process: subprocess.Popen) -> None:
        self._process, self._pid = process, str(process.pid)
        self.focus("scoreviz$|could not start$")

    def _find(self, title: str) -> list[str]:
        if self._process.poll() is not None:
            sys.exit(f"FAILED: the program ended\n{self._process.communicate()[1]}")
        search = ["xdotool", "search", "--all", "--onlyvisible", "--pid", self._pid, "--name"]
        return subprocess.run([*search, title], capture_output=True, text=True).stdout.split()

    def _rest(self) -> None:
        """Wait until the program stops using the processor."""

        def ticks() -> int:
            return sum(map(int, Path(f"/proc/{self._pid}/stat").read_text().split()[13:15]))

        def is_idle() -> bool:
            before = ticks()
            time.sleep(0.6)
            return ticks() - before <= 1

        await_that(is_idle, "the program to rest")
        if self._find("Unexpected error"):
            ImageGrab.grab().save(OUT / "error.png")
            sys.exit("FAILED: an unexpected error; see error.png")

    def focus(self, title: str = "scoreviz$") -> None:
        await_that(lambda: self._find(title), f"the window {title}")
        subprocess.run(["xdotool", "windowfocus", "--sync", self._find(title)[-1]], check=True)
        self._rest()

    def press(self, *keys: str) -> None:
        subprocess.run(["xdotool", "key", *keys], check=True)
        self._rest()

    def enter(self, text: str) -> None:
        subprocess.run(["xdotool", "key", "ctrl+a", "type", text], check=True)
        self._rest()  # or a file dialog's list of completions would take the Return
        self.press("Return")

    def picture(self, name: str) -> None:
        ImageGrab.grab().save(OUT / f"screen {name}.png")

    def export(self, stem: Path, format_index: int) -> Path:
        """The file dialog adds the chosen format's suffix."""
        self.press("ctrl+e")
        self.focus("Export figure")
        self.press("alt+f", "Home", *["Down"] * format_index)
        if format_index == 0:
            self.picture(f"{stem.name} export")
        self.press("alt+s")
        self.focus("Save figure")
        self.enter(str(stem))
        await_that(lambda: not self._find("Export figure"), f"the export of {stem.name}")
        self.focus()
        return next(stem.parent.glob(f"{stem.name}.*"))


def score_files(folder: Path) -> list[Path]:
    """The sample, in each format."""
    table, text = polars.read_csv(SAMPLE), SAMPLE.read_text("utf-8")
    folder.mkdir()
    (folder / "a.csv.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "utf16.csv").write_text(text, "utf-16")
    (folder / "western.csv").write_text(f"Résultats du modèle\n{text}", "cp1252")
    table.write_csv(folder / "a.tsv", separator="\t")
    table.write_json(folder / "a.json")
    table.write_ndjson(folder / "a.jsonl")
    table.write_parquet(folder / "a.parquet")
    table.write_ipc(folder / "a.feather")
    table.write_excel(folder / "a.xlsx")
    np.save(folder / "a.npy", table.to_numpy(structured=True))
    np.savez(folder / "a.npz", **{column.name: column.to_numpy() for column in table})
    return [SAMPLE, *sorted(folder.iterdir())]


def try_commands(bundle: Bundle) -> None:
    def result(*words: str | Path, stdin: bytes = b"") -> dict:
        return json.loads(bundle.run(*words, "--json", stdin=stdin))

    for name in COMMANDS:
        expect("usage:" in bundle.run(name, "--help"), f"{name} --help")
    expect("exponential" in bundle.run("list"), "list")
    typed = result("explain", "--formula", "log(1 + exp(-t))")["minimizer"]["score"]
    expect(math.isclose(typed, math.log(3)), "a typed loss")
    expect(result("explain", "--precision", "bfloat16")["probability"] == 0.75, "bfloat16")
    expect(result("classes")["findings"], "classes")
    for model in ("bins", "line", "smooth", "boosting", "network"):
        here = scoreviz.train(model=model, points=200).error_rate
        there = result("train", "--model", model, "--points", "200")["error_rate"]
        expect(math.isclose(there, here, rel_tol=1e-3), f"train a {model} model")
    slope = scoreviz.check_scores(*polars.read_csv(SAMPLE).to_numpy().T).slope
    for path in score_files(bundle.home / "scores"):
        expect(math.isclose(result("check", path)["slope"], slope), f"check {path.name}")
    expect(math.isclose(result("check", "-", stdin=SAMPLE.read_bytes())["slope"], slope), "check -")
    expect(result("check", SAMPLE.with_name("digits.csv"))["status"], "check ten classes")
    bundle.run("check", SAMPLE, "--save-map", "map.json")
    bundle.run("apply", "map.json", SAMPLE, "applied.parquet")
    expect(polars.read_parquet(bundle.home / "applied.parquet").width == 3, "apply a saved map")
    for suffix, is_sound in IS_SOUND.items():
        bundle.run("export", path := OUT / f"command{suffix}", "--size", "120mm")
        expect(is_sound(path), f"export {suffix}")


def try_exports(window: Window, workspace: str) -> None:
    """Each format that the dialog offers. At the end of its list, Down chooses the last again."""
    suffixes: list[str] = []
    while True:
        path = window.export(OUT / f"{workspace} {len(suffixes)}", len(suffixes))
        if path.suffix in suffixes:
            break
        expect(IS_SOUND[path.suffix](path), f"{workspace} exports {path.suffix}")
        suffixes.append(path.suffix)
    path.unlink()
    expect({".png", ".pdf", ".svg", ".tex", ".csv"} <= {*suffixes}, f"{workspace} has every format")


def try_window(bundle: Bundle) -> None:
    with bundle.window(SAMPLE) as window:  # which opens the last workspace
        for kind in WORKSPACES:
            window.press("F2")
            window.picture(kind.title)
            try_exports(window, kind.title)
        window.press("F1")
        window.focus("scoreviz manual")
        window.picture("manual")
        window.press("Escape")
        window.focus()
        window.press("alt+l", "Return")
        window.picture("lesson")
        subprocess.run(["xdotool", "key", "ctrl+q"], check=True)
    with bundle.window("--formula", "exp(-t)") as window:
        window.press("alt+o", "Tab")
        window.enter("max(0, 1 - t)^3")
        window.press("ctrl+d")
        window.picture("typed loss")
        window.press("ctrl+s")
        window.focus("Save the scene")
        window.enter(str(scene := bundle.home / "typed.scoreviz"))
        expect("max(0, 1 - t)^3" in scene.read_text("utf-8"), "a loss typed in the window")
        window.focus()
        window.press("ctrl+g")
        window.picture("go to")
        subprocess.run(["xdotool", "key", "Escape", "sleep", "1", "key", "ctrl+q"], check=True)
    with bundle.window("--loss", "hinj", status=2) as window:
        window.picture("start-up error")
        subprocess.run(["xdotool", "key", "Return"], check=True)


def try_menu_entry(bundle: Bundle) -> None:
    add = ["env", "-i", "PATH=/usr/bin:/bin", f"HOME={bundle.home}", bundle.folder / "add-to-menu"]
    entry = bundle.home / ".local/share/applications/scoreviz.desktop"
    subprocess.run(add, check=True)
    command = shlex.split(entry.read_text("utf-8").partition("\nExec=")[2])
    expect(command == [str(bundle.folder / "scoreviz-gui"), "%f"], "add-to-menu")
    subprocess.run([*add, "--remove"], check=True)
    expect(not entry.exists(), "add-to-menu --remove")


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        bundle = Bundle(Path(home))
        try_menu_entry(bundle)
        try_commands(bundle)
        try_window(bundle)
    print(f"Now look at {OUT}.")


if __name__ == "__main__":
    main()
