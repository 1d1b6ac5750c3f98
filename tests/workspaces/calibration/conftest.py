import argparse
import json

import pytest

from scoreviz.core.arguments import Parser
from scoreviz.core.progress import Progress
from scoreviz.workspaces.calibration import command
from scoreviz.workspaces.calibration.reading.score_file import ScoreFile


@pytest.fixture
def read(tmp_path):
    """Gives the Dataset that the command would judge, for a file with this content."""

    def read(content, *flags, name="scores.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        command.add_arguments(parser := Parser("check", ""))
        parser.read([str(tmp_path / name), *map(str, flags)], arguments := argparse.Namespace())
        return ScoreFile(command.source_of(arguments), Progress()).read(Progress())

    return read


@pytest.fixture
def check(run, tmp_path):
    """Checks a file with this content, and gives the JSON or the one line of a refusal."""

    def check(content, *flags, name="scores.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        code, out, errors = run("check", tmp_path / name, "--json", *flags)
        assert code == 0 or (code, errors.count("\n")) == (2, 1)
        return errors if code else json.loads(out)

    return check
