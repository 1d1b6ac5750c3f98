"""How words are read: minus signs, the order of options, and near misses."""

import json
from math import log

import pytest
from pytest import approx

from scoreviz.app.cli import COMMANDS


@pytest.mark.parametrize(
    "words",
    [
        "explain --json --formula -log(sigmoid(t)) --probe -1/2",
        "explain --formula=-log(sigmoid(t)) --json",
        "--formula -log(sigmoid(t)) --probe -.5 explain --json",
    ],
)
def test_a_value_may_begin_with_a_minus(run, words):
    printed = json.loads(run(*words.split())[1])
    assert printed["loss"] == "-log(sigmoid(t))"
    assert printed["minimizer"]["score"] == approx(log(3))


def test_a_label_a_column_and_a_file_may_begin_with_a_minus(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{k / 7 - 20},{-1 if k % 3 == 0 else 1}\n" for k in range(300))
    (tmp_path / "-a.csv").write_text(f"-s,label\n{rows}")
    printed = json.loads(run("check", "--json", "-a.csv", "--positive", "-1", "--score", "-s")[1])
    assert (printed["positives"], printed["columns"]["score"]) == (100, "-s")


@pytest.mark.parametrize(
    "words",
    [
        "--eta 1/3 --plot risk --plot psi export OUT",
        "export --eta 1/3 --plot risk OUT --plot psi",
        "--eta 0.9 --plot risk export OUT --plot psi --eta 1/3",
    ],
)
def test_options_mean_the_same_on_either_side_of_the_command(run, words, tmp_path):
    saved = tmp_path / "a.scoreviz"
    assert run(*(str(saved) if word == "OUT" else word for word in words.split()))[0] == 0
    assert '"risk","psi"]' in "".join(saved.read_text().split())
    assert json.loads(run(str(saved), "explain", "--json")[1])["eta"] == 1 / 3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--eta 1/2 explian", "Unknown command 'explian'. Did you mean 'explain'?"),
        ("-x", "Unknown command '-x'"),
        ("explain -x", "Unrecognized arguments: -x."),
        ("explain --et 1/2", "Unrecognized arguments: --et 1/2."),
        ("--vers", "Unrecognized arguments: --vers."),
        ("explain --eta", "--eta: expected one argument"),
        ("explain --eta --json", "--eta: expected one argument"),
        ("--loss list explain", "Unknown loss 'list'"),
        ("export", "required: OUT. See 'scoreviz export --help'."),
    ],
)
def test_words_that_cannot_be_read_get_one_line(run, words, cause):
    code, out, errors = run(*words.split())
    assert (code, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors


@pytest.mark.parametrize("name", COMMANDS)
def test_help_names_each_command_and_each_has_its_own(run, capsys, name):
    for words in (["--help"], [name, "-h"]):
        with pytest.raises(SystemExit, match="0"):
            run(*words)
        printed = capsys.readouterr().out
        assert name in printed and COMMANDS[name].PURPOSE in printed
