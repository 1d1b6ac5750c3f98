"""Results, help and errors print on a console that has no Greek."""

import io
import sys

import numpy as np
import pytest

import scoreviz
from helpers.scores import SCORES, T, Y
from scoreviz.app.cli import COMMANDS, main
from scoreviz.core.console import for_console

LOGREG = str(SCORES / "logreg.csv")


@pytest.fixture
def console(monkeypatch):
    """Makes standard output and error a strict console, and gives the bytes that reach it."""

    def console(encoding):
        screen = io.BytesIO()
        stream = io.TextIOWrapper(screen, encoding, write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        monkeypatch.setattr(sys, "stderr", stream)
        return screen

    return console


@pytest.mark.parametrize(
    ("text", "ascii_only", "western"),
    [
        ("½ log(η/(1 − η))", "(1/2) log(eta/(1 - eta))", "½ log(eta/(1 - eta))"),
        ("t² ± 10⁻¹²", "t^2 +/- 10^(-12)", "t² ± 10^(-12)"),
        ("ℓ₊ ≠ ℓ₋", "l+ != l-", "l+ != l-"),
        ("Δ × λ…", "Delta x lambda...", "Delta × lambda…"),
        ("café 猫", "cafe ?", "café ?"),
    ],
)
def test_spelling_keeps_the_meaning(console, text, ascii_only, western):
    for encoding, expected in (("ascii", ascii_only), ("cp1252", western), ("utf-8", text)):
        console(encoding)
        assert for_console(text) == expected


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    checked = scoreviz.check_scores(T, Y, threshold=0.3)
    checked.save_map(path := tmp_path_factory.mktemp("map") / "map.json")
    with pytest.raises(scoreviz.InputError, match="η") as refusal:
        scoreviz.explain(eta=2)
    return [
        scoreviz.explain(loss="exponential", link="logistic", precision="float16", weight=2),
        scoreviz.explain(loss="hinge", eta=0.5, compare="(1 − t)²"),
        scoreviz.explain(formula="exp(−γt)", eta=1),
        scoreviz.train(demo="mismatch", points=100, compare="hinge"),
        scoreviz.explain_classes(link="softmax:temperature=2"),
        checked,
        scoreviz.check_scores(np.column_stack([T, -T, T * T]), np.arange(len(T)) % 3),
        scoreviz.load_map(path),
        refusal.value,
    ]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_print_takes_any_result(results, console, encoding):
    def shown(encoding):
        screen = console(encoding)
        for each in results:
            print(each, [each], getattr(each, "findings", ""), getattr(each, "compared", ""))
        return screen.getvalue().decode(encoding)

    plain, full = shown(encoding), shown("utf-8")
    assert "true probability eta" in plain and "true probability η" in full
    assert plain.count("?") == full.count("?")  # so no sign was lost


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_every_command_prints_utf8(console, encoding, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for status, expected, words in [
        (0, "η", ["explain"]),
        (0, "η", ["list"]),
        (0, "η", ["classes"]),
        (0, "η.csv", ["export", "η.csv"]),
        (0, "✓", ["train", "--points", "100"]),
        (0, "η.json", ["check", LOGREG, "--save-map", "η.json"]),
        (0, "π.csv", ["apply", "η.json", LOGREG, "π.csv"]),
        (2, "η", ["explain", "--eta", "2"]),
    ]:
        screen = console(encoding)
        assert main(words) == status
        assert expected in screen.getvalue().decode("utf-8"), words
    for command in ([], *([name] for name in COMMANDS)):
        screen = console(encoding)
        with pytest.raises(SystemExit, match="0"):
            main([*command, "--help"])
        assert "usage:" in screen.getvalue().decode("utf-8")


def test_every_command_works_without_standard_streams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for status, words in [
        (0, ["explain"]),
        (0, ["list"]),
        (0, ["classes", "--json", "--figure", "classes.csv"]),
        (0, ["export", "explore.csv"]),
        (0, ["train", "--points", "100", "--save", "points.csv"]),
        (0, ["check", LOGREG, "--save-map", "map.json"]),
        (0, ["apply", "map.json", LOGREG, "applied.csv"]),
        (2, ["check", "-"]),
        (2, ["explain", "--eta", "2"]),
    ]:
        for stream in ("stdin", "stdout", "stderr"):
            monkeypatch.setattr(f"sys.{stream}", None)  # as under pythonw
        assert main(words) == status, words
    assert len(list(tmp_path.iterdir())) == 5
