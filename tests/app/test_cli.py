import json
import os
import subprocess
import sys

import pytest

import scoreviz
from helpers.process import python

MISMATCH = ("--eta", "3/4", "--loss", "exponential", "--link", "logistic")


def test_explain(run):
    code, out, _ = run("explain", *MISMATCH)
    assert code == 0
    assert all(part in out for part in ("0.549", "0.634", "0.866", "Link mismatch"))


def test_json_keys_and_the_python_result_agree(run):
    printed = json.loads(run("explain", "--json", "--loss", "hinge", "--eta", "1")[1])
    assert printed == scoreviz.explain(loss="hinge", eta=1).to_dict()
    assert printed["minimizer"]["intervals"] == [[1.0, "inf"]]
    expected = {"eta": 1, "min_risk": 0, "probability": None, "bayes_class": 1}
    assert printed.items() >= (expected | {"calibrated": True, "has_link": False}).items()
    assert printed["findings"][0].keys() == {"code", "severity", "message"}


def test_options_may_come_before_the_command_and_be_negative(run):
    assert "t = −0.500" in run("--probe", "-1/2", "explain")[1]


def test_list_and_version(run, capsys):
    assert all(name in run("list")[1] for name in ("focal:gamma=2", "identity", "bayes_risk"))
    with pytest.raises(SystemExit, match="0"):
        run("--version")
    assert scoreviz.__version__ in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("explain --eta -0.1", "between 0 and 1"),
        ("explian", "Did you mean 'explain'"),
        ("explain --bogus", "--bogus"),
        ("export a.bmp", ".png"),
        ("export a.png --size 99999x5mm", "between 20 and 2000 mm"),
        ("export a.png --size big", "170x80mm"),
        ("export a.png --size 2000x2000mm --dpi 2400", "megapixels"),
        ("export a.png --dpi 0", "dpi"),
        ("export a.png --theme drak", "Did you mean 'dark'"),
        ("export missing/a.png", "folder does not exist"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, errors = run(*arguments.split())
    assert (code, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert not list(tmp_path.iterdir())


def test_importing_and_explaining_load_nothing_heavy():
    script = "import scoreviz.app.cli, sys; scoreviz.app.cli.main(['explain']); print(*sys.modules)"
    loaded = set(python("-c", script).stdout.split())
    assert "scoreviz" in loaded
    assert not loaded & {"PySide6", "matplotlib", "scipy", "polars", "flint"}


def test_export_needs_no_display(tmp_path):
    assert python("-m", "scoreviz", "export", str(tmp_path / "a.svg")).returncode == 0
    assert (tmp_path / "a.svg").stat().st_size > 10_000


def test_output_survives_a_narrow_encoding():
    assert "η" in python("-m", "scoreviz", "explain", PYTHONIOENCODING="cp1252").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("variables", "advice"), [({}, "no display"), ({"QT_QPA_PLATFORM": "absent"}, "apt install")]
)
def test_a_window_that_cannot_open_says_what_to_do(variables, advice):
    result = python("-m", "scoreviz", **variables)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert advice in result.stderr


def test_a_reader_that_stops_early_gets_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "scoreviz", "list"]
    finished = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (141, b"")


def test_a_lesson_that_cannot_be_opened_is_refused_before_any_window(run, tmp_path):
    (deck := tmp_path / "Deck.TOML").write_text('format = 3\ntitle = "x"\n[[step]]\n')
    for words, cause in [
        ([deck], "step 1: 'title' is missing"),
        ([tmp_path / "none.toml"], "No such file"),
        ([deck, "--eta", "1"], "its file and nothing else"),
    ]:
        code, _, errors = run(*words)
        assert code == 2 and cause in errors
