import re
import subprocess
import sys
from pathlib import Path

import pytest

FUZZER = Path(__file__).parents[1] / "scripts" / "fuzz.py"


@pytest.mark.skipif(sys.platform != "linux", reason="the fuzzer limits its own time and memory")
def test_every_target_of_the_fuzzer_gets_past_its_parser_without_a_fault():
    command = [sys.executable, FUZZER, "all", "--cases", "25"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    accepted = dict(re.findall(r"(\w+): (\d+) accepted", done.stdout))
    assert accepted.keys() >= {"formula", "truth", "classes", "map", "lesson", "progress", "numpy"}
    assert "0" not in accepted.values(), done.stdout
