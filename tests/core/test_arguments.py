"""Copied commands reach scoreviz unchanged, in each shell."""

import json
import shutil
import subprocess
import sys

import pytest

from scoreviz.core.arguments import shell_text

AWKWARD = ["a b", "$HOME", "`id`", "it's", 'say "hi"', "!!", "*", "", "%PATH%", "a&b", "C:\\d\\"]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_posix_shell_passes_on_each_word():
    line = f"printf '%s\\n' {shell_text(AWKWARD, windows=False)}"
    assert subprocess.check_output(["sh", "-c", line], text=True).splitlines() == AWKWARD


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_cmd_passes_on_each_word():
    echo = f'"{sys.executable}" -c "import sys, json; print(json.dumps(sys.argv[1:]))"'
    printed = subprocess.check_output(f"{echo} {shell_text(AWKWARD)}", shell=True)
    assert json.loads(printed) == ["--%", *AWKWARD]


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["--eta", "2/3"], "--eta 2/3"),
        (["exp(-t)", "(1-t)^2", "0,1", "it's"], '"exp(-t)" "(1-t)^2" "0,1" "it\'s"'),
        ([r"C:\My data\a&b.csv"], r'"C:\My data\a&b.csv"'),
        (["$e^{-t}$"], '--% "$e^{-t}$"'),
        (['a "b" & c'], '--% "a ""b"" & c"'),
        (['a\\"b', "C:\\d\\"], r'--% "a\\""b" "C:\d\\"'),
        (["%PATH%", "75%"], '--% %"PATH"% "75"%'),
        ([""], '--% ""'),
    ],
)
def test_quoting_for_windows(words, text):
    assert shell_text(words, windows=True) == text


def test_the_word_for_powershell_is_skipped_when_cmd_passes_it_on(run):
    printed = run("--%", "explain", "--json", "--formula", "$e^{-t}$", "--eta", "1/2")[1]
    assert json.loads(printed)["min_risk"] == pytest.approx(1)
